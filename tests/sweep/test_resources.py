"""How many workers a machine gets, and what a job asks of Slurm."""

import dataclasses

import pytest

from morph import MorphError
from morph.sweep import capacity
from morph.sweep.command import Command
from morph.sweep.slurm import Slurm
from tests.helpers import plan

MB = 1 << 20


@pytest.fixture(scope="module")
def jobs(verbs):
    return plan(f"data.path={verbs}", "device=cpu", "threads=2,4", "seed=range(3)").jobs


def slurm(*options):
    given = [f"hydra.launcher.{option}" for option in options]
    return Slurm(Command(["-m", "hydra/launcher=slurm", *given]).composer.master.hydra.launcher)


def test_workers_are_sized_by_the_largest_job(verbs, monkeypatch):
    small, large = plan(f"data.path={verbs}", "device=cpu", "recipe=compact,paper").jobs
    monkeypatch.setattr(capacity.joblib, "cpu_count", lambda: 64)
    monkeypatch.setattr(capacity, "available_memory", lambda: 3 * large.memory)
    assert large.memory >= 1300 * MB
    assert capacity.local_workers([small]) > capacity.local_workers([small, large]) == 3
    monkeypatch.setattr(capacity, "available_memory", lambda: 0)
    assert capacity.local_workers([large]) == 1


@pytest.mark.parametrize(
    "files",
    [
        {
            "proc/self/cgroup": "0::/job/step\n",
            "sys/fs/cgroup/job/step/memory.max": "max\n",
            "sys/fs/cgroup/job/memory.max": 100 * MB,
            "sys/fs/cgroup/job/memory.current": 90 * MB,
            "sys/fs/cgroup/job/memory.stat": f"anon 1\ninactive_file {20 * MB}\n",
        },
        {
            "proc/self/cgroup": "5:cpu,cpuacct:/docker/a\n4:memory:/docker/a\n",
            "sys/fs/cgroup/memory/memory.limit_in_bytes": 100 * MB,
            "sys/fs/cgroup/memory/memory.usage_in_bytes": 90 * MB,
            "sys/fs/cgroup/memory/memory.stat": f"total_inactive_file {20 * MB}\n",
        },
    ],
)
def test_a_containers_limit_binds_and_cached_files_do_not(tmp_path, files):
    assert capacity.available_memory(tmp_path) > 30 * MB
    for name, content in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(str(content))
    assert capacity.available_memory(tmp_path) == 30 * MB


def test_each_job_asks_for_its_own_threads_in_arrays_within_the_limit(jobs):
    cluster = slurm()
    assert [cluster.parameters(job)["cpus_per_task"] for job in jobs] == [2, 2, 2, 4, 4, 4]
    assert cluster.arrays(jobs, largest=2) == [[0, 1], [2], [3, 4], [5]]
    assert cluster.parameters(jobs[0])["additional_parameters"] == {"requeue": True}


def test_memory_is_asked_for_once_and_grows_with_the_job_and_a_gpu(jobs):
    job = jobs[0]
    assert slurm().parameters(job)["mem_gb"] == 3
    assert slurm().parameters(dataclasses.replace(job, memory=4096 * MB))["mem_gb"] == 6
    assert slurm("gres=gpu:1").parameters(job)["mem_gb"] == 9
    assert slurm("mem_gb=5").parameters(job)["mem_gb"] == 5
    assert "mem_gb" not in slurm("mem_per_cpu=2G").parameters(job)


def test_a_run_is_one_process(jobs, monkeypatch):
    monkeypatch.setattr("shutil.which", lambda name: name)
    with pytest.raises(MorphError, match="nodes must be 1"):
        slurm("nodes=2").check(jobs)
