from dataclasses import replace

import numpy as np
import pytest

from morph import runs
from morph.analysis.across import across_conditions
from tests.comparisons import condition, study
from tests.helpers import write_rows


def table(name, *conditions):
    return across_conditions(study(*conditions)).tables[name]


def points(curves, group):
    rows = curves[curves.group == group]
    return list(zip(rows.amount, rows.accuracy.round(6), strict=True))


@pytest.mark.parametrize("sizes", [("90", "200", "1000"), ("low", "medium", "high")])
def test_sizes_make_a_curve_for_each_group_in_their_order(sizes):
    made = [condition("a", "x", range(errors), size) for size, errors in zip(sizes, [30, 20, 5], strict=True)]
    curves = table("learning_curves", *reversed(made))
    assert points(curves, "(all)") == list(zip(sizes, [0.7, 0.8, 0.95], strict=True))
    assert points(curves, "rare") == list(zip(sizes, [0.7, 0.8, 0.9], strict=True))
    assert ((curves.accuracy_low < curves.accuracy) & (curves.accuracy < curves.accuracy_high)).all()


def test_the_full_run_ends_the_curves_of_samples_and_of_doses():
    curves = table(
        "learning_curves",
        condition("a", "x", [1], trained={0: np.arange(100) < 80}),
        *(condition("a", "x", range(200 // n), ablation={"name": "sample", "lemmas": n}) for n in (20, 5)),
        condition(
            "a",
            "x",
            range(0, 100, 10),
            ablation={"name": "dose", "target": "rare", "thin": "target", "amount": "fraction", "fraction": 0.0},
        ),
    )
    assert points(curves[curves.axis == "number of training lemmas"], "(all)") == [
        ("5", 0.6),
        ("20", 0.9),
        ("80", 0.99),
    ]
    assert points(curves[curves.axis.str.endswith("rare")], "rare") == [("0", 0), ("1", 1)]


def test_samples_are_compared_on_the_items_that_all_were_tested_on():
    small, large = (condition("a", "x", range(40, 100), ablation={"name": "sample", "lemmas": n}) for n in (5, 20))
    curves = table("learning_curves", replace(small, outputs=small.outputs.head(50)), large)
    assert points(curves, "(all)") == [("5", 0.8), ("20", 0.8)]


def test_one_point_is_no_curve():
    assert not across_conditions(study(condition("a", "x", [1], "100"))).tables


def test_seeds_are_pooled_by_evaluation_though_their_steps_differ(tmp_path):
    recorded = {
        0: ["10 dev rare 4 4", "10 dev common 16 0", "20 dev rare 4 1", "20 dev common 16 2"],
        1: ["12 dev rare 6 3", "12 dev common 14 1"],
    }
    for seed, lines in recorded.items():
        (tmp_path / str(seed)).mkdir()
        write_rows(tmp_path / str(seed) / runs.CURVES, [runs.CURVE_COLUMNS, *map(str.split, lines)])
    curves = table("training_curves", condition("a", "x", [], folders={s: tmp_path / str(s) for s in recorded}))
    found = {(row.group, row.step): (row.seeds, round(row.accuracy, 6)) for row in curves.itertuples()}
    assert found["rare", 11] == (2, 0.3)
    assert found["(all)", 11] == (2, 0.8)
    assert found["rare", 20] == (1, 0.75)


def test_calibration_is_the_mean_over_seeds():
    facts = {0: {"calibration": {"temperature": 0.5}}, 1: {"calibration": {"temperature": 0.7}}}
    found = table("calibration", condition("a", "x", [], facts=facts), condition("b", "x", [], facts={0: {}}))
    assert found[["seeds", "temperature"]].to_numpy().tolist() == [[2, pytest.approx(0.6)]]
