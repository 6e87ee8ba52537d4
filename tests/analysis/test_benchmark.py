from dataclasses import replace

import numpy as np
import pytest

from morph.analysis.across import across_conditions
from morph.analysis.benchmark import benchmark
from morph.analysis.entries import entries
from tests.comparisons import condition, lexicon, study


def compare(*conditions):
    return across_conditions(study(*conditions))


@pytest.fixture(scope="module")
def section():
    """`partial` skipped the hard language, and has the best score in the easy one."""
    large = lexicon(400)
    return compare(
        condition("weak", "easy", range(30)),
        condition("weak", "hard", range(240), words=large),
        condition("strong", "easy", range(10)),
        condition("strong", "hard", range(160), words=large),
        condition("partial", "easy", range(9)),
    )


def test_every_data_set_has_the_same_weight_in_a_mean(section):
    ranks = section.tables["ranks"].set_index("system")
    assert ranks.accuracy[["strong", "weak"]].tolist() == pytest.approx([0.75, 0.55])
    assert ranks["rank"][["strong", "weak"]].tolist() == [1, 2]
    assert ranks.difference["weak"] == pytest.approx(-0.2)
    assert ranks.difference_low["weak"] < -0.2 < ranks.difference_high["weak"] < 0
    assert "strong has the highest mean accuracy, 75.00%" in section.findings[0]


def test_a_missing_cell_is_shown_and_flatters_no_mean(section):
    partial = section.tables["ranks"].set_index("system").loc["partial"]
    assert partial[["accuracy", "rank"]].isna().all()
    assert partial[["data_sets", "shared_accuracy", "difference"]].tolist() == pytest.approx([1, 0.91, 0.01])
    wide = section.tables["systems_by_data"].set_index("data")["accuracy/partial"]
    assert wide.isna().to_dict() == {"easy": False, "hard": True, "mean": True}
    assert section.gaps == ["partial has no result for hard, and so no mean"]


def test_each_system_is_tested_against_the_best_alone(section):
    easy = section.tables["ranks_by_data"].query("data == 'easy'")
    assert easy.system.tolist() == ["partial", "strong", "weak"]
    assert easy.difference.tolist() == pytest.approx([np.nan, -0.01, -0.21], nan_ok=True)
    assert easy.p_holm.iloc[2] == pytest.approx(3 * easy.p.iloc[2])


def test_with_no_complete_system_nothing_is_ranked():
    section = compare(condition("a", "x", [1]), condition("b", "y", [1]))
    assert section.tables["ranks"]["rank"].isna().all()
    assert section.findings == ["No system has results for all 2 data sets, so none has a mean or a rank."]


def test_many_systems_on_one_data_set_are_ranked_and_ties_share_a_rank():
    wrong = {"a": [1], "b": [2], "c": [1, 2], "d": [1, 2, 3]}
    section = compare(*(condition(name, "x", rows) for name, rows in wrong.items()))
    assert section.tables["ranks_by_data"]["rank"].tolist() == [1, 1, 3, 4]
    assert "Next is b, with 99.00%, and the gap could be chance" in section.findings[0]
    assert section.findings[1] == "No item defeats every system."


def test_samples_of_one_system_do_not_compete():
    samples = [condition("a", "x", range(n), ablation={"name": "sample", "lemmas": n}) for n in range(1, 6)]
    assert list(compare(*samples).tables) == ["learning_curves"]


def test_a_mean_never_mixes_two_sizes_of_one_data_set():
    errors = {
        ("x", "100"): 40,
        ("x", "1000"): 20,
        ("y", "100"): 30,
        ("y", "1000"): 10,
        ("v", "699"): 2,
        ("w", "700"): 4,
    }
    ranks = compare(*(condition("a", data, range(n), size) for (data, size), n in errors.items())).tables["ranks"]
    assert ranks.set_index("size").accuracy.to_dict() == pytest.approx({"": 0.97, "100": 0.65, "1000": 0.85})


def test_runs_that_could_differ_stay_apart_though_their_labels_agree():
    first = condition("a", "x", [1], is_outside=False)
    other_file = replace(first, identity=first.identity | {"data": "other"})
    other_model = replace(first, identity=first.identity | {"model": "other"})
    other_groups = replace(first, identity=first.identity | {"groups": "other"})
    assert len({entry.data for entry in entries([first, other_file])}) == 2
    assert len({entry.system for entry in entries([first, other_model])}) == 2
    assert len(entries([first, other_groups])) == 1


def test_equal_systems_are_seldom_told_apart_and_their_means_are_covered():
    random, words, alarms, covered = np.random.default_rng(0), lexicon(), 0, []
    for _ in range(20):
        made = [
            condition(system, data, np.flatnonzero(random.random(100) < chance), words=words)
            for system in "abc"
            for data, chance in {"x": 0.1, "y": 0.5}.items()
        ]
        ranks = benchmark(entries(made)).tables["ranks"]
        alarms += (ranks.p_holm < 0.05).any()
        covered += list((ranks.accuracy_low < 0.7) & (ranks.accuracy_high > 0.7))
    assert alarms <= 2
    assert np.mean(covered) >= 0.9


def test_what_all_miss_and_what_one_solves():
    rare = set(range(0, 100, 10))
    section = compare(*(condition(name, "x", rare | own) for name, own in {"a": {1}, "b": {1, 2}, "c": {2}}.items()))
    oracle = section.tables["oracle"].iloc[0]
    assert oracle[["missed_by_all", "solved_by_one", "oracle_accuracy", "best_accuracy"]].tolist() == pytest.approx(
        [10, 2, 0.9, 0.89]
    )
    missed = section.tables["missed_by_all"]
    assert set(missed.group) == {"rare"}
    assert (missed.systems_agreeing == 3).all()
    assert section.tables["solved_by_one"].system.tolist() == ["c", "a"]
    assert section.tables["hard_slices"][["kind", "items", "errors"]].to_numpy().tolist() == [["missed by all", 10, 10]]


def test_a_slice_that_only_one_system_solves_is_found():
    slices = compare(condition("a", "x", range(0, 100, 10)), condition("b", "x", [])).tables["hard_slices"]
    assert slices[["kind", "items"]].to_numpy().tolist() == [["solved only by b", 10]]


def test_the_oracle_picks_a_system_but_never_a_lucky_seed():
    made = [condition(name, "x", {0: [1, 2], 1: [2, 3]}) for name in "ab"]
    oracle = compare(*made).tables["oracle"].iloc[0]
    assert oracle[["missed_by_all", "oracle_accuracy"]].tolist() == pytest.approx([1, 0.98])


def test_a_setting_that_only_some_runs_state_names_their_system():
    plain = condition("a", "x", {3: [1]}, trained={3: np.zeros(100, bool)})
    stopped = replace(plain, identity=plain.identity | {"callbacks": 1}, labels=plain.labels | {"callbacks": "stop"})
    assert [entry.system for entry in entries([plain, stopped])] == ["a", "a callbacks=stop"]
    assert "both systems miss 1 of the 100 items (1 lemma). An" in compare(plain, stopped).findings[0]
