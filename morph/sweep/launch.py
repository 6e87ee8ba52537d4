"""Hand unfinished jobs to Hydra's launcher, and leave no worker behind."""

import os
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import joblib
import psutil

from morph.common.errors import MorphError, describe
from morph.common.quoting import override
from morph.sweep.overrides import Composer
from morph.sweep.plan import Job
from morph.sweep.progress import watch
from morph.sweep.settings import Settings
from morph.sweep.worker import Outcome, Worker

_WORKER_BYTES = 700 << 20


def launcher_kind(composer: Composer) -> str:
    return str(composer.master.hydra.launcher._target_).rpartition(".")[2]


def local_workers(settings: Sequence[Settings]) -> int:
    """As many as the cores, the memory and any GPUs allow."""
    first = settings[0]
    workers = min(
        joblib.cpu_count() // max(job.threads for job in settings), psutil.virtual_memory().total // _WORKER_BYTES
    )
    if first.device == "gpu" or (first.device == "auto" and shutil.which("nvidia-smi")):
        from morph.sweep.devices import gpu_count  # It imports torch, which takes seconds.

        workers = min(workers, gpu_count(first.device) * first.runs_per_gpu or workers)
    return max(1, min(workers, len(settings)))


def launch(composer: Composer, jobs: list[Job], workers: int) -> list[Outcome]:
    study, kind = jobs[0].folder.path.parent, launcher_kind(composer)
    slurm_name = f"morph-{os.urandom(3).hex()}"
    defaults = {
        "JoblibLauncher": [f"hydra.launcher.n_jobs={workers}", "hydra.launcher.batch_size=1"],
        "SlurmLauncher": [f"hydra.launcher.name={slurm_name}"],
    }.get(kind, [])
    if kind == "SlurmLauncher" and not shutil.which("sbatch"):
        raise MorphError("there is no Slurm here (sbatch was not found)")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    with tempfile.TemporaryDirectory() as slots, watch([job.folder for job in jobs]):
        worker = Worker(jobs, os.getpid(), Path(slots)) if kind == "JoblibLauncher" else Worker(jobs, None, None)
        launcher = composer.launcher(worker, [override("hydra.sweep.dir", str(study)), *defaults])
        try:
            # Each job carries its checked settings, so the launcher has no overrides to apply.
            returns = launcher.launch([[] for _ in jobs], initial_job_idx=0)
        except (KeyboardInterrupt, SystemExit):  # Lightning turns the one into the other.
            if kind == "SlurmLauncher":
                subprocess.run(["scancel", "--signal=KILL", f"--name={slurm_name}"], check=False)
            _kill_workers()
            raise KeyboardInterrupt from None
        except Exception as error:
            _kill_workers()
            raise MorphError(
                f"the launcher lost a job, which may have run out of memory ({describe(error)[:300]})"
            ) from None
    return [_outcome(job_return._return_value) for job_return in returns]


def _outcome(returned: object) -> Outcome:
    return returned if isinstance(returned, Outcome) else Outcome(describe(returned))  # type: ignore[arg-type]


def _kill_workers() -> None:
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            if not any("resource_tracker" in word for word in child.cmdline()):  # It tidies up, then ends by itself.
                child.kill()
