"""A file that can be read two ways is refused with the option that settles it, and nothing is dropped in silence."""

import io

import pytest

from morph.common.errors import MorphError
from morph.common.storage import tsv_lines
from morph.data.examples import conflicts
from morph.data.options import ReadOptions
from morph.data.reader import Table, read_corpus
from morph.data.tags import features


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def corpus(text, **options):
        (tmp_path / "f").write_text(text, encoding="utf-8")
        return read_corpus((tmp_path / "f").relative_to(tmp_path), ReadOptions(**options))

    return corpus


def lemmas(text, **options):
    table = Table(io.BytesIO(text.encode()), "f", ReadOptions(**options))
    return [example.lemma for example in table.inputs()], table.notes


def test_the_order_of_features_makes_no_bundle(read):
    examples = read("ban\tbanned\tV;PST\ndim\tdimmed\tPST;V\nban\tbant\tPST;V\n").examples
    assert {example.tags for example in examples} == {"PST;V"}
    assert [[row.form for row in rows] for rows in conflicts(examples)] == [["banned", "bant"]]


def test_a_repeated_feature_makes_another_bundle(read):
    assert features("V;PRF;PRF") == features("PRF;V;PRF") != features("V;PRF")
    assert not conflicts(read("punoj\tpunuake\tV;PRF\npunoj\tpunuakish\tV;PRF;PRF\n").examples)


@pytest.mark.parametrize(
    "row", ["hop\thopped V;PST", "hop\thopped V;PST\t", "hop hopped\tV;PST", "hop\thopped", "Sources"]
)
@pytest.mark.parametrize("header", ["\n", "lemma\tform\ttags\n"])
def test_a_row_that_lacks_a_column_is_named(read, header, row):
    with pytest.raises(MorphError, match="f:4: lacks a column"):
        read(f"{header}ban\tbanned\tV;PST\ndim\tdimmed\tV;PST\n{row}\n")


@pytest.mark.parametrize("layout", ["{0}\t{1}\tV;PST\n", "{0}\tV;PST\t{1}\n", "{0}\t{1}\n"])
def test_rows_with_no_form_are_left_out_and_named(read, layout):
    corpus = read("".join(layout.format(*row) for row in [("ban", "banned"), ("hop", ""), ("rip", ""), ("dim", "")]))
    assert [example.form for example in corpus.examples] == ["banned"]
    assert corpus.notes == ["rows with no form, left out: 3, at hop (f:2), rip (f:3), dim (f:4)"]


def test_an_unknown_column_of_plain_tags_is_read_as_tags_and_others_are_kept_and_named(read):
    corpus = read("lemma\tform\tgender\tcell\nHund\tHunde\tM\tN;PL\nKatze\tKatzen\t\tN;PL\n")
    assert [(example.tags, example.extra) for example in corpus.examples] == [
        ("N;PL", (("gender", "M"),)),
        ("N;PL", ()),
    ]
    assert corpus.notes == [
        "f: the column cell is read as tags",
        "f: further columns, which no built-in model reads: gender",
    ]


@pytest.mark.parametrize(
    ("text", "columns", "unread"),
    [
        ("ban\tbanned\tV;PST\t12\n", {}, "column 4"),
        ("ban\tbanned\tV;PST\n", {"lemma": 1, "form": 2}, "column 3"),
        ("lemma\tform\tprediction\tright\nban\tbanned\tbaned\tno\n", {}, "prediction, right"),
    ],
)
def test_an_unread_column_is_named(read, text, columns, unread):
    corpus = read(text, columns=columns)
    assert corpus.notes == [f"f: not read: {unread}"] and not corpus.examples[0].extra


@pytest.mark.parametrize(
    ("text", "columns", "message"),
    [
        ("Singular,Plural\nHund,Hunde\nKatze,Katzen\n", {}, "f:1: this looks like a header.* lemma=1,form=2"),
        ("Wort\tErgebnis\tZelle\nHund\tHunde\tN;PL\n", {"lemma": 1, "form": 2, "tags": 3}, "looks like a header"),
        ("ban\tbanned\tV;PST\n", {"lemma": 1, "form": 2, "tags": 4}, "there is no column 4"),
        ("ban\tbanned\n", {"lemma": 1, "form": 1}, "one column two roles"),
        ("verb\tinfinitive\tpast\nban\tto ban\tbanned\n", {}, "verb and infinitive could each hold the lemma"),
        ("lemma\tform\tgold\nban\tbaned\tbanned\n", {}, "form and gold could each hold the form"),
        ("lemma,form\n1,ban,banned\n", {}, "f:2: 3 columns, where the header has 2"),
        ("ban\tbanned\nlemma\tform\ndim\tdimmed\n", {}, "f:2: .* the rows above it look like data"),
        ("ban\tb\ufffdnned\n", {}, "f:1: the form .* is damaged"),
    ],
)
def test_what_can_be_read_two_ways_is_refused(read, text, columns, message):
    with pytest.raises(MorphError, match=message):
        read(text, columns=columns)


@pytest.mark.parametrize("columns", [{}, {"lemma": 1, "form": 2}])
def test_a_first_row_that_may_be_a_header_is_not_a_word_in_silence(read, columns):
    corpus = read("Eins,Viele\nHund,Hunde\nVase,Vasen\nEule,Eulen\n", columns=columns)
    assert corpus.notes == ["f:1: Eins → Viele is read as a word, not as a header"]


def test_a_word_never_turns_the_rows_above_it_into_titles():
    assert lemmas("owl\nlemma\nprediction\nant\n") == (["owl", "lemma", "prediction", "ant"], [])
    assert lemmas("lemma\nowl\nlemma\n") == (["owl", "lemma"], ["f:1: lemma is read as a header, not as a word"])
    assert lemmas("lemma\nowl\n", columns={"lemma": 1}) == (["lemma", "owl"], [])


@pytest.mark.parametrize(
    ("prefix", "advice"),
    [("--prediction-", "--prediction-columns lemma=1,form=NUMBER"), ("data.", "data.columns={lemma:1,form:NUMBER}")],
)
def test_advice_names_the_option_as_its_command_does(read, prefix, advice):
    with pytest.raises(MorphError, match=advice):
        read("ban\tbanned\tweak\n", prefix=prefix)


def test_cells_that_morph_quotes_are_read_back(read):
    rows = [
        ("lemma", "form", "tags"),
        ("ban", "has\tbanned", "V;PRF"),
        ("dim", "has\ndimmed", "V;PRF"),
        ("x", "y", "_"),
    ]
    examples = read(tsv_lines(rows)).examples
    assert [(e.form, e.place) for e in examples] == [("has banned", "f:2"), ("has dimmed", "f:3"), ("y", "f:5")]
