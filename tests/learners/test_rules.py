import math

import pytest

from morph.data.examples import Example, Hypothesis
from morph.learners.rules import RuleModel
from morph.learners.vote import VotingModel
from morph.networks.calibration import Calibration

VERBS = [(*row.split(), "_") for row in ("たべる たべた", "しらべる しらべた", "みせる みせた", "しゃべる しゃべった")]
COMPOUNDS = [(f"{first}すぎる", f"{first}すぎた", "_") for first in ("たべ", "のみ", "ね", "やり", "いき")]
SIMPLE = [("にぎる", "にぎった", "_"), ("かぎる", "かぎった", "_")]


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


class Undecided:
    def predict(self, examples, beam=1):
        return [[Hypothesis(e.lemma[:-1] + end, math.log(0.5)) for end in ("た", "った")] for e in examples]

    def score(self, examples):
        return [math.log(0.5)] * len(examples)


class Stubborn:
    def predict(self, examples, beam=1):
        return [[Hypothesis(example.lemma)] for example in examples]


def test_in_the_vote_the_compounds_of_one_verb_are_one_witness():
    asked = [Example("よぎる"), Example("かきすぎる")]
    assert best(RuleModel(COMPOUNDS + SIMPLE, Calibration()), *asked) == ["よぎた", "かきすぎた"]
    voting = VotingModel(Undecided(), COMPOUNDS + SIMPLE, 0.5)
    new, compound = voting.predict(asked, beam=2)
    assert (new[0].form, compound[0].form) == ("よぎった", "かきすぎた")
    # Each rule precedes る with ぎ alone, so ぎる gives った (2 - 0.5 + 0.5 * 2 * 1/2) / 3.
    assert [math.exp(score) for _, score in new] == pytest.approx([(1 / 2 + 2 / 3) / 2, (1 / 2 + 1 / 3) / 2])
    assert voting.score([Example("よぎる", form) for form, _ in new]) == [score for _, score in new]


def test_the_vote_can_overrule_a_model_that_gives_one_form_and_no_probability():
    assert [best(VotingModel(Stubborn(), SIMPLE, weight), Example("よぎる")) for weight in (0.3, 0.9)] == [
        ["よぎる"],
        ["よぎった"],
    ]
