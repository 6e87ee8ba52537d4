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
TITLES = {"papers-random": "papers', random", "papers": "papers', folds", "corpus": "embedded"}
CORE = list(TITLES)
FULL = "(pgt|lst) full( recipe=thorough)?"
REMEDIES = r"rules full|pgt full( remedy=\S+)?"
SCRIPTS = r"pgt full( script=\w+)?"
EFFECT = "training fixed broken p_holm"
_ONLY_TYPE_2_NEIGHBOURS = r"\d+× -る>-た \([^;]*\)"


@cache
def diagnosis(study: str) -> Diagnosis:
    found = morph.diagnose(morph.load_study(ROOT / "multirun" / study))
    if found.study.gaps:
        raise SystemExit(f"{study} is unfinished: {found.study.gaps[0]}")
    return found


def rows(studies: Sequence[str], table: str, conditions: str, columns: str, query: str = "") -> pd.DataFrame:
    """From each study's `table`, the named columns, with their intervals, for the conditions that match."""
    parts = []
    for study in studies:
        part = diagnosis(study).tables[table].rename(columns={"second": "condition"})
        part = part[part.condition.str.fullmatch(conditions)]
        part = part.query(query) if query else part
        names = [name + end for name in ["condition", *columns.split()] for end in ("", "_low", "_high")]
        parts.append(part.assign(verbs=TITLES.get(study)).filter(["verbs"] * (len(studies) > 1) + names))
    return pd.concat(parts, ignore_index=True)


def type_4_2() -> pd.DataFrame:
    ours = rows(
        CORE, "groups", FULL, "items training_error_rate error_rate error_share disparity_ratio", "group == '4-2'"
    )
    theirs = rows(CORE, "papers_variant", FULL, "disparity_ratio", "group == '4-2'")
    return ours.assign(ratio_as_the_papers_count=theirs.disparity_ratio.map("{:.2f}".format))


def alike() -> pd.DataFrame:
    table = rows(CORE, "consistency", "lst full", "both first_only second_only overlap", "first == 'pgt full'")
    return table.drop(columns="condition").rename(columns={"first_only": "pgt_only", "second_only": "lst_only"})


def scripts() -> pd.DataFrame:
    rare = rows(["corpus"], "groups", SCRIPTS, "error_rate", "group == '4-2'")
    return rows(["corpus"], "accuracy", SCRIPTS, "accuracy").merge(rare)


def errors_by_type(study: str, conditions: str) -> pd.DataFrame:
    counts = rows([study], "groups", conditions, "group items errors")
    counts["group"] += " (of " + counts["items"].astype(str) + ")"
    wide = counts.pivot(index="condition", columns="group", values="errors").reset_index()
    return rows([study], "accuracy", conditions, "accuracy").merge(wide)


def remedies() -> pd.DataFrame:
    contrasts = rows(["corpus"], "contrasts", REMEDIES, "p_holm", "baseline == 'pgt full'")
    return errors_by_type("corpus", REMEDIES).merge(contrasts, how="left")


def best() -> pd.DataFrame:
    table = errors_by_type("papers", "(pgt|rules) full.*")
    errors = diagnosis("papers").tables["errors"].query("group == '4-2'")
    counts = errors[errors.neighbours.str.fullmatch(_ONLY_TYPE_2_NEIGHBOURS)].condition.value_counts()
    return table.assign(unavoidable=counts.reindex(table.condition, fill_value=0).to_numpy())


def discovery() -> pd.DataFrame:
    columns = "ending change items errors examples"
    table = pd.concat(
        [
            rows(["corpus"], "discovery", "pgt full", columns),
            rows(["languages"], "discovery", r"pgt full data=(eng|deu)", columns),
        ]
    )
    return table.assign(examples=table.examples.str.split("; ").str[0])


TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "accuracy": lambda: rows(CORE, "accuracy", "(pgt|lst|rules) full", "seeds accuracy sd"),
    "type-4-2": type_4_2,
    "gemination": lambda: rows(
        CORE, "error_classes", "(pgt|lst) (full|minus_4_2)", "errors error_share", "error_class == 'gemination'"
    ),
    "alike": alike,
    "gains": lambda: rows(
        CORE[1:],
        "gains",
        r"\w+ (minus_|regular_only).*",
        f"seeds gain composition {EFFECT}",
        "baseline.str.contains('full')",
    ),
    "head-to-head": lambda: rows(CORE[1:], "gains", ".*", EFFECT, "baseline.str.contains('regular_only')"),
    "controls": lambda: rows(
        ["corpus"], "gains", ".*", f"on baseline_accuracy accuracy {EFFECT}", "on != 'retained items'"
    ),
    "placebo": lambda: rows(["corpus"], "contrasts", "pgt full replicate=1", EFFECT),
    "scripts": scripts,
    "kanji": lambda: rows(["corpus"], "subsets", "pgt full script=kanji", "subset items accuracy").drop(
        columns="condition"
    ),
    "remedies": remedies,
    "best": best,
    "languages": lambda: rows(["languages"], "accuracy", ".*", "accuracy"),
    "discovery": discovery,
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
    models = replace(papers, conditions=[papers[f"{model} full"] for model in ("pgt", "lst", "rules")])
    (figure,) = (figure for figure in render(morph.diagnose(models)) if figure.name == "error_rate")
    PAGE.with_name("error_rate.png").write_bytes(figure.png)


if __name__ == "__main__":
    main()
