"""The parts of a diagnosis that look across systems, data sets, amounts of training, and people."""

import pandas as pd

from morph.analysis.benchmark import benchmark
from morph.analysis.conditions import Study
from morph.analysis.curves import calibration, learning_curves, training_curves
from morph.analysis.entries import Section, competitors, entries
from morph.analysis.hard_items import hard_items
from morph.analysis.wugs import wug_tests


def across_conditions(study: Study) -> Section:
    """Whichever of these comparisons the study's conditions allow. No table is empty."""
    leading = competitors(study.leading)
    whole = Section()
    for section in (
        wug_tests(study.conditions),
        benchmark(leading),
        hard_items(leading),
        learning_curves(entries(study.conditions)),
        training_curves(study.conditions),
        calibration(study.conditions),
    ):
        whole.tables |= {name: _tidy(table) for name, table in section.tables.items() if len(table)}
        whole.findings += section.findings
        whole.gaps += section.gaps
    return whole


def _tidy(table: pd.DataFrame) -> pd.DataFrame:
    if "size" in table and (table["size"] == "").all():
        table = table.drop(columns="size")
    return table.reset_index(drop=True)
