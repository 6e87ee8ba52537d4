"""The package as users get it: outside the checkout, from a wheel or from git."""

import os
import site
import subprocess
import sys
from pathlib import Path

import pytest

import morph
from morph.languages.japanese.build_corpus import build
from morph.languages.japanese.verbs import EMBEDDED
from tests.helpers import ROOT, TINY
from tests.manual import OWN_LEARNER, python_commands, write_files

pytestmark = pytest.mark.slow


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("source", ["wheel", "git"])
def test_an_installed_package_runs_the_study(source, tmp_path):
    if source == "wheel":
        run(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT)
    (package,) = tmp_path.glob("*.whl") if source == "wheel" else [f"git+{ROOT.as_uri()}"]
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    python = tmp_path / "venv" / "bin" / "python"
    # Borrow the dependencies. A path in a .pth file does not bring the editable install with it.
    (packages,) = (tmp_path / "venv").glob("lib/*/site-packages")
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", package)
    (packages / "borrowed.pth").write_text(site.getsitepackages()[0])
    assert run(python, "-c", "import morph; print(morph.__file__)", cwd=tmp_path).startswith(str(packages))
    sweep = ["-m", "seed=0,1", "ablation=full,minus_4_2", "recipe.steps=10", *TINY]
    assert "composition" in run(python, "-m", "morph.train", *sweep, cwd=tmp_path)
    assert len(list(tmp_path.glob("multirun/*/report/index.html"))) == 1
    if source == "wheel":
        write_files(OWN_LEARNER, tmp_path)
        for command in python_commands(OWN_LEARNER):
            run(python, *command, cwd=tmp_path)
        study = morph.load_study(tmp_path / "multirun" / "mine")
        assert sorted(len(condition.seeds) for condition in study.conditions) == [1, 5, 5] and not study.gaps
        assert (tmp_path / "multirun" / "mine" / "report" / "gains.tsv").exists()


def test_the_corpus_rebuilds_byte_for_byte():
    dictionary = Path(os.environ.get("EDICT", "/usr/share/edict/edict")).read_text(encoding="euc_jp")
    assert build(dictionary).encode() == EMBEDDED.read_bytes()
