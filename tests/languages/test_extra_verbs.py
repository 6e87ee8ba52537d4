from collections import Counter

import pytest

from morph.languages.japanese.build_extra_verbs import build, headwords
from morph.languages.japanese.verb_types import label
from tests.helpers import VERBS, dataset, morph, write_rows


def entry(headword, headword_reading, conjugation, reading=None, cell="終止形-一般", part_of_speech="動詞"):
    row = ["*"] * 33
    row[4], row[8], row[9], row[10], row[11] = part_of_speech, conjugation, cell, headword_reading, headword
    row[24] = reading or headword_reading
    return row


def built(*entries, known=()):
    return [line.split("\t") for line in build(headwords(entries), set(known)).splitlines()[1:]]


def test_the_past_follows_the_conjugation():
    assert built(
        entry("冷え返る", "ヒエカエル", "五段-ラ行"),
        entry("握り替える", "ニギリカエル", "下一段-ア行"),
        entry("給える-謙譲", "タマエル", "下一段-ア行"),
        entry("書き急ぐ", "カキイソグ", "五段-ガ行"),
        entry("書き急ぐ", "カキイソグ", "文語四段-ガ行"),
    ) == [
        ["かきいそぐ", "かきいそいだ", "書き急ぐ"],
        ["たまえる", "たまえた", "給える"],
        ["にぎりかえる", "にぎりかえた", "握り替える"],
        ["ひえかえる", "ひえかえった", "冷え返る"],
    ]


@pytest.mark.parametrize(
    "entries",
    [
        [entry("帰る", "カエル", "五段-ラ行"), entry("変える", "カエル", "下一段-ア行")],
        [entry("刷る", "スル", "五段-ラ行"), entry("為る", "スル", "サ行変格")],
        [entry("消え行く", "キエイク", "五段-カ行")],
        [entry("尋ね問う", "タズネトウ", "五段-ワア行")],
        [entry("書く", "カク", "下一段-カ行", reading="カケル")],  # A potential.
        [entry("書く", "カク", "五段-カ行", cell="連体形-一般")],
        [entry("れる", "レル", "下一段-ラ行", part_of_speech="助動詞")],
        [entry("読む", "ヨム", "五段-マ行")],
        [entry("抱き締める", "イダキシメル", "下一段-マ行")],
    ],
)
def test_what_is_ambiguous_irregular_or_no_new_verb_is_left_out(entries):
    assert built(*entries, known=["よむ", "抱き締める"]) == []


def test_another_file_is_refused_and_nothing_is_written(tmp_path):
    other, out = write_rows(tmp_path / "other.csv", [("a", "b")]), tmp_path / "out.tsv"
    assert "has no verbs" in morph("languages.japanese.build_extra_verbs", other, out, status=2).stderr
    assert not out.exists()


@pytest.mark.parametrize("script", ["hiragana", "romaji", "kanji"])
def test_the_extra_verbs_are_all_new_to_the_corpus_and_only_trained_on(script):
    more = dataset("data.extra=embedded", f"script={script}")
    assert len(more.examples) == len(VERBS) and len(more.part("train")) > len(more.extra_train)
    assert Counter(map(label, more.extra_train)) == {"1": 3409, "2": 2044, "4-1": 128, "4-2": 70}
    assert "after leaving out 6,191 " in " ".join(more.notes)
    assert not dataset().extra_train
