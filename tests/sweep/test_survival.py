"""Sweeps that are killed, doubled, or have a run fail."""

import os
import shlex
import signal
import subprocess

import psutil
import pytest

from morph import runs
from tests.helpers import TINY, command, morph, predictions, wait_for
from tests.wandb_files import read_runs


@pytest.fixture(scope="module")
def arguments(verbs):
    return [
        "-m",
        f"data.path={verbs}",
        "seed=0,1,2",
        "recipe.steps=150",
        "wandb.mode=disabled",
        "hydra.launcher.n_jobs=2",
        *TINY,
    ]


def start(*arguments):
    return subprocess.Popen(
        command("train", *arguments),
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A shell's background job ignores Ctrl-C.
    )


@pytest.fixture(scope="module")
def uninterrupted(arguments, tmp_path_factory):
    output = tmp_path_factory.mktemp("whole")
    morph("train", *arguments, f"output={output}", "study=s")
    return predictions(output / "s")


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


@pytest.mark.parametrize("blow", ["SIGKILL", "SIGTERM", "Ctrl-C", "one worker"])
def test_a_killed_sweep_continues_to_the_same_predictions(arguments, uninterrupted, tmp_path, blow):
    sweep = start(*arguments, f"output={tmp_path}")
    wait_for(lambda: list(tmp_path.glob(f"*/*seed2*/{runs.RESUME}")))
    (study,) = tmp_path.iterdir()
    workers = psutil.Process(sweep.pid).children(recursive=True)
    if blow == "Ctrl-C":
        os.killpg(sweep.pid, signal.SIGINT)
    elif blow == "one worker":
        next(w for w in workers if any("seed2" in file.path for file in w.open_files())).kill()
    else:
        sweep.send_signal(getattr(signal, blow))
    said = sweep.communicate(timeout=20)[1]
    assert sweep.returncode != 0
    wait_for(lambda: not any(map(is_alive, workers)), seconds=10)
    finished = {path: path.stat().st_mtime_ns for path in study.glob(f"*/{runs.METRICS}")}
    assert 0 < len(finished) < 3
    if blow == "SIGKILL":
        morph("train", *arguments, f"output={tmp_path}", f"study='{study.name}'")
    else:
        assert "Traceback" not in said
        morph("train", *shlex.split(said.split("To continue: python -m morph.train ")[1].splitlines()[0]))
    assert predictions(study) == uninterrupted
    assert finished == {path: path.stat().st_mtime_ns for path in finished}
    assert not list(study.glob(f"*/{runs.RESUME}"))


def test_two_sweeps_share_a_study(arguments, uninterrupted, tmp_path):
    alone = [argument.replace("n_jobs=2", "n_jobs=1") for argument in arguments]
    sweeps = [start(*alone, f"output={tmp_path}", "study=s") for _ in range(2)]
    assert [sweep.communicate() and sweep.returncode for sweep in sweeps] == [0, 0]
    assert predictions(tmp_path / "s") == uninterrupted


def test_a_failed_run_spares_the_others_and_is_named_everywhere(verbs, tmp_path):
    overrides = [
        f"data.path={verbs}",
        f"output={tmp_path}",
        "study=s",
        "recipe.steps=5",
        "hydra.launcher.n_jobs=1",
        *TINY,
    ]
    done = morph("train", "-m", *overrides, "recipe.learning_rate=1e30,0.01", status=1)
    assert "failed: training diverged" in done.stderr and len(predictions(tmp_path / "s")) == 1
    assert "failed: training diverged" in (tmp_path / "s" / "report" / "index.html").read_text()
    (failed,) = (run for run in read_runs(tmp_path / "s") if run.exit_code)
    assert "diverged" in failed.summary["failure"]
