"""Search slices (lemma ending × change × tags) for rare patterns with too many errors. No labels are used."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from morph.analysis.conditions import Condition
from morph.analysis.rates import tally
from morph.analysis.statistics import ALPHA, binomial_p, disparity, rate
from morph.common.quoting import for_shell, override
from morph.data.letters import sounds
from morph.data.patterns import INTERNAL, change
from morph.data.slices import Slice, change_names

FEWEST_LEMMAS = 3
LARGEST_SHARE = 0.1
_LONGEST_ENDING = 5
_OVERLAP = 0.5  # A slice with this share of its errors already shown is a near-duplicate.
_SHOWN = 5
_EXAMPLES = 3


def discover(condition: Condition) -> list[dict[str, Any]]:
    rows = condition.retained
    if not rows.wrong.any():
        return []
    found: list[dict[str, Any]] = []
    for chosen, members, p in _search(condition, rows.groupby("row").wrong.mean()):
        inside = rows.row.isin(members)
        ratio, _ = disparity(own := tally(rows[inside]), tally(rows[~inside]))
        mistakes = rows[inside & rows.wrong].drop_duplicates("unit").head(_EXAMPLES)
        fields = {key: value for key, value in chosen._asdict().items() if value}
        overrides = ["ablation=slice", *(override(f"ablation.{key}", value) for key, value in fields.items())]
        found.append(
            {"condition": condition.name, "rank": len(found) + 1, **chosen._asdict()}
            | {"items": int(own.rows), "lemmas": int(own.lemmas), "errors": int(own.errors)}
            | rate(own).columns("error_rate")
            | ratio.columns("disparity_ratio")
            | {
                "p_corrected": p,
                "examples": "; ".join(
                    f"{m.lemma} → {m.gold}, not {m.prediction or 'nothing'}" for m in mistakes.itertuples()
                ),
                "lookalike_majority": _majority(condition, members),
                "override": " ".join(map(for_shell, overrides)),
            }
        )
    return found


def _facet(values: Iterable[Iterable[str]]) -> tuple[pd.DataFrame, np.ndarray]:
    """From each item's values to (item, code) rows and the value of each code."""
    pairs = [(item, value) for item, own in enumerate(values) for value in own]
    codes, names = pd.factorize(np.array([value for _, value in pairs], object), sort=True)
    return pd.DataFrame({"item": [item for item, _ in pairs], "code": codes}), names


def _endings(lemma: str) -> set[str]:
    return {word[-size:] for word in {lemma, sounds(lemma)} for size in range(1, _LONGEST_ENDING + 1)} | {""}


def _search(condition: Condition, error_rates: "pd.Series[float]") -> Iterator[tuple[Slice, np.ndarray, float]]:
    """The best distinct slices, with their rows in the lexicon and their corrected p-values."""
    rows, errors = error_rates.index.to_numpy(), error_rates.to_numpy()
    examples = [condition.lexicon.examples[row] for row in rows]
    units = condition.lexicon.items.unit.to_numpy()[rows]
    has_tags = len({example.tags for example in examples}) > 1
    facets = [
        _facet(_endings(example.lemma) for example in examples),
        _facet(change_names(example.lemma, example.form) | {""} for example in examples),
        _facet(("", example.tags) if has_tags else ("",) for example in examples),
    ]
    members = pd.DataFrame({"item": np.arange(len(rows)), "key": 0})
    for facet, names in facets:
        members = members.merge(facet, on="item")
        members = members.assign(key=members.key * len(names) + members.pop("code"))
        members = members[members.groupby("key").key.transform("size") >= FEWEST_LEMMAS]
    item = members["item"].to_numpy()
    fingerprints = np.random.default_rng(0).integers(1 << 40, size=len(rows))
    members = members.assign(unit=units[item], error=errors[item], fingerprint=fingerprints[item])
    slices = members.groupby("key").agg(size=("item", "size"), fingerprint=("fingerprint", "sum"))
    slices = slices.join(members.groupby(["key", "unit"]).error.mean().groupby("key").agg(lemmas="size", wrong="sum"))
    slices = slices[(slices.lemmas >= FEWEST_LEMMAS) & (slices["size"] <= LARGEST_SHARE * len(rows))]
    chance = pd.Series(errors).groupby(units).mean().mean()
    p = binomial_p(slices.wrong.to_numpy(), slices.lemmas.to_numpy(), chance)
    p *= _tests_that_count(chance ** slices.drop_duplicates("fingerprint").lemmas.to_numpy())
    slices = slices.assign(p=p)[p < ALPHA].sort_values(["p", "size", "fingerprint"], ascending=[True, False, True])

    def named(key: int) -> Slice:
        codes = np.unravel_index(key, [len(names) for _, names in facets])
        ending, changed, tags = (names[code] for (_, names), code in zip(facets, codes, strict=True))
        return Slice(ending=ending, change=changed, tags=tags)

    members = members[members.key.isin(slices.index)]
    places, item = members.groupby("key").indices, members["item"].to_numpy()
    covered, shown = np.zeros(len(rows), bool), 0
    for _, twins in slices.groupby("fingerprint", sort=False):
        inside = item[places[twins.index[0]]]
        if errors[inside][covered[inside]].sum() < _OVERLAP * errors[inside].sum():
            covered[inside], shown = True, shown + 1
            yield min(map(named, twins.index), key=_clumsiness), rows[inside], float(twins.p.iloc[0])
            if shown == _SHOWN:
                return


def _tests_that_count(least_p: np.ndarray) -> int:
    """Tarone's (1990) Bonferroni factor: a slice too small ever to reach significance cannot raise a false alarm."""
    factors = np.arange(1, len(least_p) + 2)
    return int(factors[np.searchsorted(np.sort(least_p), ALPHA / factors, "right") <= factors][0])


def _clumsiness(chosen: Slice) -> tuple[object, ...]:
    """Of slices with the same members, show the one that names a change and says least besides."""
    return (
        not chosen.change,
        chosen.change == INTERNAL,
        len(sounds(chosen.ending)),
        len(chosen.ending),
        bool(chosen.tags),
        chosen,
    )


def _majority(condition: Condition, members: np.ndarray) -> str:
    similar = condition.lexicon.lookalikes(members)
    names = [change(example.lemma, example.form).name for example in similar]
    for name, count in Counter(names).most_common(1):
        example = similar[names.index(name)]
        return f"{count}× {name} ({example.lemma} → {example.form})"
    return ""
