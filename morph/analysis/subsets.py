"""Accuracy on parts of the test set, by what training had shown."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from morph.analysis.conditions import Condition
from morph.analysis.rates import exact_accuracies, tally
from morph.analysis.statistics import rate
from morph.data.tags import features

# Whether training had the lemma, and whether it had the tags, as the 2022 shared task divides its test sets.
PARTITIONS = {
    "lemma and tags seen": (True, True),
    "only the lemma seen": (True, False),
    "only the tags seen": (False, True),
    "neither seen": (False, False),
}


def by_partition(condition: Condition) -> pd.DataFrame:
    """Empty if the training data are not known."""
    if not condition.trained:
        return pd.DataFrame()
    lemma_seen, tags_seen = _seen(condition, condition.lexicon.items.unit.to_numpy()), ~has_unseen_tags(condition)
    parts = {
        name: condition.retained[(lemma_seen == lemma) & (tags_seen == tags)]
        for name, (lemma, tags) in PARTITIONS.items()
    }
    return pd.DataFrame(
        {"condition": condition.name, "partition": name} | _accuracy(rows) | exact_accuracies(rows, pooled=True)
        for name, rows in parts.items()
        if len(rows)
    )


def by_novelty(condition: Condition) -> pd.DataFrame:
    """Accuracy apart for lemmas and characters that training never showed, and on the choice of ending alone."""
    rows = condition.retained
    subsets: dict[str, pd.DataFrame] = {}
    if condition.trained:
        seen = _seen(condition, condition.lexicon.items.unit.to_numpy())
        if seen.any() or condition.is_outside:
            subsets |= {"seen lemma": rows[seen], "unseen lemma": rows[~seen]}
        novel = has_unseen_character(condition)
        if novel.any():
            subsets |= {"all characters seen": rows[~novel], "an unseen character": rows[novel]}
    if has_right_ending := condition.lexicon.language.has_right_ending:
        wrong = rows.wrong.to_numpy().copy()
        pairs = zip(rows.gold[wrong], rows.prediction[wrong], strict=True)
        wrong[wrong] = [not has_right_ending(gold, prediction) for gold, prediction in pairs]
        subsets["all, ending alone"] = rows.assign(wrong=wrong)
    return pd.DataFrame(
        {"condition": condition.name, "subset": name} | _accuracy(part) for name, part in subsets.items()
    )


def _accuracy(rows: pd.DataFrame) -> dict[str, Any]:
    return {"items": len(rows), "errors": int(rows.wrong.sum())} | rate(tally(rows)).complement().columns("accuracy")


def _by_seed(condition: Condition, judge: Callable[[np.ndarray, np.ndarray], Any]) -> np.ndarray:
    """A verdict on each retained row. `judge` gets one seed's test rows, and its mask of training rows."""
    rows = condition.retained
    verdicts = np.zeros(len(rows), bool)
    for seed, places in rows.groupby("seed").indices.items():
        verdicts[places] = judge(rows.row.to_numpy()[places], condition.trained[int(seed)])
    return verdicts


def _seen(condition: Condition, values: np.ndarray) -> np.ndarray:
    """Whether each retained row's value, of these over the lexicon, occurs in its seed's training data."""
    return _by_seed(condition, lambda tested, trained: np.isin(values[tested], values[trained]))


def has_unseen_tags(condition: Condition) -> np.ndarray:
    """For each retained row, whether its seed's training data lack its tag bundle."""
    return ~_seen(condition, pd.factorize(condition.lexicon.items.tags.map(features))[0])


def has_unseen_character(condition: Condition) -> np.ndarray:
    """For each retained row, whether its seed's training data lack a character of its lemma or form."""
    words = (condition.lexicon.items.lemma + condition.lexicon.items.gold).to_numpy()

    def judge(tested: np.ndarray, trained: np.ndarray) -> list[bool]:
        known = set("".join(words[trained]))
        return [not known.issuperset(word) for word in words[tested]]

    return _by_seed(condition, judge)
