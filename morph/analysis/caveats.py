"""Dull causes of a result: how words are written, where runs ran, and what changed between them."""

import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from morph.analysis.conditions import Condition
from morph.analysis.findings import Finding, counted
from morph.analysis.pairs import Pair
from morph.common.errors import some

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
    # What may have changed, then each state of it, then the conditions in that state.
    states: dict[str, dict[Any, list[str]]] = defaultdict(lambda: defaultdict(list))
    for condition in conditions:
        if condition.is_outside:
            continue
        size = f" at size {condition.labels['size']}" if condition.labels.get("size") else ""
        content = condition.identity["data"]["content"]
        states[f"The data in {condition.data}{size}"][content].append(condition.name)
        for factor, settings in condition.identity.items():
            if isinstance(settings, dict) and factor != "data":
                name = condition.labels.get(factor, "").partition("(")[0]
                states[f"morph's algorithm for {factor}={name}"][tuple(_versions(settings))].append(condition.name)
    changes = defaultdict(list)
    for what, by_state in states.items():
        if len(by_state) > 1:
            changes["; ".join(some(names, 3) for names in by_state.values())].append(what)
    for sides, things in changes.items():
        yield Finding("caveat", f"{' and '.join(things)} changed between runs, so these are kept apart: {sides}.")


def _versions(settings: dict[str, Any]) -> Iterator[object]:
    for key, value in sorted(settings.items()):
        if isinstance(value, dict):
            yield from _versions(value)
        elif key.endswith("version"):
            yield value
