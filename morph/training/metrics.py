"""torchmetrics over strings. The statistics themselves are those that the report uses."""

from collections.abc import Collection, Sequence

import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor
from torchmetrics import Metric

from morph.analysis.statistics import disparity_ratio, share
from morph.data.examples import Example, RightForms


class InflectionMetrics(Metric):
    """Exact match, edit distance, and each group's count, accuracy, error share and disparity ratio.

    Ablated items count in `accuracy_all` and in their group's count and accuracy, and nowhere else.
    """

    full_state_update = False
    items: Tensor  # retained or ablated, group
    errors: Tensor
    edits: Tensor

    def __init__(self, groups: Collection[str], right_forms: RightForms) -> None:
        super().__init__()
        self._right_forms = right_forms
        self._groups = {group: index for index, group in enumerate(sorted(groups))}
        for name in ("items", "errors", "edits"):
            self.add_state(name, torch.zeros(2, len(groups), dtype=torch.long), dist_reduce_fx="sum")

    def update(self, predictions: Sequence[str], examples: Sequence[Example], ablated: Collection[str] = ()) -> None:
        cells = tuple(self.items.new_tensor([(e.item in ablated, self._groups[e.group]) for e in examples]).T)
        edits = self.items.new_tensor(
            [
                0 if self._right_forms.accepts(e.lemma, e.tags, form) else Levenshtein.distance(form, e.form)
                for form, e in zip(predictions, examples, strict=True)
            ]
        )
        self.items.index_put_(cells, torch.ones_like(edits), accumulate=True)
        self.errors.index_put_(cells, edits.clamp(max=1), accumulate=True)
        self.edits.index_put_(cells, edits, accumulate=True)

    def counts(self) -> list[tuple[str, int, int]]:
        """Each group that has items, with their number and its errors."""
        rows = zip(self._groups, self.items.sum(0).tolist(), self.errors.sum(0).tolist(), strict=True)
        return [(group, items, errors) for group, items, errors in rows if items]

    def compute(self) -> dict[str, float]:
        (items, ablated_items), (errors, ablated_errors) = self.items.tolist(), self.errors.tolist()
        all_items, all_errors = sum(items), sum(errors)
        results = {
            "accuracy": 1 - share(all_errors, all_items),
            "accuracy_all": 1 - share(int(self.errors.sum()), int(self.items.sum())),
            "edit_distance": share(int(self.edits[0].sum()), all_items),
        }
        for group, index in self._groups.items():
            count = items[index] + ablated_items[index]
            results |= {
                f"count/{group}": count,
                f"accuracy/{group}": 1 - share(errors[index] + ablated_errors[index], count),
                f"error_share/{group}": share(errors[index], all_errors if items[index] else 0),
                f"disparity_ratio/{group}": disparity_ratio(errors[index], all_errors, items[index], all_items),
            }
        return results
