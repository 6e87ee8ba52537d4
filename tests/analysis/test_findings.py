"""Sentences and contrasts, on conditions that are made in memory."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest

import morph
from morph.analysis.conditions import DEFAULT_LABELS, Condition, Study
from morph.analysis.lexicon import Lexicon
from morph.analysis.pairs import pairs
from tests.helpers import plan

TESTED, TRAINED = 200, 100


def lexicon(words):
    items = pd.DataFrame(words, columns=["lemma", "gold", "tags", "group"], dtype=object)
    items.index = pd.Index([f"item{row}" for row in items.index], dtype=object, name="item")
    return Lexicon(items.assign(source_lemma=items.lemma, source_gold=items.gold))


# One word in fifty is rare, and takes -t.
WORDS = lexicon(
    (f"w{row}", f"w{row}t", "V;PST", "rare") if row % 50 == 0 else (f"w{row}", f"w{row}ed", "V;PST", "common")
    for row in range(TESTED + TRAINED)
)
RARE = WORDS.items.group.to_numpy() == "rare"
NONE = np.zeros(len(RARE), bool)


def condition(name, missed=(), seeds=(0,), *, words=WORDS, answers=None, ablated=None, unfitted=NONE, outside=False,
              dev=None, device="cpu", labels=(), **factors):  # fmt: skip
    """Every seed is tested on the first words, and misses those in `missed`."""
    gold = words.items.gold.tolist()
    answers = answers or [form + "x" * (row in missed) for row, form in enumerate(gold[:TESTED])]
    outputs = pd.DataFrame(
        [(seed, row, answer, np.nan) for seed in seeds for row, answer in enumerate(answers)],
        columns=["seed", "row", "prediction", "log_prob"],
    )
    ablated = np.zeros(len(gold), bool) if ablated is None else ablated
    trained = (np.arange(len(gold)) >= len(answers)) & ~ablated
    identity = {"model": {"name": "m"}, "ablation": {"name": "full"}, "split": {"name": "given"}}
    identity |= {"data": {"content": "a"}, "groups": {"name": "column"}} | factors
    names = {factor: options["name"] for factor, options in identity.items() if "name" in options}
    facts = {"metrics": {"dev/accuracy": dev}, "provenance": {"device": device, "precision": "fp32"}}
    return Condition(
        name, words, outputs, ablated, dict.fromkeys(seeds, trained),
        {} if outside else dict.fromkeys(seeds, unfitted[: len(gold)] & trained),
        identity, names | {"data": "eng"} | dict(labels), outside, facts={} if outside else dict.fromkeys(seeds, facts),
    )  # fmt: skip


def diagnose(*conditions):
    return morph.diagnose(Study("study", list(conditions)))


def said(diagnosis, kind):
    return "\n".join(statement.text for statement in diagnosis.statements if statement.kind == kind)


def paired(*conditions):
    return [f"{first.name} {second.name}" for first, second in pairs(Study("study", list(conditions)))]


def test_five_seeds_on_one_test_set_count_each_word_once():
    diagnosis = diagnose(condition("m", {0, 50, 100, 150, 7}, range(5)))
    assert "In English, m gives a right form for 97.50% of 200 test words" in said(diagnosis, "accuracy")
    assert "fails most clearly on group rare. It misses 4 of 4 words" in said(diagnosis, "group")
    assert "for w0 the right form is w0t, and it writes w0tx" in said(diagnosis, "group")
    assert "20 of" not in " ".join(diagnosis.findings)


@pytest.mark.parametrize("tags", ["V;PST", "V;FUT"])
def test_a_failing_group_whose_tags_training_lacks_is_said_to(tags):
    items = WORDS.items.copy()
    items.iloc[[0, 50, 100, 150], items.columns.get_loc("tags")] = tags
    text = said(diagnose(condition("full", {0, 50, 100, 150}, words=Lexicon(items))), "group")
    assert "fails most clearly on group rare" in text and ("training never showed" in text) == (tags == "V;FUT")


def test_weak_evidence_names_no_group():
    assert said(diagnose(condition("m", {0, *range(1, 20)})), "group").startswith("No group stands out")


def test_any_listed_form_is_right_and_the_row_by_row_count_stands_beside_it():
    cells = [("dream", "dreamed", "V;PST"), ("dream", "dreamt", "PST;V"), ("dream", "dreams", "V;3;SG")]
    words = lexicon([*((*cell, "all") for cell in cells), ("go", "went", "V;PST", "all")])
    diagnosis = diagnose(condition("m", words=words, answers=["dreamt", "dreamt", "dreamt"]))
    (row,) = diagnosis.tables["accuracy"].itertuples()
    assert (row.errors, row.accuracy, row.exact_accuracy) == pytest.approx((1, 2 / 3, 1 / 3))
    assert "character for character, that is 33.33%." in said(diagnosis, "accuracy")
    assert not diagnose(condition("m", {1})).tables["accuracy"].columns.str.startswith("exact").any()


@pytest.mark.parametrize(
    ("spoil", "name"),
    [
        (str.upper, "upper and lower case"),
        (" ".join, "spacing"),
        (lambda word: word.replace("w", "\N{FULLWIDTH LATIN SMALL LETTER W}"), "Unicode normalisation"),
        (lambda word: " ".join(word.upper()), "case, spacing and Unicode normalisation"),
    ],
)
def test_one_plain_difference_is_said_first(spoil, name):
    answers = [spoil(form) for form in WORDS.items.gold[: TESTED - 5]] + ["wrong"] * 5
    first = diagnose(condition("m", answers=answers, outside=True)).findings[0]
    assert first.startswith(f"195 of the 200 words that m misses differ from the right form in {name} alone")
    assert ("--ignore-case" in first) == (spoil is str.upper)


def test_partitions_are_by_what_training_had():
    train = [("see", "saw", "V;PST")]
    test = [("see", "seen", "PST;V"), ("see", "sees", "V;3"), ("go", "went", "V;PST"), ("go", "goes", "V;3")]
    words = lexicon((*word, "all") for word in [*test, *train])
    table = diagnose(condition("m", words=words, answers=["seen", "x", "went", "x"])).tables["partitions"]
    assert dict(zip(table.partition, table.accuracy, strict=True)) == {
        "lemma and tags seen": 1, "only the lemma seen": 0, "only the tags seen": 1, "neither seen": 0,
    }  # fmt: skip


@pytest.mark.parametrize("fitted", [True, False])
def test_removing_what_was_never_learnt_is_uninformative(fitted):
    removed = np.arange(len(RARE)) % 10 == 3  # No group, and not the words that fail most.
    full = condition("full", {0, 50, 100, 150}, range(3), unfitted=NONE if fitted else removed)
    diagnosis = diagnose(
        full, condition("less", (), range(3), ablated=removed, ablation={"name": "slice", "ending": "3"})
    )
    (row,) = diagnosis.tables["gains"].itertuples()
    assert (row.informative, row.removed_trained, row.removed_unfitted) == (fitted, 10, 0 if fitted else 10)
    assert ("is uninformative: the model misses 10 of the 10 removed words" in said(diagnosis, "ablation")) != fitted
    assert "With the words that end in -3 removed from training" in said(diagnosis, "ablation")


@pytest.mark.parametrize("verb", ["helps", "harms"])
def test_an_effect_on_the_lookalikes_leads_even_if_the_whole_test_set_hides_it(verb):
    lemmas = [f"w{row}{'ka' if row < 30 or rare else 'mo'}" for row, rare in enumerate(RARE)]
    words = lexicon(
        (lemma, lemma + ("t" if group == "rare" else "ed"), "V;PST", group)
        for lemma, group in zip(lemmas, WORDS.items.group, strict=True)
    )
    alike, unrelated = range(1, 16), range(60, 75)
    before, after = (alike, unrelated) if verb == "helps" else (unrelated, alike)
    less = condition("less", after, range(10), words=words, ablated=RARE, ablation={"name": "minus"})
    text = said(diagnose(condition("full", before, range(10), words=words), less), "ablation")
    assert text.startswith(f"Removing group rare from training {verb} the look-alikes")
    assert "On those 29 test words, less is 51.72 points" in text
    assert "Overall, less shows no detectable difference" in text


def test_a_slice_is_described_even_if_it_is_made_of_whole_groups():
    less = condition("less", (), range(3), ablated=RARE, ablation={"name": "slice", "change": "0>-t"})
    assert "With the words where " in said(diagnose(condition("full", {0}, range(3)), less), "ablation")


def test_outside_systems_are_not_said_to_have_training_effects():
    diagnosis = diagnose(*(condition(n, range(k), outside=True, model={"name": n}) for n, k in [("a", 30), ("b", 10)]))
    assert said(diagnosis, "contrast").startswith("b is 10.00 points better than a on the same 200 test words")
    assert diagnosis.tables["contrasts"].difference.tolist() == pytest.approx([0.1])
    columns = [column for table in diagnosis.tables.values() for column in table]
    assert not [
        word for word in ("training", "fold", "sweep") if word in " ".join([said(diagnosis, "contrast"), *columns])
    ]


@pytest.mark.parametrize("seeds", [(0, 1, 2), (7, 8, 9), (5,)])
def test_an_outside_systems_seeds_enter_the_test(seeds):
    runs = [condition("", range(missed), [seed], outside=True).outputs for seed, missed in enumerate([0, 0, 60])]
    erratic = condition("erratic", seeds=range(3), outside=True, model={"name": "erratic"})
    erratic.outputs = pd.concat(runs)
    steady = condition("steady", range(40), seeds, outside=True, model={"name": "steady"})
    outcome = morph.contrast(steady, erratic).iloc[0]
    assert outcome.training == pytest.approx(0.1) and outcome.p > 0.4  # Over lemmas alone, it is far below 0.001.
    assert "26.7 words fixed and 6.7 broken, as a mean over seeds" in said(diagnose(steady, erratic), "contrast")


def test_an_outside_ablation_is_split_even_if_its_gold_file_lacks_the_removed_words():
    less = condition("less", range(1, 5), outside=True, ablated=RARE, ablation={"name": "less"})
    less.outputs = less.outputs[~RARE[:TESTED]]
    diagnosis = diagnose(condition("full", {*range(15), 50, 100, 150}, outside=True), less)
    (row,) = diagnosis.tables["gains"].itertuples()
    assert (row.training, row.composition) == pytest.approx((10 / 196, 18 / 200 - 14 / 196))


def test_a_sweep_over_settings_leads_with_dev():
    rivals = [
        condition(f"h{size}", range(size), dev=dev, model={"name": "mine", "hidden": size})
        for size, dev in [(1, 0.5), (2, 0.9), (3, 0.7), (4, 0.6)]
    ]
    diagnosis = diagnose(*rivals)
    assert diagnosis.is_tuning and diagnosis.findings[0].startswith(
        "Of 4 settings, h2 has the best accuracy on the dev"
    )
    assert diagnosis.tables["dev"].condition.tolist() == ["h2", "h3", "h4", "h1"]
    assert paired(*rivals) == ["h2 h1", "h2 h3", "h2 h4"]
    assert not diagnose(rivals[0], condition("other", dev=0.5)).is_tuning


def test_which_conditions_are_paired():
    models = [condition(name, model={"name": name}) for name in "abcd"]
    assert paired(*models[:3]) == ["a b", "a c", "b c"] and paired(*models) == []
    assert paired(condition("stopped", callbacks={"name": "early"}), condition("plain")) == ["plain stopped"]
    samples = [condition(str(size), ablation={"name": "sample", "lemmas": size}) for size in (100, 1000, 200)]
    assert paired(*samples) == ["100 200", "200 1000"]
    assert "With 200 training lemmas in place of 100" in said(diagnose(*samples), "ablation")


def test_a_mix_of_devices_is_named():
    full, other = condition("a", seeds=(0, 1)), condition("b", seeds=(0, 1), device="H100", model={"name": "b"})
    assert "b ran on H100 in fp32, but a on cpu in fp32" in said(diagnose(full, other), "caveat")
    full.facts = {0: full.facts[0], 1: other.facts[1]}
    assert "The seeds of a mix devices or precisions" in said(diagnose(full), "caveat")
    assert not said(diagnose(other), "caveat")


@pytest.mark.parametrize(
    ("factor", "cause"),
    [
        ({"data": {"content": "edited"}}, "the data file eng"),
        ({"split": {"name": "given", "version": 2}}, "the version of the algorithm behind split=given"),
    ],
)
def test_conditions_that_look_alike_are_explained(factor, cause):
    caveat = said(diagnose(condition("old"), condition("new", **factor)), "caveat")
    assert caveat == f"These are kept apart because {cause} changed between runs: old; new."


def test_the_labels_left_unsaid_are_the_defaults():
    (job,) = plan().jobs
    assert job.labels | DEFAULT_LABELS == DEFAULT_LABELS | job.labels


def test_analysis_needs_neither_hydra_nor_torch():
    code = "import sys, morph; morph.diagnose, morph.load_study; print({'hydra', 'torch'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_an_ablation_that_removes_every_test_word_has_no_figures():
    everything = np.arange(len(RARE)) < TESTED + 10
    diagnosis = diagnose(condition("full", {1}), condition("none", ablated=everything, ablation={"name": "minus"}))
    assert diagnosis.tables["gains"][["training", "p"]].isna().all(axis=None)
    assert "nan" not in " ".join(diagnosis.findings)


def test_a_slice_that_is_a_group_agrees_with_the_groups_table():
    diagnosis = diagnose(condition("m", {0, 50, 100, 150, 7}))
    (found,) = diagnosis.tables["discovery"].itertuples()
    group = diagnosis.tables["groups"].set_index("group").loc[found.group]
    assert found.disparity_ratio_low == pytest.approx(group.disparity_ratio_low)
    assert group.p_corrected <= found.p_corrected < 0.05


@pytest.mark.parametrize("separator", ["", ","])
def test_a_column_is_compared_by_size_only_if_all_of_its_numbers_are_plain(separator):
    extra = [f'{{"frequency": "{10 * row:{separator}}"}}' for row in range(len(RARE))]
    diagnosis = diagnose(condition("full", range(21), words=Lexicon(WORDS.items.assign(extra=extra))))
    assert ("with frequency<=" in said(diagnosis, "slice")) != bool(separator)
    assert ("w100 has the frequency 1,000" in said(diagnosis, "caveat")) == bool(separator)
