"""Read people's answers in a wug test."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import pandas as pd

from morph.common.errors import MorphError
from morph.data import groups
from morph.data.examples import Example, note
from morph.data.options import ReadOptions
from morph.data.reader import read_corpus

MEASURES = ("count", "rating")
COLUMNS = ["lemma", "tags", "form", "group", "measure", "people"]
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_MAY_BE_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


def read_wugs(path: Path, options: ReadOptions) -> tuple[pd.DataFrame, list[str]]:
    """A row for each lemma, tags and form, with its group, measure, people's value and place in the file; and notes.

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
        [(e.lemma, e.tags, e.form, group_of(e), measure, _value(e, measure, header), e.place) for e in examples],
        columns=[*COLUMNS, "place"],
    )
    combine, combined = ("sum", "added up") if measure == "count" else ("mean", "averaged")
    items = rows.groupby(COLUMNS[:-1], as_index=False).agg({"people": combine, "place": "first"})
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
