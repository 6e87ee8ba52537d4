"""The rules' side of the vote: affix changes smoothed over endings, then reweighted by the cues of the whole lemma."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse, special

from morph.data.examples import Example
from morph.data.tags import features
from morph.learners.affixes import Row, Rule, RuleCounts, rule_uses
from morph.learners.cues import Lexicon

_DISCOUNT = 0.5
_PRIOR_VARIANCE = 1.0
_MOST_RIVALS = 8  # Cues reweigh only this many of a word's likeliest forms.
_MOST_RULES = 32  # Of an ending, while fitting. Trying every prefix on every word would take quadratic time.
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
        # A rule counts once for each character seen before an ending, so thirty compounds of one verb are one witness.
        self._counts = RuleCounts(dict.fromkeys(rule_uses(rows)))
        self._lexicon = Lexicon(lemma for lemma, _, _ in rows)

    @classmethod
    def fit(cls, rows: list[Row]) -> "CuedRules":
        return cls(rows, _likeliest_weights(list(_choices(rows)), Lexicon(lemma for lemma, _, _ in rows)))

    def chances(self, example: Example) -> dict[str, float]:
        chances = _smoothed(self._counts.evidence(example))
        if len(chances) < 2 or not self.weights:
            return chances
        rivals, cues, scores = _rivals(chances), self._lexicon.cues(example.lemma), []
        for form, chance in rivals.items():
            weights = self.weights.get(_change(example, form), {})
            scores.append(math.log(chance) + sum(value * weights.get(cue, 0) for cue, value in cues.items()))
        reweighed = special.softmax(scores) * sum(rivals.values())
        return chances | dict(zip(rivals, reweighed.tolist(), strict=True))


def _smoothed(evidence: Iterable[Counter[str]]) -> dict[str, float]:
    """Each longer ending's counts, smoothed with the chances from the shorter ones (Kneser and Ney 1995)."""
    chances: dict[str, float] = {}
    for counts in reversed(list(evidence)):
        discount, total = _DISCOUNT if chances else 0, counts.total()
        chances = {
            form: (max(counts[form] - discount, 0) + discount * len(counts) * chances.get(form, 0)) / total
            for form in (*counts, *chances)
        }
    return chances


def _rivals(chances: dict[str, float]) -> dict[str, float]:
    return {form: chances[form] for form in heapq.nlargest(_MOST_RIVALS, chances, key=chances.__getitem__)}


def _choices(rows: list[Row]) -> Iterator[Choice]:
    uses = Counter(rule_uses(rows))
    counts = RuleCounts(uses.keys())
    counts.keep_commonest(_MOST_RULES)
    cells = defaultdict(list)  # A word's other right forms are left out with it.
    for lemma, form, tags in rows:
        cells[lemma, tags].append((lemma, form, tags))
    for (lemma, tags), own_rows in cells.items():
        only_here = [use for use, count in Counter(rule_uses(own_rows)).items() if count == uses[use]]
        rivals = _rivals(_smoothed(counts.evidence(Example(lemma, tags=tags), without=only_here)))
        for _, own, _ in own_rows:
            likely = {form: chance for form, chance in rivals.items() if chance >= _LEAST_CHANCE or form == own}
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
