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


def gold_of(*rows):
    return [Example(*row.split("|"), place=f"gold:{n}") for n, row in enumerate(rows, 1)]


PHRASES = gold_of("go on|went on|V;PST", "blur|blurred|V;PST")


@pytest.mark.parametrize(
    "lines",
    [
        ["prediction\ttarget\tloss\tdist", "w e n t   o n\tw e n t   o n\t1\t0", "b l u r r e d\tb l u r r e d\t0\t0"],
        ["w e n t _ o n", "b l u r r e d"],
        ["2026 | INFO | loaded", "S-1\tb l u r", "H-1\t-0.1\tb l u r r e d", "H-1\t-2.0\tb l u r e d", "P-1\t-0.1 -0.2",
         "T-0\tw e n t ▁ o n", "H-0\t-0.3\tw e n t ▁ o n", "Generate test with beam=5"],
        ["went on\t-0.1\tgoed on\t-3.2", "blurred\t-1e-05\t\t-inf"],
        ['{"lemma": "blur", "tags": ["PST", "V"], "prediction": "blurred", "ok": true}', "",
         '{"prediction": "went on", "lemma": "go on", "tags": "V;PST"}'],
        ['{"output": "went on"}', '{"output": "blurred"}'],
        ["lemma,answer,prediction", "go on,x,went on", "blur,x,blurred"],
        ["lemma,prediction,model", "go on,went on,mine", "blur,blurred,mine"],
    ],
    ids=["neural-transducer", "spaced", "fairseq", "yoyodyne's beam", "json", "bare json", "own name", "other column"],
)  # fmt: skip
def test_outputs_as_the_fields_tools_write_them(read, lines):
    assert read(lines, PHRASES) == ["went on", "blurred"]


def test_spaces_stay_when_the_gold_forms_have_them_too(read):
    assert read(["w ɔ k t", "s æ ŋ"], gold_of("w ɔ k|w ɔ k t|_", "s ɪ ŋ|s æ ŋ|_")) == ["w ɔ k t", "s æ ŋ"]


def test_a_replacement_character_is_a_wrong_answer_and_not_a_damaged_file(read):
    assert read(["w\ufffdnt on", "blurred"], PHRASES)[0] == "w\ufffdnt on"


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (
            ["lemma\tanswer\toutput", "go on\twent on\tx", "blur\tblurred\ty"],
            "answer and output .* --prediction-columns",
        ),
        (["lemma\tanswer\tmine", "go on\twent on\twent in", "blur\tblurred\tblured"], "answer and mine could each"),
        (["lemma\tanswer\tmine", "go on\twent on\t?", "blur\tblurred\t?"], "answer and mine could each"),
        (["go on\twent on\tgoed on", "blur\tblurred\tblured"], "column 2 and column 3 .* --prediction-columns"),
        (["prediction\ttarget", "r a n\tr a n", "s a t\ts a t"], "out:2: its target is ran, but gold:1 has went on"),
        (["H-0\t-0.1\tw e n t", "H-2\t-0.1\tb l u r"], "no line H-1"),
        (['{"output": "went on"}', '{"output": "blurred"},'], "out:2: not a JSON object"),
        (['{"output": ["went on"]}', '{"output": "blurred"}'], "out:1: a cell holds"),
    ],
)
def test_outputs_that_cannot_be_trusted_are_refused(read, lines, message):
    with pytest.raises(MorphError, match=message):
        read(lines, PHRASES)


@pytest.mark.parametrize("layout", ["{lemma}\t{form}\t{tags}", "{form}"])
def test_answers_that_are_a_similar_lemmas_forms_are_wrong_but_not_misaligned(read, layout):
    endings = {"ed": "V;PST", "ing": "V.PTCP", "s": "V;3"}
    gold = gold_of(*(f"{stem}|{stem}{end}|{tags}" for stem in ("star", "starr") for end, tags in endings.items()))
    forms = [example.form for example in gold[3:]] * 2
    lines = [layout.format(lemma=e.lemma, form=form, tags=e.tags) for e, form in zip(gold, forms, strict=True)]
    assert read(lines, gold) == forms


def test_a_repeated_feature_matches_its_own_row(read):
    gold = gold_of("punoj|punuake|V;PRF", "punoj|punuakish|V;PRF;PRF")
    assert read(["punoj\tpunuakish\tPRF;PRF;V", "punoj\tpunuake\tPRF;V"], gold) == ["punuake", "punuakish"]


def test_one_answer_serves_every_form_of_its_cell_but_no_other_cell(read):
    gold = gold_of("burn|burned|V;PST", "burn|burnt|V;PST", "burn|burns|V;3")
    assert read(["burn\tburnt\tV;PST", "burn\tburns\tV;3"], gold) == ["burnt", "burnt", "burns"]
    with pytest.raises(MorphError, match="2 gold rows have no prediction"):
        read(["burn\tburnt"], gold)
