import pytest

from morph.common.errors import MorphError
from morph.data.answers import read_answers
from morph.data.examples import Example
from morph.data.matching import match
from morph.data.options import ReadOptions

GOLD = [
    Example(lemma, lemma + "ed", "V;PST", place=f"gold:{n}")
    for n, lemma in enumerate(["walk", "talk", "jump", "kick", "lift"], 1)
]
FORMS = [example.form for example in GOLD]


@pytest.fixture
def read(tmp_path):
    def answers(lines, gold=GOLD, **options):
        (tmp_path / "out").write_text("".join(f"{line}\n" for line in lines))
        found = read_answers(tmp_path / "out", gold, ReadOptions(**options, prefix="--prediction-"))
        return [answer.form for answer in match(found, gold)]

    return answers


@pytest.mark.parametrize(
    "lines",
    [
        FORMS,
        [*FORMS, "", ""],
        ["prediction", *FORMS],
        [f"{e.lemma}\t{e.tags}\t{e.form}" for e in reversed(GOLD)],
        [f"{e.lemma}\t{e.form}\tPST;V\t-0.5" for e in GOLD],
        ["Verb,Gold,Answer", *(f"{e.lemma},wrong,{e.form}" for e in GOLD)],
    ],
)
def test_layouts(read, lines):
    assert read(lines) == FORMS


@pytest.mark.parametrize("empty", ["", '""'])
@pytest.mark.parametrize("place", [0, 2, 4])
def test_an_empty_prediction_keeps_its_place(read, empty, place):
    assert read([*FORMS[:place], empty, *FORMS[place + 1 :]]) == [*FORMS[:place], "", *FORMS[place + 1 :]]


def test_an_empty_cell_is_an_empty_prediction(read):
    assert read([f"{e.lemma}\t{e.tags}\t{'' if e.lemma == 'walk' else e.form}" for e in GOLD]) == ["", *FORMS[1:]]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (FORMS[:-1], r"4 lines for 5 gold rows; left over: lift \(gold:5\)"),
        ([*FORMS, "extra"], r"left over: extra \(.*out:6\)"),
        ([*FORMS[1:], "x"], "out:1: misaligned"),
        ([FORMS[0], *FORMS[2:]], "out:2: misaligned"),
        ([f"{e.lemma}\t{e.form}" for e in GOLD[1:]], r"no prediction: walk \(gold:1\)"),
        ([f"{e.lemma}\t{e.form}" for e in [*GOLD, GOLD[0]]], r"not in the gold file, or repeat: walk \(.*out:6\)"),
        (["lemma\tgold\tmy model", *(f"{e.lemma}\t{e.form}\tx" for e in GOLD)], "gold and my model could each"),
        (
            [f"{e.lemma}\t{e.tags}\t{e.form}\tx" for e in GOLD],
            "3 and column 4 .* lemma=1,tags=2,prediction=NUMBER",
        ),
        ([f"{e.lemma}\t{e.tags}" for e in GOLD], "no prediction column"),
    ],
)
def test_rows_that_do_not_match_are_named(read, lines, message):
    with pytest.raises(MorphError, match=message):
        read(lines)


def test_the_prediction_column_can_be_mapped(read):
    lines = ["lemma\tgold\tmy model", *(f"{e.lemma}\t{e.form}\tx" for e in GOLD)]
    assert read(lines, columns={"prediction": "my model"}) == ["x"] * 5
