import math
from itertools import product

import numpy as np
import pytest

from morph.data.examples import Example, Hypothesis
from morph.learners.affixes import RuleCounts, rule_uses
from morph.learners.cue_fitting import fit_cued_rules
from morph.learners.cued_rules import CuedRules
from morph.learners.cues import Lexicon
from morph.learners.remedies.vote import Remedy, chosen_weight
from morph.learners.rules import RuleModel
from morph.learners.vote import VotingModel
from morph.networks.calibration import Calibration

COMPOUNDS = [(f"{first}すぎる", f"{first}すぎた", "_") for first in ("たべ", "のみ", "ね", "やり", "いき")]
SIMPLE = [("にぎる", "にぎった", "_"), ("かぎる", "かぎった", "_")]
STEMS = ["".join(letters) for letters in product("bdgkmn", "aeiou", "lrst")]


class Undecided:
    def predict(self, examples, beam=1):
        return [[Hypothesis(e.lemma[:-1] + end, math.log(0.5)) for end in ("た", "った")] for e in examples]

    def score(self, examples):
        return [math.log(0.5)] * len(examples)


class Stubborn:
    def predict(self, examples, beam=1):
        return [[Hypothesis(example.lemma)] for example in examples]


def best(model, *examples):
    return [ranked[0].form for ranked in model.predict(examples)]


def likeliest(rules, lemma, tags="_"):
    chances = rules.chances(Example(lemma, tags=tags))
    assert sum(chances.values()) == pytest.approx(1)
    return max(chances, key=chances.get)


def test_the_compounds_of_one_verb_are_one_witness():
    asked = [Example("よぎる"), Example("かきすぎる")]
    assert best(RuleModel(COMPOUNDS + SIMPLE, Calibration()), *asked) == ["よぎた", "かきすぎた"]
    voting = VotingModel(Undecided(), CuedRules(COMPOUNDS + SIMPLE, {}), 0.5)
    new, compound = voting.predict(asked, beam=2)
    assert (new[0].form, compound[0].form) == ("よぎった", "かきすぎた")
    # Each rule precedes る with ぎ alone, so ぎる gives った (2 - 0.5 + 0.5 * 2 * 1/2) / 3.
    assert [math.exp(score) for _, score in new] == pytest.approx([(1 / 2 + 2 / 3) / 2, (1 / 2 + 1 / 3) / 2])
    assert voting.score([Example("よぎる", form) for form, _ in new]) == [score for _, score in new]


def test_the_vote_can_overrule_a_model_that_gives_one_form_and_no_probability():
    votes = [VotingModel(Stubborn(), CuedRules(SIMPLE, {}), weight) for weight in (0.3, 0.9)]
    assert [best(voting, Example("よぎる")) for voting in votes] == [["よぎる"], ["よぎった"]]


def test_the_rules_name_a_form_that_the_model_does_not_offer():
    rules, asked = CuedRules([("よむ", "よんだ", "_")], {}), Example("のむ")
    assert best(VotingModel(Undecided(), rules, 0.9), asked) == ["のんだ"]
    assert best(VotingModel(Undecided(), rules, 0.9, only_reranks=True), asked) == ["のた"]


def test_the_start_of_a_word_can_decide_where_its_ending_cannot():
    rows = [(f"{stem}a", stem + ("en" if stem[0] in "bd" else "on"), "_") for stem in STEMS[1:]]
    assert likeliest(CuedRules(rows, {}), "bala") == "balon"
    assert likeliest(fit_cued_rules(rows), "bala") == "balen"


def test_relatives_can_decide_where_a_words_own_letters_cannot():
    links = np.random.default_rng(0).choice(["", "i"], len(STEMS))
    rows = [(f"{stem}{link}komu", f"{stem}{link}konda", "_") for stem, link in zip(STEMS, links, strict=True)]
    verbs = [(f"{stem}a", stem + ("itta" if link else "ta"), "_") for stem, link in zip(STEMS, links, strict=True)]
    held_out = verbs[::7]
    known = [("komu", "konda", "_"), *rows, *(row for row in verbs if row not in held_out)]
    rules, plain = fit_cued_rules(known), CuedRules(known, {})
    assert all(likeliest(rules, lemma) == form for lemma, form, _ in held_out)
    assert not all(likeliest(plain, lemma) == form for lemma, form, _ in held_out)


def test_a_lemma_has_the_same_cues_whether_or_not_it_was_trained_on():
    others = ["すべりこむ", "こむ", "すべらす", "すわる"]
    cues = Lexicon(others).cues("すべる")
    assert Lexicon([*others, "すべる"]).cues("すべる") == cues
    # Stored weights go by these names.
    assert cues == {
        "any": 1,
        "length 3": 1,
        "ends すべる at length 3": 1,
        "holds す": 1,
        "starts すべ": 2,
        "relatives 2 of a stem of 2": 1,
        "goes on らす": 1,
        "goes on りこむ": 1,
        "links by り": 1,
    }


def test_a_stored_weight_multiplies_the_odds_of_its_own_change_in_its_own_bundle():
    rows = [(lemma, form, tags) for lemma, form in (("ab", "abs"), ("cb", "cn")) for tags in ("N;PL", "V")]
    rules = CuedRules(rows, {"N|PL|||b|n": {"starts xy": math.log(3) / 2}})
    assert rules.chances(Example("xyb", tags="N;PL")) == pytest.approx({"xyn": 0.5, "xybs": 0.5})
    assert rules.chances(Example("xyb", tags="V")) == pytest.approx({"xyn": 0.25, "xybs": 0.75})


def test_fitting_tries_only_the_commonest_of_many_prefixes():
    rows = [(f"x{stem}y", f"{stem[::-1]}x{stem}y", "_") for stem in STEMS]
    rows += [(f"w{stem}", f"gew{stem}", "_") for stem in STEMS]
    counts = RuleCounts(rule_uses(rows))
    assert len(list(counts.evidence(Example("new")))[-1]) == len(STEMS) + 1
    counts.keep_commonest(3)
    (kept,) = counts.evidence(Example("new"))
    assert len(kept) == 3 and kept["genew"] == len(STEMS)


@pytest.mark.parametrize("rows", [[], SIMPLE, [("a", "b", "_")], [("ab", "abs", "_"), ("ab", "abn", "_")]])
def test_words_that_never_disagree_with_others_teach_no_cue(rows):
    assert fit_cued_rules(rows).weights == {}


@pytest.mark.parametrize(
    ("first", "second", "alone", "chosen"),
    [
        ("1111000", "0001111", "0000000", 0.9),  # A tie.
        ("1110000", "0001111", "0000000", 0.9),  # Behind by one of seven words that differ: luck.
        ("1000000", "1111111", "0000000", 0.3),  # Clearly behind.
        ("1110000", "0001111", "0001111", 0.3),  # Worse than no vote.
        ("1000000", "1100000", "1111111", 0.3),  # If all harm, the least harmful.
    ],
)
def test_dev_overrules_the_preferred_weight_only_with_evidence(first, second, alone, chosen):
    first, second, alone = (np.array([mark == "1" for mark in marks]) for marks in (first, second, alone))
    assert chosen_weight({0.9: first, 0.3: second}, alone) == chosen


def test_rules_that_harm_on_dev_get_no_say():
    train, dev = [Example(lemma, form) for lemma, form, _ in SIMPLE], [Example("よぎる", "よぎる")]
    assert Remedy(weights=[0.99, 0.0]).wrap(Stubborn(), train, dev).weight == 0
