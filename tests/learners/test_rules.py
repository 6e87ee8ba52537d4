import math

import pytest

from morph.data.examples import Example
from morph.learners.rules import RuleModel
from morph.networks.calibration import Calibration

VERBS = [(*row.split(), "_") for row in ("たべる たべた", "しらべる しらべた", "みせる みせた", "しゃべる しゃべった")]


def best(model, *examples):
    return [ranked[0].form for ranked in model.predict(examples)]


def test_rules_follow_the_longest_ending_and_learn_prefixes():
    rules = RuleModel([*VERBS, ("machen", "gemacht", "PTCP")], Calibration())
    asked = [Example("くっちゃべる"), Example("ならべる"), Example("lachen", tags="PTCP")]
    assert best(rules, *asked) == ["くっちゃべった", "ならべた", "gelacht"]
    assert rules.predict([Example("x"), Example("たべる", tags="V;FUT")]) == [[("x", None)], [("たべる", None)]]


def test_rules_give_their_alternatives_their_chances():
    rules = RuleModel(VERBS, Calibration())
    (ranked,) = rules.predict([Example("くっちゃべる")], beam=5)
    # る gives った 1/4; べる, (1 + 0.9 * 1/4) / 3.9; and ゃべる, with its one witness, (1 + 0.9 * that) / 1.9.
    chance = (1 + 0.9 * (1.225 / 3.9)) / 1.9
    assert [math.exp(log_prob) for _, log_prob in ranked] == pytest.approx([chance, 1 - chance])
    forms = [form for form, _ in ranked] + ["くっちゃべんだ"]
    assert rules.score([Example("くっちゃべる", form) for form in forms]) == [
        *(score for _, score in ranked),
        -math.inf,
    ]
