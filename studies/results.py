"""Fill the tables of docs/results.md from the studies that `make results` runs."""

import re
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import pandas as pd

import morph
from morph.analysis.diagnosis import Diagnosis
from morph.reporting.display import display

ROOT = Path(__file__).parent.parent
PAGE = ROOT / "docs" / "results.md"
TITLES = {
    "papers-random": "papers', random",
    "papers": "papers', folds",
    "papers-best": "papers', folds",
    "corpus": "embedded",
}
CORE = ("papers-random", "papers", "corpus")
FULL = "(pgt|lst) full"
REMEDIES = r"rules full|pgt full( remedy=\S+)?"
SCRIPTS = r"pgt full( script=\w+)?"


@cache
def diagnosis(study: str) -> Diagnosis:
    found = morph.diagnose(morph.load_study(ROOT / "multirun" / study))
    if found.study.gaps:
        raise SystemExit(f"{study} is unfinished: {found.study.gaps[0]}")
    return found


def rows(
    studies: Sequence[str], table: str, conditions: str, columns: str, query: str = "", by: str = "condition"
) -> pd.DataFrame:
    """From each study's `table`, the named columns (with their intervals) for the conditions that match."""
    parts = []
    for study in studies:
        part = diagnosis(study).tables[table]
        part = part[part[by].str.fullmatch(conditions)]
        part = part.query(query) if query else part
        names = [name + end for name in [by, *columns.split()] for end in ("", "_low", "_high") if name + end in part]
        parts.append(part[names].assign(verbs=TITLES.get(study))[["verbs"] * (len(studies) > 1) + names])
    return pd.concat(parts, ignore_index=True)


def type_4_2() -> pd.DataFrame:
    ours = rows(
        CORE, "groups", FULL, "items training_error_rate error_rate error_share disparity_ratio", "group == '4-2'"
    )
    theirs = rows(CORE, "papers_variant", FULL, "disparity_ratio", "group == '4-2'")
    return ours.assign(ratio_as_the_papers_count=theirs.disparity_ratio.map("{:.2f}".format))


def remedies() -> pd.DataFrame:
    table = rows(["corpus"], "accuracy", REMEDIES, "accuracy").merge(errors_by_type("corpus", REMEDIES))
    contrasts = rows(["corpus"], "contrasts", REMEDIES, "p_holm", "baseline == 'pgt full'")
    return table.merge(contrasts, how="left")


def errors_by_type(study: str, conditions: str) -> pd.DataFrame:
    counts = rows([study], "groups", conditions, "group items errors")
    counts["group"] += " (of " + counts["items"].astype(str) + ")"
    return counts.pivot(index="condition", columns="group", values="errors").reset_index()


def best() -> pd.DataFrame:
    """Unavoidable: Type 4-2 errors where every training verb with the longest shared ending is Type 2."""
    parts = []
    for study, conditions in (("papers", "(pgt|rules) full"), ("papers-best", ".*")):
        table = rows([study], "accuracy", conditions, "accuracy").merge(errors_by_type(study, conditions))
        errors = diagnosis(study).tables["errors"].query("group == '4-2'")
        hopeless = errors[errors.neighbours.str.fullmatch(r"\d+× -る>-た \([^;]*\)")].condition.value_counts()
        parts.append(table.assign(unavoidable=table.condition.map(hopeless).fillna(0).astype(int)))
    return pd.concat(parts, ignore_index=True)


GAINS = "gain composition training fixed broken p_holm"
TABLES: dict[str, Callable[[], pd.DataFrame]] = {
    "accuracy": lambda: rows(CORE, "accuracy", "(pgt|lst|rules) full", "seeds accuracy sd"),
    "type-4-2": type_4_2,
    "gemination": lambda: rows(
        CORE, "error_classes", "(pgt|lst) (full|minus_4_2)", "errors error_share", "error_class == 'gemination'"
    ),
    "alike": lambda: (
        rows(CORE, "consistency", "pgt full", "both first_only second_only overlap", "second == 'lst full'", by="first")
        .drop(columns="first")
        .rename(columns={"first_only": "pgt_only", "second_only": "lst_only"})
    ),
    "gains": lambda: rows(
        CORE[1:], "gains", r"(pgt|lst) (minus_\w+|regular_only)( recipe=\S+)?", GAINS, "baseline.str.contains('full')"
    ),
    "head-to-head": lambda: rows(
        CORE[1:], "gains", ".*", "training fixed broken p_holm", "baseline.str.contains('regular_only')"
    ),
    "controls": lambda: rows(
        ["corpus"],
        "gains",
        ".*",
        "on baseline_accuracy accuracy training fixed broken p_holm",
        "on != 'retained items'",
    ),
    "placebo": lambda: rows(
        ["corpus"], "contrasts", r"pgt full (replicate=1|recipe=\S+)", "accuracy training fixed broken p"
    ),
    "scripts": lambda: rows(["corpus"], "accuracy", SCRIPTS, "accuracy").merge(
        rows(["corpus"], "groups", SCRIPTS, "error_rate disparity_ratio", "group == '4-2'")
    ),
    "kanji": lambda: rows(["corpus"], "subsets", "pgt full script=kanji", "subset items accuracy").drop(
        columns="condition"
    ),
    "remedies": remedies,
    "best": best,
    "languages": lambda: rows(["languages"], "accuracy", ".*", "accuracy").sort_values("condition"),
    "discovery": lambda: pd.concat(
        [
            rows(["corpus"], "discovery", "pgt full", "ending change items errors examples", "rank <= 3"),
            rows(["languages"], "discovery", r"pgt full data=\w+", "ending change items errors examples", "rank <= 2"),
        ]
    ).assign(examples=lambda table: table.examples.str.split("; ").str[0]),
}


def markdown(table: pd.DataFrame) -> str:
    shown = display(table)
    rule = ["--:" if numeric else "---" for numeric in shown.numeric]
    lines = (
        "| " + " | ".join(cell.replace("~", r"\~") for cell in row) + " |\n"
        for row in [shown.headers, rule, *shown.rows]
    )
    return "".join(lines)


def main() -> None:
    def fill(match: re.Match[str]) -> str:
        return f"<!-- {match[1]} -->\n{markdown(TABLES[match[1]]())}<!-- end -->"

    PAGE.write_text(re.sub(r"<!-- ([\w-]+) -->.*?<!-- end -->", fill, PAGE.read_text(), flags=re.DOTALL))
    figure = morph.write_report(diagnosis("papers"), ROOT / "multirun" / "papers" / "report")
    (ROOT / "docs" / "error_rate.png").write_bytes(figure.with_name("error_rate.png").read_bytes())


if __name__ == "__main__":
    main()
