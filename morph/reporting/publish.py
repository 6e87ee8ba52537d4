"""Write a diagnosis out as a page, tables, figures and a summary."""

from os import PathLike
from pathlib import Path

from morph.analysis.diagnosis import Diagnosis
from morph.common import storage
from morph.common.errors import tell
from morph.reporting import figures, fonts
from morph.reporting.folder import PAGE, SUMMARY, replace_report
from morph.reporting.latex import latex
from morph.reporting.page import page
from morph.reporting.tables import tables_of
from morph.reporting.terminal import print_summary
from morph.reporting.views import views_of
from morph.reporting.workbook import workbook


def write_report(diagnosis: Diagnosis, directory: str | PathLike[str]) -> Path:
    """Write the page, the tables and the figures, and return the page's path.

    Args:
        diagnosis: What `diagnose` returned.
        directory: The folder. A report in it is replaced as a whole, and no other file is touched.

    Example:
        write_report(diagnose(load_study("multirun/nouns")), "nouns-report")
    """
    return _Report(diagnosis).write(Path(directory))


def publish(diagnosis: Diagnosis, directory: Path) -> None:
    """How a command ends: the report, and then its summary on the terminal."""
    report = _Report(diagnosis)
    written = report.write(directory)  # First, as whoever reads the terminal may stop: `| head -1`.
    for note in report.font_notes:
        tell(f"note: {note}")
    print_summary(diagnosis, report.views, report.tables)
    print(f"Report: {written}")


class _Report:
    def __init__(self, diagnosis: Diagnosis) -> None:
        self.diagnosis = diagnosis
        self.views = views_of(diagnosis.study)
        self.tables = tables_of(diagnosis, self.views)
        self.figures = figures.render(diagnosis)
        self.font_notes = fonts.advice(character for figure in self.figures for character in figure.undrawn)

    def write(self, directory: Path) -> Path:
        directory = directory.expanduser()
        replace_report(directory, self._files())
        return directory / PAGE

    def _files(self) -> dict[str, bytes | str]:
        diagnosis, notes = self.diagnosis, self.font_notes + self.diagnosis.study.notes
        files: dict[str, bytes | str] = {}
        sources, records = {}, {}
        for table in self.tables:
            names = list(table.frame.columns)
            rows = list(
                zip(*(table.frame[name].to_numpy(object, na_value=None).tolist() for name in names), strict=True)
            )
            tsv, tex = storage.tsv_lines([names, *rows]), latex(table.key, table.entry.title, table.rest.headers)
            files |= {f"{table.name}.tsv": tsv, f"{table.name}.tex": str(tex)}
            sources[table.name] = tsv, tex
            records[table.name] = [dict(zip(names, row, strict=True)) for row in rows]
        for figure in self.figures:
            files |= {f"{figure.name}.png": figure.png, f"{figure.name}.pdf": figure.pdf}
        files["tables.xlsx"] = workbook({table.name: table.frame for table in self.tables})
        summary = {
            "study": diagnosis.study.name,
            "findings": diagnosis.findings,
            "gaps": diagnosis.gaps,
            "notes": notes,
        }
        files[SUMMARY] = storage.json_text(summary | {"tables": records})
        files[PAGE] = page(diagnosis, self.views, self.tables, sources, self.figures, notes)
        return files
