import csv
import datetime
import io
import unicodedata

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from morph.common.errors import MorphError
from morph.common.storage import tsv_lines
from morph.data.cells import clean
from morph.data.reader import ReadOptions, Table, read_corpus

JAPANESE = [("およぐ", "およいだ", "_"), ("たべる", "たべた", "_"), ("ねがえる", "ねがえった", "_")]
ENGLISH = [
    ("null", "nulled", "V;PST"),
    ("nan", "nanned", "V;PST"),
    ('"quote', '"quotes', "V;PRS;NOM(3,SG)"),
    ("give up", "gave up", "V;PST"),
]
HEADER = ("lemma", "form", "tags")


def read(content, name="words.tsv", **options):
    content = content.encode() if isinstance(content, str) else content
    return [example[:3] for example in Table(io.BytesIO(content), name, ReadOptions(**options)).examples()]


def tsv(rows, end="\n", gap="\t"):
    return "".join(gap.join(row) + end for row in rows)


def excel(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def workbook(*sheets):
    book, content = openpyxl.Workbook(), io.BytesIO()
    for rows in sheets:
        sheet = book.create_sheet()
        for row in rows:
            sheet.append(row)
    book.save(content)
    return content.getvalue()


SAVINGS = {
    "plain": tsv,
    "bom": lambda rows: tsv(rows).encode("utf-8-sig"),
    "utf-16": lambda rows: tsv(rows, "\r\n").encode("utf-16"),
    "utf-16-be": lambda rows: ("\ufeff" + tsv(rows)).encode("utf-16-be"),
    "shift-jis": lambda rows: excel(rows).encode("cp932"),
    "old mac": lambda rows: tsv(rows, "\r"),
    "csv": excel,
    "semicolons": lambda rows: excel(rows, delimiter=";"),
    "separator hint": lambda rows: "sep=;\n" + excel(rows, delimiter=";"),
    "excel's tsv": lambda rows: excel(rows, delimiter="\t"),
    "all quoted": lambda rows: excel(rows, delimiter="\t", quoting=csv.QUOTE_ALL),
    "blank rows": lambda rows: "\n" + tsv(rows, "\n\t\t\n\n"),
    "trailing tabs": lambda rows: tsv(rows, "\t\t\t\n"),
    "stray spaces": lambda rows: tsv(rows, "\u3000\n", " \t\u00a0"),
    "decomposed": lambda rows: unicodedata.normalize("NFD", tsv(rows)),
    "tags in the middle": lambda rows: tsv((lemma, tags, form) for lemma, form, tags in rows),
    "no last newline": lambda rows: tsv(rows).rstrip(),
}


@pytest.mark.parametrize("header", [[], [HEADER]], ids=["headerless", "header"])
@pytest.mark.parametrize("rows", [JAPANESE, ENGLISH], ids=["japanese", "english"])
@pytest.mark.parametrize("saving", SAVINGS)
def test_every_way_of_saving_gives_the_clean_result(saving, rows, header):
    assert read(SAVINGS[saving](header + rows)) == rows


@pytest.mark.parametrize("save", [tsv, excel, workbook])
def test_a_title_above_the_header_is_skipped(save):
    rows = [("My verbs, 2026",), (), ("Lemma", "Past tense", "Features"), *ENGLISH]
    assert read(save(rows), "words.xlsx" if save is workbook else "words.txt") == ENGLISH


def test_words_that_are_also_column_names_stay_data():
    rows = [("form", "forms", "N;PL"), ("word", "words", "N;PL")]
    assert read(tsv(rows)) == rows
    assert read(tsv(rows[::-1])) == rows[::-1]


def test_columns_are_mapped_by_name_or_number():
    assert read("Nr\tPrät\tInf\n1\tging\tgehen\n", columns={"lemma": "Inf", "form": "prät"}) == [("gehen", "ging", "_")]
    assert read("1\tging\tgehen\n", columns={"lemma": 3, "form": 2}) == [("gehen", "ging", "_")]


def test_the_2016_task_has_commas_in_its_tags():
    assert read("Haus\tpos=N,case=NOM,num=PL\tHäuser\n") == [("Haus", "Häuser", "pos=N,case=NOM,num=PL")]


def test_other_encodings_are_refused_until_named():
    content = "müssen\tmußte\nBär\tBären\nblühen\tblühte\n".encode("cp1252")
    with pytest.raises(MorphError, match="encoding"):
        read(content)
    for short in ("Kätzchen\tKätzchens".encode("cp1252"), "あく\tあいた".encode("euc_jp")):  # Both are valid Shift_JIS.
        with pytest.raises(MorphError, match="encoding"):
            read(short)
    assert read("sümüğümüzün\tx") == [("sümüğümüzün", "x", "_")]
    assert read(content, encoding="cp1252")[0] == ("müssen", "mußte", "_")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp932"])
def test_a_file_larger_than_the_sample_is_decoded_whole(encoding):
    assert read(tsv(JAPANESE * 20_000).encode(encoding)) == JAPANESE * 20_000


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "words.tsv: the file is empty"),
        ("a\tab\nb\n", "words.tsv:2: lacks a column"),
        ("a\tab\nb\tbb\nc\tcb\tx\ty\n", "words.tsv:3: 4 columns"),
        ("walk walked\ntalk talked\n", "words.tsv:1: found no form column"),
        ("かく\tかいた\t1\nける\tけった\t4-2\n", "words.tsv:1: cannot tell which of column 2 and column 3"),
        ("Infinitiv\tPräteritum\ngehen\tging\nsehen\tsah\n", "words.tsv:1: this looks like a header"),
        ("動詞\t過去\nかく\tかいた\n", "words.tsv:1: this looks like a header"),
        ("V;PST\twalk\nV;PST\ttalk\n", "words.tsv:1: the first column holds tags"),
        ("lemma\tform\tform\na\tb\tc\n", "form and form could each hold the form; .* form=NUMBER"),
        ("a\tab\tN;PL\nb\tbb\tN;PL\nc\tN;PL\tcb\n", "words.tsv:3: the form and the tags"),
        ('lemma,form\n"a,ab\nb,bb\n', "words.tsv:2: a quote"),
        (f"a\tab\n{'x' * 257}\tx\n", "words.tsv:2: the lemma has 257 characters"),
        ("x" * 200_000, "words.tsv:1: the line is longer"),
    ],
    ids=lambda value: value[:24],
)
def test_bad_input_names_file_line_and_cause(content, message):
    with pytest.raises(MorphError, match=message):
        read(content)


