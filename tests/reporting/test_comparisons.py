from types import SimpleNamespace

import numpy as np
import pandas as pd
from matplotlib.text import Text

from morph.analysis.across import across_conditions
from morph.analysis.wug_scores import store_scores
from morph.reporting.comparisons.figures import draw
from morph.reporting.comparisons.tables import TABLES
from tests.comparisons import condition, study


def figures(*conditions):
    made = study(*conditions)
    tables = across_conditions(made).tables
    assert tables.keys() <= TABLES.keys()
    return {plot.name: plot.figure for plot in draw(SimpleNamespace(study=made, tables=tables))}


def texts(figure):
    return {text.get_text() for text in figure.findobj(Text)}


def test_every_system_is_drawn_and_a_missing_cell_says_so():
    made = [condition(f"s{number}", "x", range(number)) for number in range(13)] + [condition("s0", "y", [])]
    drawn = figures(*made)
    assert {"s11", "89.0", "missing", "mean"} <= texts(drawn["systems_by_data"])
    assert {"s12", "88.00"} <= texts(drawn["systems_by_data_2"])
    assert {"s0", "s12"} <= texts(drawn["ranks"])


def test_sizes_are_drawn_to_scale_for_each_group():
    drawn = figures(*(condition("_a", "x", range(errors), size) for size, errors in {"900": 10, "100": 40}.items()))
    (line,) = drawn["learning_curves"].axes[0].lines
    assert np.allclose(line.get_xydata(), [[100, 60], [900, 90]])
    assert "_a" in texts(drawn["learning_curves"])
    assert {"rare", "common"} <= texts(drawn["learning_curves_by_group"])


def test_a_training_curve_ends_where_its_first_seed_stopped():
    made = condition("a", "x", [])
    rows = [(seed, step, "train", "rare", 4, 4 - step // 10) for seed in (0, 1) for step in (10, 20, 30)][:-1]
    made.curves = pd.DataFrame(rows, columns=["seed", "step", "split", "group", "items", "errors"])
    train, dev = figures(made)["training_curves"].axes
    assert np.allclose(train.lines[0].get_xydata(), [[10, 25], [20, 50]])
    assert "no such words" in texts(dev)


def test_ratings_are_drawn_on_their_own_scale(tmp_path):
    rated = pd.DataFrame({"lemma": "wug", "tags": "_", "form": ["wugs", "wugen"], "group": ["s", "n"]})
    store_scores(tmp_path, "nouns", rated.assign(measure="rating", people=[6.5, 2]), np.log([0.7, 0.1]))
    drawn = figures(condition("a", "x", [], folders={0: tmp_path}))
    assert np.allclose([line.get_xydata()[0] for line in drawn["wug_items"].axes[0].lines], [[2, 0.1], [6.5, 0.7]])
    assert "people" in texts(drawn["wug_shares"])
