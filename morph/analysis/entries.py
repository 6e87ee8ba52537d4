"""Conditions seen as a system's entries: who was run, on which data set, at which training size."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pandas as pd

from morph.analysis.conditions import DEFAULT_LABELS, Condition
from morph.languages import language_name
from morph.runs.folder import identity_hash

_NOT_THE_SYSTEM = {"data", "size", "split", "groups", "ablation", "ignore_case"}
_SIZE_WORDS = {"low": 1, "small": 1, "medium": 2, "high": 3, "large": 3}


@dataclass
class Section:
    """What one kind of comparison adds to a diagnosis."""

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    findings: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)


class Entry(NamedTuple):
    condition: Condition
    system: str  # The model, with each of its settings that varies in the study.
    data: str
    size: str  # Empty if none was given.

    @property
    def ablation(self) -> str:
        return "" if self.condition.is_full else self.condition.labels["ablation"]


def entries(conditions: Sequence[Condition]) -> list[Entry]:
    """By data set and size. Conditions that differ only in their groups make the same predictions, so count once."""
    found: dict[tuple[str, ...], Entry] = {}
    for condition, system, data in zip(conditions, _system_names(conditions), _data_names(conditions), strict=True):
        entry = Entry(condition, system, data, condition.labels.get("size", ""))
        found.setdefault((system, data, entry.size, entry.ablation), entry)
    return sorted(found.values(), key=lambda entry: (entry.data, size_order(entry.size)))


def competitors(conditions: Sequence[Condition]) -> list[Entry]:
    """Entries to be ranked. An ablation counts as a training size: systems compete only on the same training data."""
    return [entry._replace(size=f"{entry.size} {entry.ablation}".strip()) for entry in entries(conditions)]


def by_data_set(chosen: Sequence[Entry]) -> list[list[Entry]]:
    """The entries that compete with each other: those with the same data set and size."""
    rivals = defaultdict(list)
    for entry in chosen:
        rivals[entry.data, entry.size].append(entry)
    return list(rivals.values())


def size_order(size: str) -> tuple[int, list[Any]]:
    """Sorts 200 before 1000, and low before medium before high."""
    pieces = re.split(r"(\d+)", size)
    return _SIZE_WORDS.get(size.lower(), 0), [int(piece) if piece.isdecimal() else piece for piece in pieces]


def place(data: str, size: str = "") -> str:
    """A data set, as sentences and figures name it: "German (deu) at size 100"."""
    language = language_name(data)
    return at_size(f"{language} ({data})" if language and language.lower() != data.lower() else language or data, size)


def at_size(name: str, size: str) -> str:
    return f"{name} at size {size}" if size else name


def _system_names(conditions: Sequence[Condition]) -> list[str]:
    labelled = [DEFAULT_LABELS | dict(condition.labels) for condition in conditions]
    factors = sorted({factor for labels in labelled for factor in labels} - _NOT_THE_SYSTEM - {"model"})
    varying = [factor for factor in factors if len({labels.get(factor) for labels in labelled}) > 1]
    names, digests = [], []
    for condition, labels in zip(conditions, labelled, strict=True):
        settings = [f"{f}={labels[f]}" for f in varying if labels.get(f) != DEFAULT_LABELS.get(f)]
        names.append(" ".join([labels["model"], *settings]))
        digests.append(identity_hash({f: v for f, v in condition.identity.items() if f not in _NOT_THE_SYSTEM}))
    return _told_apart(names, names, [f"#{digest}" for digest in digests])


def _data_names(conditions: Sequence[Condition]) -> list[str]:
    """A manifest's names are taken at their word; a file's name may stand for two files, or two splits of one."""
    names = [condition.labels["data"] for condition in conditions]
    sizes = [condition.labels.get("size") for condition in conditions]
    splits = ["" if c.is_outside else f"split={c.labels['split']}" for c in conditions]
    names = _told_apart(names, list(zip(names, sizes, strict=True)), splits)
    digests = [
        "" if c.is_outside else "#" + identity_hash({factor: c.identity[factor] for factor in ("data", "split")})
        for c in conditions
    ]
    return _told_apart(names, list(zip(names, sizes, strict=True)), digests)


def _told_apart(names: Sequence[str], keys: Sequence[object], details: Sequence[str]) -> list[str]:
    """Add its detail to each name whose key goes with more than one detail."""
    seen = defaultdict(set)
    for key, detail in zip(keys, details, strict=True):
        if detail:
            seen[key].add(detail)
    return [
        f"{name} {detail}" if detail and len(seen[key]) > 1 else name
        for name, key, detail in zip(names, keys, details, strict=True)
    ]
