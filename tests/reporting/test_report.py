import json
import re
import subprocess
import sys

import pandas as pd
import pytest

from morph.reporting.display import display
from morph.reporting.latex import latex
from morph.reporting.page import marked
from tests.helpers import FEW_VERBS, morph, write_rows


def test_a_report_has_every_output_and_imports_no_torch(made_study, tmp_path):
    arguments = ["-X", "importtime", "-m", "morph.report", made_study, "--out", tmp_path]
    done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, check=True)
    assert not re.search(r"\| +(torch|pytorch_lightning)$", done.stderr, re.MULTILINE)
    assert "mean ± sd" in done.stdout and "composition" in done.stdout
    summary = json.loads((tmp_path / "summary.json").read_text())
    for name, rows in summary["tables"].items():
        assert len(pd.read_csv(tmp_path / f"{name}.tsv", sep="\t")) == len(rows)
        assert r"\toprule" in (tmp_path / f"{name}.tex").read_text()
    for name in ("error_rate", "disparity_ratio", "ablation_gains"):
        assert (tmp_path / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    page = (tmp_path / "index.html").read_text()
    assert "Recipe: compact" in page and "data:font/woff" in page and not re.search("https?://", page)


def test_users_text_stays_text(tmp_path):
    nasty = r"</script><b>$\frac{%_&"
    gold = write_rows(tmp_path / "gold.tsv", [("lemma", "form", "group"), (nasty, "a", nasty), ("b", "b", "日本語")])
    morph("score", gold, write_rows(tmp_path / "_out.txt", [(nasty,), ("b",)]), "--out", tmp_path / "report")
    assert "<b>" not in (tmp_path / "report" / "index.html").read_text()
    assert (
        r"\textless{}b\textgreater{}\$\textbackslash{}frac\{\%\_\&" in (tmp_path / "report" / "groups.tex").read_text()
    )
    assert b"IPAexGothic" in (tmp_path / "report" / "error_rate.pdf").read_bytes()


def test_a_report_never_overwrites_the_users_files(tmp_path):
    gold = write_rows(tmp_path / "groups.tsv", [(verb.lemma, verb.form) for verb in FEW_VERBS])
    before = gold.read_text()
    assert "would be overwritten" in morph("score", gold, gold, "--out", tmp_path, status=2).stderr
    assert gold.read_text() == before


def test_display_joins_intervals_and_shows_undefined_as_such():
    table = pd.DataFrame(
        {
            "group": ["[a]", "b"],
            "error_rate": [0.5, None],
            "error_rate_low": [0.25, None],
            "error_rate_high": [1.0, None],
        }
    )
    shown = display(table)
    assert shown.rows == [("[a]", "50.00 [25.00, 100.00]"), ("b", "n/a")]
    assert r"group & error rate \% \\" in latex(shown) and "\n{[}a] & " in latex(shown)


@pytest.mark.parametrize(
    ("gold", "prediction", "expected"),
    [("けった", "けた", (["け", "っ", "た"], ["け", "", "た"])), ("ab", "xb", (["", "a", "b"], ["", "x", "b"]))],
)
def test_differences_are_marked(gold, prediction, expected):
    assert marked(gold, prediction) == expected
