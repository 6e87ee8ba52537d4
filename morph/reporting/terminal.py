"""Tables on a terminal."""

import sys

import pandas as pd
from rich import box
from rich.console import Console
from rich.table import Table

from morph.analysis.diagnosis import Diagnosis
from morph.reporting.catalogue import TABLES
from morph.reporting.display import display

_GROUPS_SHOWN = 6
_UNWRAPPED = 400


def print_table(title: str, table: pd.DataFrame) -> None:
    shown = display(table)
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False)
    for header, numeric in zip(shown.headers, shown.numeric, strict=True):
        grid.add_column(header, justify="right" if numeric else "left", overflow="fold")
    for row in shown.rows:
        grid.add_row(*row)
    console = Console(markup=False, highlight=False, emoji=False, width=None if sys.stdout.isatty() else _UNWRAPPED)
    console.print(f"\n{title}", style="bold")
    console.print(grid)


def recipes(diagnosis: Diagnosis) -> str:
    return ", ".join(sorted({c.labels["recipe"] for c in diagnosis.study.conditions if "recipe" in c.labels}))


def print_summary(diagnosis: Diagnosis) -> None:
    tables = diagnosis.tables
    accuracy = tables["accuracy"]
    spread = [
        f"{100 * row.accuracy:.2f}" + (f" ± {100 * row.sd:.2f}" if row.seeds > 1 else "")
        for row in accuracy.itertuples()
    ]
    columns = {"condition": accuracy.condition, "seeds": accuracy.seeds, "accuracy % (mean ± sd)": spread}
    recipe = f" (recipe: {recipes(diagnosis)})" if recipes(diagnosis) else ""
    print_table(f"Accuracy{recipe}", pd.DataFrame(columns).assign(whole_fold_accuracy=accuracy.whole_fold_accuracy))
    groups = tables["groups"]
    worst = (
        groups.sort_values("errors", ascending=False, kind="stable")
        .groupby("condition")
        .head(_GROUPS_SHOWN)
        .sort_index()
    )
    title = TABLES["groups"][0] + (f" (the {_GROUPS_SHOWN} with most errors)" if len(worst) < len(groups) else "")
    print_table(
        title, worst.filter(regex="^(condition|group|ablated|items|errors|disparity_ratio.*|training_error_rate)$")
    )
    for name in ("gains", "contrasts"):
        if name in tables:
            print_table(
                f"{TABLES[name][0]} (points)",
                tables[name].filter(regex="^(baseline|condition|gain|composition|training.*|p_holm)$"),
            )
    print()
    for gap in diagnosis.gaps:
        print(f"Missing: {gap}")
