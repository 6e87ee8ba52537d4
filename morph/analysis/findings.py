"""Plain sentences, written from the numbers."""

import math
from typing import Any, NamedTuple

import pandas as pd

from morph.analysis.rates import worst_group
from morph.analysis.statistics import ALPHA

FEWEST_LEMMAS = 6  # With fewer, not even a unanimous change reaches significance.
_UNFITTED = 0.5


class Finding(NamedTuple):
    """A sentence or two, and what they are about."""

    kind: str
    text: str
    condition: str = ""  # Empty if it is about several.
    data: str = ""  # The data set's name; empty if it is about several.


def p_text(p: float) -> str:
    return "<1e-300" if p < 1e-300 else f"{p:.2e}" if p < 0.001 else f"{p:.3f}"


def on_condition(accuracy: dict[str, Any], groups: pd.DataFrame) -> str:
    if not accuracy["items"]:
        return f"{accuracy['condition']}: every test item was ablated."
    text = (
        f"{accuracy['condition']} is right on {accuracy['accuracy']:.2%} of {accuracy['items']:,} items "
        f"(95% interval {accuracy['accuracy_low']:.2%} to {accuracy['accuracy_high']:.2%})."
    )
    worst, tested = worst_group(groups), groups.p.notna().sum()
    if not accuracy["errors"]:
        return f"{text} With no errors, disparity ratios are undefined."
    if worst is None:
        return f"{text} No group has more than its share of the errors."
    caveat = "" if worst.p * tested < ALPHA else f" Among {tested} groups, that could be chance."
    if worst.get("training_error_rate", 0) > _UNFITTED:
        caveat += (
            f" It also misses {worst.training_error_rate:.0%} of the words of that group that it was trained on, so "
            "removing them may change little; check any causal result with more training (recipe=thorough)."
        )
    return (
        f"{text} It fails on {worst.errors} of the {worst['items']} items in group {worst.group}, which carries "
        f"{worst.error_share:.0%} of the errors: {worst.disparity_ratio:.1f} times its share of the items "
        f"({worst.disparity_ratio_low:.1f} to {worst.disparity_ratio_high:.1f}).{caveat}"
    )


def on_contrast(row: Any, is_outside: bool) -> str:
    text = f"{row.condition} against {row.baseline}, on {row.on}: "
    if row.lemmas < FEWEST_LEMMAS:
        return f"{text}too few items to tell ({row.lemmas} lemmas; {row.fixed} fixed, {row.broken} broken)."
    effect = f"{100 * row.training:+.2f} points"
    if row.composition:
        text += (
            f"accuracy changes by {100 * row.gain:+.2f} points, of which {100 * row.composition:+.2f} comes from "
            "scoring different items. On the same items, "
        )
    counts = f"{row.fixed} fixed, {row.broken} broken"
    if math.isnan(row.p):
        return f"{text}the difference is {effect} ({counts}), but one seed cannot tell that from the noise of training."
    detail = (
        f"{effect}, 95% interval {100 * row.training_low:+.2f} to {100 * row.training_high:+.2f}; {counts}; "
        f"Holm-corrected p {p_text(row.p_holm)}"
    )
    if row.p_holm < ALPHA:
        text += f"it is {'better' if row.training > 0 else 'worse'} ({detail})."
    elif row.p < ALPHA:
        text += f"there is no detectable effect once the number of contrasts is allowed for ({detail})."
    else:
        text += f"there is no detectable effect ({detail})."
    if row.p_holm >= ALPHA:
        text += f" The smallest that one such test would reliably detect is {100 * row.detectable:.2f} points."
    if row.factor == "replicate":
        text += " This is the placebo: only batch order and dropout differ."
    return text + (" This compares two outputs; retraining either system could change it." if is_outside else "")


def on_slice(found: dict[str, Any]) -> str:
    facets = {"ending in": found["ending"], "with the change": found["change"], "tagged": found["tags"]}
    words = " ".join(f"{phrase} {value}" for phrase, value in facets.items() if value)
    return (
        f"With no labels, the search finds that {found['condition']} fails on {found['errors']} of {found['items']} "
        f"words {words}, as in {found['examples'].split('; ')[0]}."
    )
