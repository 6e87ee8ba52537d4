import json
import os
import re
import subprocess
import sys
from dataclasses import replace

import openpyxl
import pandas as pd
import pytest

import morph
from morph.analysis.diagnosis import Diagnosis
from morph.analysis.findings import Finding
from morph.reporting import drawing, figures, fonts
from morph.reporting.catalogue import TABLES
from morph.reporting.summary import leading_findings, recipes
from morph.reporting.tables import tables_of
from morph.reporting.terminal import print_summary
from morph.reporting.views import views_of
from tests.helpers import ROOT, write_rows
from tests.reporting.outside import nouns, scored


@pytest.fixture(scope="module")
def diagnosis(made_study):
    return morph.diagnose(morph.load_study(made_study))


@pytest.fixture
def no_figures(monkeypatch):
    monkeypatch.setattr(figures, "render", lambda diagnosis: [])


def prose(report):
    """The page's own words: its text and its tables' headers."""
    page = (report / "index.html").read_text()
    headers = re.findall(r'"header":"(.*?)"', page)
    return re.sub(r"<(script|style).*?</\1>|<.*?>", " ", page, flags=re.DOTALL) + " ".join(headers)


def test_a_report_is_whole_though_nobody_reads_the_terminal_and_imports_no_torch(made_study, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    arguments = ["-u", "-X", "importtime", "-m", "morph.report", made_study, "--out", tmp_path]
    done = subprocess.run([sys.executable, *arguments], stdout=writer, stderr=subprocess.PIPE, text=True)
    os.close(writer)
    assert "Traceback" not in done.stderr
    assert not re.search(r"\| +(torch|pytorch_lightning|hydra)$", done.stderr, re.MULTILINE)
    summary = json.loads((tmp_path / "summary.json").read_text())
    assert summary["tables"].keys() <= TABLES.keys()
    sheets = pd.read_excel(tmp_path / "tables.xlsx", sheet_name=None, engine="openpyxl")
    for name, rows in summary["tables"].items():
        assert len(pd.read_csv(tmp_path / f"{name}.tsv", sep="\t")) == len(sheets[name]) == len(rows)
        assert r"\toprule" in (tmp_path / f"{name}.tex").read_text()
    for name in ("error_rate", "disparity_ratio", "ablation_gains"):
        assert (tmp_path / f"{name}.pdf").read_bytes().startswith(b"%PDF")
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
    page = (tmp_path / "index.html").read_text()
    assert "<title>Japanese past tense" in page and "data:font/woff" in page and not re.search('src="http', page)
    for explained in ("pointer-generator", "verbs in -eru that take -tta", "with group 4-2 removed", "edrdg.org"):
        assert explained in prose(tmp_path)


def test_the_terminal_leads_with_the_findings_and_says_what_each_effect_is_on(diagnosis, capsys):
    views = views_of(diagnosis.study)
    print_summary(diagnosis, views, tables_of(diagnosis, views))
    lines = capsys.readouterr().out.splitlines()
    assert lines[0].startswith("Japanese past tense") and lines[1] == f"- {diagnosis.findings[0]}"
    assert any("mean ± sd" in line for line in lines)
    assert any(re.search("measured on +training effect +composition +gain", line) for line in lines)


def test_a_table_that_the_catalogue_lacks_is_written(diagnosis, tmp_path, no_figures):
    mine = pd.DataFrame({"word": ["a", "b"], "place": pd.array([1, None], "Int64")})
    morph.write_report(replace(diagnosis, tables={"my_table": mine}), tmp_path)
    assert (tmp_path / "my_table.tsv").read_text() == "word\tplace\na\t1\nb\t\n"
    assert "My table" in prose(tmp_path)


def test_users_text_stays_text(tmp_path):
    nasty = [r"</script><b>$\frac{%_&", "=1+1", "-y>-ied", "4-2", "<r>x</r>", "日本語"]
    report = scored(tmp_path, {("<i>", "<u>"): [(text, text + "a", text, text) for text in nasty]}, "--groups", "tags")
    assert not re.search("<[biu]>[^A-Z]", (report / "index.html").read_text())
    assert r"\textless{}b\textgreater{}" in (report / "groups.tex").read_text()
    assert b"IPAexGothic" in (report / "error_rate.pdf").read_bytes()
    assert pd.read_csv(report / "errors.tsv", sep="\t").lemma.tolist() == nasty
    columns = {cells[0].value: cells[1:] for cells in openpyxl.load_workbook(report / "tables.xlsx")["errors"].columns}
    assert [(cell.value, cell.data_type) for cell in columns["lemma"]] == [(text, "s") for text in nasty]
    assert {cell.data_type for cell in columns["seed"]} == {"n"}


def test_a_report_never_overwrites_the_users_files(diagnosis, tmp_path, no_figures):
    mine = write_rows(tmp_path / "groups.tsv", [("mine",)])
    with pytest.raises(morph.MorphError, match="would be overwritten"):
        morph.write_report(diagnosis, tmp_path)
    assert mine.read_text() == "mine\n"


def test_a_report_on_other_systems_speaks_of_no_training_effect_fold_or_sweep(tmp_path, capsys, no_figures):
    report = scored(tmp_path, {("A", "deu"): nouns(60, 20), ("B", "deu"): nouns(60, 5)})
    assert (report / "contrasts.tsv").exists()
    assert not re.search(r"training effect|\bfolds?\b|sweep", prose(report) + capsys.readouterr().out)


def test_figures_show_every_system_and_every_language(tmp_path, no_figures):
    def labels(folder, outputs):
        folder.mkdir()
        diagnosis = morph.diagnose(morph.load_study(scored(folder, outputs)))
        plot = next(figures.draw_groups(diagnosis))
        return [label.get_text() for label in plot.figure.axes[0].get_yticklabels()]

    systems = [f"system{letter}" for letter in "ABCDEFG"]
    assert labels(tmp_path / "systems", {(system, "deu"): nouns(9, 3) for system in systems}) == systems
    by_language = labels(tmp_path / "languages", {("A", data): nouns(9, 1) for data in ("nav", "deu")})
    assert [label.split(":")[0] for label in by_language] == ["German", "Navajo"]


@pytest.mark.parametrize(
    ("text", "font"), [("क्रिया", "Devanagari"), ("ግስ", "Ethiopic"), ("กริยา", "Thai"), ("동사", "CJK KR")]
)
def test_a_figure_that_lacks_letters_names_the_font_to_install(text, font, monkeypatch):
    monkeypatch.setattr(fonts.font_manager, "findSystemFonts", list)
    (rendered,) = drawing.render([drawing.Plot("a", "", "", drawing.row_canvas([text, "ける", "עב"], "")[0], "")])
    (note,) = fonts.advice(rendered.undrawn)
    assert f"Install Noto Sans {font} " in note


def test_many_conditions_do_not_push_an_effect_or_a_caveat_out_of_sight(diagnosis):
    portraits = [Finding("accuracy", f"accuracy {number}", f"model {number}") for number in range(20)]
    crowded = replace(diagnosis, statements=[*portraits, Finding("ablation", "effect"), Finding("caveat", "caveat")])
    shown = leading_findings(crowded, views_of(diagnosis.study))
    assert shown[:5] == ["accuracy 0", "caveat", "effect", "accuracy 1", "accuracy 2"] and len(shown) == 22
    few = replace(diagnosis, statements=[*portraits[:2], Finding("ablation", "effect"), Finding("contrast", "models")])
    assert leading_findings(few, views_of(diagnosis.study)) == ["accuracy 0", "effect", "accuracy 1", "models"]


def test_a_recipe_is_named_only_where_it_trained_a_network():
    study = morph.load_study(ROOT / "tests" / "fixtures" / "format1")
    rules = [condition for condition in study.conditions if condition.labels["model"] == "rules"]
    assert recipes(Diagnosis(study, [], [], {})).startswith("compact")
    assert rules and not recipes(Diagnosis(replace(study, conditions=rules), [], [], {}))
