"""The self-contained HTML page."""

import base64
from collections.abc import Sequence
from pathlib import Path

import jinja2
import pandas as pd
from rapidfuzz.distance import Levenshtein

from morph.analysis.diagnosis import Diagnosis
from morph.reporting.catalogue import TABLES
from morph.reporting.display import Display
from morph.reporting.drawing import Rendered
from morph.reporting.fonts import embedded_font
from morph.reporting.terminal import recipes

_ROWS_SHOWN = 500
_OPEN = {"accuracy", "groups", "gains", "contrasts", "discovery"}
_FINDINGS_SHOWN = 12


def marked(gold: str, prediction: str) -> tuple[list[str], list[str]]:
    """Both words cut into stretches that are by turns shared and different."""
    words: tuple[list[str], list[str]] = ([""], [""])
    for edit in Levenshtein.opcodes(gold, prediction):
        pieces = gold[edit.src_start : edit.src_end], prediction[edit.dest_start : edit.dest_end]
        for stretches, piece in zip(words, pieces, strict=True):
            if (edit.tag == "equal") == (len(stretches) % 2 == 1):
                stretches[-1] += piece
            else:
                stretches.append(piece)
    return words


def _browser_rows(diagnosis: Diagnosis) -> list[list[object]]:
    models = {condition.name: condition.labels["model"] for condition in diagnosis.study.conditions}
    errors = diagnosis.tables.get("errors", pd.DataFrame())
    return [
        [
            models[row["condition"]],
            row["condition"].removeprefix(models[row["condition"]] + " "),
            row["group"],
            row["error_class"],
            row["seed"],
            row["lemma"],
            "" if row["tags"] == "_" else row["tags"],
            *marked(row["gold"], row["prediction"]),
            row["shared_ending"],
            row["neighbours"],
            row["ablated"],
        ]
        for row in errors.to_dict("records")
    ]


def page(diagnosis: Diagnosis, shown: dict[str, Display], figures: Sequence[Rendered]) -> str:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"), autoescape=True, trim_blocks=True
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    body = environment.get_template("body.html").render(
        diagnosis=diagnosis,
        recipes=recipes(diagnosis),
        findings_shown=_FINDINGS_SHOWN,
        rows_shown=_ROWS_SHOWN,
        figures=[(figure.name, base64.b64encode(figure.png).decode()) for figure in figures],
        tables=[
            (name, *TABLES.get(name, (name, "")), table, name in _OPEN)
            for name, table in shown.items()
            if name != "errors"
        ],
        errors_caption=TABLES["errors"][1],
        errors=_browser_rows(diagnosis),
        uses_edict=any(condition.labels["data"] == "japanese" for condition in diagnosis.study.conditions),
    )
    return environment.get_template("page.html").render(name=diagnosis.study.name, font=embedded_font(body), body=body)
