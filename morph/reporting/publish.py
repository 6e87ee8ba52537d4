"""Write a diagnosis out as a page, tables, figures and a summary."""

from os import PathLike
from pathlib import Path

from filelock import FileLock

from morph.analysis.diagnosis import Diagnosis
from morph.common import storage
from morph.common.errors import MorphError
from morph.reporting import figures
from morph.reporting.catalogue import TABLES
from morph.reporting.display import display
from morph.reporting.latex import latex
from morph.reporting.page import page
from morph.reporting.terminal import print_summary

PAGE = "index.html"
_MARK = ".morph-report"
_OWN_FILES = [
    PAGE,
    "summary.json",
    *(f"{name}.{kind}" for name in TABLES for kind in ("tsv", "tex")),
    *(f"{name}.{kind}" for name in figures.NAMES for kind in ("png", "pdf")),
]


def write_report(diagnosis: Diagnosis, directory: str | PathLike[str]) -> Path:
    """Replace the report in `directory`, and return its page. No file that a report did not write is touched."""
    directory = Path(directory).expanduser()
    if not (directory / _MARK).exists() and (taken := [name for name in _OWN_FILES if (directory / name).exists()]):
        raise MorphError(
            f"{directory / taken[0]} would be overwritten, and is not from a report; choose another folder"
        )
    tables = {name: diagnosis.tables[name] for name in TABLES if name in diagnosis.tables}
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
    files["summary.json"] = storage.json_text(
        summary | {"tables": {name: table.to_dict("records") for name, table in tables.items()}}
    )
    files[PAGE] = page(diagnosis, shown, rendered)
    directory.mkdir(parents=True, exist_ok=True)
    with FileLock(directory / ".lock"):
        (directory / _MARK).touch()
        for name, content in files.items():
            storage.write(directory / name, content)
        for stale in set(_OWN_FILES) - files.keys():
            (directory / stale).unlink(missing_ok=True)
    return directory / PAGE


def publish(diagnosis: Diagnosis, directory: Path) -> None:
    """How a command ends: the tables on the terminal, and where the rest is."""
    print_summary(diagnosis)
    print(f"Report: {write_report(diagnosis, directory)}")
