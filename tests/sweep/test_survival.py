"""Sweeps that are killed or doubled, and that lose workers, runs or files."""

import os
import random
import shlex
import signal
import subprocess
import time
from contextlib import suppress

import psutil
import pytest

from morph import runs
from morph.runs.folder import RunFolder
from tests.helpers import OWN, TINY, command, morph, predictions, wait_for


@pytest.fixture
def arguments(verbs, tmp_path):
    own = ["--config-dir", OWN, "model=mine", "hydra.launcher.n_jobs=1"]
    return ["-m", f"data.path={verbs}", f"output={tmp_path / 'out'}", "wandb.mode=disabled", *own]


@pytest.fixture
def orders(tmp_path, monkeypatch):
    """Tells the learner what to do under a seed."""
    monkeypatch.setenv("ORDERS", str(tmp_path))
    return lambda seed: tmp_path / f"seed{seed}"


def start(*arguments):
    return subprocess.Popen(
        command("train", *arguments),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell's background job ignores Ctrl-C.
    )


def continuation(said):
    return shlex.split(said.split("To continue: python -m morph.train ")[1].splitlines()[0])


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def test_lost_failed_and_damaged_runs_spare_the_others_and_are_made_again(arguments, orders, tmp_path):
    for seed, order in {0: "die once", 1: "die", 2: "raise"}.items():
        orders(seed).write_text(order)
    said = morph("train", *arguments, "seed=3,2,1,0", status=1).stderr
    (study,) = (tmp_path / "out").iterdir()
    folders = [RunFolder(path) for path in sorted(study.glob("mine-*"))]
    assert [folder.finished for folder in folders] == [True, False, False, True]
    assert said.count("is tried again") == 2
    page = (study / "report" / "index.html").read_text()
    for folder, cause in ((folders[1], "its worker was killed"), (folders[2], "KeyError")):
        assert f"error: {folder.path.name} failed: {cause}" in said and cause in folder.status()["cause"]
        assert folder.path.name in page

    whole, untouched = predictions(study), (folders[3].path / runs.METRICS).stat().st_mtime_ns
    os.truncate(folders[0].path / runs.PREDICTIONS, 200)
    orders(1).unlink()
    orders(2).unlink()
    assert f"in {folders[0].path.name}, predictions.tsv is damaged" in morph("train", *continuation(said)).stderr
    assert predictions(study).items() > whole.items() and len(predictions(study)) == 4
    assert (folders[3].path / runs.METRICS).stat().st_mtime_ns == untouched
    assert [path.stat().st_size for path in study.glob(f"damaged/*/{runs.PREDICTIONS}")] == [200]


@pytest.mark.parametrize("blow", ["SIGKILL", "SIGTERM", "Ctrl-C"])
def test_a_killed_sweep_leaves_no_worker_and_says_how_to_continue(arguments, orders, tmp_path, blow):
    orders(0).write_text("wait")
    sweep = start(*arguments)
    (waiting,) = wait_for(lambda: list(tmp_path.glob("out/*/*/waiting")))
    workers = psutil.Process(sweep.pid).children(recursive=True)
    if blow == "Ctrl-C":
        os.killpg(sweep.pid, signal.SIGINT)
    else:
        sweep.send_signal(getattr(signal, blow))
    said = sweep.communicate(timeout=60)[1]
    wait_for(lambda: not any(map(is_alive, workers)), seconds=20)
    if blow != "SIGKILL":
        assert sweep.returncode == 130 and "Traceback" not in said
        assert continuation(said) == [*map(str, arguments), f"study='{waiting.parent.parent.name}'"]


def test_two_sweeps_share_a_study(arguments, orders, tmp_path):
    orders(0).write_text("wait")
    sweeps = [start(*arguments, "study=s") for _ in range(2)]
    assert all(any("1 to run" in line for line in sweep.stderr) for sweep in sweeps)
    wait_for(lambda: list(tmp_path.glob("out/s/*/waiting")))
    orders(0).write_text("raise")  # For a second attempt, which there must not be.
    orders(0).rename(orders(0).with_name("next"))
    wait_for(lambda: predictions(tmp_path / "out" / "s"))
    orders(0).with_name("next").rename(orders(0))
    assert [sweep.communicate() and sweep.returncode for sweep in sweeps] == [0, 0]


@pytest.mark.slow
def test_twenty_runs_with_workers_killed_and_files_cut_end_as_if_undisturbed(verbs, tmp_path):
    grid = ["-m", f"data.path={verbs}", f"output={tmp_path}", "seed=range(10)", "ablation=full,minus_4_2", *TINY]
    grid += ["recipe.steps=40", "wandb.mode=disabled", "hydra.launcher.n_jobs=2"]
    morph("train", *grid, "study=calm")
    study, chance = tmp_path / "rough", random.Random(0)

    def cut(pattern):
        with suppress(IndexError, FileNotFoundError):
            path = chance.choice(sorted(study.glob(f"pgt-*/{pattern}")))
            os.truncate(path, chance.randrange(path.stat().st_size or 1))

    sweep = start(*grid, "study=rough")
    for finished in (1, 4, 8, 12):
        wait_for(lambda: len(predictions(study)) >= finished and list(study.glob(f"*/{runs.RESUME}")), 600)  # noqa: B023
        workers = [child for child in psutil.Process(sweep.pid).children() if "spawn_main" in str(child.cmdline())]
        time.sleep(chance.random() / 5)
        chance.choice(workers).kill()
        cut(runs.RESUME)
        cut("[!.]*")
    said = sweep.communicate()[1]
    assert sweep.returncode in {0, 1} and "is tried again" in said and "Traceback" not in said
    for name in (runs.CONFIG, runs.ITEMS, runs.PREDICTIONS, runs.CURVES, runs.MODEL, runs.METRICS):
        cut(name)
    assert "is damaged" in morph("report", study).stdout
    assert "damaged" not in morph("train", *grid, "study=rough").stdout
    assert len(predictions(study)) == 20 and predictions(study) == predictions(tmp_path / "calm")
    assert not any(RunFolder(path).damage(with_model=True) for path in study.glob("pgt-*"))
