"""Put a wug test to a study's runs. Each keeps its log-probabilities beside people's answers."""

from collections.abc import Callable, Sequence
from pathlib import Path

import pandas as pd

from morph import runs
from morph.analysis.conditions import Condition
from morph.analysis.stored import read_table
from morph.analysis.wug_files import COLUMNS
from morph.common import storage
from morph.common.errors import MorphError, some
from morph.data.examples import Example, note
from morph.data.unseen import UnseenFeatures

_FOLDER = "wugs"
_STORED = [*COLUMNS, "log_prob"]
Scorer = Callable[[Path, list[Example]], list[float]]  # From a run's folder and examples to their log-probabilities.


def score_runs(conditions: Sequence[Condition], test: str, items: pd.DataFrame, score: Scorer) -> list[str]:
    """Store what `score` gives for each run's folder, or nothing at all if it fails for any. Returns notes."""
    examples = [Example(row.lemma, row.form, row.tags, place=row.place) for row in items.itertuples()]
    scores = {}
    notes, left_out = [], []
    for condition in conditions:
        words = condition.lexicon.items
        letters = set("".join(words.lemma + words.gold))
        folders = [folder for folder in condition.folders.values() if (folder / runs.MODEL).exists()]
        if not folders:
            left_out.append(f"{condition.name} has no model to ask")
        elif pd.Series(list("".join(items.lemma))).isin(letters).mean() < 0.5:
            left_out.append(f"{condition.name} was trained on another script")
        else:
            notes += _odd_words(condition, examples, letters)
            for folder in folders:
                try:
                    scores[folder] = score(folder, examples)
                except MorphError as error:
                    raise MorphError(f"{condition.name}: {error}") from None
    if not scores:
        raise MorphError(f"no run can take the test: {some(left_out, 3)}")
    for folder, log_probs in scores.items():
        store_scores(folder, test, items, log_probs)
    return [*dict.fromkeys(notes), *([f"left out: {some(left_out, 3)}"] if left_out else [])]


def _odd_words(condition: Condition, examples: list[Example], letters: set[str]) -> list[str]:
    unseen, real = UnseenFeatures(set(condition.lexicon.items.tags)), set(condition.lexicon.items.lemma)
    strange = [example for example in unseen.watch(examples) if not letters.issuperset(example.lemma + example.form)]
    return [
        *unseen.notes(),
        *note(f"forms with characters that {condition.data} lacks", strange),
        *note(f"forms whose lemma is a real word of {condition.data}", [e for e in examples if e.lemma in real]),
    ]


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
