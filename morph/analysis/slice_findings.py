"""What the search found, in plain words."""

from collections.abc import Mapping, Sequence
from typing import Any

from morph.analysis.dull_causes import LENGTH, UNSEEN_TAGS

Row = Mapping[str, Any]


def on_dull_cause(row: Row) -> str:
    rates = f"{row['error_rate']:.1%}", f"{row['other_error_rate']:.1%}"
    if row["cause"] == LENGTH:
        longer = "longer" if row["mean_length"] > row["other_mean_length"] else "shorter"
        return (
            f"Length alone accounts for some errors of {row['condition']}: among the words that no class or gap in "
            f"training explains, it fails on {rates[0]} of {row['words']:,} {longer} ones (forms of "
            f"{row['mean_length']:.0f} characters on average), against {rates[1]} of the others."
        )
    lacking = "a tag bundle" if row["cause"] == UNSEEN_TAGS else "a character"
    return (
        f"{row['words']:,} test words have {lacking} that training never showed. {row['condition']} fails on "
        f"{rates[0]} of them, against {rates[1]} of the others. That is a gap in the training data and no class of "
        "words, so the search for classes leaves them out."
    )


def on_slices(slices: Sequence[Row], knows_training: bool) -> list[str]:
    """The best class, and the best slice that rests on suspect gold forms."""
    classes = [row for row in slices if not row["suspect"]]
    suspects = [row for row in slices if row["suspect"]]
    dull = "length and gaps in training predict" if knows_training else "length predicts"
    return [*(_on_class(row, dull, len(classes) - 1) for row in classes[:1]), *map(_on_suspects, suspects[:1])]


def _failure(row: Row) -> str:
    example = row["examples"].split("; ")[0]
    counts = f"{row['missed_words']:,} of the {row['words']:,}"
    return f"{row['condition']} fails on {counts} {row['description']}. One right form is {example}."


def _on_class(row: Row, dull: str, more: int) -> str:
    opening = f"finds group {row['group']} again, not a second problem" if row["group"] else "finds a class"
    text = (
        f"A search that uses no labels {opening}: {_failure(row)} Its error rate there is {row['error_rate']:.0%}, "
        f"where {dull} {row['expected_errors'] / row['items']:.0%}."
    )
    if row["confirmed"] == "yes":
        text += " Half of the folds alone pick this class, and the other half confirms it."
    elif row["confirmed"] == "no":
        text += " It is not confirmed on lemmas that did not pick it, so treat it as a lead."
    return text + (f" The table of slices has {more} more." if more else "")


def _on_suspects(row: Row) -> str:
    return (
        f"Check the gold file: {_failure(row)} Most of these gold forms are one keystroke from the model's answer, "
        "in a way that no similar word bears out. They are more likely slips than a class of words."
    )
