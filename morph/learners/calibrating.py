"""Choosing a model's calibration on its dev set, and measuring how well it then knows its chances."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from morph.data.examples import Example, RightForms
from morph.networks.calibration import Calibration
from morph.training.answers import ask

_BINS = 10


def calibrate(model: Any, choices: Sequence[Calibration], dev: Sequence[Example]) -> dict[str, float]:
    """Give `model` the choice under which the dev forms are likeliest. The first choice changes nothing."""
    scores = model.score_at(dev, choices)  # examples, choices
    possible = scores[np.isfinite(scores).all(1)]  # No calibration can help a form that the model cannot produce.
    if not len(possible):
        return {}
    losses = -possible.mean(0)
    model.calibration = choices[int(losses.argmin())]

    right_forms, best = RightForms(dev), [ranked[0] for ranked in ask(model, dev)]
    is_right = np.array([right_forms.accepts(e.lemma, e.tags, own.form) for e, own in zip(dev, best, strict=True)])
    confidence = np.exp([-np.inf if own.log_prob is None else own.log_prob for own in best])
    bins = np.minimum(confidence * _BINS, _BINS - 1).astype(int)
    return model.calibration._asdict() | {
        "dev_log_loss_before": float(losses[0]),
        "dev_log_loss_after": float(losses.min()),
        "dev_confidence": float(confidence.mean()),
        "dev_accuracy": float(is_right.mean()),
        "expected_calibration_error": float(np.abs(np.bincount(bins, confidence - is_right)).sum() / len(dev)),
    }
