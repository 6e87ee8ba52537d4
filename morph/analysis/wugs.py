"""Wug tests: a model's probabilities for forms of invented words, beside what people said or how they rated them."""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy import special, stats

from morph.analysis.conditions import Condition
from morph.analysis.curves import ALL
from morph.analysis.entries import Section
from morph.analysis.statistics import ALPHA, Estimate, share
from morph.analysis.wug_scores import stored_scores
from morph.common.errors import some

_QUESTION = ["lemma", "tags"]  # What a speaker is asked. Its forms are the answers.
_MOST_BLOCKS = 50
_FEWEST_LEMMAS = 3
_SENTENCES = 6
_ALMOST_ONE = 1 - 1e-12


def wug_tests(conditions: Sequence[Condition]) -> Section:
    """Every test that `python -m morph.wug` has stored in the conditions' runs."""
    section = Section()
    parts = defaultdict(list)
    for condition in conditions:
        by_test: dict[str, dict[int, pd.DataFrame]] = defaultdict(dict)
        for seed, folder in condition.folders.items():
            for test, table in stored_scores(folder).items():
                by_test[test][seed] = table
        for test, seeds in by_test.items():
            advice = f"the wug test {test} of {condition.name} needs python -m morph.wug again"
            answers, *others = (table.drop(columns="log_prob") for table in seeds.values())
            if not all(answers.equals(other) for other in others):
                section.gaps.append(f"{advice}: its seeds were given different files")
                continue
            if unscored := sorted(condition.folders.keys() - seeds.keys()):
                section.gaps.append(f"{advice}: it leaves out seeds {some(unscored)}")
            probabilities = np.exp([table.log_prob for table in seeds.values()])
            tables = compare_with_people(answers, probabilities)
            section.findings.append(_finding(test, condition.name, tables))
            for name, table in tables.items():
                parts[name].append(table.assign(test=test, condition=condition.name)[["test", "condition", *table]])
    section.tables = {name: pd.concat(tables, ignore_index=True) for name, tables in parts.items()}
    del section.findings[_SENTENCES:]
    return section


def compare_with_people(answers: pd.DataFrame, probabilities: np.ndarray) -> dict[str, pd.DataFrame]:
    """The tables for one condition. `probabilities` has a row for each seed and a column for each of the `answers`."""
    items = _with_people(answers)
    members = {str(group): (items.group == group).to_numpy() for group in sorted(items.group.unique())}
    correlations = [
        _correlations(group, items, inside, probabilities)
        for group, inside in ({ALL: np.ones(len(items), bool)} | members).items()
    ]
    shown = items[["lemma", "tags", "form", "group"]].assign(**{items.measure[0]: items.people})
    if items.measure[0] == "count":
        shown["people_share"] = items.response
    return {
        "wug_shares": pd.DataFrame([_shares(group, items, inside, probabilities) for group, inside in members.items()]),
        "wug_correlations": pd.DataFrame(correlations),
        "wug_items": shown.assign(probability=probabilities.mean(0), probability_sd=_sd(probabilities)),
    }


def _with_people(answers: pd.DataFrame) -> pd.DataFrame:
    """Add what a probability is correlated with (`response`), and each form's `votes` among its question's `voters`."""
    people = answers.people
    by_question = [answers[column] for column in _QUESTION]
    if answers.measure[0] == "count":
        voters = people.groupby(by_question).transform("sum")
        return answers.assign(response=people / voters, votes=people, voters=voters)
    # A rating scale has no true zero, so ratings cannot be shared out: a question's one vote goes to its best form.
    is_best = people == people.groupby(by_question).transform("max")
    return answers.assign(response=people, votes=is_best / is_best.groupby(by_question).transform("sum"), voters=1.0)


def _shares(group: str, items: pd.DataFrame, inside: np.ndarray, probabilities: np.ndarray) -> dict[str, Any]:
    """As if the model were asked each question as often as people were, and its unlisted answers were set aside."""
    votes = items.votes.to_numpy()
    expected = probabilities * items.voters.to_numpy()

    def of_people(kept: np.ndarray) -> float:
        return share(votes[kept & inside].sum(), votes[kept].sum())

    def by_seed(kept: np.ndarray) -> np.ndarray:
        return share(expected[:, kept & inside].sum(1), expected[:, kept].sum(1))

    model = _jackknife(lambda kept: by_seed(kept).mean(), items.lemma)
    difference = _jackknife(lambda kept: by_seed(kept).mean() - of_people(kept), items.lemma)
    everything = np.ones(len(items), bool)
    row = {"group": group, "items": int(inside.sum()), "seeds": len(probabilities)}
    if items.measure[0] == "rating":
        row["rating"] = items.people[inside].mean()
    return row | {
        "people_share": of_people(everything),
        **Estimate(*np.clip(model, 0, 1)).columns("model_share"),
        "model_share_sd": _sd(by_seed(everything)),
        **Estimate(*np.clip(difference, -1, 1)).columns("difference"),
        "coverage": expected.sum(1).mean() / votes.sum(),
    }


