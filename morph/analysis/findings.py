"""Plain sentences on one condition, written from the numbers. Their counts are of distinct words."""

import math
from typing import Any, NamedTuple

import pandas as pd

from morph.analysis.conditions import Condition
from morph.analysis.contrasts import UNFITTED
from morph.analysis.rates import worst_groups
from morph.analysis.statistics import ALPHA
from morph.analysis.subsets import has_unseen_tags
from morph.common.errors import some
from morph.languages import language_name

_BEYOND_DOUBT = 0.001
_NEARLY_ALL = 0.9


class Finding(NamedTuple):
    """A few sentences, and what they are about."""

    kind: str
    text: str
    condition: str = ""  # Empty if it is about several.
    data: str = ""  # The data set's name; empty if it is about several.

    @classmethod
    def about(cls, condition: Condition, kind: str, text: str) -> "Finding":
        return cls(kind, text, condition.name, condition.data)


def p_text(p: float) -> str:
    return "<1e-300" if p < 1e-300 else f"{p:.2e}" if p < 0.001 else f"{p:.3f}"


def p_phrase(p: float) -> str:
    return "p < 0.0001" if p < 0.0001 else f"p = {p:.4f}" if p < 0.001 else f"p = {p:.3f}"


def counted(count: float, noun: str) -> str:
    return f"{int(count):,} {noun}{'' if count == 1 else 's'}"


def _percent(value: float) -> str:
    return f"{value:.0%}" if value >= 0.1 else f"{value:.1%}" if value >= 0.001 else "under 0.1%"


def name_group(condition: Condition, group: str) -> str:
    description = condition.lexicon.descriptions.get(group)
    return f"group {group} ({description})" if description else f"group {group}"


def name_groups(condition: Condition, groups: list[str]) -> str:
    return name_group(condition, groups[0]) if len(groups) == 1 else f"groups {some(groups)}"


def longer_training(condition: Condition) -> str:
    return "train for longer (recipe.steps)" if condition.follows_recipe else "train it until it fits them"


def on_accuracy(condition: Condition, accuracy: dict[str, Any]) -> str:
    if not accuracy["items"]:
        return f"{condition.name} has no accuracy: its ablation removed every test word."
    language = condition.lexicon.language.name or language_name(condition.data)
    seeds = f"; mean of {accuracy['seeds']} seeds" if accuracy["seeds"] > 1 else ""
    text = (
        f"{f'In {language}' if language else f'On {condition.data}'}, {condition.name} gives a right form for "
        f"{accuracy['accuracy']:.2%} of {counted(accuracy['words'], 'test word')} "
        f"(95% interval {accuracy['accuracy_low']:.2%} to {accuracy['accuracy_high']:.2%}{seeds})."
    )
    exact, composed = accuracy["exact_accuracy"], accuracy["exact_nfc_accuracy"]
    if not math.isclose(exact, accuracy["accuracy"], abs_tol=1e-9) or exact != composed:
        text += f" Counted as shared tasks count, row by row and character for character, that is {exact:.2%}"
        text += "." if exact == composed else f", or {composed:.2%} after Unicode normalisation (NFC)."
    return text


def on_groups(condition: Condition, groups: pd.DataFrame) -> list[str]:
    """The group with the strongest evidence of too many errors, or that none has enough. Nothing if it is moot."""
    tested = groups[~groups.ablated & (groups["items"] > 0)]
    if len(tested) < 2 or not tested.errors.any():
        return []
    ranked = worst_groups(groups)
    if ranked.empty:
        return [f"No group stands out for {condition.name}: each has just its share of the errors."]
    worst = ranked.iloc[0]
    evidence = f"{p_phrase(worst.p_corrected)}, corrected for {len(tested):,} groups"
    if worst.p_corrected >= ALPHA:
        return [
            f"No group stands out for {condition.name}. The nearest is {name_group(condition, worst.group)}, where it "
            f"{_misses(worst)}, but that could be chance ({evidence})."
        ]
    rows = condition.retained
    errors_at = (rows.wrong & (rows.group == worst.group)).to_numpy()
    errors = rows[errors_at]
    typical = errors[errors.row == errors.row.mode().iloc[0]].iloc[0]
    written = f"writes {typical.prediction}" if typical.prediction else "gives no answer"
    sentences = [
        f"{condition.name} fails most clearly on {name_group(condition, worst.group)}.",
        f"It {_misses(worst)}: for {typical.lemma} the right form is {typical.gold}, and it {written}.",
        f"The group is {_percent(worst['items'] / len(rows))} of the test words but has {_percent(worst.error_share)} "
        f"of the errors, {worst.disparity_ratio:.1f} times its share "
        f"(95% interval {worst.disparity_ratio_low:.1f} to {worst.disparity_ratio_high:.1f}).",
        f"That is {'very unlikely' if worst.p_corrected < _BEYOND_DOUBT else 'unlikely'} to be chance ({evidence}).",
    ]
    if condition.trained and has_unseen_tags(condition)[errors_at].mean() > _NEARLY_ALL:
        sentences.append("But training never showed these words' tag bundle, so the cause may be that gap alone.")
    elif worst.get("training_error_rate", 0) >= UNFITTED:
        sentences.append(
            f"It also misses {worst.training_error_rate:.0%} of the group's training words, so it never learnt the "
            f"group: {longer_training(condition)}."
        )
    if others := ranked.group[ranked.p_corrected < ALPHA].tolist()[1:]:
        sentences.append(f"It also makes too many errors in {name_groups(condition, others)}.")
    return [" ".join(sentences)]


def _misses(group: "pd.Series[Any]") -> str:
    text = f"misses {group.missed_words:,} of {counted(group.words, 'word')}"
    if group["items"] == group.words:
        return text
    return f"{text} on at least one seed ({_percent(group.error_rate)} of its answers there are wrong)"
