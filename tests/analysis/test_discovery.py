import itertools
import json
import shlex

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import morph
from morph.analysis.conditions import Condition
from morph.analysis.discovery import discover, find_slices, search
from morph.analysis.evidence import Evidence
from morph.analysis.lexicon import Lexicon
from morph.analysis.tails import fisher_p, random_lemmas_p
from morph.data.slices import Slice
from tests.helpers import VERBS, dataset

CELLS = {f"N;{case};{number}": suffix + mark for (case, suffix), (number, mark) in itertools.product(
    [("NOM", ""), ("GEN", "n"), ("ESS", "na"), ("INE", "ssa")], [("SG", ""), ("PL", "ji")]
)}  # fmt: skip
WEAK = {"t": "d", "p": "v", "k": "g"}


def nouns(count=150, seed=0):
    """A language in which a stop before the last vowel weakens in the genitive and the inessive."""
    random = np.random.default_rng(seed)
    syllables = [consonant + vowel for consonant in "hjlmnrsvtpk" for vowel in "aaeeiioouuy"]
    lemmas = {"".join(random.choice(syllables, random.integers(2, 6))) for _ in range(count)}
    rows = []
    for lemma in sorted(lemmas):
        extra = json.dumps({"gender": random.choice(list("mmmmffffn")), "frequency": str(random.integers(1000))})
        for tags, suffix in CELLS.items():
            weak = lemma[:-2] + WEAK.get(lemma[-2], lemma[-2]) + lemma[-1]
            rows.append((lemma, (weak if "GEN" in tags or "INE" in tags else lemma) + suffix, tags, extra))
    return rows


def lexicon(rows):
    items = pd.DataFrame(rows, columns=["lemma", "gold", "tags", "extra"], dtype=object)
    items.index = pd.Index(map(str, items.index), name="item")
    return Lexicon(items.assign(group=items.tags, source_lemma=items.lemma, source_gold=items.gold))


def system(words, wrong, answers=None, seeds=0):
    """It is tested on the first words, and trained on any others."""
    rows = np.arange(len(wrong))
    answers = np.where(wrong, "???", words.items.gold[: len(wrong)]) if answers is None else answers
    outputs = pd.DataFrame({"seed": seeds, "row": rows, "prediction": answers, "log_prob": np.nan})
    untested = np.arange(len(words.items)) >= len(wrong)
    return Condition("system", words, outputs, np.zeros_like(untested), {0: untested} if untested.any() else {})


def members(words, chosen):
    return np.array([chosen.holds(example) for example in words.examples])


def planted(inside, random):
    return random.random(len(inside)) < np.where(inside, 0.9, 0.02)


@pytest.fixture(scope="module")
def words():
    return lexicon(nouns())


@pytest.mark.parametrize(
    "chosen",
    [
        Slice(ending="y"),
        Slice(beginning="s"),
        Slice(contains="-y-"),
        Slice(change="-t->-d-"),
        Slice(change="stem-stop"),
        Slice(feature=("ESS",)),
        Slice(tags="N;GEN;PL"),
        Slice(column=("gender=n",)),
        Slice(column=("frequency<=100",)),
        Slice(ending="u", feature=("PL",)),
    ],
    ids=Slice.describe,
)
def test_a_planted_class_is_recovered(words, chosen):
    inside, random, recovered = members(words, chosen), np.random.default_rng(0), 0
    for _ in range(10):
        best = find_slices(Evidence(system(words, planted(inside, random))))[0]
        found = np.isin(np.arange(len(inside)), best["rows"])
        recovered += (found & inside).sum() / (found | inside).sum() >= 0.7
    assert recovered >= 9


def test_gradation_gets_the_simplest_description_and_lookalikes_of_its_own_cell(words):
    (found,) = discover(system(words, members(words, Slice(change="stem-stop"))))
    assert found["override"] == "ablation=slice \"ablation.change='stem-stop'\""
    assert "gradation" in found["description"] and found["excess"] > 0.8 * found["errors"]


def test_lookalikes_are_in_the_cell_of_the_example():
    stems = ["".join(letters) for letters in itertools.product("BDFGHK", "lmnr")]
    rows = [(f"{stem}all", f"{stem}älle", "N;PL", "") for stem in stems[:12]]
    rows += [(f"{stem}all", f"{stem}alle", "N;PL", "") for stem in stems[12:]]
    rows += [("tragen", "trägt", "V;3", "")] + [
        (f"{stem}{v}en", f"{stem}{v}t", "V;3", "") for stem in stems for v in "ibg"
    ]
    words = lexicon(rows)
    (found,) = discover(system(words, members(words, Slice(change="-a->-ä-"))))
    assert found["lookalike_majority"].startswith("12× 0>-e")


@pytest.mark.parametrize("fail_together", [[], ["lemma"], ["lemma", "number"]], ids=str)
def test_random_errors_seldom_raise_an_alarm(words, fail_together):
    items = words.items.assign(number=words.items.tags.str[-2:])
    blocks = items.groupby(fail_together or ["lemma", "tags"]).ngroup().to_numpy()
    random = np.random.default_rng(0)
    assert sum(bool(discover(system(words, (random.random(len(blocks)) < 0.07)[blocks]))) for _ in range(40)) <= 2


