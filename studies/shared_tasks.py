"""The tables on the SIGMORPHON-UniMorph tasks."""

from collections.abc import Callable

import pandas as pd

from morph.reporting.columns import SYSTEM_PREFIX
from studies.loading import diagnosis

SIZEABLE = 15  # Test words.
# The test accuracy of the 2023 task's non-neural baseline.
BASELINE = {
    "bel": 0.681, "deu": 0.798, "eng": 0.966, "fin": 0.808, "heb": 0.309, "jap": 0.641, "nav": 0.358, "sqi": 0.834,
    "tur": 0.646,
}  # fmt: skip


def regrouped() -> pd.DataFrame:
    """The 2022 systems' accuracy on each pattern, with the rare ones pooled."""
    conditions = diagnosis("task2022").study.conditions
    answers = pd.concat(c.predictions.assign(data=c.data, system=c.labels["model"]) for c in conditions)
    sizes = answers.groupby(["data", "system", "group"]).wrong.transform("size")
    answers["pattern"] = ("`" + answers.group + "`").where(sizes >= SIZEABLE, "all rarer ones")
    by_pattern = answers.groupby(["data", "pattern", "system"]).wrong
    table = (1 - by_pattern.mean()).unstack().add_prefix(SYSTEM_PREFIX)
    table.insert(0, "items", by_pattern.size().unstack().iloc[:, 0])
    return table.reset_index().sort_values(["data", "items"], ascending=[True, False])


def paradigm_runs() -> pd.DataFrame:
    table = []
    for condition in diagnosis("paradigms").study.conditions:
        (facts,), (trained,), (unfitted,) = (
            by_seed.values() for by_seed in (condition.facts, condition.trained, condition.unfitted)
        )
        table.append(
            {"data": condition.data, "recipe": condition.labels["recipe"], "remedy": condition.labels["remedy"]}
            | {"accuracy": facts["metrics"]["test/accuracy"], "baseline_accuracy": BASELINE[condition.data]}
            | {"training_error_rate": unfitted.sum() / trained.sum()}
        )
    return pd.DataFrame(table).sort_values(["recipe", "data"])


def paradigms() -> pd.DataFrame:
    compact = paradigm_runs().query("recipe == 'compact'").set_index("data")
    table = compact.query("remedy == 'none'").drop(columns=["recipe", "remedy"])
    table["remedied_accuracy"] = compact.query("remedy == 'best'").accuracy
    table.loc["mean"] = table.mean()
    return table.reset_index()


TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "task2022": regrouped,
    "paradigms": paradigms,
    "large": lambda: paradigm_runs().query("recipe == 'large'").drop(columns="baseline_accuracy"),
}
