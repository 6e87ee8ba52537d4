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
_ALIKE = "which have the removed words' ending and tags but inflect otherwise"
_Row = Any  # One row of a contrast's table.


def on_contrast(baseline: Condition, other: Condition, table: pd.DataFrame) -> Finding:
    """`table` has this contrast's rows, the outcome first."""
    outcome, *parts = (row for _, row in table.iterrows())
    words = counted(outcome.words, "test word")
    items = f"the same {words}" if outcome.on == RETAINED else f"{outcome.on} ({words})"
    verdict = f"{other.name} {_verdict(outcome, baseline.name)} on {items}{_evidence(outcome)}."
    if outcome.factor != "ablation":
        sentences = [verdict, _detectable(outcome)]
    elif baseline.is_full and other.ablated.any():
        lookalikes = next((part for part in parts if part.scope.startswith(LOOKALIKES)), None)
        sentences = _on_removal(baseline, other, outcome, lookalikes, verdict)
    else:
        verdict = f"With {_change(baseline, other)}, {verdict}"
        sentences = [_unfitted(baseline, other, outcome), verdict, _detectable(outcome), _composition(outcome)]
    if outcome.factor == "replicate":
        sentences.append("This is the placebo: only batch order and dropout differ.")
    if other.is_outside and outcome.seeds == 1:
        sentences.append("This compares two outputs; another run of either could differ.")
    kind = "ablation" if outcome.factor == "ablation" else "contrast"
    return Finding.about(other, kind, " ".join(filter(None, sentences)))


def _on_removal(
    baseline: Condition, other: Condition, outcome: _Row, lookalikes: _Row | None, verdict: str
) -> list[str]:
    """An effect on the look-alikes comes first, as the many other test words can hide it."""
    removed, unfitted, detectable = _removed(other), _unfitted(baseline, other, outcome), _detectable(outcome)
    if lookalikes is not None and not _doubt(lookalikes) and outcome.get("informative", True):
        sentences = [
            f"Removing {removed} from training {'helps' if lookalikes.training > 0 else 'harms'} the look-alikes, "
            f"{_ALIKE}.",
            f"On those {counted(lookalikes.words, 'test word')}, {other.name} {_verdict(lookalikes, baseline.name)}"
            f"{_evidence(lookalikes)}.",
            f"Overall, {verdict}",
            detectable,
            unfitted,
        ]
    else:
        sentences = [unfitted, f"With {removed} removed from training, {verdict}", detectable]
        if lookalikes is not None:
            sentences.append(
                f"On {counted(lookalikes.words, 'look-alike')}, {_ALIKE}, "
                f"it {_verdict(lookalikes)}{_evidence(lookalikes)}."
            )
    return [*sentences, _composition(outcome), _uncounted(other)]


def _detectable(row: _Row) -> str:
    is_tested = row.lemmas >= FEWEST_LEMMAS and row.get("informative", True)
    if not (is_tested and row.p_holm >= ALPHA and row.detectable < 1):
        return ""
    return f"A true difference of {100 * row.detectable:.2f} points would usually have shown in a test of it alone."


def _change(baseline: Condition, other: Condition) -> str:
    """What an ablation did, as it follows "With"."""
    sample, baseline_sample = other.ablation.get("lemmas"), baseline.ablation.get("lemmas")
    if sample and (baseline.is_full or baseline_sample):
        return f"{counted(sample, 'training lemma')} in place of {baseline_sample or 'all'}"
    if other.ablated.any() and baseline.ablated.any():
        return f"{_removed(other)} removed from training in place of {_removed(baseline)}"
    if baseline.is_full and "fraction" in other.ablation:
        return f"{other.ablation['fraction']:.0%} of its target's training words kept"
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