@pytest.mark.parametrize("column", ["lemma", "gold"])
def test_errors_that_follow_length_are_named_as_that(column):
    verbs, random = lexicon([(verb.lemma, verb.form, "_", "") for verb in VERBS[::3]]), np.random.default_rng(0)
    lengths = verbs.items[column].map(len).to_numpy()
    for chance in [np.where(lengths > 6, 0.5, 0.01), 0.6 * (lengths / lengths.max()) ** 3] * 2:
        tables, (finding,) = search(system(verbs, random.random(len(lengths)) < chance))
        assert tables["discovery"].empty and finding.text.startswith("Length alone") and "longer" in finding.text


def test_bundles_that_training_lacks_are_no_class():
    rows = nouns()
    tested, training = rows[:800], [row for row in rows[800:] if "ESS" not in row[2]]
    words, random = lexicon(tested + training), np.random.default_rng(0)
    hard = members(words, Slice(ending="y"))[:800]
    tables, findings = search(system(words, planted(hard | members(words, Slice(tags="N;ESS;PL"))[:800], random)))
    assert tables["dull_causes"][["cause", "items"]].to_numpy().tolist() == [["unseen tags", 200]]
    assert tables["discovery"].description.tolist() == ["words that end in -y"]
    assert "tag bundle that training never showed" in findings[0].text


def test_slips_in_the_gold_file_are_marked_and_a_real_alternation_is_not(words):
    random, verbs = np.random.default_rng(0), VERBS[::2]

    def slip(form):
        place = random.integers(len(form))
        return form[:place] + random.choice(["", *"あかさなはまやらわ"]) + form[place + 1 :]

    gold = lexicon([(v.lemma, slip(v.form) if random.random() < 0.02 else v.form, "_", "") for v in verbs])
    tables, findings = search(system(gold, np.zeros(len(verbs)), [verb.form for verb in verbs]))
    assert tables["discovery"].suspect.all() and findings[-1].text.startswith("Check the gold file")

    never_weak = [lemma + CELLS[tags] for lemma, tags in zip(words.items.lemma, words.items.tags, strict=True)]
    assert [found["suspect"] for found in discover(system(words, np.zeros(len(never_weak)), never_weak))] == [False]


def test_a_rare_class_one_letter_from_the_rule_is_not_called_a_slip():
    verbs = VERBS[::8] + [verb for verb in VERBS if verb.form.endswith("うた") and verb.lemma.endswith("う")]
    answers = [verb.lemma[:-1] + "った" if verb.lemma.endswith("う") else verb.form for verb in verbs]
    gold = lexicon([(verb.lemma, verb.form, "_", "") for verb in verbs])
    assert [found["suspect_errors"] for found in discover(system(gold, np.zeros(len(verbs)), answers))] == [0]


def test_nothing_is_said_of_training_data_that_are_not_known(words):
    _, (finding,) = search(system(words, members(words, Slice(ending="u"))))
    assert "where length predicts" in finding.text and "training" not in finding.text


def test_a_slice_is_confirmed_only_if_it_also_fails_in_the_folds_that_did_not_pick_it():
    words = lexicon(nouns(400))
    inside, seeds = members(words, Slice(ending="u")), words.items.unit.to_numpy() % 4
    found = discover(system(words, inside, seeds=seeds))[0]
    assert found["confirmed"] == "yes" and found["held_out_errors"] == (inside & (seeds % 2 == 1)).sum()
    assert discover(system(words, inside & (seeds % 2 == 0), seeds=seeds))[0]["confirmed"] == "no"
    assert discover(system(words, inside))[0]["confirmed"] == ""


def test_type_4_2_is_found_without_labels_and_its_override_ablates_it(made_study):
    study = morph.load_study(made_study)
    best = discover(study.regroup(lambda example: "hidden")["pgt full"])[0]
    assert (best["ending"], best["change"], best["group"]) == ("eru", "-る>-った", "")
    assert "-る>-た" in best["lookalike_majority"]
    assert dataset(*shlex.split(best["override"])).ablated == dataset("ablation=minus_4_2").ablated
    assert best["explain"].endswith(best["override"].removeprefix("ablation=slice"))
    assert any("finds group 4-2 again" in finding.text for finding in search(study["pgt full"])[1])


WORD = st.text("ab -", min_size=1, max_size=4)


@pytest.mark.filterwarnings("error")
@settings(max_examples=40, deadline=None, derandomize=True)
@given(st.lists(st.tuples(WORD, WORD, st.sampled_from(["_", "N;PL"]), st.booleans()), min_size=1), st.integers(0, 3))
def test_any_small_output_can_be_searched(rows, trained):
    words = lexicon([(lemma, form, tags, "") for lemma, form, tags, _ in rows])
    wrong = np.array([row[3] for row in rows[: max(1, len(rows) - trained)]])
    tables, _ = search(system(words, wrong))
    assert all(table.empty or (table.errors <= wrong.sum()).all() for table in tables.values())


def test_the_tails_are_no_smaller_than_the_exact_ones_and_not_much_larger():
    wrong, size = np.array([3.0, 8, 20]), np.array([3.0, 20, 100])
    exact = stats.hypergeom.sf(wrong - 1, size + 200, wrong + 10, size)
    assert fisher_p(wrong, size, np.full(3, 0.05), np.full(3, 200)) / exact == pytest.approx(1.05, abs=0.051)
    rates = (np.arange(100) < 5).astype(float)
    approximate = random_lemmas_p(rates, size, np.ones(3), wrong / size, np.full(3, 0.05))
    assert approximate / stats.binom.sf(wrong - 1, size, 0.05) == pytest.approx(1.15, abs=0.16)
