"""Plain sentences on a contrast. They lead with the effect on the same items, which alone is causal."""

import math
from typing import Any

import pandas as pd

from morph.analysis.conditions import Condition
from morph.analysis.contrasts import LOOKALIKES, RETAINED, UNFITTED
from morph.analysis.findings import Finding, counted, longer_training, name_groups, p_phrase
from morph.analysis.statistics import ALPHA
from morph.data.ablation import slice_of

FEWEST_LEMMAS = 6  # With fewer, not even a unanimous change reaches significance.
_PARTLY_UNFITTED = 0.1
_Row = Any  # One row of a contrast's table.


def on_contrast(baseline: Condition, other: Condition, table: pd.DataFrame) -> Finding:
    """`table` has this contrast's rows, the outcome first."""
    outcome, *parts = (row for _, row in table.iterrows())
    words = counted(outcome.words, "test word")
    items = f"the same {words}" if outcome.on == RETAINED else f"{outcome.on} ({words})"
    verdict = f"{other.name} {_verdict(outcome, baseline.name)} on {items}{_evidence(outcome)}."
    if outcome.factor == "ablation":
        kind = "ablation"
        sentences = [_unfitted(baseline, other, outcome), f"With {_change(baseline, other)}, {verdict}"]
    else:
        kind, sentences = "contrast", [verdict]
    is_tested = outcome.lemmas >= FEWEST_LEMMAS and outcome.get("informative", True)
    if is_tested and outcome.p_holm >= ALPHA and outcome.detectable < 1:
        sentences.append(f"A true difference of {100 * outcome.detectable:.2f} points would usually have shown.")
    if baseline.is_full and other.ablated.any():
        sentences += [_on_lookalikes(part) for part in parts if part.scope.startswith(LOOKALIKES)]
        sentences += [_composition(outcome), _uncounted(other)]
    elif outcome.factor == "ablation":
        sentences.append(_composition(outcome))
    if outcome.factor == "replicate":
        sentences.append("This is the placebo: only batch order and dropout differ.")
    if other.is_outside and outcome.seeds == 1:
        sentences.append("This compares two outputs; another run of either could differ.")
    return Finding.about(other, kind, " ".join(filter(None, sentences)))


def _change(baseline: Condition, other: Condition) -> str:
    """What an ablation did, as it follows "With"."""
    sample, baseline_sample = other.ablation.get("lemmas"), baseline.ablation.get("lemmas")
    if sample and (baseline.is_full or baseline_sample):
        return f"{counted(sample, 'training lemma')} in place of {baseline_sample or 'all'}"
    if other.ablated.any() and baseline.is_full:
        return f"{_removed(other)} removed from training"
    if other.ablated.any() and baseline.ablated.any():
        return f"{_removed(other)} removed from training in place of {_removed(baseline)}"
    return "the training data thinned" if baseline.is_full and other.target else "other training data"


def _removed(condition: Condition) -> str:
    """What an ablation removes: its slice, or else whole groups by their names."""
    if any(chosen := slice_of(condition.ablation)):
        return f"the {chosen.describe()}"
    removed = pd.Series(condition.ablated).groupby(condition.lexicon.items.group.to_numpy())
    whole = removed.all()
    if not whole.equals(removed.any()):
        return f"the words of {condition.labels['ablation']}"
    return name_groups(condition, whole.index[whole].tolist())


def _doubt(row: _Row) -> str:
    """Why a difference cannot be believed; empty if it can."""
    if row.lemmas < FEWEST_LEMMAS:
        return "there are too few words to tell"
    if math.isnan(row.p):
        return "one seed cannot tell that from the noise of training"
    if row.p_holm < ALPHA:
        return ""
    return "that could be chance, given the number of comparisons" if row.p < ALPHA else "that could be chance"


def _verdict(row: _Row, baseline: str = "") -> str:
    if _doubt(row):
        return "shows no detectable difference" + (f" from {baseline}" if baseline else "")
    size = f"is {abs(100 * row.training):.2f} points {'better' if row.training > 0 else 'worse'}"
    return f"{size} than {baseline}" if baseline else size


def _evidence(row: _Row) -> str:
    """What follows a verdict: the figures, and the reason for any doubt."""
    if not row["items"]:
        return ""
    if row["items"] == row.words:
        figures = f"{counted(row.fixed, 'word')} fixed and {row.broken:,} broken"
    else:
        figures = f"{row.fixed_words:,.1f} words fixed and {row.broken_words:,.1f} broken, as a mean over seeds"
    if row.lemmas >= FEWEST_LEMMAS and not math.isnan(row.p):
        interval = f"95% interval {100 * row.training_low:+.2f} to {100 * row.training_high:+.2f}"
        figures = f"{interval}; {figures}; corrected {p_phrase(row.p_holm)}"
    if not _doubt(row):
        return f" ({figures})"
    if not row.training and row.p >= ALPHA and row.lemmas >= FEWEST_LEMMAS:
        return f": there is no gap ({figures})"
    return f": the gap is {100 * row.training:+.2f} points, but {_doubt(row)} ({figures})"


def _on_lookalikes(row: _Row) -> str:
    return (
        f"On {counted(row.words, 'look-alike')}, which have the removed words' ending and tags but inflect otherwise, "
        f"it {_verdict(row)}{_evidence(row)}."
    )


def _composition(row: _Row) -> str:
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


def _unfitted(baseline: Condition, other: Condition, row: _Row) -> str:
    trained, unfitted = row.get("removed_trained", math.nan), row.get("removed_unfitted", math.nan)
    if trained == 0:
        return f"The contrast of {other.name} with {baseline.name} is uninformative: both trained on the same words."
    least = UNFITTED if other.ablation.get("lemmas") else _PARTLY_UNFITTED  # A sample aims at no class of words.
    if math.isnan(trained) or unfitted < least * trained:
        return ""
    verdict = "is uninformative" if not row.informative else "may understate the effect"
    return (
        f"The contrast of {other.name} with {baseline.name} {verdict}: the model misses {int(unfitted):,} of the "
        f"{counted(trained, 'removed word')} even when trained on them, and taking away what it never learnt shows "
        f"nothing; {longer_training(other)}."
    )
