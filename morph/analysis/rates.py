"""Accuracy and disparity tables for one condition."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from morph.analysis.conditions import Condition
from morph.analysis.disparity import compare_sets
from morph.analysis.statistics import Estimate, Tally, binomial_p, disparity_ratio, rate, share
from morph.analysis.stored import EXACT

_FEW_GROUPS = 20  # With more, a group that has no test item gets no row.


def tally(rows: pd.DataFrame) -> Tally:
    return Tally.of(rows.wrong.to_numpy(), rows.unit.to_numpy())


def _mean_over_seeds(rows: pd.DataFrame, column: str) -> float:
    return float(rows[column].groupby(rows.seed).mean().mean())


def error_rate(rows: pd.DataFrame) -> Estimate:
    """The mean over seeds, as the papers report it."""
    return rate(tally(rows), _mean_over_seeds(rows, "wrong"))


def exact_accuracies(rows: pd.DataFrame, pooled: bool = False) -> dict[str, float]:
    """The shared tasks' row-by-row counts. `without_idle_columns` drops those that say nothing new."""
    return {f"{column}_accuracy": rows[column].mean() if pooled else _mean_over_seeds(rows, column) for column in EXACT}


def without_idle_columns(table: pd.DataFrame) -> pd.DataFrame:
    """Drop each exact count that equals the count before it in every row."""
    counts = ["accuracy", *(f"{column}_accuracy" for column in EXACT)]
    idle = [new for old, new in pairwise(counts) if np.allclose(table[old], table[new], rtol=0, equal_nan=True)]
    return table.drop(columns=idle)


def accuracy(condition: Condition) -> dict[str, Any]:
    """`items` and `errors` count each seed's answers; `words` and `missed_words` count a test item once."""
    rows, everything = condition.retained, condition.predictions
    wrong = rows[rows.wrong]
    has_fold = not condition.is_outside or condition.ablated.any()
    whole_fold = error_rate(everything).complement().columns("whole_fold_accuracy") if has_fold else {}
    return {
        "condition": condition.name,
        "seeds": len(condition.seeds),
        "items": len(rows),
        "lemmas": rows.unit.nunique(),
        "errors": len(wrong),
        **error_rate(rows).complement().columns("accuracy"),
        "sd": rows.groupby("seed").wrong.mean().std(),
        **exact_accuracies(rows),
        **whole_fold,
        "edit_distance": share(sum(map(Levenshtein.distance, wrong.prediction, wrong.gold)), len(rows)),
        "words": rows.row.nunique(),
        "missed_words": wrong.row.nunique(),
        "ablated_errors": int(everything.wrong.sum()) - len(wrong),
    }


def by_seed(condition: Condition) -> pd.DataFrame:
    rows = condition.retained
    codes, seeds = pd.factorize(rows.seed, sort=True)
    own = compare_sets(rows.wrong.to_numpy(), rows.unit.to_numpy(), codes, len(seeds)).own
    counts = {"items": own.rows.astype(int), "errors": own.errors.astype(int)}
    return pd.DataFrame(
        {"condition": condition.name, "seed": seeds, **counts, **rate(own).complement().columns("accuracy")}
    )


def group_rates(rows: pd.DataFrame, groups: list[str]) -> pd.DataFrame:
    """A row for each of `groups`, which must include those of all the `rows`."""
    codes = pd.Index(groups).get_indexer(rows.group)
    found = compare_sets(rows.wrong.to_numpy(), rows.unit.to_numpy(), codes, len(groups))
    own, ratio, p = found.own, found.ratio(), found.p()
    # Either comparison may carry a group past the correction, but never if its own interval includes 1.
    corrected = np.maximum(p, np.fmin(p, found.p_within) * np.count_nonzero(own.rows))
    item_share = share(own.rows, len(rows))
    words = rows.wrong.groupby([codes, rows.row.to_numpy()]).any().groupby(level=0).agg(["size", "sum"])
    words = words.reindex(range(len(groups)), fill_value=0)
    return pd.DataFrame(
        {
            "group": groups,
            "items": own.rows.astype(int),
            "lemmas": own.lemmas.astype(int),
            "errors": own.errors.astype(int),
            "words": words["size"].to_numpy(int),
            "missed_words": words["sum"].to_numpy(int),
            **rate(own).columns("error_rate"),
            **Estimate(*(limit * item_share for limit in ratio)).columns("error_share"),
            **ratio.columns("disparity_ratio"),
            "p": p,
            "p_within_lemmas": found.p_within,
            "p_corrected": np.where(ratio.value <= 1, 1.0, np.minimum(corrected, 1)),
        }
    )


def by_group(condition: Condition) -> pd.DataFrame:
    """Shares and ratios are among the retained items. An ablated group has its counts and error rate alone."""
    removed = pd.Series(condition.ablated).groupby(condition.lexicon.items.group.to_numpy()).all()
    groups, ablated = removed.index.tolist(), removed.to_numpy()
    table = group_rates(condition.retained, groups)
    if ablated.any():
        counts = group_rates(condition.predictions, groups).loc[ablated, "items":"error_rate_high"]
        table.loc[counts.index, counts.columns] = counts
    table.insert(0, "condition", condition.name)
    table.insert(2, "ablated", ablated)
    if condition.unfitted:
        table["training_error_rate"] = _training_error_rates(condition)
    table["description"] = [condition.lexicon.descriptions.get(group, "") for group in groups]
    return table if len(table) <= _FEW_GROUPS else table[table["items"] > 0]


def _training_error_rates(condition: Condition) -> np.ndarray:
    """By group. It tells a class that the model cannot generalise from one that it never fitted."""
    groups = pd.factorize(condition.lexicon.items.group, sort=True)[0]
    missed, trained = (
        np.bincount(groups, np.sum(list(masks.values()), 0)) for masks in (condition.unfitted, condition.trained)
    )
    return share(missed, trained)


def worst_groups(groups: pd.DataFrame) -> pd.DataFrame:
    """The groups with more than their share of the errors: the strongest evidence first, then the most errors."""
    order = {"p_corrected": True, "p": True, "errors": False}
    return groups[groups.disparity_ratio > 1].sort_values(list(order), ascending=list(order.values()))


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
