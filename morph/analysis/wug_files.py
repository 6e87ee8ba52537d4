"""People's answers in a wug test, and the copy that each run keeps beside its own log-probabilities."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from morph.analysis.stored import read_table
from morph.common import storage
from morph.common.errors import MorphError
from morph.data import groups
from morph.data.examples import Example, note
from morph.data.options import ReadOptions
from morph.data.reader import read_corpus

MEASURES = ("count", "rating")
ITEM = ["lemma", "tags", "form"]
_FOLDER = "wugs"
_STORED = [*ITEM, "group", "measure", "people", "log_prob"]
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def read_wugs(path: Path, options: ReadOptions) -> tuple[pd.DataFrame, list[str]]:
    """A row for each lemma, tags and form, with its group, measure (count or rating) and people's value; and notes.

    `options.columns` may also name the header of the count or the rating, as in {"count": "speakers"}.
    """
    mapped = {measure: str(options.columns[measure]) for measure in MEASURES if measure in options.columns}
    roles = {role: column for role, column in options.columns.items() if role not in mapped}
    corpus = read_corpus(path, replace(options, columns=roles))
    examples = corpus.examples
    measure, header = _find_measure(path, examples, mapped or dict(zip(MEASURES, MEASURES, strict=True)))
    group_of = groups.column if any(example.group for example in examples) else groups.pattern
    first: dict[tuple[str, str, str], Example] = {}
    repeats = []
    for example in examples:
        earlier = first.setdefault((example.lemma, example.tags, example.form), example)
        if group_of(earlier) != group_of(example):
            conflict = f"is in group {example.group}, but in {earlier.group} at {earlier.place}"
            raise MorphError(f"{example.place}: {example.form} {conflict}")
        repeats += [] if earlier is example else [example]
    rows = pd.DataFrame(
        [(e.lemma, e.tags, e.form, group_of(e), measure, _value(e, measure, header)) for e in examples],
        columns=_STORED[:-1],
    )
    combine, combined = ("sum", "added up") if measure == "count" else ("mean", "averaged")
    items = rows.groupby([*ITEM, "group", "measure"], as_index=False).people.agg(combine)
    if measure == "count" and not items.people.any():
        raise MorphError(f"{path}: every count is 0")
    return items, corpus.notes + note(f"repeated forms, whose {measure}s are {combined}", repeats)


def _find_measure(path: Path, examples: Sequence[Example], headers: dict[str, str]) -> tuple[str, str]:
    present = {name.casefold(): name for example in examples for name, _ in example.extra}
    found = [(measure, present[name.casefold()]) for measure, name in headers.items() if name.casefold() in present]
    if len(found) > 1:
        raise MorphError(f"{path}: has both a count and a rating; choose one, as in --columns rating={found[1][1]}")
    if not found:
        raise MorphError(
            f"{path}: found no filled column named {' or '.join(headers.values())}; name it so in a header row, or "
            "give its name with --columns count=NAME or --columns rating=NAME"
        )
    return found[0]


def _value(example: Example, measure: str, header: str) -> float:
    text = dict(example.extra).get(header, "")
    if not text:
        raise MorphError(f"{example.place}: the {measure} is missing")
    if not _NUMBER.fullmatch(text) or not math.isfinite(value := float(text.replace(",", "."))):
        raise MorphError(f"{example.place}: the {measure} is {text[:40]!r}, not a plain number")
    if measure == "count" and _MAY_BE_THOUSANDS.fullmatch(text):
        raise MorphError(f"{example.place}: the count {text} can be read two ways; write thousands with no separator")
    if measure == "count" and value < 0:
        raise MorphError(f"{example.place}: the count is negative")
    return value


def store_scores(run: Path, test: str, items: pd.DataFrame, log_probs: Sequence[float]) -> None:
    """Keep a run's answers to the test named `test`, in place of any earlier ones."""
    # As text, since a table's six digits could make ties that are not there.
    table = items.assign(people=items.people.map(str), log_prob=[str(float(value)) for value in log_probs])
    (run / _FOLDER).mkdir(exist_ok=True)
    storage.write(run / _FOLDER / f"{test}.tsv", storage.tsv_lines([_STORED, *table[_STORED].to_numpy()]))


def stored_scores(run: Path) -> dict[str, pd.DataFrame]:
    """By the name of the test."""
    tests = {}
    for path in sorted((run / _FOLDER).glob("*.tsv")):
        try:
            table = read_table(path, _STORED).astype({"people": float, "log_prob": float})
        except ValueError:
            table = pd.DataFrame()
        if table.empty:
            raise MorphError(f"{path} is damaged; delete it, or run python -m morph.wug again")
        tests[path.stem] = table
    return tests
