"""A wug test on a terminal."""

from morph.analysis.diagnosis import Diagnosis
from morph.reporting.comparisons.tables import TABLES
from morph.reporting.terminal import print_table

_COLUMNS = "^(condition|group|items|people_share|model_share.*|coverage|spearman.*|lemma_spearman)$"


def print_wug_test(diagnosis: Diagnosis, test: str) -> None:
    for name in ("wug_shares", "wug_correlations"):
        table = diagnosis.tables[name]
        print_table(TABLES[name].title, table[table.test == test].filter(regex=_COLUMNS))
    print()
