"""Find the classes of words that a condition fails on, with no labels, and name the dull causes of other errors."""

from collections import Counter
from typing import Any

import numpy as np
import pandas as pd
from rapidfuzz.distance import Levenshtein

from morph.analysis import dull_causes
from morph.analysis.conditions import Condition
from morph.analysis.evidence import Evidence, Pick
from morph.analysis.explain_command import explain_command, slice_overrides
from morph.analysis.findings import Finding
from morph.analysis.rates import group_rates
from morph.analysis.slice_findings import on_dull_cause, on_slices
from morph.analysis.statistics import ALPHA
from morph.data.patterns import change
from morph.data.slices import Slice, change_names

_EXAMPLES = 3
_SAME_CLASS = 0.5  # The Jaccard index from which two searches have found the same thing.
_SAME_AS_GROUP = 0.9
_WORTH_A_SENTENCE = 0.1  # A dull cause's share of the errors.
_MEASURES = ("items", "lemmas", "errors", "words", "missed_words", "error_rate", "disparity_ratio")


def search(condition: Condition) -> tuple[dict[str, pd.DataFrame], list[Finding]]:
    """The tables `discovery` and `dull_causes` of one condition, and the findings that they give."""
    if not condition.retained.wrong.any():
        return {}, []
    evidence = Evidence(condition)
    slices = find_slices(evidence)
    dull = _dull_causes(evidence, slices)
    weighty = [cause for cause in dull if cause["errors"] >= _WORTH_A_SENTENCE * evidence.errors.sum()]
    # In the order of the search: gaps in training, then slices, then length among the words that are left.
    texts = [("dull", on_dull_cause(cause)) for cause in weighty if cause["cause"] != dull_causes.LENGTH]
    texts += [("slice", text) for text in on_slices(slices, bool(condition.trained))]
    texts += [("dull", on_dull_cause(cause)) for cause in weighty if cause["cause"] == dull_causes.LENGTH]
    tables = {
        "discovery": pd.DataFrame(slices).drop(columns="rows", errors="ignore"),
        "dull_causes": pd.DataFrame(dull),
    }
    return tables, [Finding.about(condition, kind, text) for kind, text in texts]


def discover(condition: Condition) -> list[dict[str, Any]]:
    """The rows of the `discovery` table, best first."""
    slices = find_slices(Evidence(condition)) if condition.retained.wrong.any() else []
    return [{key: value for key, value in found.items() if key != "rows"} for found in slices]


def find_slices(evidence: Evidence) -> list[dict[str, Any]]:
    """Each slice's row of the table, and its words' `rows` in the lexicon."""
    found = [_described(evidence, pick) for pick in evidence.picks(evidence.searched)]
    found = [row for row in found if row["p_corrected"] < ALPHA and row["disparity_ratio"] > 1]
    half = evidence.picking_half
    picks = evidence.picks(half, significant=False) if found and half is not None else []
    return [
        {"condition": evidence.condition.name, "rank": rank, **row, **_confirmation(evidence, row["rows"], picks)}
        for rank, row in enumerate(found, 1)
    ]


def _described(evidence: Evidence, pick: Pick) -> dict[str, Any]:
    condition, chosen, members = evidence.condition, pick.slice, pick.members
    rows, tested = evidence.rows[members], condition.retained
    sides = np.where(tested.row.isin(rows), "inside", "outside")
    measured = group_rates(tested.assign(group=sides), ["inside", "outside"]).to_dict("records")[0]

    # The groups table's test has the last word, so that the two never disagree. For a group, so has its correction.
    groups = condition.lexicon.items.group.to_numpy()[evidence.rows]
    group, p = Counter(groups[members]).most_common(1)[0][0], measured["p"]
    is_group = _jaccard(members, groups == group) >= _SAME_AS_GROUP
    if is_group:
        p = max(p, group_rates(tested, sorted(set(groups))).set_index("group").p_corrected[group])

    errors, expected_errors = measured["errors"], evidence.trials[members] @ pick.expected[members]
    suspect_errors = evidence.suspect[members].sum()
    mistakes = _typical_mistakes(condition, evidence.rows[members & pick.left], chosen)
    return {
        "description": chosen.describe(),
        **{field: value if isinstance(value, str) else "; ".join(value) for field, value in chosen._asdict().items()},
        "group": group if is_group else "",
        **{str(name): value for name, value in measured.items() if str(name).startswith(_MEASURES)},
        "expected_errors": expected_errors,
        "excess": errors - expected_errors,
        "suspect_errors": int(suspect_errors),
        "suspect": bool(suspect_errors > errors / 2),
        "p_corrected": max(p, pick.p_corrected),
        "examples": "; ".join(
            f"{m.lemma} → {m.gold} (the model wrote {m.prediction or 'nothing'})" for m in mistakes.itertuples()
        ),
        "lookalike_majority": _majority(condition, rows, mistakes.tags.iloc[0]),
        "override": slice_overrides(chosen),
        "explain": explain_command(condition, chosen),
        "rows": rows,
    }


