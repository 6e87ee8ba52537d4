"""One row of the benchmark's table."""

from collections.abc import Sequence
from statistics import fmean
from typing import NamedTuple

ROUNDS = 2


class Result(NamedTuple):
    """A figure from each round, for each tool. With no `bar`, the row only informs."""

    work: str
    own: Sequence[float]
    peer: Sequence[float]
    bar: float | None = None
    lower_is_better: bool = False
    is_valid: bool = True

    def ratio(self, own: float, peer: float) -> float:
        return peer / own if self.lower_is_better else own / peer

    @property
    def is_met(self) -> bool:
        return self.is_valid and (self.bar is None or self.ratio(fmean(self.own), fmean(self.peer)) >= self.bar)

    def row(self) -> str:
        means = fmean(self.own), fmean(self.peer)
        cells = [self.work, *(f"{mean:,.{1 if mean < 100 else 0}f}" for mean in means)]
        if self.bar is None:
            cells += [""] * 4
        else:
            ratios = list(map(self.ratio, self.own, self.peer))
            spread = f"{min(ratios):.2f} to {max(ratios):.2f}"
            cells += [f"{self.ratio(*means):.2f}×", spread, f"{self.bar}×", "yes" if self.is_met else "NO"]
        return f"| {' | '.join(cells)} |"
