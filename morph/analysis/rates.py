"""Accuracy and disparity tables for one condition."""

from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from morph.analysis.conditions import Condition
from morph.analysis.statistics import Estimate, Tally, binomial_p, disparity, disparity_ratio, rate, share, tally_groups
from morph.languages.japanese.error_classes import has_right_ending

SIZEABLE_GROUP = 10  # Lemmas.


def tally(rows: pd.DataFrame) -> Tally:
    return Tally.of(rows.wrong.to_numpy(), rows.unit.to_numpy())


def error_rate(rows: pd.DataFrame) -> Estimate:
    """The mean over seeds, as the papers report it."""
    return rate(tally(rows), float(rows.groupby("seed").wrong.mean().mean()))


def accuracy(condition: Condition) -> dict[str, Any]:
    rows = condition.retained
    wrong = rows[rows.wrong]
    return {
        "condition": condition.name,
        "seeds": len(condition.seeds),
        "items": len(rows),
        "lemmas": rows.unit.nunique(),
        "errors": len(wrong),
        **error_rate(rows).complement().columns("accuracy"),
        "sd": rows.groupby("seed").wrong.mean().std(),
        **error_rate(condition.predictions).complement().columns("whole_fold_accuracy"),
        "edit_distance": share(sum(map(Levenshtein.distance, wrong.prediction, wrong.gold)), len(rows)),
    }


def by_seed(condition: Condition) -> pd.DataFrame:
    seeds = sorted(condition.retained.seed.unique())
    own, _ = _tallies(condition.retained, "seed", seeds)
    counts = {"items": own.rows.astype(int), "errors": own.errors.astype(int)}
    return pd.DataFrame(
        {"condition": condition.name, "seed": seeds, **counts, **rate(own).complement().columns("accuracy")}
    )


def _tallies(rows: pd.DataFrame, column: str, values: list[Any]) -> tuple[Tally, Tally]:
    codes = pd.Index(values).get_indexer(rows[column])
    return tally_groups(rows.wrong.to_numpy(), rows.unit.to_numpy(), codes, len(values))


