"""The rules' side of the vote: affix changes smoothed over endings, then reweighted by the cues of the whole lemma."""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from morph.data.examples import Example
from morph.data.tags import features
from morph.learners.affixes import Row, Rule, RuleCounts, RuleUse, rule_uses
from morph.learners.cues import Lexicon

_DISCOUNT = 0.5
_PRIOR_VARIANCE = 1.0
_LEAST_CHANCE = 1e-3  # A less likely rival teaches nothing.
_LEAST_WEIGHT = 1e-2  # A smaller one is not worth storing.

Weights = dict[str, dict[str, float]]  # For each change, the log-odds that each cue adds to it.


class Choice(NamedTuple):
    """A training word as if it were new: the forms that the other words suggest, with its own among them."""

    example: Example
    chances: dict[str, float]


class CuedRules:
    def __init__(self, rows: list[Row], weights: Weights) -> None:
        self.rows, self.weights = rows, weights
        self._uses = Counter(rule_uses(rows))
        # A rule counts once for each character seen before an ending, so thirty compounds of one verb are one witness.
        self._counts = RuleCounts(self._uses.keys())

    @classmethod
    def fit(cls, rows: list[Row]) -> "CuedRules":
        rules = cls(rows, {})
        rules.weights = _likeliest_weights(list(rules._choices()), rules._lexicon)
        return rules

    def chances(self, example: Example) -> dict[str, float]:
        chances = self._smoothed(example)
        if len(chances) < 2 or not self.weights:
            return chances
        cues, scores = self._lexicon.cues(example.lemma), []
        for form, chance in chances.items():
            weights = self.weights.get(_change(example, form), {})
            scores.append(math.log(chance) + sum(value * weights.get(cue, 0) for cue, value in cues.items()))
        return dict(zip(chances, special.softmax(scores).tolist(), strict=True))

    @cached_property
    def _lexicon(self) -> Lexicon:
        return Lexicon(lemma for lemma, _, _ in self.rows)

    def _smoothed(self, example: Example, without: Collection[RuleUse] = ()) -> dict[str, float]:
        """Each longer ending's counts, smoothed with the chances from the shorter ones (Kneser and Ney 1995)."""
        chances: dict[str, float] = {}
        for counts in reversed(list(self._counts.evidence(example, without))):
            discount, total = _DISCOUNT if chances else 0, counts.total()
            chances = {
                form: (max(counts[form] - discount, 0) + discount * len(counts) * chances.get(form, 0)) / total
                for form in (*counts, *chances)
            }
        return chances

    def _choices(self) -> Iterator[Choice]:
        cells = defaultdict(list)  # A word's other right forms are left out with it.
        for row in self.rows:
            lemma, _, tags = row
            cells[lemma, tags].append(row)
        for (lemma, tags), rows in cells.items():
            only_here = [use for use, count in Counter(rule_uses(rows)).items() if count == self._uses[use]]
            chances = self._smoothed(Example(lemma, tags=tags), only_here)
            for _, own, _ in rows:
                likely = {form: chance for form, chance in chances.items() if chance >= _LEAST_CHANCE or form == own}
                if own in likely and len(likely) > 1:
                    yield Choice(Example(lemma, own, tags), likely)


def _change(example: Example, form: str) -> str:
    return "|".join((*features(example.tags), *Rule.of(example.lemma, form)))


def _likeliest_weights(choices: list[Choice], lexicon: Lexicon) -> Weights:
    """Logistic regression over each word's own candidates, starting from their smoothed chances."""
    if not choices:
        return {}
    columns: dict[tuple[str, str], int] = {}
    indices, values, ends = [], list[float](), [0]
    for example, chances in choices:
        cues = lexicon.cues(example.lemma)
        for form in chances:
            change = _change(example, form)
            indices += [columns.setdefault((change, cue), len(columns)) for cue in cues]
            values += cues.values()
            ends.append(len(indices))
    design = sparse.csr_array((values, indices, ends))  # candidates, weights
    offsets = np.log([chance for _, chances in choices for chance in chances.values()])
    is_right = np.array([form == example.form for example, chances in choices for form in chances])
    sizes = np.array([len(chances) for _, chances in choices])

    def loss_and_gradient(weights: np.ndarray) -> tuple[float, np.ndarray]:
        scores = offsets + design @ weights
        log_probs = scores - np.logaddexp.reduceat(scores, sizes.cumsum() - sizes).repeat(sizes)
        loss = np.square(weights).sum() / (2 * _PRIOR_VARIANCE) - log_probs[is_right].sum()
        return loss, weights / _PRIOR_VARIANCE + (np.exp(log_probs) - is_right) @ design

    best = optimize.minimize(loss_and_gradient, np.zeros(len(columns)), jac=True, method="L-BFGS-B", tol=1e-6).x
    weights: Weights = {}
    for (change, cue), weight in zip(columns, best.tolist(), strict=True):
        if abs(weight) >= _LEAST_WEIGHT:
            weights.setdefault(change, {})[cue] = round(weight, 3)
    return weights
