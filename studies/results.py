"""Fill the tables of docs/results.md from the studies that `make results` runs."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

import pandas as pd

import morph
from morph.analysis.diagnosis import Diagnosis
from morph.reporting.display import display
from morph.reporting.figures import render

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "results.md"
RECIPES = {"paper-recipe": "paper", "papers": "compact"}  # Both studies are on the papers' verbs.
EFFECT = "training fixed broken"
SIZEABLE = 10  # Training words, in each run.


@cache
def diagnosis(study: str) -> Diagnosis:
    found = morph.diagnose(morph.load_study(ROOT / "multirun" / study))
    if found.study.gaps:
        raise SystemExit(f"{study} is unfinished: {found.study.gaps[0]}")
    return found


def rows(table: str, query: str, columns: str, studies: Sequence[str] = tuple(RECIPES)) -> pd.DataFrame:
    """From each study's `table`, the rows that match, with the named columns and their intervals."""
    names = [name + end for name in ["condition", *columns.split()] for end in ("", "_low", "_high")]
    parts = [diagnosis(study).tables[table].query(query).assign(recipe=RECIPES[study]) for study in studies]
    joined = pd.concat(parts, ignore_index=True)
    joined.loc[joined.condition.str.startswith("rules"), "recipe"] = ""
    return joined.filter(["recipe", *names])


def disparity() -> pd.DataFrame:
    is_full = "condition.str.endswith('full')"
    rare = rows("groups", f"{is_full} and group == '4-2'", "training_error_rate error_rate error_share disparity_ratio")
    return rows("accuracy", is_full, "accuracy").merge(rare)


def effects() -> pd.DataFrame:
    return rows("gains", "baseline.str.endswith('full')", f"gain composition {EFFECT} p_holm")


def lookalikes() -> pd.DataFrame:
    query = "baseline.str.endswith('full') and condition.str.endswith('4_2') and scope != 'the rest'"
    return rows("effect_parts", query, f"items {EFFECT} p_holm")


def alike() -> pd.DataFrame:
    study, table = diagnosis("papers").study, []
    missed = {c.name: set(c.predictions.query("wrong")["item"]) for c in study.conditions if c.is_full}
    for name, items in missed.items():
        if name != "pgt full":
            table.append(
                {"condition": name, "errors": len(items), "also_missed_by_pgt": len(items & missed["pgt full"])}
            )
    return pd.DataFrame(table)


def fit() -> pd.DataFrame:
    """For each network, the group of ten or more training words that it fitted worst."""
    table = []
    for study in ("corpus", "papers", "plain"):
        for condition in diagnosis(study).study.conditions:
            if condition.is_full and condition.labels["model"] != "rules":
                groups, seeds = condition.lexicon.items.group.to_numpy(), condition.seeds
                trained, missed = (
                    pd.Series(sum(mask.astype(int) for mask in masks.values())).groupby(groups).sum()
                    for masks in (condition.trained, condition.unfitted)
                )
                worst = (missed / trained)[trained >= SIZEABLE * len(seeds)].idxmax()
                row = {"data": condition.labels["data"], "model": condition.labels["model"], "seeds": len(seeds)}
                row["training_words_missed"] = f"{missed.sum()} of {trained.sum():,}"
                row["worst_group"] = (
                    f"{worst}: {missed[worst]} of {trained[worst]:,}" if missed[worst] else "none missed"
                )
                table.append(row)
    return pd.DataFrame(table)


TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "disparity": disparity,
    "effects": effects,
    "look-alikes": lookalikes,
    "head-to-head": lambda: rows("gains", "baseline.str.endswith('regular_only')", f"{EFFECT} p_holm"),
    "gemination": lambda: rows(
        "error_classes",
        "error_class == 'gemination' and condition in ['pgt full', 'pgt minus_4_2']",
        "errors error_share",
    ),
    "alike": alike,
    "fit": fit,
}


def markdown(table: pd.DataFrame) -> str:
    shown = display(table)
    rule = ["--:" if numeric else "---" for numeric in shown.numeric]
    return "".join(f"| {' | '.join(row)} |\n" for row in [shown.headers, rule, *shown.rows])


def main() -> None:
    def fill(match: re.Match[str]) -> str:
        return f"<!-- {match[1]} -->\n{markdown(TABLES[match[1]]())}<!-- end -->"

    PAGE.write_text(re.sub(r"<!-- ([\w-]+) -->.*?<!-- end -->", fill, PAGE.read_text(), flags=re.DOTALL))
    papers = diagnosis("papers").study
    models = replace(papers, conditions=[condition for condition in papers.conditions if condition.is_full])
    (figure,) = (figure for figure in render(morph.diagnose(models)) if figure.name == "error_rate")
    PAGE.with_name("error_rate.png").write_bytes(figure.png)


if __name__ == "__main__":
    main()
