"""The tables on the papers' claims and questions."""

from collections.abc import Callable

import pandas as pd

from studies.loading import diagnosis, select

RECIPES = {"paper-recipe": "paper", "papers": "compact"}  # Both studies are on the papers' verbs.
EFFECT = "training fixed broken"
SIZEABLE = 10  # Training words, in each run.


def rows(table: str, query: str, columns: str) -> pd.DataFrame:
    """From each study's `table`, the rows that match, with the named columns and their intervals."""
    parts = {recipe: select(study, table, f"condition {columns}", query) for study, recipe in RECIPES.items()}
    joined = pd.concat(parts, names=["recipe"]).reset_index("recipe").reset_index(drop=True)
    joined.loc[joined.condition.str.startswith(("rules", "yoyodyne")), "recipe"] = ""
    return joined


def disparity() -> pd.DataFrame:
    is_full = "condition.str.endswith('full')"
    rare = rows("groups", f"{is_full} and group == '4-2'", "training_error_rate error_rate error_share disparity_ratio")
    return rows("accuracy", is_full, "accuracy").merge(rare)


def effects() -> pd.DataFrame:
    return rows("gains", "baseline.str.endswith('full')", f"gain composition {EFFECT} p_holm")


def lookalikes() -> pd.DataFrame:
    query = "baseline.str.endswith('full') and condition.str.endswith('4_2') and scope != 'the rest'"
    return rows("effect_parts", query, f"items {EFFECT} p_holm")


def alike() -> pd.DataFrame:
    study, table = diagnosis("papers").study, []
    missed = {c.name: set(c.predictions.query("wrong")["item"]) for c in study.conditions if c.is_full}
    for name, items in missed.items():
        if name != "pgt full":
            table.append(
                {"condition": name, "errors": len(items), "also_missed_by_pgt": len(items & missed["pgt full"])}
            )
    return pd.DataFrame(table)


def fit() -> pd.DataFrame:
    """For each network, the group of ten or more training words that it fitted worst."""
    table = []
    for study in ("corpus", "papers", "plain"):
        for condition in diagnosis(study).study.conditions:
            labels = condition.labels
            if condition.is_full and labels["model"] != "rules" and labels["script"] == "original":
                groups, seeds = condition.lexicon.items.group.to_numpy(), condition.seeds
                trained, missed = (
                    pd.Series(sum(mask.astype(int) for mask in masks.values())).groupby(groups).sum()
                    for masks in (condition.trained, condition.unfitted)
                )
                worst = (missed / trained)[trained >= SIZEABLE * len(seeds)].idxmax()
                row = {"data": labels["data"], "model": labels["model"], "seeds": len(seeds)}
                row["training_words_missed"] = f"{missed.sum()} of {trained.sum():,}"
                row["worst_group"] = (
                    f"{worst}: {missed[worst]} of {trained[worst]:,}" if missed[worst] else "none missed"
                )
                table.append(row)
    return pd.DataFrame(table)


def overview(study: str, query: str = "") -> pd.DataFrame:
    """Each condition's accuracy, beside the figures of Type 4-2."""
    rare = select(study, "groups", "condition training_error_rate error_rate disparity_ratio", "group == '4-2'")
    return select(study, "accuracy", "condition errors accuracy", query).merge(rare)


TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "disparity": disparity,
    "effects": effects,
    "look-alikes": lookalikes,
    "head-to-head": lambda: rows("gains", "baseline.str.endswith('regular_only')", f"{EFFECT} p_holm"),
    "gemination": lambda: rows(
        "error_classes",
        "error_class == 'gemination' and condition in ['pgt full', 'pgt minus_4_2']",
        "errors error_share",
    ),
    "alike": alike,
    "fit": fit,
    "cross": lambda: select("causes", "groups", "condition items errors error_rate", "group == '4-2'"),
    "causes": lambda: select("causes", "causes", "question comparison effect p_holm"),
    "scripts": lambda: overview("corpus", "condition.str.startswith('pgt')"),
    "best": lambda: overview("best"),
}
