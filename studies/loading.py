"""The studies that `make results` runs."""

from functools import cache
from pathlib import Path

import pandas as pd

import morph
from morph.analysis.diagnosis import Diagnosis

ROOT = Path(__file__).parent.parent


@cache
def diagnosis(study: str) -> Diagnosis:
    found = morph.diagnose(morph.load_study(ROOT / "multirun" / study))
    if found.study.gaps:
        raise SystemExit(f"{study} is unfinished: {found.study.gaps[0]}")
    return found


def select(study: str, table: str, columns: str, query: str = "") -> pd.DataFrame:
    """The table's rows that match, with the named columns and their intervals."""
    names = [name + end for name in columns.split() for end in ("", "_low", "_high")]
    rows = diagnosis(study).tables[table]
    return (rows.query(query) if query else rows).filter(names)
