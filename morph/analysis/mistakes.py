"""Every error with its class and its neighbours, and the counts of those classes."""

import pandas as pd

from morph.analysis.conditions import Condition
from morph.analysis.neighbours import Neighbours
from morph.analysis.statistics import Tally, rate
from morph.data.examples import UNKNOWN_TEXT
from morph.data.patterns import stem
from morph.languages.japanese import error_classes

# The column of the errors table that holds each taxonomy's class.
TAXONOMIES = {"later paper": "error_class", "earlier paper": "earlier_class", "any language": "error_class"}
_COLUMNS = ["seed", "group", "ablated", "lemma", "tags", "gold", "prediction", "log_prob"]


def general_class(lemma: str, gold: str, prediction: str) -> str:
    if not prediction:
        return "no answer"
    if UNKNOWN_TEXT in prediction:
        return "unknown character"
    if prediction == lemma:
        return "lemma unchanged"
    return "wrong change" if stem(lemma, gold) in prediction else "stem altered"


def _taxonomies(condition: Condition) -> list[str]:
    return ["later paper", "earlier paper"] if condition.lexicon.is_japanese else ["any language"]


def errors(condition: Condition) -> pd.DataFrame:
    wrong = condition.predictions[condition.predictions.wrong]
    words = zip(wrong.lemma, wrong.source_lemma, wrong.source_gold, wrong.prediction, strict=True)
    if condition.lexicon.is_japanese:
        classes = [error_classes.classify(*word) for word in words]
    else:
        classes = [{"any language": general_class(*word[1:])} for word in words]
    finders = {seed: Neighbours(condition.lexicon, trained) for seed, trained in condition.trained.items()}
    nearest = [
        finders[seed].of(lemma, tags) if finders else ("", "")
        for seed, lemma, tags in zip(wrong.seed, wrong.lemma, wrong.tags, strict=True)
    ]
    table = wrong[_COLUMNS].assign(
        **{TAXONOMIES[name]: [found[name] for found in classes] for name in _taxonomies(condition)},
        shared_ending=[ending for ending, _ in nearest],
        neighbours=[described for _, described in nearest],
    )
    table.insert(0, "condition", condition.name)
    return table


def class_tables(condition: Condition, mistakes: pd.DataFrame) -> tuple[list[pd.DataFrame], list[pd.DataFrame]]:
    """For each taxonomy, the retained errors by class, and by class and group."""
    mistakes = mistakes[~mistakes.ablated]
    units = condition.predictions.unit[mistakes.index].to_numpy()
    by_class, by_group = [], []
    for taxonomy in _taxonomies(condition) if len(mistakes) else ():
        labels = {"condition": condition.name, "taxonomy": taxonomy}
        classes = mistakes[TAXONOMIES[taxonomy]].rename("error_class")
        rows = []
        for name, count in classes.value_counts().items():
            estimate = rate(Tally.of((classes == name).to_numpy(), units))
            rows.append(labels | {"error_class": name, "errors": count} | estimate.columns("error_share"))
        by_class.append(pd.DataFrame(rows))
        crossed = mistakes.groupby([classes, mistakes.group]).size().rename("errors").reset_index()
        by_group.append(crossed.assign(**labels)[[*labels, *crossed.columns]])
    return by_class, by_group
