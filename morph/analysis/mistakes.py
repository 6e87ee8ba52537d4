"""Every error with its class and its neighbours, the counts of those classes, and the errors that models share."""

from typing import Any

import pandas as pd

from morph.analysis.conditions import Condition
from morph.analysis.contrasts import paired_rows
from morph.analysis.neighbours import Neighbours
from morph.analysis.statistics import Tally, rate

_COLUMNS = ["seed", "group", "ablated", "lemma", "tags", "gold", "prediction", "log_prob"]


def errors(condition: Condition) -> pd.DataFrame:
    wrong = condition.predictions[condition.predictions.wrong]
    words = zip(wrong.lemma, wrong.source_lemma, wrong.source_gold, wrong.prediction, strict=True)
    language = condition.lexicon.language
    classes = [language.classify(*word) for word in words]
    finders = {seed: Neighbours(condition.lexicon, trained) for seed, trained in condition.trained.items()}
    nearest = [
        finders[seed].of(lemma, tags) if finders else ("", "")
        for seed, lemma, tags in zip(wrong.seed, wrong.lemma, wrong.tags, strict=True)
    ]
    table = wrong[_COLUMNS].assign(
        **{column: [found[name] for found in classes] for name, column in language.taxonomies.items()},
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
    for taxonomy, column in condition.lexicon.language.taxonomies.items() if len(mistakes) else ():
        labels = {"condition": condition.name, "taxonomy": taxonomy}
        classes = mistakes[column].rename("error_class")
        rows = []
        for name, count in classes.value_counts().items():
            estimate = rate(Tally.of((classes == name).to_numpy(), units))
            rows.append(labels | {"error_class": name, "errors": count} | estimate.columns("error_share"))
        by_class.append(pd.DataFrame(rows))
        crossed = mistakes.groupby([classes, mistakes.group]).size().rename("errors").reset_index()
        by_group.append(crossed.assign(**labels)[[*labels, *crossed.columns]])
    return by_class, by_group


def consistency(first: Condition, second: Condition) -> tuple[dict[str, Any], pd.DataFrame]:
    """How far two models miss the same words, and the words that both miss."""
    one, two = paired_rows(first, second)
    both, either = one.wrong & two.wrong, one.wrong | two.wrong
    names = {"first": first.name, "second": second.name}
    summary = names | {
        "both": int(both.sum()),
        "same_answer": int((both & (one.prediction == two.prediction)).sum()),
        "first_only": int((one.wrong & ~both).sum()),
        "second_only": int((two.wrong & ~both).sum()),
        **rate(Tally.of(both[either].to_numpy(), one.unit[either].to_numpy())).columns("overlap"),
    }
    shared = one.loc[both, ["seed", "group", "lemma", "tags", "gold"]]
    shared = shared.assign(first_prediction=one.prediction[both], second_prediction=two.prediction[both], **names)
    return summary, shared[[*names, *shared.columns[:-2]]]