def group_rates(rows: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    own, rest = _tallies(rows, "group", groups)
    ratio, p = disparity(own, rest)
    item_share = share(own.rows, len(rows))
    return pd.DataFrame(
        {
            "group": groups,
            "items": own.rows.astype(int),
            "lemmas": own.lemmas.astype(int),
            "errors": own.errors.astype(int),
            **rate(own).columns("error_rate"),
            **Estimate(*(limit * item_share for limit in ratio)).columns("error_share"),
            **ratio.columns("disparity_ratio"),
            "p": p,
        }
    )


def by_group(condition: Condition) -> pd.DataFrame:
    """Shares and ratios are among the retained items. An ablated group has its counts and error rate alone."""
    removed = pd.Series(condition.ablated).groupby(condition.lexicon.items.group.to_numpy()).all()
    table = group_rates(condition.retained, removed.index.tolist())
    if removed.any():
        counts = group_rates(condition.predictions, removed.index.tolist()).loc[
            removed.to_numpy(), "items":"error_rate_high"
        ]
        table.loc[counts.index, counts.columns] = counts
    table.insert(0, "condition", condition.name)
    table.insert(2, "ablated", removed.to_numpy())
    return table.assign(training_error_rate=_training_error_rates(condition)) if condition.unfitted else table


def _training_error_rates(condition: Condition) -> np.ndarray:
    """By group. It tells a class that the model cannot generalise from one that it never fitted."""
    groups = pd.factorize(condition.lexicon.items.group, sort=True)[0]
    missed, trained = (
        np.bincount(groups, np.sum(list(masks.values()), 0)) for masks in (condition.unfitted, condition.trained)
    )
    return share(missed, trained)


def worst_group(groups: pd.DataFrame) -> "pd.Series[Any] | None":
    """The group with the highest disparity ratio: a sizeable one, unless only small ones stand out."""
    rated = groups[groups.disparity_ratio > 1]
    surest = rated[rated.disparity_ratio_low > 1]
    for candidates in (surest[surest.lemmas >= SIZEABLE_GROUP], surest, rated[rated.lemmas >= SIZEABLE_GROUP], rated):
        if len(candidates):
            return candidates.loc[candidates.disparity_ratio.idxmax()]
    return None


def papers_variant(condition: Condition) -> pd.DataFrame:
    """As the papers count: an item that any seed misses is one error, over the whole data set, tested or not."""
    sizes = condition.lexicon.items.group[~condition.ablated].value_counts().sort_index()
    missed = condition.retained[condition.retained.wrong].drop_duplicates("item")
    errors, items = missed.group.value_counts().reindex(sizes.index, fill_value=0).to_numpy(), sizes.to_numpy()
    return pd.DataFrame(
        {
            "condition": condition.name,
            "group": sizes.index,
            "items": items,
            "errors": errors,
            "error_rate": share(errors, items),
            "error_share": share(errors, errors.sum()),
            "disparity_ratio": disparity_ratio(errors, errors.sum(), items, items.sum()),
            "p": binomial_p(errors, errors.sum(), share(items, items.sum())),
        }
    )


def by_novelty(condition: Condition) -> list[dict[str, Any]]:
    """Accuracy apart for lemmas and characters that training never showed, and on the choice of ending alone."""
    rows, items = condition.retained, condition.lexicon.items
    subsets: dict[str, pd.DataFrame] = {}
    if condition.trained:
        words = (items.lemma + items.gold).to_numpy()
        seen, novel = np.zeros(len(rows), bool), np.zeros(len(rows), bool)
        for seed, places in rows.groupby("seed").indices.items():
            trained = condition.trained[int(seed)]
            characters = set("".join(words[trained]))
            seen[places] = np.isin(rows.unit.to_numpy()[places], items.unit.to_numpy()[trained])
            novel[places] = [not characters.issuperset(lemma) for lemma in rows.lemma.to_numpy()[places]]
        if seen.any() or condition.is_outside:
            subsets |= {"seen lemma": rows[seen], "unseen lemma": rows[~seen]}
        if novel.any():
            subsets |= {"all characters seen": rows[~novel], "an unseen character": rows[novel]}
    if condition.lexicon.is_japanese:
        wrong = rows.wrong.to_numpy().copy()
        wrong[wrong] = [
            not has_right_ending(*pair) for pair in zip(rows.gold[wrong], rows.prediction[wrong], strict=True)
        ]
        subsets["all, ending alone"] = rows.assign(wrong=wrong)
    return [
        {"condition": condition.name, "subset": name, "items": len(part), "errors": int(part.wrong.sum())}
        | rate(tally(part)).complement().columns("accuracy")
        for name, part in subsets.items()
    ]


def composition(condition: Condition) -> pd.DataFrame:
    items = condition.lexicon.items
    table = items.groupby("group").agg(items=("unit", "size"), lemmas=("unit", "nunique")).reset_index()
    lookalikes = table.group.map(condition.lexicon.lookalike_counts).to_numpy()
    sizes = table["items"].to_numpy()
    return table.assign(share=sizes / len(items), lookalikes=lookalikes, ratio_to_lookalikes=share(sizes, lookalikes))


def inventory(condition: Condition, group: str) -> pd.DataFrame:
    """Every word of a group, tested or not."""
    items = condition.lexicon.items
    rows = condition.predictions[condition.predictions.group == group]
    table = items.loc[items.group == group, ["group", "lemma", "tags", "gold"]]
    outcomes = rows.groupby("item").wrong.agg(tested="size", errors="sum").reindex(table.index, fill_value=0)
    mistakes = rows[rows.wrong].drop_duplicates(["item", "prediction"]).groupby("item").prediction.agg(", ".join)
    table = table.join(outcomes).assign(wrong_predictions=mistakes.reindex(table.index, fill_value=""))
    return table.reset_index(drop=True).assign(condition=condition.name)[["condition", *table.columns]]
