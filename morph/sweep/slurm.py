"""Jobs on Slurm. submitit submits and requeues them; `squeue` says when one is gone, since `sacct` may be missing."""

import getpass
import io
import math
import re
import shutil
import subprocess
import time
from collections import defaultdict
from collections.abc import Sequence
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any, cast

import submitit
from omegaconf import DictConfig, OmegaConf

from morph.common.errors import MorphError
from morph.sweep.plan import Job
from morph.sweep.worker import Lost, Outcome, Task, execute, record_failure

_LEAST_GB = 3
_CUDA_GB = 6  # Beyond the job's own: the CUDA libraries and their kernels are loaded into the host's memory too.
_LONGEST_POLL_SECONDS = 30
_ENDED = {"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED",
          "TIMEOUT", "GONE"}  # fmt: skip
_ADVICE = {
    "OUT_OF_MEMORY": "; raise hydra.launcher.mem_gb",
    "TIMEOUT": "; raise hydra.launcher.timeout_min",
}


class _Requeueable(submitit.helpers.Checkpointable):
    """submitit requeues only such a callable at its time limit."""

    def __call__(self, config_dir: str | None, packed: bytes) -> Outcome:
        return execute(config_dir, packed)


class Slurm:
    def __init__(self, options: DictConfig) -> None:
        """`options` are those of Hydra's submitit launcher."""
        self._options = cast(dict[str, Any], OmegaConf.to_container(options, resolve=True))
        del self._options["_target_"]
        self._folder = self._options.pop("submitit_folder")
        self._most_requeues = self._options.pop("max_num_timeout")

    def check(self, jobs: Sequence[Job]) -> None:
        if not shutil.which("sbatch"):
            raise MorphError("there is no Slurm here (sbatch was not found)")
        for option in ("nodes", "tasks_per_node"):
            if self._options[option] != 1:
                raise MorphError(f"hydra.launcher.{option} must be 1: a run is one process")

    def run(self, tasks: Sequence[Task], is_retry: bool) -> list[Outcome]:
        submitted: dict[int, Any] = {}
        try:
            previous = None
            for array in self.arrays([task.job for task in tasks], _largest_array()):
                jobs = self._submit([tasks[index] for index in array], after=previous)
                submitted |= dict(zip(array, jobs, strict=True))
                previous = _array_id(jobs[0])
            return self._wait([(task.job, submitted[index]) for index, task in enumerate(tasks)])
        except BaseException:
            if submitted:
                arrays = set(map(_array_id, submitted.values()))
                _ask("scancel", "--state=PENDING", *arrays)
                _ask("scancel", "--signal=KILL", *arrays)  # submitit's jobs ignore SIGTERM.
            raise

    def arrays(self, jobs: Sequence[Job], largest: int) -> list[list[int]]:
        """The jobs' indices, divided so that an array's jobs ask for the same."""
        alike = defaultdict(list)
        for index, job in enumerate(jobs):
            alike[str(self.parameters(job))].append(index)
        return [own[start : start + largest] for own in alike.values() for start in range(0, len(own), largest)]

    def parameters(self, job: Job) -> dict[str, Any]:
        """What the user asked of Slurm, and what the job needs where they did not say."""
        asked = {key: value for key, value in self._options.items() if value is not None}
        flags = {key.replace("-", "_"): value for key, value in (asked | asked["additional_parameters"]).items()}
        if not flags.keys() & {"cpus_per_task", "cpus_per_gpu"}:
            asked["cpus_per_task"] = job.settings.threads
        if not flags.keys() & {"mem_gb", "mem", "mem_per_cpu", "mem_per_gpu"}:  # Slurm takes only one of them.
            has_gpu = "gpu" in str(flags.get("gres")) or any(key.startswith("gpus") for key in flags)
            needed = max(_LEAST_GB, math.ceil(1.5 * job.memory / 2**30))
            asked["mem_gb"] = needed + (_CUDA_GB if has_gpu or job.settings.device == "gpu" else 0)
        # Some clusters requeue a pre-empted job only if it says that it may be.
        requeue = {} if "no_requeue" in flags else {"requeue": True}
        return asked | {"additional_parameters": requeue | asked["additional_parameters"]}

    def _submit(self, tasks: Sequence[Task], after: str | None) -> list[Any]:
        parameters = self.parameters(tasks[0].job)
        if after:  # One array at a time, so that array_parallelism holds for the whole sweep.
            parameters["additional_parameters"]["dependency"] = f"afterany:{after}"
        executor = submitit.AutoExecutor(self._folder, cluster="slurm", slurm_max_num_timeout=self._most_requeues)
        general = {"name", "timeout_min", "mem_gb", "nodes", "cpus_per_task", "gpus_per_node", "tasks_per_node"}
        executor.update_parameters(
            **{key if key in general else f"slurm_{key}": value for key, value in parameters.items()}
        )
        try:
            with redirect_stderr(io.StringIO()):  # submitit prints the reason as well as raising it.
                return executor.map_array(_Requeueable(), *zip(*(task.pack() for task in tasks), strict=True))
        except RuntimeError as error:
            raise MorphError(f"Slurm refused the jobs: {error}") from None

    def _wait(self, jobs: Sequence[tuple[Job, Any]]) -> list[Outcome]:
        outcomes: dict[int, Outcome] = {}
        before: dict[str, str] = {}
        started, next_poll = time.monotonic(), 0.0
        while len(outcomes) < len(jobs):
            time.sleep(1)
            elapsed = time.monotonic() - started
            states = None
            if elapsed >= next_poll:
                states, next_poll = _states(), elapsed + min(_LONGEST_POLL_SECONDS, elapsed / 20)
            for index, (job, submitted) in enumerate(jobs):
                if index in outcomes:
                    continue
                if submitted.paths.result_pickle.exists():
                    outcomes[index] = _result(job, submitted)
                elif states is not None:
                    # A job on its way back into the queue looks ended for a moment, so it must be seen so twice.
                    last, state = before.get(submitted.job_id), states.get(submitted.job_id, "GONE")
                    before[submitted.job_id] = state
                    if last in _ENDED and state in _ENDED:
                        outcomes[index] = self._lost(last, submitted.paths.stderr)
        return [outcomes[index] for index in range(len(jobs))]

    def _lost(self, state: str, log: Path) -> Lost:
        cause = f"Slurm ended its job as {state}{_ADVICE.get(state, '')} (log: {log})"
        return Lost(cause, {"CANCELLED": 0, "PREEMPTED": self._most_requeues}.get(state, 1))


def _result(job: Job, submitted: Any) -> Outcome:
    try:
        return submitted.result()
    except RuntimeError:
        return record_failure(job, f"its job broke down outside the run (log: {submitted.paths.stderr})")


def _array_id(submitted: Any) -> str:
    return submitted.job_id.partition("_")[0]


def _ask(*command: str) -> str | None:
    """None if Slurm does not answer."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    return None if done.returncode else done.stdout


def _states() -> dict[str, str] | None:
    """Of the user's jobs, by id. Slurm forgets one some minutes after it ends."""
    flags = ["--noheader", "--array", "--all", "--states=all", f"--user={getpass.getuser()}", "--format=%i %T"]
    listing = _ask("squeue", *flags)
    return None if listing is None else dict(re.findall(r"^(\S+) (\S+)", listing, re.MULTILINE))


def _largest_array() -> int:
    limits = re.findall(r"(?:MaxArraySize *= *|max_array_tasks=)(\d+)", _ask("scontrol", "show", "config") or "")
    return max(1, min(map(int, limits), default=1001))
