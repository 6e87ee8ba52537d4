import os
import sys
from pathlib import Path

import nbclient
import nbformat
import pytest

from tests.comparisons import write_nouns, write_speakers
from tests.helpers import ROOT, TINY

pytestmark = pytest.mark.slow


@pytest.fixture
def execute(tmp_path, monkeypatch):
    """Runs a notebook in a scratch folder, and gives its outputs as text."""
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    (tmp_path / "notebooks").mkdir()

    def run(name, **settings):
        notebook = nbformat.read(ROOT / "notebooks" / f"{name}.ipynb", as_version=4)
        for cell in notebook.cells:
            if cell.id == "settings":
                cell.source += "".join(f"\n{key} = {value!r}" for key, value in settings.items())
        nbclient.NotebookClient(notebook, resources={"metadata": {"path": tmp_path / "notebooks"}}).execute()
        return str([cell.outputs for cell in notebook.cells if cell.cell_type == "code"])

    return run


@pytest.mark.parametrize("name", ["read_a_study", "your_own_groups"])
def test_a_notebook_runs(name, execute):
    assert "disparity_ratio" in execute(name)


def test_plurals_are_trained_at_three_sizes_and_compared_with_speakers(execute, tmp_path):
    write_nouns(tmp_path, sizes=(20, 40, 60))
    outputs = execute(
        "german_plurals",
        NOUNS=str(tmp_path),
        SPEAKERS=str(write_speakers(tmp_path / "speakers.tsv")),
        SIZES="20,40,60",
        SETTINGS=["model=pgt", *TINY, "recipe.steps=40"],
    )
    assert outputs.count("image/png") == 3
    for expected in ("size=20", "size=40", "size=60", "people_share", "spearman_sd", "dev_confidence"):
        assert expected in outputs