def _correlations(group: str, items: pd.DataFrame, inside: np.ndarray, probabilities: np.ndarray) -> dict[str, Any]:
    inside = inside & items.response.notna().to_numpy()  # Counts that are all 0 give no shares.
    lemmas = items.lemma[inside]
    forms = items.response.to_numpy()[inside], probabilities[:, inside], lemmas
    row = {"group": group, "items": len(lemmas), "lemmas": lemmas.nunique(), "seeds": len(probabilities)}
    row |= _over_seeds("spearman", _spearman, *forms) | _over_seeds("pearson", _pearson, *forms)
    if group == ALL:
        return row
    # Among forms, telling a slip of the pen from a word already earns a high correlation. Among lemmas it earns none.
    votes = pd.DataFrame(np.vstack([items.votes, probabilities * items.voters.to_numpy()]).T, items.lemma)
    in_group = votes[inside].groupby("lemma").sum()
    people, *seeds = in_group.div(items.votes.groupby(items.lemma).sum()[in_group.index], axis=0).to_numpy().T
    return row | _over_seeds("lemma_spearman", _spearman, people, np.array(seeds), in_group.index.to_series())


def _over_seeds(
    name: str,
    correlate: Callable[[np.ndarray, np.ndarray], np.ndarray],
    people: np.ndarray,
    seeds: np.ndarray,
    lemmas: "pd.Series[str]",
) -> dict[str, float]:
    """The seeds' mean correlation with people, with an interval found on Fisher's scale."""

    def fisher(kept: np.ndarray) -> float:
        return np.arctanh(correlate(people[kept], seeds[:, kept]).mean().clip(-_ALMOST_ONE, _ALMOST_ONE))

    return Estimate(*np.tanh(_jackknife(fisher, lemmas))).columns(name) | {f"{name}_sd": _sd(correlate(people, seeds))}


def _spearman(people: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    return _pearson(stats.rankdata(people), stats.rankdata(seeds, axis=1))


def _pearson(people: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    """For each seed. Undefined for two items, which always lie on a line, and where either side does not vary."""
    if len(people) < 3:
        return np.full(len(seeds), math.nan)
    varies = (np.ptp(seeds, axis=1) > 0) & (np.ptp(people) > 0)
    people, seeds = people - people.mean(), seeds - seeds.mean(1, keepdims=True)
    return np.where(varies, share(seeds @ people, np.linalg.norm(seeds, axis=1) * np.linalg.norm(people)), math.nan)


def _jackknife(statistic: Callable[[np.ndarray], float], lemmas: "pd.Series[str]") -> Estimate:
    """A statistic of a mask over the items, with an interval from leaving out each lemma, or block of them, in turn."""
    value = statistic(np.ones(len(lemmas), bool))
    blocks = pd.factorize(lemmas, sort=True)[0] % _MOST_BLOCKS
    count = len(set(blocks))
    if count < _FEWEST_LEMMAS:
        return Estimate(value, math.nan, math.nan)
    error = math.sqrt((count - 1) * np.var([statistic(blocks != block) for block in range(count)]))
    margin = special.stdtrit(count - 1, 1 - ALPHA / 2) * error
    return Estimate(value, value - margin, value + margin)


def _sd(by_seed: np.ndarray) -> Any:
    return by_seed.std(0, ddof=1) if len(by_seed) > 1 else math.nan


def _finding(test: str, condition: str, tables: dict[str, pd.DataFrame]) -> str:
    shares, overall = tables["wug_shares"], tables["wug_correlations"].iloc[0]
    if shares.model_share.isna().any():
        return f"In the wug test {test}, a run of {condition} gives none of the listed forms any probability."
    furthest = shares.loc[shares.difference.abs().idxmax()]
    people = "people rate it best" if "rating" in shares else "people choose it"
    text = (
        f"In the wug test {test}, {condition} is furthest from people on group {furthest.group}: it gives that group "
        f"{furthest.model_share:.0%}, where {people} {furthest.people_share:.0%} of the time."
    )
    if math.isnan(overall.spearman):
        return text
    interval = f" (95% interval {overall.spearman_low:.2f} to {overall.spearman_high:.2f})"
    return (
        f"{text} Over all {overall['items']:,} forms of {overall.lemmas:,} lemmas, its rank correlation with people is "
        f"{overall.spearman:.2f}{'' if math.isnan(overall.spearman_low) else interval}."
    )
