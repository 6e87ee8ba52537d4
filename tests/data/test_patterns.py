import pytest
from hypothesis import given
from hypothesis import strategies as st

from morph.data.patterns import change, conditioning_ending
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
        ("ねがえる", "ねがえった", "-る>-った"),
    ],
)
def test_changes(lemma, form, name):
    assert change(lemma, form).name == name


@given(st.text("abc ", min_size=1, max_size=8), st.text("abc ", min_size=1, max_size=8))
def test_only_equal_words_are_unchanged(lemma, form):
    assert change(lemma, form).name
    assert (change(lemma, form).name == "unchanged") == (lemma == form)


def test_syllables_with_one_vowel_share_an_ending():
    assert conditioning_ending("ける", "けった") == conditioning_ending("たべる", "たべた") == "eru"
    assert conditioning_ending("はしる", "はしった") == "iru"


def test_nested_tags_keep_their_path_and_lose_their_order():
    assert features("N;NOM(PL;PSS(1,PL))") == ("N", "NOM", "NOM/PL", "NOM/PSS", "NOM/PSS/1", "NOM/PSS/PL")
    assert features("V;PST") == features("PST;V")
    assert features("V;NOM(1);ACC(2)") != features("V;NOM(2);ACC(1)")
    assert features("_") == ()
