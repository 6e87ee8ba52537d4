"""Asking any model for forms, without showing it the answers or trusting the shape of its reply."""

import math
import unicodedata
from collections.abc import Sequence
from typing import Any

from morph.common.errors import MorphError
from morph.data.examples import Example, Hypothesis, RightForms

_NO_ANSWER = Hypothesis("")


def ask(model: Any, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
    """For each example, between one and `beam` hypotheses. The model sees only lemmas and tags."""
    replies = list(model.predict([Example(example.lemma, tags=example.tags) for example in examples], beam))
    if len(replies) != len(examples):
        raise MorphError(f"the model's predict gave {len(replies):,} answers for {len(examples):,} examples")
    return [_checked(reply, beam) for reply in replies]


def _checked(reply: Any, beam: int) -> list[Hypothesis]:
    if not isinstance(reply, list | tuple) or not all(map(_is_hypothesis, reply)):
        raise MorphError(f"predict must give each example a list of Hypothesis(form, log_prob), not {reply!r:.80}")
    hypotheses = []
    for form, log_prob in reply[:beam]:
        if log_prob is not None and math.isnan(log_prob):
            raise MorphError(f"the model gave {form!r} a log-probability of NaN; if training diverged, lower its rate")
        hypotheses.append(Hypothesis(unicodedata.normalize("NFC", form), None if log_prob is None else float(log_prob)))
    return hypotheses or [_NO_ANSWER]


def _is_hypothesis(value: Any) -> bool:
    return isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], str)


def score(model: Any, examples: Sequence[Example]) -> list[float]:
    """The log-probability of each example's own form."""
    if not hasattr(model, "score"):
        raise MorphError(f"{type(model).__name__} has no method score(examples), so it cannot score given forms")
    scores = [float(value) for value in model.score(examples)]
    if len(scores) != len(examples):
        raise MorphError(f"the model's score gave {len(scores):,} numbers for {len(examples):,} examples")
    return scores


def best_forms(model: Any, examples: Sequence[Example]) -> list[str]:
    return [ranked[0].form for ranked in ask(model, examples)]


def are_right(model: Any, examples: Sequence[Example]) -> list[bool]:
    """Whether each example's best form is one that `examples` list for its lemma and tags."""
    right_forms = RightForms(examples)
    answers = zip(examples, best_forms(model, examples), strict=True)
    return [right_forms.accepts(example.lemma, example.tags, form) for example, form in answers]


def fitted(model: Any, train: Sequence[Example]) -> list[bool]:
    """Whether the model gets each of its own training examples right. With `reproduces`, it need not decode them."""
    if not hasattr(model, "reproduces"):
        return are_right(model, train)
    # A model that gives dreamt has also fitted the row that lists dreamed.
    cells = {(e.lemma, e.tags) for e, is_given in zip(train, model.reproduces(train), strict=True) if is_given}
    return [(example.lemma, example.tags) in cells for example in train]
