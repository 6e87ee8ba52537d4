"""The self-contained HTML page. Its scripts draw the tables from the data that it holds."""

import base64
import gzip
import json
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from morph.analysis.diagnosis import Diagnosis
from morph.data.tags import NO_TAGS
from morph.reporting import glossary
from morph.reporting.columns import COMMANDS
from morph.reporting.display import Column
from morph.reporting.drawing import Rendered
from morph.reporting.fonts import embedded_font
from morph.reporting.latex import Latex
from morph.reporting.scripts import END, START, isolate
from morph.reporting.summary import FINDINGS_SHOWN, findings_of, leading_findings, recipes, title
from morph.reporting.tables import LANGUAGE, Table
from morph.reporting.views import View


def page(
    diagnosis: Diagnosis,
    views: list[View],
    tables: list[Table],
    sources: Mapping[str, tuple[str, Latex]],
    figures: Sequence[Rendered],
    notes: list[str],
) -> str:
    """`sources` has each table's TSV and LaTeX, from which the page makes its downloads."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.filters |= {"words": _words, "base64": _base64, "first_sentence": _first_sentence}
    conditions = diagnosis.study.conditions
    models = {condition.name: condition.labels["model"] for condition in conditions}
    view_names = {condition.name: view.name for view in views for condition in view.conditions}
    illustrated = {figure.table for figure in figures}
    tables = sorted(tables, key=lambda table: not (table.entry.open or table.name in illustrated))
    body = environment.get_template("body.html").render(
        title=title(views),
        study=diagnosis.study.name,
        recipes=recipes(diagnosis),
        views=[_view(diagnosis, view) for view in views],
        findings=leading_findings(diagnosis, views),
        findings_shown=FINDINGS_SHOWN,
        gaps=diagnosis.gaps,
        notes=notes,
        tables=[(table, _table_data(table, models), _downloads(table, *sources[table.name])) for table in tables],
        figures=[(figure, sorted({view_names[name] for name in figure.conditions})) for figure in figures],
        terms=glossary.terms_in(_wording(diagnosis, tables)),
        credits=dict.fromkeys(credit for c in conditions for credit in c.lexicon.language.credits(c.labels)),
    )
    return environment.get_template("page.html").render(title=title(views), font=embedded_font(body), body=body)


def _words(text: str) -> Markup:
    return escape(isolate(text)).replace(START, Markup('<bdi dir="rtl">')).replace(END, Markup("</bdi>"))


def _first_sentence(text: str) -> tuple[str, str]:
    first, *rest = re.split(r"(?<=\.) (?=[A-Z][a-z])", text, maxsplit=1)
    return first, "".join(rest)


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()


def _view(diagnosis: Diagnosis, view: View) -> dict[str, Any]:
    first = view.conditions[0]
    items = first.lexicon.items
    example = next((row for row in items.itertuples() if row.lemma != row.gold), items.iloc[0])
    groups = [(f"group {group}", meaning) for group, meaning in first.lexicon.descriptions.items()]
    return {
        "name": view.name,
        "example": example,
        "has_tags": example.tags != NO_TAGS,
        "size": f"{len(items):,} forms of {items.unit.nunique():,} lemmas",
        "findings": findings_of(diagnosis, view),
        "names": glossary.names_in(view.conditions) + groups,
    }


def _wording(diagnosis: Diagnosis, tables: list[Table]) -> str:
    """The text whose terms the glossary explains."""
    texts = list(diagnosis.findings)
    for table in tables:
        texts += [table.entry.title, table.entry.caption, *table.key.headers, *table.rest.headers]
        for column in (*table.key.columns, *table.rest.columns):
            if column.name in {"on", "group", "change"}:
                texts += set(column.cells)
    return " ".join(texts)


def _table_data(table: Table, models: Mapping[str, str]) -> list[dict[str, Any]]:
    columns = [_column_data(column, "key") for column in table.key.columns]
    columns += [_column_data(column, "command" if column.name in COMMANDS else "rest") for column in table.rest.columns]
    for conditions in table.key.select("condition").columns:
        own_models = table.frame.condition.iloc[table.rows].map(models).fillna("").tolist()
        if len(set(own_models)) < len(set(conditions.cells)) and "model" not in table.frame:
            columns.append(_column_data(Column("model", "model", False, own_models), "filter"))
    return columns


def _column_data(column: Column, role: str) -> dict[str, Any]:
    """Each distinct text is stored, searched and sorted once."""
    codes = {text: code for code, text in enumerate(dict.fromkeys(column.cells))}
    is_literal = role == "command" or column.name == LANGUAGE
    return {
        "name": column.name,
        "header": column.header,
        "role": role,
        "isNumeric": column.is_numeric,
        "texts": list(codes) if is_literal else [isolate(text) for text in codes],
        "codes": [codes[text] for text in column.cells],
    }


def _downloads(table: Table, tsv: str, latex: Latex) -> str:
    kinds = [
        {"i": "number", "f": "number", "b": "truth"}.get(dtype.kind, "text")
        for dtype in table.frame.infer_objects().dtypes
    ]
    content = json.dumps({"tsv": tsv, "places": table.rows, "kinds": kinds, "latex": latex}, ensure_ascii=False)
    return _base64(gzip.compress(content.encode(), compresslevel=4, mtime=0))
