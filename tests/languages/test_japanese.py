from collections import Counter

import pytest

from morph.data.examples import Example
from morph.languages.japanese import scripts
from morph.languages.japanese.build_corpus import build
from morph.languages.japanese.error_classes import (
    classify,
    has_right_ending,
    not_all_irregularity,
    when_irregularity_helps,
)
from morph.languages.japanese.verb_types import label, verb_type
from tests.helpers import VERBS


@pytest.mark.parametrize(
    "row",
    [
        "かく かいた 1",
        "つくる つくった 1",
        "たべる たべた 2",
        "見る 見た 2",
        "まじる まじった 4-1",
        "ねがえる ねがえった 4-2",
        "いく いった 4-3",
        "とう とうた 4-3",
        "する した 3",
        "くる きた 3",
        "帰る 帰った unclassified",
        "したむく したみいた unclassified",
    ],
)
def test_verb_types(row):
    lemma, form, expected = row.split()
    assert verb_type(lemma, form) == expected


def test_the_embedded_corpus():
    lemmas = {verb.lemma for verb in VERBS}
    assert len(lemmas) == len(VERBS)
    assert Counter(map(label, VERBS)) == {"1": 3850, "2": 2072, "4-1": 194, "4-2": 58, "4-3": 17}
    assert {"よぶ", "ねむる", "つくる", "いく"} <= lemmas
    assert not {"する", "くる", "かえる", "きる", "ゆく", "すぎゆく"} & lemmas


def test_the_builder_filters_by_sense_and_code():
    dictionary = """呼ぶ [よぶ] /(v5b,vt) (1) to call/(v5b,vt) (2) (arch) to wed/(P)/
喚ぶ [よぶ] /(v5b,vt) to call/
古る [ふる] /(v5r) (arch) to age/
放る [ほる] /(v5r) (ksb:) to throw/
気が付く [きがつく] /(exp,v5k) to notice/
為る [する] /(vs-i) to do/
刷る [する] /(v5r) to print/
過ぎ行く [すぎゆく] /(v5k-s) to pass/
問う [とう] /(v5u-s) to ask/
くねる /(v5r,vi) to bend/
サボる /(v5r) to skip/"""
    assert build(dictionary).splitlines()[1:] == [
        "くねる\tくねった\tくねる",
        "とう\tとうた\t問う",
        "よぶ\tよんだ\t呼ぶ",
    ]


@pytest.mark.parametrize("script", [scripts.romaji, scripts.kanji])
def test_every_verb_returns_to_kana(script):
    for verb in VERBS:
        written = script(verb)
        assert scripts.in_kana(written.form, written.lemma, verb.lemma) == verb.form


def test_romaji_keeps_zu_and_du_apart():
    assert scripts.romaji(Example("つづく", "つづいた")).lemma != scripts.romaji(Example("つずく", "つずいた")).lemma


@pytest.mark.parametrize(
    ("rule", "words", "expected"),
    [
        (not_all_irregularity, "あきれかえる あきれかえった あきれかえた", "gemination omission"),
        (not_all_irregularity, "おきる おきた おきった", "gemination insertion"),
        (not_all_irregularity, "ほめたたえる ほめたたえた ほめたえた", "morpheme boundary"),
        (not_all_irregularity, "つっぷす つっぷした っ<UNK>した", "unknown character"),
        (not_all_irregularity, "いく いった いいた", "phonological substitution"),
        (not_all_irregularity, "とびあがりだす とびあがりだした とびだした", "compound structure"),
        (not_all_irregularity, "かく かいた ぬ", "other"),
        (when_irregularity_helps, "ねがえる ねがえった ねがえた", "gemination"),
        (when_irregularity_helps, "あきれかえる あきれかえった あきれかえう", "stem alternation"),
        (when_irregularity_helps, "いく いった いいた", "over-regularisation"),
        (when_irregularity_helps, "ほめたたえる ほめたたえた ほめたえた", "morpheme boundary"),
        (when_irregularity_helps, "とおる とおった とった", "vowel length"),
    ],
)
def test_error_classes(rule, words, expected):
    assert rule(*words.split()) == expected


@pytest.mark.parametrize(("lemma", "prediction"), [("negaeru", "negaeta"), ("寝返る", "寝返た")])
def test_errors_are_classified_in_kana(lemma, prediction):
    assert (
        classify(lemma, "ねがえる", "ねがえった", prediction)["Not All Irregularity Is Equal"] == "gemination omission"
    )


def test_the_ending_is_scored_apart_from_the_stem():
    assert has_right_ending("寝返った", "<UNK>った")
    assert not has_right_ending("寝返った", "寝返た")
    assert not has_right_ending("negaetta", "negaeta")
