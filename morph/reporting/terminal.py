"""Findings and tables on a terminal."""

import sys
from collections.abc import Iterable

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table as Grid

from morph.analysis.diagnosis import Diagnosis
from morph.reporting.display import Column, Display, display
from morph.reporting.scripts import left_to_right
from morph.reporting.summary import FINDINGS_SHOWN, leading_findings, recipes, title
from morph.reporting.tables import Table
from morph.reporting.views import View

_EFFECTS = {"gains", "contrasts", "causes"}
_RANKINGS = {"dev", "systems_by_data", "ranks", "ranks_by_data"}
_MOST_GROUPS, _MOST_ROWS = 6, 36
_UNWRAPPED = 400
_LONGEST_LINE = 120


def print_table(heading: str, table: pd.DataFrame) -> None:
    _print_columns(heading, display(table))


def print_summary(diagnosis: Diagnosis, views: list[View], tables: list[Table]) -> None:
    findings = leading_findings(diagnosis, views)
    if more := findings[FINDINGS_SHOWN:]:
        findings = [*findings[:FINDINGS_SHOWN], f"The report has {len(more)} more findings."]
    _print_findings(title(views) + (f" (recipe: {recipes(diagnosis)})" if recipes(diagnosis) else ""), findings)
    for table in tables:
        if table.name == "accuracy" and "systems_by_data" not in diagnosis.tables:
            _print_columns(table.entry.title, _with_spread(table))
        elif table.name == "groups" and len(views) == 1:
            _print_groups(table)
        elif table.name in _EFFECTS:
            _print_columns(f"{table.entry.title} (points)", table.key)
        elif table.name in _RANKINGS and table.entry.open:
            _print_columns(table.entry.title, table.key)
    print()
    for gap in diagnosis.gaps:
        print(f"Missing: {gap}")


def _with_spread(accuracy: Table) -> Display:
    """As papers give it: the mean over seeds and their standard deviation."""
    if accuracy.frame.seeds.max() == 1:
        return accuracy.key
    cells = [
        f"{100 * row.accuracy:.2f} ± {100 * row.sd:.2f}" if row.seeds > 1 else f"{100 * row.accuracy:.2f}"
        for row in accuracy.frame.itertuples()
    ]
    shown = Display(accuracy.key.columns + accuracy.rest.columns)
    before, after = shown.select("language condition"), shown.select("exact_* whole_fold_accuracy seeds items errors")
    return Display([*before.columns, Column("accuracy", "accuracy % (mean ± sd)", True, cells), *after.columns])


def _print_groups(groups: Table) -> None:
    shown = groups.frame.iloc[groups.rows].reset_index(drop=True)
    each = min(_MOST_GROUPS, max(1, _MOST_ROWS // shown.condition.nunique()))
    kept = shown.index[shown.groupby("condition").errors.rank(method="first", ascending=False) <= each]
    columns = groups.key.select("condition group items errors disparity_ratio").columns
    columns += groups.rest.select("ablated training_error_rate").columns
    heading = groups.entry.title + (f" (the {each} with most errors)" if len(kept) < len(shown) else "")
    _print_columns(heading, Display([c._replace(cells=[c.cells[row] for row in kept]) for c in columns]))


def _console() -> Console:
    return Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else _UNWRAPPED)


def _in_order(texts: Iterable[str]) -> list[str]:
    """A terminal may reorder right-to-left words, but a program that reads the output wants no marks in it."""
    return list(map(left_to_right, texts) if sys.stdout.isatty() else texts)


def _print_findings(heading: str, findings: list[str]) -> None:
    console = _console()
    console.print(heading, style="bold")
    for finding in _in_order(findings):
        if sys.stdout.isatty():
            bullet = Grid.grid("", "", padding=(0, 1))
            bullet.columns[1].overflow = "fold"
            bullet.add_row("-", finding)
            console.print(bullet, width=min(console.width, _LONGEST_LINE))
        else:
            print(f"- {finding}")


def _print_columns(heading: str, shown: Display) -> None:
    grid = Grid(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for column in shown.columns:
        grid.add_column(column.header, justify="right" if column.is_numeric else "left", overflow="fold")
    for row in shown.rows:
        grid.add_row(*_in_order(row))
    console = _console()
    console.print(f"\n{heading}", style="bold")
    console.print(grid)
