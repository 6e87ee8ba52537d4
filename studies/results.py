"""Fill the tables of docs/results.md from the studies that `make results` runs."""

import re
from dataclasses import replace

import pandas as pd

import morph
from morph.reporting.display import display
from morph.reporting.figures import render
from studies import japanese, shared_tasks
from studies.loading import ROOT, diagnosis

PAGE = ROOT / "docs" / "results.md"
TABLES = japanese.TABLES | shared_tasks.TABLES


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
