"""Write a diagnosis out as a page, tables, figures and a summary."""

from os import PathLike
from pathlib import Path

from morph.analysis.diagnosis import Diagnosis
from morph.common import storage
from morph.reporting import figures
from morph.reporting.catalogue import TABLES
from morph.reporting.display import display
from morph.reporting.folder import PAGE, SUMMARY, replace_report
from morph.reporting.latex import latex
from morph.reporting.page import page
from morph.reporting.terminal import print_summary


def write_report(diagnosis: Diagnosis, directory: str | PathLike[str]) -> Path:
    """Replace the report in `directory`, and return its page. No file that a report did not write is touched."""
    directory = Path(directory).expanduser()
    tables = {name: diagnosis.tables[name] for name in [*TABLES, *diagnosis.tables] if name in diagnosis.tables}
    shown = {name: display(table) for name, table in tables.items()}
    rendered = figures.render(diagnosis)
    files: dict[str, bytes | str] = {}
    for name, table in tables.items():
        rows = zip(*(table[column].tolist() for column in table), strict=True)
        files |= {f"{name}.tsv": storage.tsv_lines([list(table.columns), *rows]), f"{name}.tex": latex(shown[name])}
    for figure in rendered:
        files |= {f"{figure.name}.png": figure.png, f"{figure.name}.pdf": figure.pdf}
    summary = {
        "study": diagnosis.study.name,
        "findings": diagnosis.findings,
        "gaps": diagnosis.gaps,
        "notes": diagnosis.study.notes,
    }
    files[SUMMARY] = storage.json_text(
        summary | {"tables": {name: table.to_dict("records") for name, table in tables.items()}}
    )
    files[PAGE] = page(diagnosis, shown, rendered)
    replace_report(directory, files)
    return directory / PAGE


def publish(diagnosis: Diagnosis, directory: Path) -> None:
    """How a command ends: the tables on the terminal, and where the rest is."""
    written = write_report(diagnosis, directory)  # First, as whoever reads the terminal may stop: `| head -1`.
    print_summary(diagnosis)
    print(f"Report: {written}")
