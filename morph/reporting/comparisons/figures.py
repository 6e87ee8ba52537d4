"""Whichever of these figures a diagnosis has the tables for."""

from collections import Counter
from collections.abc import Iterator

from morph.analysis.diagnosis import Diagnosis
from morph.reporting.comparisons import benchmark_figures, curve_figures, wug_figures
from morph.reporting.drawing import Plot


def draw(diagnosis: Diagnosis) -> Iterator[Plot]:
    """Further pages of a figure are numbered: learning_curves, learning_curves_2…"""
    drawn: Counter[str] = Counter()
    for plot in _plots(diagnosis):
        drawn[plot.name] += 1
        yield plot if drawn[plot.name] == 1 else plot._replace(name=f"{plot.name}_{drawn[plot.name]}")


def _plots(diagnosis: Diagnosis) -> Iterator[Plot]:
    tables = diagnosis.tables
    if "systems_by_data" in tables:
        yield from benchmark_figures.systems_by_data(tables["systems_by_data"])
    if "ranks" in tables:
        yield from benchmark_figures.ranks(tables["ranks"], tables["benchmark"])
    if "learning_curves" in tables:
        yield from curve_figures.learning_curves(tables["learning_curves"])
        yield from curve_figures.learning_curves_by_group(tables["learning_curves"])
    if "training_curves" in tables:
        yield from curve_figures.training_curves(tables["training_curves"], diagnosis.study)
    if "wug_shares" in tables:
        yield from wug_figures.wug_shares(tables["wug_shares"])
        yield from wug_figures.wug_items(tables["wug_items"])
