"""Tables as people read them, for the page, LaTeX and the terminal: percentages, and intervals beside values."""

from typing import NamedTuple

import pandas as pd

from morph.analysis.findings import p_text
from morph.common.storage import is_missing

UNDEFINED = "n/a"
_PERCENT = {"accuracy", "whole_fold_accuracy", "baseline_accuracy", "sd", "error_rate", "error_share", "share",
            "overlap", "training_error_rate", "error_reduction"}  # fmt: skip
_POINTS = {"gain", "composition", "training", "detectable"}


class Display(NamedTuple):
    headers: list[str]
    numeric: list[bool]
    rows: list[tuple[str, ...]]


def _text(column: str, value: object) -> str:
    if is_missing(value):
        return UNDEFINED
    if isinstance(value, bool):
        return "yes" if value else ""
    if not isinstance(value, float):
        return str(value)
    if column in _PERCENT:
        return f"{100 * value:.2f}"
    if column in _POINTS:
        return f"{100 * value:{'' if column == 'detectable' else '+'}.2f}"
    if column == "p" or column.startswith("p_"):
        return p_text(value)
    return f"{value:.2f}" if column == "disparity_ratio" else f"{value:.3f}"


def display(table: pd.DataFrame) -> Display:
    headers, numeric, columns = [], [], []
    for name in table.columns:
        if name.endswith(("_low", "_high")) or (name == "tags" and table[name].isin(["_", ""]).all()):
            continue
        texts = [_text(name, value) for value in table[name].tolist()]
        if f"{name}_low" in table:
            limits = zip(texts, table[f"{name}_low"].tolist(), table[f"{name}_high"].tolist(), strict=True)
            texts = [
                text
                if text == UNDEFINED or (is_missing(low) and is_missing(high))
                else f"{text} [{_text(name, low)}, {_text(name, high)}]"
                for text, low, high in limits
            ]
        headers.append(name.replace("_", " ") + (" %" if name in _PERCENT else ""))
        numeric.append(table[name].dtype.kind in "if")
        columns.append(texts)
    return Display(headers, numeric, list(zip(*columns, strict=True)))
