"""Dev accuracy, on which settings may be chosen without touching the test items."""

from collections.abc import Iterator, Sequence

import pandas as pd

from morph.analysis.conditions import Condition, alike_but_for
from morph.analysis.findings import Finding
from morph.runs.folder import identity_hash

_SETTINGS = ("model", "recipe", "trainer", "callbacks")
_LEARNER = (*_SETTINGS, "remedy", "replicate", "threads", "precision", "extra")


def _rivals(conditions: Sequence[Condition]) -> list[list[Condition]]:
    """The sets of conditions whose dev accuracies are on the same items."""
    return alike_but_for((condition for condition in conditions if len(condition.dev_accuracy)), *_LEARNER)


def _on_shared_seeds(rivals: Sequence[Condition]) -> "pd.Series[float]":
    """Mean dev accuracy by name. A seed has its own dev items, so only the seeds that all have are comparable."""
    return pd.DataFrame({condition.name: condition.dev_accuracy for condition in rivals}).dropna().mean()


def dev_table(conditions: Sequence[Condition]) -> pd.DataFrame:
    rows = []
    for rivals in _rivals(conditions):
        ranks = _on_shared_seeds(rivals).round(12).rank(method="min", ascending=False)
        for condition in sorted(rivals, key=lambda rival: ranks[rival.name]):
            scores = condition.dev_accuracy
            rows.append((condition.name, len(scores), scores.mean(), scores.std(), ranks[condition.name]))
    return pd.DataFrame(rows, columns=["condition", "seeds", "dev_accuracy", "sd", "rank"]).astype({"rank": "Int64"})


def on_tuning(conditions: Sequence[Condition]) -> Iterator[Finding]:
    """A finding for each set of conditions that try one model under several settings."""
    for rivals in _rivals(conditions):
        settings = {identity_hash({factor: c.identity.get(factor) for factor in _SETTINGS}) for c in rivals}
        if len(settings) == len({condition.identity["model"]["name"] for condition in rivals}):
            continue
        scores = _on_shared_seeds(rivals).dropna().sort_values(ascending=False, kind="stable")
        text = "These settings have no seed in common, so their dev accuracies are on different words."
        if len(scores):
            text = (
                f"Of {len(rivals)} settings, {scores.index[0]} has the best accuracy on the dev words, "
                f"{scores.iloc[0]:.2%}; next is {scores.index[1]}, with {scores.iloc[1]:.2%}. "
                "Choose settings on the dev table, not on the test figures."
            )
        if rivals[0].identity["split"]["name"] != "given" and len(rivals[0].seeds) > 1:
            text += " One seed's dev words are another's test words, so report the chosen setting on other data."
        yield Finding("dev", text, data=rivals[0].data)
