"""A condition is the runs that differ in nothing but their seed. A study is a set of conditions."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from morph.common.errors import MorphError, some
from morph.data.examples import Example
from morph.data.lookalikes import Lookalikes
from morph.languages.japanese.verb_types import applies_to

# The value of each factor that others are compared with, and that a condition's name leaves unsaid.
DEFAULT_LABELS = {"model": "pgt", "ablation": "full", "recipe": "compact", "script": "hiragana", "remedy": "none",
                  "replicate": "0", "threads": "1", "precision": "auto"}  # fmt: skip


class Lexicon:
    """A data set's items, shared by every condition that has the same data, groups and script.

    `items` is indexed by item and has lemma, tags, gold, group, source_lemma and source_gold. The last two are the
    words before any change of script.
    """

    def __init__(self, items: pd.DataFrame) -> None:
        self.items = items.assign(unit=pd.factorize(items.source_lemma)[0])

    @cached_property
    def examples(self) -> list[Example]:
        columns = (self.items[name].tolist() for name in ("source_lemma", "source_gold", "tags", "group"))
        return [Example(*row, item=item) for item, *row in zip(self.items.index, *columns, strict=True)]  # type: ignore[misc]

    @cached_property
    def is_japanese(self) -> bool:
        return applies_to(self.examples)

    @cached_property
    def _lookalikes(self) -> Lookalikes:
        return Lookalikes(self.examples)

    def lookalikes(self, rows: np.ndarray) -> list[Example]:
        """Of the items at these positions."""
        return self._lookalikes.of(self.examples[row] for row in rows)

    @cached_property
    def lookalike_counts(self) -> dict[str, int]:
        return {str(group): len(self.lookalikes(rows)) for group, rows in self.items.groupby("group").indices.items()}


@dataclass(eq=False)
class Condition:
    name: str
    lexicon: Lexicon
    outputs: pd.DataFrame  # seed, row (a position in the lexicon), prediction, log_prob
    ablated: np.ndarray  # Over the lexicon, as is each seed's mask below.
    trained: Mapping[int, np.ndarray] = field(default_factory=dict)
    unfitted: Mapping[int, np.ndarray] = field(default_factory=dict)  # Trained on, and still wrong.
    identity: Mapping[str, Any] = field(default_factory=dict)
    labels: Mapping[str, str] = field(default_factory=dict)
    is_outside: bool = False  # Another system's output: there are no runs to compare.

    @cached_property
    def predictions(self) -> pd.DataFrame:
        """A row for each seed and test item."""
        rows = self.outputs.row.to_numpy()
        table = pd.concat([self.lexicon.items.iloc[rows].reset_index(), self.outputs.reset_index(drop=True)], axis=1)
        return table.assign(ablated=self.ablated[rows], wrong=table.prediction.to_numpy() != table.gold.to_numpy())

    @cached_property
    def retained(self) -> pd.DataFrame:
        return self.predictions[~self.predictions.ablated]

    @property
    def seeds(self) -> list[int]:
        return sorted(self.outputs.seed.unique().tolist())

    @property
    def is_full(self) -> bool:
        return self.identity.get("ablation", {"name": "full"})["name"] == "full"

    @property
    def target(self) -> str | None:
        """The group whose accuracy is a control's outcome."""
        return self.identity.get("ablation", {}).get("target")

    def differences(self, other: "Condition") -> list[str]:
        factors = self.identity.keys() | other.identity.keys()
        return sorted(factor for factor in factors if self.identity.get(factor) != other.identity.get(factor))


@dataclass
class Study:
    name: str
    conditions: list[Condition]
    notes: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)  # Runs that failed or have not finished.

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
        """The same predictions under other groups. What was ablated stays so."""
        lexicons = {
            lexicon: Lexicon(lexicon.items.assign(group=[str(group(example)) for example in lexicon.examples]))
            for lexicon in {condition.lexicon for condition in self.conditions}
        }
        notes = list(self.notes)
        if controls := [condition.name for condition in self.conditions if condition.target]:
            notes.append(f"controls are left out, as their outcome is a group that is gone: {some(controls)}")
        kept = [replace(c, lexicon=lexicons[c.lexicon]) for c in self.conditions if not c.target]
        return replace(self, conditions=kept, notes=notes)
