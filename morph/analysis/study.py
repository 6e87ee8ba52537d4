"""Read a study's folder."""

import json
from collections import Counter, defaultdict
from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from morph import runs
from morph.analysis.conditions import DEFAULT_LABELS, Condition, Lexicon, Study
from morph.common.errors import MorphError, some
from morph.runs.folder import RunFolder, identity_hash

_WORDS = ["lemma", "tags", "gold", "group", "source_lemma", "source_gold"]


class _Run(NamedTuple):
    folder: RunFolder
    seed: int
    identity: dict[str, Any]
    labels: dict[str, str]


def load_study(directory: str | PathLike[str]) -> Study:
    """A study's folder, or one run's. Jobs may still be running."""
    directory = Path(directory).expanduser()
    paths = [directory] if (directory / runs.CONFIG).exists() else sorted(directory.iterdir())
    by_condition: dict[str, dict[int, _Run]] = defaultdict(dict)
    gaps = []
    for folder in map(RunFolder, paths):
        if not (folder.path / runs.CONFIG).exists():
            if (folder.path / runs.PREDICTIONS).exists():
                gaps.append(f"{folder.path.name} has lost its {runs.CONFIG}")
        elif not folder.finished:
            cause = folder.status().get("cause")
            gaps.append(f"{folder.path.name} " + (f"failed: {cause}" if cause else "has not finished"))
        else:
            run = _read_run(folder)
            twin = by_condition[identity_hash(run.identity)].setdefault(run.seed, run)
            if twin is not run:
                raise MorphError(f"{folder.path} is a copy of {twin.folder.path.name}; move one out of the study")
    if not by_condition:
        raise MorphError(f"{directory}: no finished runs" + (f" ({some(gaps, 2)})" if gaps else ""))
    grouped = sorted(([seeds[seed] for seed in sorted(seeds)] for seeds in by_condition.values()), key=_order)
    lexicons: dict[str, Lexicon] = {}
    names = _names([seeds[0] for seeds in grouped])
    conditions = [_read_condition(name, seeds, lexicons) for name, seeds in zip(names, grouped, strict=True)]
    notes = [note for seeds in grouped for note in _read_notes(seeds[0].folder)]
    return Study(directory.resolve().name, conditions, list(dict.fromkeys(notes)), gaps)


def _read_run(folder: RunFolder) -> _Run:
    config = folder.config()
    try:
        return _Run(folder, config["identity"].pop("seed"), config["identity"], config["labels"])
    except (KeyError, AttributeError):
        raise MorphError(f"{folder.path / runs.CONFIG}: damaged") from None


def _read_notes(folder: RunFolder) -> list[str]:
    try:
        return json.loads((folder.path / runs.METRICS).read_bytes())["notes"]
    except (ValueError, KeyError):
        raise MorphError(f"{folder.path / runs.METRICS}: damaged") from None


def _order(seeds: Sequence[_Run]) -> tuple[object, ...]:
    labels = seeds[0].labels
    others = [
        (label != DEFAULT_LABELS.get(factor), label) for factor, label in sorted(labels.items()) if factor != "ablation"
    ]
    return others, labels["ablation"] != "full", "target" in seeds[0].identity["ablation"], labels["ablation"]


def _names(firsts: Sequence[_Run]) -> list[str]:
    """Model and ablation, and any other setting that varies. A digest tells apart what the labels cannot."""
    varying = [factor for factor in firsts[0].labels if len({run.labels.get(factor) for run in firsts}) > 1]
    names = [
        " ".join(
            [run.labels["model"], run.labels["ablation"]]
            + [
                f"{factor}={run.labels[factor]}"
                for factor in varying
                if factor not in {"model", "ablation"} and run.labels[factor] != DEFAULT_LABELS.get(factor)
            ]
        )
        for run in firsts
    ]
    counts = Counter(names)
    return [
        name if counts[name] == 1 else f"{name} #{identity_hash(run.identity)}"
        for name, run in zip(names, firsts, strict=True)
    ]


def _read_table(path: Path, columns: list[str]) -> pd.DataFrame:
    try:
        return pd.read_csv(path, sep="\t", dtype=object, na_filter=False, usecols=columns, index_col=False)
    except ValueError as error:
        raise MorphError(f"{path}: damaged ({error})") from None


def _read_condition(name: str, seeds: Sequence[_Run], lexicons: dict[str, Lexicon]) -> Condition:
    first = seeds[0]
    key = identity_hash({factor: first.identity[factor] for factor in ("data", "groups", "script", "split")})
    if key not in lexicons:
        lexicons[key] = Lexicon(_read_table(first.folder.path / runs.ITEMS, ["item", *_WORDS]).set_index("item"))
    index = lexicons[key].items.index
    outputs, trained, unfitted = [], {}, {}
    for run in seeds:
        items = _read_table(run.folder.path / runs.ITEMS, ["item", "split", "trained", "fitted", "ablated"])
        if not np.array_equal(items["item"].to_numpy(), index.to_numpy()):
            raise MorphError(f"{run.folder.path / runs.ITEMS}: not the items that the other runs on this data have")
        table = _read_table(run.folder.path / runs.PREDICTIONS, ["item", "prediction", "log_prob"])
        rows = index.get_indexer(table["item"])
        log_probs = pd.to_numeric(table.log_prob, errors="coerce")
        if (
            not np.array_equal(np.sort(rows), np.flatnonzero(items.split.to_numpy() == "test"))
            or log_probs.isna().any()
        ):
            raise MorphError(f"{run.folder.path / runs.PREDICTIONS}: does not hold one whole row for each test item")
        outputs.append(
            pd.DataFrame({"seed": run.seed, "row": rows, "prediction": table.prediction, "log_prob": log_probs})
        )
        trained[run.seed] = items.trained.to_numpy() == "true"
        unfitted[run.seed] = trained[run.seed] & (items.fitted.to_numpy() != "true")
    ablated = items.ablated.to_numpy() == "true"
    return Condition(name, lexicons[key], pd.concat(outputs), ablated, trained, unfitted, first.identity, first.labels)
