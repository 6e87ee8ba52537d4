"""A diagnosis's tables, made ready to read: in order, under their titles, with the key columns first."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from morph.analysis.diagnosis import Diagnosis
from morph.reporting.catalogue import TABLES
from morph.reporting.columns import COMMANDS, HEADERS, OUTSIDE_HEADERS
from morph.reporting.display import UNDEFINED, Column, Display, display
from morph.reporting.entries import Entry
from morph.reporting.views import View, languages_of_rows

LANGUAGE = "language"
_TWINS = {"whole_fold_accuracy": "accuracy", "words": "items", "missed_words": "errors"}
_NAMING_CONDITIONS = {"condition", "baseline", "first", "second"}
_GROUPS_IN_ORDER = 8  # Where there are more, those with most errors come first.


class Table(NamedTuple):
    name: str
    entry: Entry
    frame: pd.DataFrame  # Whole and exact.
    rows: list[int]  # The positions in the frame of the rows that people are shown.
    key: Display
    rest: Display


def tables_of(diagnosis: Diagnosis, views: list[View]) -> list[Table]:
    is_outside = all(condition.is_outside for condition in diagnosis.study.conditions)
    names = [name for name in TABLES | diagnosis.tables if name in diagnosis.tables]
    entries = {name: TABLES.get(name) or Entry(name.replace("_", " ").capitalize(), "") for name in names}
    for name, leads in {"dev": diagnosis.is_tuning, "ranks_by_data": len(views) == 1}.items():
        if leads and name in entries:
            entries[name] = entries[name]._replace(open=True)
    return [_table(name, entries[name], _plain(diagnosis.tables[name]), views, is_outside) for name in names]


def _plain(frame: pd.DataFrame) -> pd.DataFrame:
    """Columns of mixed objects can hold NumPy's own truth values and numbers, which no writer knows."""
    mixed = [name for name in frame if frame[name].dtype == object and infer_dtype(frame[name]) != "string"]
    plain = {
        name: frame[name].map(lambda cell: cell.item() if isinstance(cell, np.generic) else cell) for name in mixed
    }
    return frame.assign(**plain).reset_index(drop=True)


def _table(name: str, entry: Entry, frame: pd.DataFrame, views: list[View], is_outside: bool) -> Table:
    shown = _tested_groups(frame) if name == "groups" else frame
    languages = languages_of_rows(shown, views) if len(views) > 1 else None
    if languages:
        shown, languages = _in_order_of_names(shown, languages)
    columns = _informative(display(shown, OUTSIDE_HEADERS if is_outside else HEADERS).columns)
    if is_outside:
        idle = COMMANDS | ({"condition"} if "system" in frame else set())
        columns = [column for column in columns if column.name not in idle]
    key = Display(columns).select(entry.key or "*").columns or columns
    if languages:
        key = _by_language([_shortened(column, views) for column in key], languages)
        columns = [column for column in columns if column.name != "data"]
    rest = [column for column in columns if column.name not in {chosen.name for chosen in key}]
    return Table(name, entry, frame, shown.index.tolist(), Display(key), Display(rest))


def _tested_groups(groups: pd.DataFrame) -> pd.DataFrame:
    tested = groups[groups["items"] > 0]
    if tested.groupby("condition").size().max() <= _GROUPS_IN_ORDER:
        return tested
    order = tested.assign(place=pd.factorize(tested.condition)[0]).sort_values(
        ["place", "errors"], ascending=[True, False]
    )
    return tested.loc[order.index] if len(tested) else groups


def _in_order_of_names(shown: pd.DataFrame, languages: list[str]) -> tuple[pd.DataFrame, list[str]]:
    """Within each training size, with a row about all languages last."""
    sizes = pd.factorize(shown["size"])[0] if "size" in shown else [0] * len(shown)
    order = sorted(range(len(shown)), key=lambda row: (sizes[row], not languages[row], languages[row].casefold()))
    return shown.iloc[order], [languages[row] for row in order]


def _informative(columns: list[Column]) -> list[Column]:
    """Leave out the columns that are empty, or that say nothing because no word was removed or tested twice."""
    cells = {column.name: column.cells for column in columns}
    idle = {name for name in cells if set(cells[name]) <= {"", UNDEFINED}}
    idle |= {name for name, twin in _TWINS.items() if cells.get(name) == cells.get(twin)}
    idle |= {name for name in ("ablated", "ablated_errors", "suspect") if set(cells.get(name, ())) <= {"no", "0"}}
    idle |= {"seeds"} if set(cells.get("seeds", ())) == {"1"} else set()
    idle |= {"seed"} if len(set(cells.get("seed", ()))) == 1 else set()
    return [column for column in columns if column.name not in idle]


def _shortened(column: Column, views: list[View]) -> Column:
    if column.name not in _NAMING_CONDITIONS:
        return column
    names = {condition.name: view.shorten(condition.name) for view in views for condition in view.conditions}
    return column._replace(cells=[names.get(cell, cell) for cell in column.cells])


def _by_language(columns: list[Column], languages: list[str]) -> list[Column]:
    """Lead with the language's name, which takes the place of the data set's label."""
    labels = next((column.cells for column in columns if column.name == "data"), languages)
    names = [language or label for language, label in zip(languages, labels, strict=True)]
    return [Column(LANGUAGE, LANGUAGE, False, names), *(column for column in columns if column.name != "data")]
