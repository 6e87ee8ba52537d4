"""A condition is the runs that differ in nothing but their seed. A study is a set of conditions."""

import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from morph import runs
from morph.analysis.stored import read_table
from morph.common.errors import MorphError, some
from morph.data.examples import Example, RightForms
from morph.data.lookalikes import Lookalikes
from morph.languages.japanese.verb_types import applies_to

# The value of each factor that others are compared with, and that a condition's name leaves unsaid.
DEFAULT_LABELS = {"model": "pgt", "ablation": "full", "recipe": "compact", "script": "hiragana", "remedy": "none",
                  "replicate": "0", "threads": "1", "precision": "auto", "trainer": "default",
                  "callbacks": "none"}  # fmt: skip


class Lexicon:
    """A data set's items, shared by every condition that has the same data, groups and script.

    `items` is indexed by item and has lemma, tags, gold, group, source_lemma and source_gold. The last two are the
    words before any change of script. It may also have `extra`, the data file's further columns as a JSON object.
    """

    def __init__(self, items: pd.DataFrame) -> None:
        self.items = items.assign(unit=pd.factorize(items.source_lemma)[0])
        self._right_forms: dict[Callable[[str], str], RightForms] = {}

    @cached_property
    def examples(self) -> list[Example]:
        columns = (self.items[name].tolist() for name in ("source_lemma", "source_gold", "tags", "group"))
        extras = self.items.get("extra", [""] * len(self.items))
        return [
            Example(lemma, form, tags, group, item=item, extra=tuple(json.loads(extra).items()) if extra else ())
            for lemma, form, tags, group, item, extra in zip(*columns, self.items.index, extras, strict=True)
        ]

    def right_forms(self, spelling: Callable[[str], str] = str) -> RightForms:
        """The forms listed for each lemma and tags, as `spelling` rewrites them."""
        if spelling not in self._right_forms:
            words = zip(self.items.lemma, map(spelling, self.items.gold), self.items.tags, strict=True)
            self._right_forms[spelling] = RightForms(Example(*word) for word in words)
        return self._right_forms[spelling]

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
    outputs: pd.DataFrame  # seed, row (a position in the lexicon), prediction, log_prob, and perhaps exact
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
        spelling = str.lower if self.identity.get("ignore_case") else str
        answers = table.prediction.map(spelling).to_numpy()
        same = answers == table.gold.map(spelling).to_numpy()
        accepts = self.lexicon.right_forms(spelling).accepts
        wrong = ~same
        words = zip(table.lemma[wrong], table.tags[wrong], answers[wrong], strict=True)
        wrong[wrong] = [not accepts(*word) for word in words]
        return table.assign(ablated=self.ablated[rows], wrong=wrong, exact=table.get("exact", same))

    @cached_property
    def retained(self) -> pd.DataFrame:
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