def _jaccard(first: np.ndarray, second: np.ndarray) -> float:
    return (first & second).sum() / (first | second).sum()


def _typical_mistakes(condition: Condition, rows: np.ndarray, chosen: Slice) -> pd.DataFrame:
    """A few errors that show the slice well: the answer lacks its change, and is otherwise nearly right."""
    tested = condition.retained
    mistakes = tested[tested.wrong & tested.row.isin(rows)]
    part_of_speech = mistakes.tags.str.extract(r"([^;,]*)")[0]
    ranks = {
        "has_change": [chosen.change in change_names(m.lemma, m.prediction) for m in mistakes.itertuples()],
        "rare_part_of_speech": -mistakes.groupby(part_of_speech).tags.transform("size"),
        "distance": list(map(Levenshtein.distance, mistakes.gold, mistakes.prediction)),
        "seldom_wrong": -mistakes.groupby("unit").unit.transform("size"),
    }
    return mistakes.assign(**ranks).sort_values([*ranks, "row"]).drop_duplicates("unit").head(_EXAMPLES)


def _majority(condition: Condition, rows: np.ndarray, tags: str) -> str:
    """What most look-alikes do, in the cell that the slice's first example is in."""
    similar = [example for example in condition.lexicon.lookalikes(rows) if example.tags == tags]
    names = [change(example.lemma, example.form).name for example in similar]
    for name, count in Counter(names).most_common(1):
        example = similar[names.index(name)]
        return f"{count}× {name} ({example.lemma} → {example.form})"
    return ""


def _confirmation(evidence: Evidence, rows: np.ndarray, picks: list[Pick]) -> dict[str, Any]:
    """Whether half of the folds alone pick the same class, and it then fails in the other half too."""
    half = evidence.picking_half
    result = {"confirmed": "" if half is None else "no", "held_out_items": np.nan, "held_out_errors": np.nan}
    if half is None:
        return result
    members = np.isin(evidence.rows, rows)
    for pick in picks:
        others = pick.left & ~half
        held_out = pick.members & others
        if _jaccard(pick.members, members) >= _SAME_CLASS and held_out.any():
            return {
                "confirmed": "yes" if evidence.p(held_out, evidence.fitted(others).expected) < ALPHA else "no",
                "held_out_items": int(evidence.trials[held_out].sum()),
                "held_out_errors": int(evidence.errors[held_out].sum()),
            }
    return result


def _dull_causes(evidence: Evidence, slices: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """What training lacked; then length, among the words that neither that nor a slice accounts for."""
    compared = {cause: (members, evidence.searched) for cause, members in evidence.set_aside.items()}
    left = evidence.searched & ~np.isin(evidence.rows, [row for found in slices for row in found["rows"]])
    if evidence.wrong[left].any():
        expected = evidence.fitted(left).expected
        hard = left & (expected > evidence.wrong[left].mean() + 1e-6)
        easy = left & ~hard
        if hard.any() and easy.any() and evidence.wrong[hard].mean() > 2 * evidence.wrong[easy].mean():
            compared[dull_causes.LENGTH] = hard, easy
    return [
        {
            "condition": evidence.condition.name,
            "cause": cause,
            "items": int(evidence.trials[members].sum()),
            "errors": int(evidence.errors[members].sum()),
            "words": int(members.sum()),
            "missed_words": np.count_nonzero(evidence.errors[members]),
            "error_rate": evidence.errors[members].sum() / evidence.trials[members].sum(),
            "other_error_rate": evidence.errors[others].sum() / evidence.trials[others].sum(),
            "mean_length": evidence.lengths[members, 1].mean(),
            "other_mean_length": evidence.lengths[others, 1].mean(),
        }
        for cause, (members, others) in compared.items()
    ]