def test_a_label_that_a_spreadsheet_made_a_date_is_refused():
    rows = [("lemma", "form", "group"), ("ける", "けった", datetime.date(2026, 4, 2))]
    with pytest.raises(MorphError, match=r"words\.xlsx:2: a cell holds 2026-04-02"):
        read(workbook(rows), "words.xlsx")


def test_a_workbook_with_two_filled_sheets_needs_a_choice():
    content = workbook(JAPANESE, ENGLISH)
    with pytest.raises(MorphError, match="choose one of its sheets"):
        read(content, "words.xlsx")
    assert read(content, "words.xlsx", sheet="Sheet2") == ENGLISH


def test_a_label_typed_in_two_ways_is_one_label():
    content = "lemma,form,group\na,b,4-2\nc,d,４－２\ne,f,1\ng,h,1.0\n".encode()
    assert [e.group for e in Table(io.BytesIO(content), "x", ReadOptions()).examples()] == ["4-2", "4-2", "1", "1"]


def test_skipped_rows_are_reported(tmp_path):
    path = tmp_path / "joined.tsv"
    path.write_text(tsv([HEADER, *JAPANESE, HEADER, *ENGLISH]))
    corpus = read_corpus(path, ReadOptions())
    assert len(corpus.examples) == 7
    assert corpus.notes == [f"{path}:5: skipped, as a title or a repeated header"]


words = (
    st.text(st.characters(exclude_categories=["Cs", "Cc"], exclude_characters="\ufffd"), max_size=9)
    .map(clean)
    .filter(bool)
)


@given(st.lists(st.tuples(words, words, st.just("_")), min_size=1, max_size=5))
def test_what_morph_writes_it_reads_back(rows):
    assert read(tsv_lines([HEADER, *rows])) == rows


@given(st.binary(max_size=60) | st.text('ab;,"\t\n _V', max_size=40).map(str.encode))
def test_any_bytes_give_rows_or_a_message(content):
    try:
        assert all(lemma and form for lemma, form, _ in read(content))
    except MorphError as error:
        assert str(error).startswith("words.tsv")
