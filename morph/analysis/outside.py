"""Other systems' output as run folders, so that it is a study like any other."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from morph import runs
from morph.analysis.outside_data import OutsideData
from morph.common import storage
from morph.common.errors import MorphError
from morph.data.answers import read_answers
from morph.data.dataset import content_digest
from morph.data.examples import Corpus, Example
from morph.data.items import item_row
from morph.data.manifest import Entry
from morph.data.matching import match
from morph.data.options import ReadOptions
from morph.data.patterns import shared_prefix
from morph.data.submission import is_exact
from morph.data.tags import features
from morph.data.unseen import unseen_notes
from morph.runs.folder import RunFolder, identity_hash

_PREDICTION_COLUMNS = (*runs.PREDICTION_COLUMNS, "exact", "exact_nfc", "answered")


class OutsideRun(NamedTuple):
    config: dict[str, Any]
    files: dict[str, str]
    notes: list[str]


class _Outcome(NamedTuple):
    prediction: str = ""
    exact: bool = False
    exact_nfc: bool = False
    answered: bool = False  # Not if an ablation took the row out of the gold file.


def outside_runs(
    entries: Sequence[Entry], groups: str | None, options: ReadOptions, prediction_options: ReadOptions
) -> Iterator[OutsideRun]:
    """A run for each entry. `groups` is the value of --groups, and `options` are for the gold and training files."""
    by_data: dict[str, list[Entry]] = defaultdict(list)
    for entry in entries:
        by_data[entry.data].append(entry)
    for own in by_data.values():
        data = OutsideData(own, groups, options)
        content = content_digest(Corpus(sorted(data.examples.values()), []))
        item_tables: dict[tuple[object, ...], tuple[str, list[str]]] = {}  # Most systems share theirs.
        for entry in own:
            key = entry.seed, entry.train, frozenset(data.ablated(entry))
            if key not in item_tables:
                item_tables[key] = _items(entry, data)
            items, unseen = item_tables[key]
            outcomes, notes = _outcomes(entry, data, prediction_options)
            files = {runs.ITEMS: items, runs.PREDICTIONS: _predictions(entry, data, outcomes)}
            yield OutsideRun(_config(entry, content, data.grouping), files, data.notes + unseen + notes)


def _config(entry: Entry, content: str, grouping: str) -> dict[str, Any]:
    names = {"model": entry.system, "ablation": entry.ablation, "groups": grouping, "script": "original"}
    size = {"size": entry.size} if entry.size else {}
    identity = {factor: {"name": name} for factor, name in (names | size | {"split": "given"}).items()}
    return {
        "labels": names | {"data": entry.data} | size,
        "identity": {"outside": True, "seed": entry.seed, "data": {"name": entry.data, "content": content}, **identity},
        "settings": {
            "gold": str(entry.gold),
            "predictions": str(entry.predictions),
            "train": str(entry.train) if entry.train else None,
            "ignore_case": entry.ignore_case,
        },
    }


def _items(entry: Entry, data: OutsideData) -> tuple[str, list[str]]:
    """The text of items.tsv, and the note on features that only its test items have."""
    tested, trained, ablated = data.tested(entry), data.trained(entry), data.ablated(entry)
    rows = []
    for item, example in data.examples.items():
        placed = example._replace(split="test" if item in tested else "train" if item in trained else "")
        rows.append(item_row(placed, placed, item in trained, None, item in ablated))
    unseen = unseen_notes(data.rows[entry.train], data.rows[entry.gold]) if entry.train else []
    return storage.tsv_lines([runs.ITEM_COLUMNS, *rows]), unseen


def _outcomes(entry: Entry, data: OutsideData, options: ReadOptions) -> tuple[dict[str, _Outcome], list[str]]:
    """By item, what the system answered; and notes on its file."""
    gold, corpus = data.rows[entry.gold], data.files[entry.gold]
    answers = read_answers(entry.predictions, gold, options)
    matched = match(answers, gold, entry.ignore_case)
    forms, notes = [answer.form for answer in matched], answers.notes
    if entry.ignore_case:
        forms = _recased(forms, gold)
        notes.append(f"{entry.system} is scored ignoring case")
    spelling = str.lower if entry.ignore_case else str
    outcomes = {
        example.item: _Outcome(form, *is_exact(spelling(corpus.untidied(example).form), spelling(answer.raw)), True)
        for example, answer, form in zip(gold, matched, forms, strict=True)
    }
    if not all(example.form for example in gold):
        exact = sum(outcome.exact for outcome in outcomes.values())
        notes.append(
            f"{entry.predictions}: counting the gold rows with no form too, as a shared task's scorer does, "
            f"{exact:,} of {len(gold):,} match exactly ({exact / len(gold):.3%})"
        )
    return outcomes, notes


def _recased(forms: Sequence[str], gold: Sequence[Example]) -> list[str]:
    """Each form with the gold file's capitals, as far as it follows the gold file, so that case makes no error."""
    listed = {(example.lemma, features(example.tags), example.form.lower()): example.form for example in gold}
    recased = []
    for form, example in zip(forms, gold, strict=True):
        shared = shared_prefix(form.lower(), example.form.lower())
        partly = example.form[:shared] + form[shared:]
        unlisted = partly if partly.lower() == form.lower() else form  # İ grows when it is lowered.
        recased.append(listed.get((example.lemma, features(example.tags), form.lower()), unlisted))
    return recased


def _predictions(entry: Entry, data: OutsideData, outcomes: dict[str, _Outcome]) -> str:
    tested, ablated = data.tested(entry), data.ablated(entry)
    rows = []
    for item in [item for item in outcomes if item in tested] + sorted(tested - outcomes.keys()):
        example, (prediction, *checks) = data.examples[item], outcomes.get(item, _Outcome())
        words = example.lemma, example.tags, example.form, prediction
        rows.append((item, *words, example.group, item in ablated, None, *checks))
    return storage.tsv_lines([_PREDICTION_COLUMNS, *rows])


def store(made: Sequence[OutsideRun], directory: Path) -> list[Path]:
    """Write the runs in place of those that an earlier `score` left in `directory`, and return their folders."""
    for path in list(directory.glob(f"*/{runs.CONFIG}")):
        _remove_if_outside(RunFolder(path.parent))
    paths = []
    for position, (config, files, notes) in enumerate(made):
        labels, identity = config["labels"], config["identity"]
        words = [re.sub(r"\W+", "_", labels[factor])[:16] for factor in ("model", "data", "ablation")]
        folder = RunFolder(directory / "-".join([*words, f"seed{identity['seed']}", identity_hash(identity)]))
        folder.write_config(config | {"position": position})
        folder.finish(files, {"notes": notes})
        paths.append(folder.path)
    return paths


def _remove_if_outside(folder: RunFolder) -> None:
    """Trained runs, and whatever else the user keeps here, stay."""
    with suppress(MorphError, OSError):
        if folder.config().get("identity", {}).get("outside"):
            for name in (runs.METRICS, runs.PREDICTIONS, runs.ITEMS, runs.CONFIG):
                (folder.path / name).unlink(missing_ok=True)
            folder.path.rmdir()
