import pytest
from hypothesis import given
from hypothesis import strategies as st

from morph.data.patterns import change, conditioning_ending, describe, stem_blocks
from morph.data.tags import features


@pytest.mark.parametrize(
    ("lemma", "form", "name"),
    [
        ("walk", "walked", "0>-ed"),
        ("stop", "stopped", "0>-~ed"),
        ("ski", "skiing", "0>-ing"),
        ("cry", "cried", "-y>-ied"),
        ("sing", "sang", "-i->-a-"),
        ("put", "put", "unchanged"),
        ("go", "went", "suppletive"),
        ("machen", "gemacht", "0>ge- -en>-t"),
        ("machen", "machten", "-en>-ten"),
        ("Haus", "Häuser", "-a->-ä- 0>-er"),
        ("Abfall", "Abfälle", "-a->-ä- 0>-e"),
        ("Anschlag", "Anschläge", "-a->-ä- 0>-e"),
        ("Abt", "Äbte", "-a->-ä- 0>-e"),
        ("geben", "gegeben", "0>ge-"),
        ("geben", "gibt", "-e->-i- -en>-t"),
        ("katu", "kadun", "-t->-d- 0>-n"),
        ("ねがえる", "ねがえった", "-る>-った"),
        ("たつ", "たった", "-つ>-った"),
        ("כתב", "יכתוב", "0>י- 0>-ו-"),
        ("מֶלֶךְ", "מְלָכִים", "-◌ֶ->-◌ְ- -◌ֶ->-◌ָ- -◌ְ>-◌ִים"),
        ("كتب", "كتاب", "0>-ا-"),
        ("كَتَبَ", "كُتِبَ", "-◌َ->-◌ُ- -◌َ->-◌ِ-"),
        ("ሰበረ", "ይሰብር", "0>ይ- -a->-e- -a>-e"),
        ("लड़का", "लड़के", "-◌ा>-◌े"),
        ("w ɔː k", "w ɔː k t", "0>-t"),
        ("f aɪ n d", "f aʊ n d", "-aɪ->-aʊ-"),
        ("give up", "gave up", "-i->-a-"),
    ],
)
def test_changes(lemma, form, name):
    assert change(lemma, form).name == name


@given(st.text("abc ", min_size=1, max_size=8), st.text("abc ", min_size=1, max_size=8))
def test_only_equal_words_are_unchanged(lemma, form):
    assert change(lemma, form).name
    assert (change(lemma, form).name == "unchanged") == (lemma == form)


@given(st.text("abäe\u0301כָ ", min_size=1, max_size=8), st.text("abäe\u0301כָ ", min_size=1, max_size=8))
def test_stem_blocks_are_in_both_words_and_every_change_can_be_described(lemma, form):
    assert describe(change(lemma, form).name)
    for start, form_start, size in stem_blocks(lemma, form):
        assert size and lemma[start : start + size] == form[form_start : form_start + size]


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("-t->-d-", [("katu", "kadun"), ("pata", "padoissa")]),
        ("-k->0", [("kukka", "kukan"), ("akka", "akoilla")]),
        ("stem-consonant", [("kampa", "kamman"), ("upokas", "upokkaasta")]),
        ("-a->-ä-", [("Saal", "Säle"), ("tragen", "trägt")]),
    ],
)
def test_an_alternation_has_one_name_whatever_follows_it(name, words):
    assert all(name in change(*pair).alternations for pair in words)


def test_a_change_is_put_in_words():
    assert describe("0>ge- -i->-u-") == "ge- is added and i becomes u in the stem"
    assert describe("0>-~ed") == "the last consonant is doubled before -ed"


def test_syllables_with_one_vowel_share_an_ending():
    assert conditioning_ending("ける", "けった") == conditioning_ending("たべる", "たべた") == "eru"
    assert conditioning_ending("はしる", "はしった") == "iru"


def test_nested_tags_keep_their_path_and_lose_their_order():
    assert features("N;NOM(PL;PSS(1,PL))") == ("N", "NOM", "NOM/PL", "NOM/PSS", "NOM/PSS/1", "NOM/PSS/PL")
    assert features("V;PST") == features("PST;V")
    assert features("V;NOM(1);ACC(2)") != features("V;NOM(2);ACC(1)")
    assert features("_") == ()
