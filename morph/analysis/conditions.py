"""A condition is the runs that differ in nothing but their seed. A study is a set of conditions."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from morph import runs
from morph.analysis.lexicon import Lexicon
from morph.analysis.stored import EXACT, read_table
from morph.common.errors import MorphError, some
from morph.data.ablation import target_of
from morph.data.examples import Example
from morph.data.slices import Slice
from morph.runs.folder import identity_hash

# The value of each factor that others are compared with, and that a condition's name leaves unsaid.
DEFAULT_LABELS = {
    "model": "pgt", "ablation": "full", "recipe": "compact", "script": "original", "remedy": "none", "extra": "none",
    "replicate": "0", "threads": "1", "precision": "auto", "trainer": "default", "callbacks": "none",
}  # fmt: skip


@dataclass(eq=False)
class Condition:
    """The runs that differ in nothing but their seed. `predictions` has what they answered."""

    name: str
    lexicon: Lexicon
    outputs: pd.DataFrame  # seed, row (a position in the lexicon), prediction, log_prob, and perhaps the EXACT columns
    ablated: np.ndarray  # Over the lexicon, as is each seed's mask below.
    trained: Mapping[int, np.ndarray] = field(default_factory=dict)
    unfitted: Mapping[int, np.ndarray] = field(default_factory=dict)  # Trained on, and still wrong.
    identity: Mapping[str, Any] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    is_outside: bool = False  # Another system's output, which morph did not train.
    folders: Mapping[int, Path] = field(default_factory=dict)
    facts: Mapping[int, Mapping[str, Any]] = field(default_factory=dict)  # Each seed's metrics.json.

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row for each seed and test item.

        A prediction is `wrong` unless the data list it for that lemma and tags. It is `exact` if it is that very row's
        form, character for character, which is how shared tasks count.
        """
        rows = self.outputs.row.to_numpy()
        table = pd.concat([self.lexicon.items.iloc[rows].reset_index(), self.outputs.reset_index(drop=True)], axis=1)
        same = table.prediction.to_numpy() == table.gold.to_numpy()
        wrong = ~same
        words = zip(*(table[name].to_numpy()[wrong] for name in ("lemma", "tags", "prediction")), strict=True)
        wrong[wrong] = [not self.lexicon.right_forms.accepts(*word) for word in words]
        exact = {name: table.get(name, same) for name in EXACT}
        return table.assign(ablated=self.ablated[rows], wrong=wrong, **exact)

    @cached_property
    def retained(self) -> pd.DataFrame:
        """The predictions that accuracy counts: all but those for the words that the ablation removed."""
        return self.predictions[~self.predictions.ablated]

    @cached_property
    def curves(self) -> pd.DataFrame:
        """Errors during training: a row for each seed, step, split and group. Empty unless the runs stored curves."""
        paths = {seed: folder / runs.CURVES for seed, folder in self.folders.items()}
        columns = list(runs.CURVE_COLUMNS)
        tables = [read_table(path, columns).assign(seed=seed) for seed, path in paths.items() if path.exists()]
        table = pd.concat(tables, ignore_index=True) if tables else pd.DataFrame(columns=[*columns, "seed"])
        return table.astype(dict.fromkeys(["step", "items", "errors", "seed"], int))

    @property
    def data(self) -> str:
        """The data set's name."""
        return self.labels.get("data", "")

    @property
    def seeds(self) -> list[int]:
        return sorted(self.outputs.seed.unique().tolist())

    @property
    def ablation(self) -> Mapping[str, Any]:
        """Its name and options."""
        return self.identity.get("ablation", {"name": "full"})

    @property
    def is_full(self) -> bool:
        return self.ablation["name"] == "full"

    @property
    def follows_recipe(self) -> bool:
        """Whether it is a network. Other learners have a recipe among their settings, and ignore it."""
        return any("recipe" in facts.get("training", {}) for facts in self.facts.values())

    @property
    def dev_accuracy(self) -> "pd.Series[float]":
        """By seed. Empty if the runs had no dev set."""
        scores = {seed: facts.get("metrics", {}).get("dev/accuracy") for seed, facts in self.facts.items()}
        return pd.Series(scores, dtype=float).dropna()

    @property
    def target(self) -> Slice | None:
        """The words whose accuracy is a control's outcome."""
        return target_of(self.ablation)

    def differences(self, other: "Condition") -> list[str]:
        """The factors of identity in which the two differ."""
        factors = self.identity.keys() | other.identity.keys()
        return sorted(factor for factor in factors if self.identity.get(factor) != other.identity.get(factor))


def alike_but_for(conditions: Iterable[Condition], *factors: str) -> list[list[Condition]]:
    """The sets of conditions that agree on every factor of identity but these."""
    sets = defaultdict(list)
    for condition in conditions:
        others = {factor: value for factor, value in condition.identity.items() if factor not in factors}
        sets[identity_hash(others)].append(condition)
    return list(sets.values())


@dataclass
class Study:
    """Conditions, which `study["pgt full"]` finds by name."""

    name: str
    conditions: list[Condition]
    notes: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # Runs that failed, have not finished or are damaged.

    @property
    def leading(self) -> list[Condition]:
        """The conditions that findings and figures describe: those on the full data, if there are any."""
        return [condition for condition in self.conditions if condition.is_full] or self.conditions

    def __getitem__(self, name: str) -> Condition:
        for condition in self.conditions:
            if condition.name == name:
                return condition
        raise MorphError(
            f"no condition is named {name!r}; there are {some((repr(c.name) for c in self.conditions), 8)}"
        )

    def regroup(self, group: Callable[[Example], str]) -> "Study":
        """The same predictions under other groups, with no retraining. What was ablated stays so.

        Args:
            group: Names a word's group, given its `lemma`, `form`, `tags`, present `group` and `extra` columns.

        Example:
            by_length = study.regroup(lambda word: "long" if len(word.lemma) > 5 else "short")
            morph.diagnose(by_length).tables["groups"]
        """
        lexicons = {
            lexicon: Lexicon(lexicon.items.assign(group=[str(group(example)) for example in lexicon.examples]))
            for lexicon in {condition.lexicon for condition in self.conditions}
        }
        notes = list(self.notes)
        if controls := [c.name for c in self.conditions if c.target and c.target.group]:
            notes.append(f"controls are left out, as their outcome is a group that is gone: {some(controls)}")
        kept = [replace(c, lexicon=lexicons[c.lexicon]) for c in self.conditions if c.name not in controls]
        return replace(self, conditions=kept, notes=notes)
