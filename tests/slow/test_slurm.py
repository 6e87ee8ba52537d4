"""A real one-node Slurm on loopback."""

import getpass
import os
import socket
import subprocess
import sys

import pytest

from morph import runs
from tests.helpers import OWN, ROOT, TINY, command, morph, predictions, wait_for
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
MaxArraySize=2
JobRequeue=0
PreemptType=preempt/partition_prio
PreemptMode=REQUEUE
SchedulerParameters=sched_interval=1,batch_sched_delay=0
PartitionName=debug Nodes=ALL Default=YES State=UP PriorityTier=1
PartitionName=harsh Nodes=ALL State=UP PriorityTier=1 PreemptMode=CANCEL
PartitionName=urgent Nodes=ALL State=UP PriorityTier=2
"""


def ask(*words):
    return subprocess.run(words, capture_output=True, text=True).stdout.strip()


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
            for daemon in (
                ["munged", "-F", "-f", f"--socket={home}/munge.socket", *files],
                ["slurmctld", "-D"],
                ["slurmd", "-D"],
            ):
                daemons.append(subprocess.Popen(daemon, stdout=log, stderr=log))
                wait_for((home / "munge.socket").exists)
            wait_for(lambda: ask("sinfo", "-h", "-o", "%t") == "idle")
            yield
        finally:
            ask("scancel", "--signal=KILL", f"--user={getpass.getuser()}")
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait(30)


# Slurm can requeue a job outright. Before a time limit, Slurm sends USR2 and the job requeues itself.
@pytest.mark.parametrize("blow", ["scontrol requeue", "scancel --signal=USR2"])
def test_a_requeued_job_continues_to_the_same_predictions(slurm, verbs, tmp_path, blow):
    arguments = [f"data.path={verbs}", f"output={tmp_path}", "seed=0,1", "recipe.steps=1500", *TINY]
    variables = ["STUDY=cluster", "PARTITION=debug", "GPUS=0", "TIME=10", "WIDTH=2", f"VENV={sys.prefix}"]
    sweep = subprocess.Popen(
        ["make", "slurm", *variables, f"ARGS={' '.join(arguments)}"], cwd=ROOT, stdout=subprocess.PIPE, text=True
    )
    try:
        study = tmp_path / "cluster"
        wait_for(lambda: list(study.glob(f"*seed0*/{runs.RESUME}")), seconds=300)
        job = ask("squeue", "-h", "-o", "%F").split()[0] + "_0"
        subprocess.run([*blow.split(), job], check=True)
        wait_for(lambda: ask("squeue", "-h", "-j", job, "-o", "%T") == "PENDING")
        ask("scontrol", "hold", job)
        wait_for(lambda: predictions(study) and list(study.glob(f"*/{runs.METRICS}")), seconds=300)
        assert "seed0" in morph("report", study).stdout.split("Missing: ")[1]
        ask("scontrol", "release", job)
        ask("scontrol", "update", f"JobId={job}", "StartTime=now")
        printed = sweep.communicate(timeout=300)[0]
    finally:
        sweep.terminate()
    assert sweep.returncode == 0 and "Missing" not in printed and "Report:" in printed
    (continued,) = (run for run in read_runs(study) if "seed0" in run.name and run.exit_code == 0)
    assert continued.name.endswith("(part 2)") and continued.history[0]["step"] > 1
    morph("train", "-m", *arguments, "study=laptop", "wandb.mode=disabled")
    assert predictions(study) == predictions(tmp_path / "laptop")


@pytest.fixture
def own_sweep(slurm, verbs, tmp_path, monkeypatch):
    """A learner that lies beside its configuration, and takes orders from files named after a seed."""
    monkeypatch.setenv("ORDERS", str(tmp_path))
    where = [f"data.path={verbs}", f"output={tmp_path}", "study=s", "wandb.mode=disabled"]
    return ["-m", "--config-dir", OWN, "model=mine", "hydra/launcher=slurm", *where]


def test_a_refusal_gives_slurms_reason(own_sweep):
    said = morph("train", *own_sweep, "hydra.launcher.partition=absent", status=2).stderr
    assert said.splitlines()[-1].startswith("error: Slurm refused the jobs:") and "invalid partition" in said
    assert "memory" not in said


def test_a_sweep_goes_in_several_arrays_and_sees_killed_jobs_without_sacct(own_sweep, tmp_path):
    assert subprocess.run(["sacct"], capture_output=True).returncode != 0
    (tmp_path / "seed0").write_text("die once")
    (tmp_path / "seed1").write_text("die")
    said = morph("train", *own_sweep, "seed=0,1,2", "threads=1,2", "hydra.launcher.mem_per_cpu=1G", status=1).stderr
    failed = [line for line in said.splitlines() if line.startswith("error:")]
    assert len(failed) == 2 and all("seed1" in line and "Slurm ended its job as FAILED" in line for line in failed)
    assert len(predictions(tmp_path / "s")) == 4
    asked = ask("squeue", "--noheader", "--array", "--states=COMPLETED", "--format=%c").split()
    assert sorted(asked) == ["1", "1", "2", "2"]


@pytest.mark.parametrize("partition", ["debug", "harsh"], ids=["requeued", "cancelled"])
def test_a_preempted_job_runs_again(own_sweep, tmp_path, partition):
    (tmp_path / "seed0").write_text("wait")
    sweep = subprocess.Popen(command("train", *own_sweep, f"hydra.launcher.partition={partition}"))
    try:
        wait_for(lambda: list(tmp_path.glob("s/*/waiting")))
        job = ask("squeue", "-h", "-o", "%i")
        subprocess.run(["srun", "--partition=urgent", "--cpus-per-task=2", "true"], check=True, timeout=120)
        assert not predictions(tmp_path / "s")
        (tmp_path / "seed0").unlink()
        ask("scontrol", "update", f"JobId={job}", "StartTime=now")  # A requeued job is held back for a while.
        assert sweep.wait(300) == 0 and predictions(tmp_path / "s")
    finally:
        sweep.terminate()
    jobs = ask("squeue", "-h", "--states=all", "--name=morph", "-o", "%T").split()
    assert sorted(jobs) == (["COMPLETED"] if partition == "debug" else ["COMPLETED", "PREEMPTED"])


def test_ctrl_c_cancels_the_jobs_that_run_and_those_that_wait(own_sweep, tmp_path):
    (tmp_path / "seed0").write_text("wait")
    sweep = subprocess.Popen(command("train", *own_sweep, "seed=0,1,2", "hydra.launcher.array_parallelism=1"))
    try:
        wait_for(lambda: list(tmp_path.glob("s/*/waiting")))
    finally:
        sweep.terminate()
    assert sweep.wait(60) == 130
    wait_for(lambda: not ask("squeue", "-h"), seconds=30)
    assert not predictions(tmp_path / "s")
