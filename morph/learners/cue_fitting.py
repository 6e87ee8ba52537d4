"""Fitting the weights of the vote's cues. It is kept apart so that predicting does not wait for SciPy."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy import optimize, sparse

from morph.data.examples import Example
from morph.learners.affixes import Row, RuleCounts, rule_uses
from morph.learners.cued_rules import CuedRules, Weights, change_name, likeliest, smoothed
from morph.learners.cues import Lexicon

_PRIOR_VARIANCE = 1.0
_MOST_RULES = 32  # Of an ending. Trying every prefix on every word would take quadratic time.
_LEAST_CHANCE = 1e-3  # A less likely rival teaches nothing.
_LEAST_WEIGHT = 1e-2  # A smaller one is not worth storing.


class Choice(NamedTuple):
    """A training word as if it were new: the forms that the other words suggest, with its own among them."""

    example: Example
    chances: dict[str, float]


def fit_cued_rules(rows: list[Row]) -> CuedRules:
    return CuedRules(rows, _best_weights(list(_choices(rows)), Lexicon(lemma for lemma, _, _ in rows)))


def _choices(rows: list[Row]) -> Iterator[Choice]:
    uses = Counter(rule_uses(rows))
    counts = RuleCounts(uses.keys())
    counts.keep_commonest(_MOST_RULES)
    cells = defaultdict(list)  # A word's other right forms are left out with it.
    for lemma, form, tags in rows:
        cells[lemma, tags].append((lemma, form, tags))
    for (lemma, tags), own_rows in cells.items():
        only_here = [use for use, count in Counter(rule_uses(own_rows)).items() if count == uses[use]]
        rivals = likeliest(smoothed(counts.evidence(Example(lemma, tags=tags), without=only_here)))
        for _, own, _ in own_rows:
            likely = {form: chance for form, chance in rivals.items() if chance >= _LEAST_CHANCE or form == own}
            if own in likely and len(likely) > 1:
                yield Choice(Example(lemma, own, tags), likely)


def _best_weights(choices: list[Choice], lexicon: Lexicon) -> Weights:
    """Logistic regression over each word's own candidates, starting from their smoothed chances."""
    if not choices:
        return {}
    columns: dict[tuple[str, str], int] = {}
    indices, values, ends = [], list[float](), [0]
    for example, chances in choices:
        cues = lexicon.cues(example.lemma)
        for form in chances:
            change = change_name(example, form)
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
