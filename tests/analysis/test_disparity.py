import numpy as np
import pandas as pd
import pytest

from morph.analysis.disparity import compare_sets
from morph.analysis.rates import group_rates, worst_groups
from morph.analysis.statistics import Tally, binomial_p


def table(wrong, lemmas, groups, seeds=1):
    rows = pd.DataFrame({"wrong": wrong, "unit": lemmas, "group": groups, "row": np.arange(len(wrong))})
    return group_rates(pd.concat([rows] * seeds, ignore_index=True), sorted(set(groups))).set_index("group", drop=False)


def counts(seeds=1, **groups):
    """One row a lemma, from each group's errors and items."""
    wrong = np.concatenate([np.arange(items) < errors for errors, items in groups.values()])
    return table(wrong, np.arange(len(wrong)), np.repeat(list(groups), [items for _, items in groups.values()]), seeds)


@pytest.mark.parametrize(("own", "errors", "ratio", "p"), [(16, 53, 32.294, 3.64e-20), (22, 51, 46.145, 2.73e-31)])
def test_the_papers_counts_give_the_papers_figures(own, errors, ratio, p):
    row = counts(rare=(own, 37), rest=(errors - own, 3958 - 37)).loc["rare"]
    assert row.disparity_ratio == pytest.approx(ratio, abs=5e-4)
    assert row.disparity_ratio_low < ratio < row.disparity_ratio_high <= 3958 / 37
    assert binomial_p(own, errors, 37 / 3958) == pytest.approx(p, rel=2e-3, abs=0)


def test_five_seeds_on_the_same_words_are_no_more_evidence_than_one():
    once, repeated = (counts(seeds, rare=(4, 30), rest=(2, 300)).loc["rare"] for seeds in (1, 5))
    columns = ["words", "missed_words", "disparity_ratio_low", "disparity_ratio_high", "p"]
    assert repeated[columns].tolist() == pytest.approx(once[columns].tolist())
    assert (repeated["items"], repeated.errors) == (150, 20)


def test_undefined_ratios_are_not_zero():
    assert counts(a=(0, 5), b=(0, 50))[["disparity_ratio", "disparity_ratio_low", "p"]].isna().all(axis=None)
    assert counts(alone=(3, 50)).p.isna().all()
    row = counts(a=(0, 5), b=(3, 50)).loc["a"]
    assert (row.disparity_ratio, row.disparity_ratio_low, row.p) == (0, 0, 1) and row.disparity_ratio_high > 1


def test_the_strongest_evidence_leads_and_not_the_larger_group():
    groups = counts(common=(3, 380), larger=(4, 12), rare=(4, 4), single=(1, 1))
    assert worst_groups(groups).group.tolist() == ["rare", "larger", "single"]


def test_all_groups_at_once_equal_one_at_a_time():
    random = np.random.default_rng(0)
    wrong, lemmas, groups = random.random(300) < 0.3, random.integers(40, size=300), random.integers(4, size=300)
    found = compare_sets(wrong, lemmas, groups, 5)
    for group in range(5):
        for tallies, rows in ((found.own, groups == group), (found.rest, groups != group)):
            assert [field[group] for field in tallies] == pytest.approx(list(Tally.of(wrong[rows], lemmas[rows])))
    assert found.p()[0] == pytest.approx(table(wrong, lemmas, np.minimum(groups, 1)).p[0])


def test_a_p_value_and_its_interval_never_disagree():
    random = np.random.default_rng(1)
    lemmas, groups = random.integers(300, size=6000), random.integers(400, size=6000)
    chance = random.beta(1, 2, 300)[lemmas] * random.uniform(0, 2, 400)[groups]
    found = table(random.random(6000) < chance, lemmas, groups)
    excludes_one = (found.disparity_ratio_low > 1) | (found.disparity_ratio_high < 1)
    assert excludes_one.sum() > 50 and excludes_one.equals(found.p < 0.05)
    assert (found.disparity_ratio_low[found.p_corrected < 0.05] > 1).all()
    # No harsher than Bonferroni's, which the search for slices relies on.
    assert (found.p_corrected <= found.p * len(found))[found.disparity_ratio > 1].all()


@pytest.mark.parametrize("members", ["any rows", "a cell of each lemma", "any lemmas"])
def test_hard_lemmas_with_many_cells_raise_no_false_alarm(members):
    random = np.random.default_rng(2)
    lemmas = np.repeat(np.arange(360), [30] * 60 + [2] * 300)
    alarms = []
    for _ in range(200):
        wrong = random.random(len(lemmas)) < np.where(lemmas < 60, random.beta(2, 3, 360)[lemmas], 0.05)
        inside = random.random(len(lemmas)) < 0.1
        if members == "any lemmas":
            inside = inside[lemmas]
        elif members == "a cell of each lemma":  # In proportion to their rows, so that the true ratio is 1.
            inside = (np.diff(lemmas, prepend=-1) > 0) & (lemmas < 80)
        alarms.append(compare_sets(wrong, lemmas, inside.astype(int), 2).p()[1] < 0.05)
    assert np.mean(alarms) <= 0.06


def tagged(random, extra_errors):
    """As in a shared task's test set: 100 lemmas, easy and hard, each with 10 of 50 tags. Tag 0 has 20 items."""
    lemmas = np.repeat(np.arange(100), 10)
    tags = np.concatenate([random.choice(np.arange(1, 50), 10, replace=False) for _ in range(100)])
    tags[:200:10] = 0
    wrong = random.random(1000) < random.beta(0.7, 1.6, 100)[lemmas]
    return table(wrong | ((tags == 0) & (random.random(1000) < extra_errors)), lemmas, tags)


def test_a_hard_tag_is_found_among_many_and_an_ordinary_one_is_not():
    random = np.random.default_rng(3)
    assert np.mean([tagged(random, 0.65).p_corrected[0] < 0.05 for _ in range(80)]) >= 0.7
    assert np.mean([(tagged(random, 0).p_corrected < 0.05).any() for _ in range(80)]) <= 0.05
