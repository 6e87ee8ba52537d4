"""What happens wherever a job runs: under its lock, in Hydra's own job context, with any failure recorded."""

import copy
import gc
import io
import sys
import traceback
from contextlib import redirect_stderr, suppress
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import cloudpickle
from filelock import FileLock
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.utils import JobReturn, run_job, setup_globals
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig, OmegaConf, flag_override

from morph import runs
from morph.common.allocator import reuse_freed_memory
from morph.common.errors import MorphError, describe
from morph.sweep.overrides import Composer
from morph.sweep.plan import Job, make_plan
from morph.sweep.tracking import Tracker


class RunsFailed(MorphError):
    """Each argument is a line that names a run and why it failed."""


class Lost(NamedTuple):
    """A job whose process ended without an answer."""

    cause: str
    retries: int = 1


Outcome = float | RunsFailed | Lost  # The float is dev accuracy.

# The job as it was checked, which files edited since then cannot change, and where workers keep count of the GPUs.
ASSIGNED: ContextVar[tuple[Job, Path | None] | None] = ContextVar("assigned", default=None)


@dataclass(frozen=True)
class Task:
    """A job with all that Hydra needs to run it in another process."""

    job: Job
    number: int
    config: DictConfig
    context: HydraContext
    function: TaskFunction

    def pack(self) -> tuple[str | None, bytes]:
        """The arguments of `execute`."""
        return self.job.config_dir, cloudpickle.dumps(self)


def execute(config_dir: str | None, packed: bytes, gpu_slots: Path | None = None) -> Outcome:
    _reach(config_dir)  # Before unpickling, which may import a callback of the user's.
    task: Task = cloudpickle.loads(packed)
    setup_globals()
    config = copy.deepcopy(task.config)
    with flag_override(config.hydra, "readonly", False):
        config.seed = task.job.settings.seed
        config.hydra.overrides.task = task.job.overrides
        config.hydra.job.id, config.hydra.job.num = str(task.number), task.number
        config.hydra.sweep.subdir = task.job.folder.path.name
    ASSIGNED.set((task.job, gpu_slots))
    returned = run_job(
        hydra_context=task.context,
        task_function=task.function,
        config=config,
        job_dir_key="hydra.sweep.dir",
        job_subdir_key="hydra.sweep.subdir",
    )
    return outcome_of(returned, task.job)


def outcome_of(returned: JobReturn, job: Job) -> Outcome:
    try:
        with redirect_stderr(io.StringIO()):  # Hydra announces a failure as it raises it.
            return returned.return_value
    except RunsFailed as failure:
        return failure
    except Exception as error:
        return record_failure(job, describe(error))


def work(config: DictConfig) -> float:
    """Run the job that Hydra composed, unless it is finished, and return its dev accuracy."""
    job, gpu_slots = ASSIGNED.get() or (_plan_alone(), None)
    job.folder.path.mkdir(parents=True, exist_ok=True)
    with FileLock(job.folder.path / runs.LOCK):  # Another sweep may be running the same job.
        if not job.folder.finished:
            attempt(job, gpu_slots)
    return dev_accuracy(job)


def dev_accuracy(job: Job) -> float:
    return job.folder.facts()["metrics"]["dev/accuracy"]


def attempt(job: Job, gpu_slots: Path | None = None) -> None:
    for partial in job.folder.path.glob(".*.partial"):
        partial.unlink()
    job.folder.write_config(job.config())
    config = job.labels | {"seed": job.settings.seed, "condition": job.condition(), "settings": job.identity}
    tracker = Tracker(job.settings, job.folder.path.parent, job.folder.path.name, "train", config)
    try:
        reuse_freed_memory()
        gc.collect()  # Lightning leaves the last run's tensors and examples in reference cycles.
        from morph.sweep.devices import claim
        from morph.sweep.run import run

        with claim(job.settings.device, gpu_slots) as device:
            run(job, device, tracker)
    except Exception as error:
        tracker.finish(error)
        cause = str(error) if isinstance(error, MorphError) else describe(error)  # morph's may quote a program's lines.
        raise record_failure(job, cause, traceback.format_exc()) from None
    except BaseException as interruption:
        tracker.finish(interruption)
        raise
    for name in (runs.RESUME, runs.STATUS):
        (job.folder.path / name).unlink(missing_ok=True)
    tracker.finish()


def record_failure(job: Job, cause: str, trace: str = "") -> RunsFailed:
    with suppress(OSError):  # If the disk is full, the sweep still hears the cause.
        job.folder.set_status(cause=cause, traceback=trace)
    return RunsFailed(f"{job.folder.path.name} failed: {cause}")


def _plan_alone() -> Job:
    """Another launcher than morph's hands over no checked job."""
    settings = HydraConfig.get()
    for source in settings.runtime.config_sources:
        if source.provider == "command-line":
            _reach(source.path)
    composer = Composer(GlobalHydra.instance().config_loader(), OmegaConf.create({"hydra": settings}))
    overrides = OmegaConf.to_container(OmegaConf.create(settings.overrides.task))
    (job,) = make_plan(composer, [overrides]).jobs  # type: ignore[list-item]
    if settings.sweep.subdir not in {".", job.folder.path.name}:
        raise MorphError("the data or the configuration changed after the sweep began")
    return job


def _reach(folder: str | None) -> None:
    if folder and folder not in sys.path:
        sys.path.append(folder)
