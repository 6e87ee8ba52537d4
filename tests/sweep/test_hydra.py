"""morph.train as a Hydra application."""

import contextvars
import re
import signal
import subprocess
import sys

import pytest
import yaml

from morph import MorphError, train
from morph.runs.folder import RunFolder
from morph.sweep import session
from tests.helpers import OWN, ROOT, morph, plan


@pytest.fixture
def run(verbs, tmp_path, monkeypatch, capsys):
    """The command in this process, without its report. It returns what was printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("HYDRA_FULL_ERROR", "1")
    monkeypatch.setattr(signal, "signal", lambda number, handler: None)
    monkeypatch.setattr(session, "summarise", lambda study, settings: None)

    def run(*words):
        common = ["--config-dir", str(OWN), f"data.path={verbs}", "study=s", "wandb.mode=disabled"]
        monkeypatch.setattr(sys, "argv", ["train", *common, *words])
        assert contextvars.copy_context().run(train.main) == 0
        return "".join(capsys.readouterr())

    return run


def diary_lines(folder):
    runs = sorted(folder.glob("multirun/s/mine-*"))
    return [f"{seed} {run.name} {RunFolder(run).facts()['metrics']['dev/accuracy']}" for seed, run in enumerate(runs)]


DIARY = "+hydra.callbacks.diary={_target_:own_code.Diary,path:diary}"


def test_a_single_run_calls_back_and_returns_dev_accuracy(run, tmp_path):
    run("model=mine", DIARY)
    assert (tmp_path / "diary").read_text().splitlines() == ["run", *diary_lines(tmp_path)]
    assert {path.name for path in tmp_path.iterdir()} == {"diary", "multirun"}
    assert "0 to run, 1 already finished" in run("model=mine")


@pytest.mark.parametrize("launcher", ["hydra.launcher.n_jobs=1", "hydra/launcher=basic"])
def test_a_sweep_calls_back_and_skips_what_is_finished_under_any_launcher(run, tmp_path, launcher):
    run("-m", "model=mine", "seed=0,1", launcher, DIARY)
    assert (tmp_path / "diary").read_text().splitlines() == ["multirun", *diary_lines(tmp_path), "end"]
    assert "0 to run, 2 already finished" in run("-m", "model=mine", "seed=0,1", launcher)


def test_cfg_shows_each_job_as_hydra_would(run, tmp_path):
    shown = run("-m", "ablation=full,dose", "ablation.fraction=0.25", "--cfg", "job")
    assert [job["ablation"].get("fraction") for job in yaml.safe_load_all(shown)] == [None, 0.25]
    assert yaml.safe_load(run("replicate=${seed}", "--cfg", "job"))["replicate"] == "${seed}"
    assert yaml.safe_load(run("seed=3", "replicate=${seed}", "--cfg", "job", "--resolve"))["replicate"] == 3
    assert {"hydra", "recipe"} <= yaml.safe_load(run("--cfg", "all")).keys()
    assert yaml.safe_load(run("model=mine", "--cfg", "job", "--package", "model"))["length"] == 2
    assert not any(tmp_path.iterdir())


def test_a_swept_choices_option_reaches_its_jobs_through_hydra_unchanged(run, tmp_path):
    options = "ablation.remove=['4-1',2]", "model.length=3", "hydra/launcher=basic"
    run("-m", "model=mine", "ablation=minus_4_2,minus_4_3", *options)
    labels = [RunFolder(path).config()["labels"] for path in sorted(tmp_path.glob("multirun/s/mine-*"))]
    assert [(own["model"], own["ablation"]) for own in labels] == [
        ("mine(length=3)", f"{name}(remove=[4-1,2])") for name in ("minus_4_2", "minus_4_3")
    ]


def test_an_added_key_serves_interpolation_and_is_never_silently_ignored(verbs):
    added = plan(f"data.path={verbs}", "+size=16,32", "recipe.width=${size}", "+note=hello")
    assert [job.settings.recipe.width for job in added.jobs] == [16, 32]
    assert [note for note in added.notes if note.startswith("+")] == [
        "+note is stored with each run's overrides, and changes no result"
    ]
    with pytest.raises(MorphError, match=r"did you mean recipe\.steps"):
        plan("+steps=300")


@pytest.mark.parametrize("option", ["run.dir=x", "sweep.dir=x", "sweep.subdir=x", "job.chdir=true"])
def test_hydras_own_folders_are_refused(option):
    with pytest.raises(MorphError, match="output=DIR study=NAME"):
        plan(f"hydra.{option}")


def test_a_mistake_is_answered_without_the_heavy_libraries(tmp_path):
    words = ["-X", "importtime", "-m", "morph.train", "-m", "seed=0,1", "ablation=minus", "ablation.remove=[absent]"]
    done = subprocess.run([sys.executable, *words], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 2 and "absent" in done.stderr
    assert not re.search(r"\| +(torch|pandas|scipy|wandb)$", done.stderr, re.MULTILINE)


def test_only_public_modules_of_hydra_are_used():
    sources = [*ROOT.glob("morph/**/*.py"), *ROOT.glob("hydra_plugins/*.py")]
    assert not [path for path in sources if re.search(r"hydra\._|\._return_value", path.read_text())]


@pytest.mark.slow
def test_optuna_finds_the_best_dev_accuracy(verbs, tmp_path):
    words = ["-m", "--config-dir", OWN, f"data.path={verbs}", f"output={tmp_path}", "wandb.mode=disabled", "model=mine"]
    search = ["hydra/sweeper=optuna", "hydra.sweeper.n_trials=6", "hydra.sweeper.n_jobs=3"]
    morph("train", *words, *search, "hydra.sweeper.sampler.seed=0", "model.length=int(interval(1,5))")
    (study,) = tmp_path.iterdir()
    folders = [RunFolder(path) for path in study.glob("mine-*")]
    tried = {run.config()["settings"]["model"]["length"]: run.facts()["metrics"]["dev/accuracy"] for run in folders}
    best = yaml.safe_load((study / "optimization_results.yaml").read_text())
    assert tried[best["best_params"]["model.length"]] == best["best_value"] == max(tried.values()) > min(tried.values())
    assert len((study / "report" / "dev.tsv").read_text().splitlines()) == len(tried) + 1
