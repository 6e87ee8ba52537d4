"""Plain sentences on a contrast. They lead with the effect on the same items, which alone is causal."""

import math
from typing import Any

import pandas as pd

from morph.analysis.conditions import Condition
from morph.analysis.contrasts import LOOKALIKES, RETAINED
from morph.analysis.findings import Finding, counted, longer_training, name_group, p_phrase
from morph.analysis.statistics import ALPHA
from morph.common.errors import some
from morph.data.ablation import slice_of

FEWEST_LEMMAS = 6  # With fewer, not even a unanimous change reaches significance.
_PARTLY_UNFITTED = 0.1


def on_contrast(baseline: Condition, other: Condition, table: pd.DataFrame) -> Finding:
    """`table` has this contrast's rows, the outcome first."""
    outcome, *parts = (row for _, row in table.iterrows())
    if outcome.factor != "ablation":
        sentences = [_comparison(baseline, other, outcome), _detectable(outcome)]
        if outcome.factor == "replicate":
            sentences.append("This is the placebo: only batch order and dropout differ.")
    else:
        action = f"{_action(baseline, other)} ({other.name} against {baseline.name})"
        sentences = [_unfitted(baseline, other, outcome), f"{action} {_effect(outcome, _items(outcome))}."]
        sentences.append(_detectable(outcome))
        if (baseline.ablated != other.ablated).any():
            sentences += [_on_lookalikes(part) for part in parts if part.scope.startswith(LOOKALIKES)]
            sentences += [_composition(outcome), _uncounted(other) if baseline.is_full else ""]
    if other.is_outside and outcome.seeds == 1:
        sentences.append("This compares two outputs; another run of either could differ.")
    kind = "ablation" if outcome.factor == "ablation" else "contrast"
    return Finding.about(other, kind, " ".join(filter(None, sentences)))


def _action(baseline: Condition, other: Condition) -> str:
    if lemmas := other.ablation.get("lemmas"):
        if baseline.is_full or baseline.ablation.get("lemmas"):
            return f"Training on {counted(lemmas, 'lemma')} in place of {baseline.ablation.get('lemmas') or 'all'}"
    elif other.ablated.any() and baseline.is_full:
        return f"Having {_removed(other, described=True)} removed from training"
    elif other.ablated.any() and baseline.ablated.any():
        return f"Having {_removed(other)} removed from training, in place of {_removed(baseline)},"
    return "Thinning the training data" if baseline.is_full and other.target else "Changing the training data"


def _removed(condition: Condition, described: bool = False) -> str:
    """What an ablation removes: whole groups by their names, or else its slice."""
    removed = pd.Series(condition.ablated).groupby(condition.lexicon.items.group.to_numpy())
    whole = removed.all()
    if whole.equals(removed.any()):
        names = whole.index[whole].tolist()
        if len(names) > 1:
            return f"groups {some(names)}"
        return name_group(condition, names[0]) if described else f"group {names[0]}"
    chosen = slice_of(condition.ablation)
    return f"the {chosen.describe()}" if any(chosen) else counted(condition.ablated.sum(), "word")


def _items(row: "pd.Series[Any]") -> str:
    words = counted(row.words, "test word")
    return f"the same {words}" if row.on == RETAINED else f"{row.on} ({words})"


def _evidence(row: "pd.Series[Any]") -> str:
    counts = f"{counted(row.fixed_words, 'word')} fixed, {row.broken_words:,} broken"
    if row["items"] > row.words:
        counts += ", on balance over the seeds"
    if math.isnan(row.p) or row.lemmas < FEWEST_LEMMAS:
        return counts
    interval = f"95% interval {100 * row.training_low:+.2f} to {100 * row.training_high:+.2f}"
    return f"{interval}; {counts}; corrected {p_phrase(row.p_holm)}"


def _doubt(row: "pd.Series[Any]") -> str:
    """Why a difference cannot be believed; empty if it can."""
    if row.lemmas < FEWEST_LEMMAS:
        return "there are too few words to tell"
    if math.isnan(row.p):
        return "one seed cannot tell that from the noise of training"
    if row.p_holm < ALPHA:
        return ""
    return "that could be chance" + (", given the number of comparisons" if row.p < ALPHA else "")


def _effect(row: "pd.Series[Any]", items: str) -> str:
    if not row["items"]:
        return "left no test word to compare"
    points = 100 * row.training
    if doubt := _doubt(row):
        return f"had no detectable effect on {items}: accuracy moved by {points:+.2f} points, but {doubt} ({_evidence(row)})"
    verb = "raised" if points > 0 else "lowered"
    return f"{verb} accuracy on {items} by {abs(points):.2f} points ({_evidence(row)})"


def _comparison(baseline: Condition, other: Condition, row: "pd.Series[Any]") -> str:
    points = 100 * row.training
    if doubt := _doubt(row):
        return (
            f"There is no detectable difference between {other.name} and {baseline.name} on {_items(row)}: "
            f"the first scores {points:+.2f} points against the second, but {doubt} ({_evidence(row)})."
        )
    return (
        f"{other.name} is {abs(points):.2f} points {'better' if points > 0 else 'worse'} than {baseline.name} "
        f"on {_items(row)} ({_evidence(row)})."
    )


def _detectable(row: "pd.Series[Any]") -> str:
    if row.lemmas >= FEWEST_LEMMAS and row.p_holm >= ALPHA:
        return f"One such test would find a true difference of {100 * row.detectable:.2f} points four times in five."
    return ""


def _on_lookalikes(row: "pd.Series[Any]") -> str:
    items = f"the {row.words:,} tested"
    return f"Look-alikes have the removed words' ending and tags but inflect otherwise: it {_effect(row, items)}."


def _composition(row: "pd.Series[Any]") -> str:
    if not abs(row.composition) > 0:
        return ""
    return (
        f"The two overall accuracies differ by {100 * row.gain:+.2f} points, but {100 * row.composition:+.2f} of that "
        "comes only from leaving removed words out of the score."
    )


def _uncounted(condition: Condition) -> str:
    rows = condition.predictions
    missed = rows.row[rows.ablated & rows.wrong].nunique()
    if not missed:
        return ""
    return f"The list of errors also has {counted(missed, 'removed word')} that its accuracy leaves out."


def _unfitted(baseline: Condition, other: Condition, row: "pd.Series[Any]") -> str:
    trained, unfitted = row.get("removed_trained", math.nan), row.get("removed_unfitted", math.nan)
    if trained == 0:
        return f"The contrast of {other.name} with {baseline.name} is uninformative: both trained on the same words."
    if not unfitted >= _PARTLY_UNFITTED * trained:
        return ""
    verdict = "is uninformative" if not row.informative else "may understate the effect"
    return (
        f"The contrast of {other.name} with {baseline.name} {verdict}: the model misses {int(unfitted):,} of the "
        f"{counted(trained, 'removed word')} even when trained on them, and taking away what it never learnt shows "
        f"nothing; {longer_training(other)}."
    )
