"""Dull causes of a result: how words are written, where runs ran, and what changed between them."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from morph.analysis.conditions import Condition
from morph.analysis.findings import Finding, counted
from morph.analysis.pairs import Pair
from morph.common.errors import some
from morph.data.slices import unclear_numbers
from morph.runs.folder import identity_hash

_MOST_ERRORS = 0.5
_MANY_WORDS = 0.1


def _unspaced(word: str) -> str:
    return "".join(word.split())


def _normalised(word: str) -> str:
    """Compatibility forms become plain, and invisible characters go."""
    return "".join(letter for letter in unicodedata.normalize("NFKC", word) if unicodedata.category(letter) != "Cf")


_PLAIN_DIFFERENCES: dict[str, Callable[[str], str]] = {
    "upper and lower case": str.lower,
    "spacing": _unspaced,
    "Unicode normalisation": _normalised,
    "case, spacing and Unicode normalisation": lambda word: _unspaced(_normalised(word)).lower(),
}


def on_plain_difference(condition: Condition) -> Iterator[Finding]:
    """Say so if one way of writing explains most errors, or costs a tenth of the words."""
    rows = condition.retained
    errors = rows[rows.wrong].drop_duplicates(["row", "prediction"])
    missed = errors.row.nunique()
    for name, plain in _PLAIN_DIFFERENCES.items() if missed else ():
        explained = errors[errors.prediction.map(plain).to_numpy() == errors.gold.map(plain).to_numpy()]
        count = explained.row.nunique()
        if count >= min(_MOST_ERRORS * missed, _MANY_WORDS * rows.row.nunique()):
            example = explained.iloc[0]
            text = (
                f"{count:,} of the {counted(missed, 'word')} that {condition.name} misses differ from the right form "
                f"in {name} alone: it writes “{example.prediction}” for “{example.gold}”."
            )
            if plain is str.lower and condition.is_outside:
                text += " Score with --ignore-case to count them as right."
            yield Finding.about(condition, "difference", text)
            return


def on_unclear_numbers(conditions: Sequence[Condition]) -> Iterator[Finding]:
    for data, lexicon in {condition.data: condition.lexicon for condition in conditions}.items():
        for name, reason in unclear_numbers(lexicon.examples).items():
            yield Finding("caveat", f"The search for classes did not compare words by {name}: {reason}.", data=data)


def hardware(condition: Condition) -> list[str]:
    """Each device and precision that its runs used, such as "cpu in fp32"."""
    used = (facts["provenance"] for facts in condition.facts.values() if facts.get("provenance", {}).get("device"))
    return sorted({" in ".join(filter(None, [run["device"], run.get("precision")])) for run in used})


def on_hardware(conditions: Sequence[Condition], pairs: Sequence[Pair]) -> Iterator[Finding]:
    """Another device or precision gives other weights from the same seed."""
    for condition in conditions:
        if len(used := hardware(condition)) > 1:
            text = f"The seeds of {condition.name} mix devices or precisions: they ran on {' and on '.join(used)}."
            yield Finding.about(condition, "caveat", text)
    for first, second in pairs:
        one, two = hardware(first), hardware(second)
        if one and two and one != two and first.differences(second) != ["precision"]:
            text = (
                f"{second.name} ran on {' and '.join(two)}, but {first.name} on {' and '.join(one)}, so their contrast "
                "includes any effect of the device or precision."
            )
            yield Finding.about(second, "caveat", text)


def on_changes(conditions: Sequence[Condition]) -> Iterator[Finding]:
    """Explain conditions that look alike but are kept apart, as the data file or morph itself changed between them."""
    alike = defaultdict(list)  # The conditions whose labels promise that they share a factor.
    for condition in conditions:
        if not condition.is_outside:
            alike["data", condition.data, condition.labels.get("size")].append(condition)
            for factor in (condition.identity.keys() & condition.labels.keys()) - {"data"}:
                alike[factor, condition.labels[factor], condition.identity["data"]["content"]].append(condition)
    changes = defaultdict(list)
    for (factor, label, _), members in sorted(alike.items(), key=lambda entry: entry[0][:2]):
        states = defaultdict(list)
        for condition in members:
            states[identity_hash({factor: condition.identity[factor]})].append(condition)
        if len(states) > 1:
            sides = "; ".join(some((condition.name for condition in side), 3) for side in states.values())
            first, second, *_ = (side[0].identity[factor] for side in states.values())
            changes[sides].append(_what_changed(factor, label, first, second))
    for sides, things in changes.items():
        yield Finding("caveat", f"These are kept apart because {' and '.join(things)} changed between runs: {sides}.")


def _what_changed(factor: str, label: str, first: dict[str, Any], second: dict[str, Any]) -> str:
    keys = sorted(key for key in first.keys() | second.keys() if first.get(key) != second.get(key))
    if "content" in keys:
        return f"the data file {label}"
    if "version" in keys:
        return f"the version of the algorithm behind {factor}={label}"
    return f"{factor}={label} (its {some(keys, 3)})"
