"""A real one-node Slurm on loopback."""

import getpass
import os
import socket
import subprocess
import sys

import pytest

from morph import runs
from tests.helpers import ROOT, TINY, morph, predictions, wait_for
from tests.wandb_files import read_runs

pytestmark = pytest.mark.slow

CONFIG = """ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={home}/munge.socket,cred_expire=10
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
KillWait=1
StateSaveLocation={home}
SlurmdSpoolDir={home}
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=debug Nodes=ALL Default=YES State=UP
"""


def ask(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@pytest.fixture
def slurm(tmp_path_factory, monkeypatch):
    home = tmp_path_factory.mktemp("slurm")
    host, ports = socket.gethostname().split(".")[0], (free_port(), free_port())
    (home / "slurm.conf").write_text(CONFIG.format(host=host, user=getpass.getuser(), home=home, ports=ports))
    (home / "munge.key").write_bytes(os.urandom(64))
    monkeypatch.setenv("SLURM_CONF", str(home / "slurm.conf"))
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}:/usr/sbin")
    files = [f"--{kind}-file={home}/munge.{kind}" for kind in ("key", "pid", "seed")]
    daemons = []
    with (home / "daemons.log").open("w") as log:
        try:
            for command in (
                ["munged", "-F", "-f", f"--socket={home}/munge.socket", *files],
                ["slurmctld", "-D"],
                ["slurmd", "-D"],
            ):
                daemons.append(subprocess.Popen(command, stdout=log, stderr=log))
                wait_for((home / "munge.socket").exists)
            wait_for(lambda: ask("sinfo", "-h", "-o", "%t") == "idle")
            yield
        finally:
            ask("scancel", "--signal=KILL", f"--user={getpass.getuser()}")
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait(30)


# Pre-emption requeues a job outright. Before a time limit, Slurm sends USR2 and the job requeues itself.
@pytest.mark.parametrize("blow", ["scontrol requeue", "scancel --signal=USR2"])
def test_a_requeued_job_continues_to_the_same_predictions(slurm, verbs, tmp_path, blow):
    arguments = [f"data.path={verbs}", f"output={tmp_path}", "seed=0,1", "recipe.steps=1500", *TINY]
    variables = ["STUDY=cluster", "PARTITION=debug", "GPUS=0", "TIME=10", "WIDTH=2", f"VENV={sys.prefix}"]
    sweep = subprocess.Popen(
        ["make", "slurm", *variables, f"ARGS={' '.join(arguments)}"], cwd=ROOT, stdout=subprocess.PIPE, text=True
    )
    try:
        study = tmp_path / "cluster"
        wait_for(lambda: list(study.glob(f"*seed0*/{runs.RESUME}")))
        job = ask("squeue", "-h", "-o", "%F").split()[0] + "_0"
        subprocess.run([*blow.split(), job], check=True)
        wait_for(lambda: ask("squeue", "-h", "-j", job, "-o", "%T") == "PENDING")
        ask("scontrol", "hold", job)
        wait_for(lambda: predictions(study) and list(study.glob(f"*/{runs.METRICS}")))
        assert "seed0" in morph("report", study).stdout.split("Missing: ")[1]
        ask("scontrol", "release", job)
        ask("scontrol", "update", f"JobId={job}", "StartTime=now")
        printed = sweep.communicate(timeout=300)[0]
    finally:
        sweep.terminate()
    assert sweep.returncode == 0 and "Missing" not in printed and "Report:" in printed
    (continued,) = (run for run in read_runs(study) if "seed0" in run.name and run.exit_code == 0)
    assert continued.history[0]["step"] > 300
    morph("train", "-m", *arguments, "study=laptop", "wandb.mode=disabled")
    assert predictions(study) == predictions(tmp_path / "laptop")
