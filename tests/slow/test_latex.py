import re
import subprocess

import pandas as pd
import pytest

import morph
from morph.reporting.display import display
from morph.reporting.latex import latex
from tests.reporting.outside import HEBREW, nouns, scored

pytestmark = pytest.mark.slow


def compiled(tables, engine="xelatex", size="10pt"):
    """The text of an A4 article that inputs these files, with only the preamble that they ask for."""
    needs = {line for table in tables for line in re.findall(r"^%   (\\.*)", table.read_text(), re.MULTILINE)}
    preamble = sorted(needs, key=lambda line: not line.startswith(r"\usepackage"))
    inputs = [rf"\input{{{table.name}}}" for table in tables]
    lines = [rf"\documentclass[a4paper,{size}]{{article}}", *preamble, r"\begin{document}", *inputs, r"\end{document}"]
    article = tables[0].with_name("article.tex")
    article.write_text("\n".join(lines))
    done = subprocess.run([engine, "-interaction=nonstopmode", article], cwd=article.parent, capture_output=True)
    log = article.with_suffix(".log").read_text(errors="replace")
    assert done.returncode == 0, log
    assert not re.findall(r"^(?:Overfull|Missing character).*", log, re.MULTILINE)
    return subprocess.check_output(["pdftotext", "-layout", article.with_suffix(".pdf"), "-"], text=True)


@pytest.mark.parametrize("size", ["10pt", "12pt"])
def test_every_table_of_a_japanese_study_fits(made_study, tmp_path, size):
    diagnosis = morph.diagnose(morph.load_study(made_study))
    morph.write_report(diagnosis, tmp_path)
    text = compiled(sorted(tmp_path.glob("*.tex")), size=size)
    assert all(lemma in text for lemma in diagnosis.tables["errors"].lemma if len(lemma) < 5)
    assert "minus_4_2" in compiled([tmp_path / "gains.tex"], size=size)
    assert "4-2" in compiled([tmp_path / f"{name}.tex" for name in ("accuracy", "groups", "gains")], "pdflatex", size)


def test_many_systems_long_words_and_any_text_fit(tmp_path):
    nasty = [r"$\frac{%_&#~^", "[a]", "*a", "a--b", "!`'\"<>|", "W" * 60, "ぎゅうじる" * 9, "ʃǫ́ʼ", "ёлка"]
    languages = {"heb": HEBREW, "nav": nouns(60, 30), "deu": [(word, word + "a", "N", word) for word in nasty]}
    systems = [f"a_team/with-a-long-name_{number}" for number in range(9)]
    report = scored(tmp_path, {(system, data): rows for system in systems for data, rows in languages.items()})
    text = compiled(sorted(report.glob("*.tex")))
    assert all(word in text for word in ("[a]", "*a", "a--b", "ёлка", "Navajo"))


def test_a_very_long_table_breaks_across_pages(tmp_path):
    table = pd.DataFrame({"lemma": [f"word{number}" for number in range(20_000)], "errors": 1})
    (tmp_path / "long.tex").write_text(str(latex(display(table))))
    assert compiled([tmp_path / "long.tex"]).count("word") == len(table)
