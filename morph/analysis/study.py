"""Read a study's folder."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import numpy as np
import pandas as pd

from morph import runs
from morph.analysis.conditions import DEFAULT_LABELS, Condition, Study
from morph.analysis.entries import size_order
from morph.analysis.lexicon import Lexicon
from morph.analysis.stored import StoredRun, read_run, read_words
from morph.common.errors import MorphError, some
from morph.data.ablation import target_of
from morph.runs.folder import RunFolder, identity_hash

_LEXICON_FACTORS = ("data", "groups", "script", "split", "extra")


def load_study(directory: str | PathLike[str]) -> Study:
    """Read the finished runs in a study's folder, or one run's folder. Other jobs may still be running.

    Runs that differ only in their seed make one condition. A run that failed, has not finished or has a damaged file
    is left out, and named in the study's `gaps`.

    Example:
        study = morph.load_study("multirun/my-study")
        [condition.name for condition in study.conditions]  # ["pgt full", "pgt minus_4_2"]
        study["pgt full"].predictions.query("wrong")
    """
    directory = Path(directory).expanduser()
    paths = [directory] if (directory / runs.CONFIG).exists() else sorted(directory.iterdir())
    return load_runs(paths, directory.resolve().name, str(directory))


def load_runs(paths: Sequence[Path], name: str, place: str = "") -> Study:
    """The study that these run folders make. `place` is where they are, for messages."""
    stored, gaps = _read_runs(paths)
    # Runs on the same data list the same items, so one that lists fewer has lost some.
    fullest = {_lexicon_key(run): run for run in sorted(stored, key=lambda run: len(run.trained))}
    by_condition: dict[str, dict[int, StoredRun]] = defaultdict(dict)
    for run in stored:
        if run.items_digest != fullest[_lexicon_key(run)].items_digest:
            gaps.append(_left_out(run.path, f"{run.path / runs.ITEMS}: not the items of the other runs on this data"))
            continue
        twin = by_condition[identity_hash(run.identity)].setdefault(run.seed, run)
        if twin is not run:
            raise MorphError(f"{run.path} is a copy of {twin.path.name}; move one out of the study")
    if not by_condition:
        raise MorphError(f"{place or name}: no finished runs" + (f" ({some(gaps, 2)})" if gaps else ""))
    lexicons = {key: Lexicon(read_words(run)) for key, run in fullest.items()}
    grouped = _in_order([[seeds[seed] for seed in sorted(seeds)] for seeds in by_condition.values()])
    names = _names([seeds[0] for seeds in grouped])
    conditions = [_condition(*named, lexicons) for named in zip(names, grouped, strict=True)]
    notes = [note for seeds in grouped for run in seeds for note in run.facts.get("notes", [])]
    return Study(name, conditions, list(dict.fromkeys(notes)), gaps)


def _read_runs(paths: Sequence[Path]) -> tuple[list[StoredRun], list[str]]:
    """The runs that are whole, and a line for each of the others."""
    stored, gaps = [], []
    for folder in map(RunFolder, paths):
        if not (folder.path / runs.CONFIG).exists():
            if (folder.path / runs.PREDICTIONS).exists():
                gaps.append(f"{folder.path.name} has lost its {runs.CONFIG}")
        elif not folder.finished:
            cause = folder.status().get("cause")
            gaps.append(f"{folder.path.name} " + (f"failed: {cause}" if cause else "has not finished"))
        else:
            try:
                stored.append(read_run(folder))
            except MorphError as error:
                gaps.append(_left_out(folder.path, str(error)))
    return stored, gaps


def _left_out(path: Path, problem: str) -> str:
    return f"{path.name} is left out: {problem.removeprefix(f'{path}/')}"


def _lexicon_key(run: StoredRun) -> str:
    return identity_hash({factor: run.identity.get(factor) for factor in _LEXICON_FACTORS})


def _in_order(conditions: list[list[StoredRun]]) -> list[list[StoredRun]]:
    """By data set, then by the other settings with each default first, then by ablation.

    Outside systems have no default, and stay in the order given: the first is the baseline of their contrasts.
    """
    firsts = [seeds[0] for seeds in conditions]
    factors = sorted({factor for run in firsts for factor in run.labels} - {"data", "ablation"})
    given = sorted((run for seeds in conditions for run in seeds), key=lambda run: run.position)
    systems = dict.fromkeys(run.labels["model"] for run in given if run.identity.get("outside"))
    places = {system: place for place, system in enumerate(systems)}

    def key(seeds: list[StoredRun]) -> tuple[object, ...]:
        labels, options = DEFAULT_LABELS | seeds[0].labels, seeds[0].identity.get("ablation", {})
        settings = [
            (labels.get(name) != DEFAULT_LABELS.get(name), size_order(labels.get(name, ""))) for name in factors
        ]
        ablation = labels["ablation"] != "full", target_of(options) is not None, options.get("lemmas") or 0
        return labels["data"], places.get(labels["model"], -1), settings, ablation, labels["ablation"]

    return sorted(conditions, key=key)


def _names(firsts: Sequence[StoredRun]) -> list[str]:
    """Model and ablation, and any other setting that varies. A digest tells apart what the labels cannot."""
    labels = pd.DataFrame([run.labels for run in firsts])
    varying = [str(factor) for factor in labels if labels[factor].nunique(dropna=False) > 1]
    if "groups" in varying and labels.groupby("data")["groups"].nunique().max() == 1:
        varying.remove("groups")  # They follow from the data.
    if "extra" not in varying:
        varying.append("extra")  # Accuracy that owes something to more training data always says so.
    names = [_name(run, varying) for run in firsts]
    counts = Counter(names)
    return [
        name if counts[name] == 1 else f"{name} #{identity_hash(run.identity)}"
        for name, run in zip(names, firsts, strict=True)
    ]


def _name(run: StoredRun, varying: Sequence[str]) -> str:
    words = [run.labels["model"]]
    if "ablation" in varying or not run.identity.get("outside"):
        words.append(run.labels.get("ablation", "full"))
    for factor in varying:
        label = run.labels.get(factor)
        if factor not in {"model", "ablation"} and label not in {None, DEFAULT_LABELS.get(factor)}:
            words.append(f"{factor}={label}")
    return " ".join(words)


def _condition(name: str, seeds: Sequence[StoredRun], lexicons: dict[str, Lexicon]) -> Condition:
    first = seeds[0]
    unfitted = {run.seed: run.unfitted for run in seeds if run.unfitted is not None}
    return Condition(
        name,
        lexicons[_lexicon_key(first)],
        outputs=pd.concat([run.outputs for run in seeds], ignore_index=True),
        ablated=np.any([run.ablated for run in seeds], axis=0),
        trained={run.seed: run.trained for run in seeds} if all(run.trained.any() for run in seeds) else {},
        unfitted=unfitted if len(unfitted) == len(seeds) else {},
        identity=first.identity,
        labels=first.labels,
        is_outside=bool(first.identity.get("outside")),
        folders={run.seed: run.path for run in seeds},
        facts={run.seed: run.facts for run in seeds},
    )
