"""What a launcher calls: run one job under its lock, and record a failure instead of raising it."""

import gc
import os
import re
import signal
import threading
import time
import traceback
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import NamedTuple

from filelock import FileLock
from hydra.core.hydra_config import HydraConfig
from omegaconf import DictConfig

from morph import runs
from morph.common.allocator import reuse_freed_memory
from morph.common.errors import describe
from morph.sweep.plan import Job
from morph.sweep.tracking import Tracker
from morph.training.imports import import_lightning


class Outcome(NamedTuple):
    failure: str | None = None
    tracking_trouble: str | None = None


@dataclass(frozen=True)
class Worker:
    jobs: list[Job]
    sweep_pid: int | None  # These two are set when the workers share the sweep's machine.
    gpu_slots: Path | None

    def __call__(self, config: DictConfig) -> Outcome:
        job = self.jobs[HydraConfig.get().job.num]
        if self.sweep_pid not in (None, os.getpid()):
            _follow(self.sweep_pid)
        with FileLock(job.folder.path / ".lock"):  # Another sweep may be running the same job.
            return Outcome() if job.folder.finished else self.attempt(job)

    def attempt(self, job: Job) -> Outcome:
        folder = job.folder.path
        for partial in folder.glob(".*.partial"):
            if runs.CONFIG not in partial.name:  # A sweep that is starting writes that one, without the lock.
                partial.unlink(missing_ok=True)
        config = job.labels | {"seed": job.settings.seed, "condition": job.condition(), "settings": job.identity}
        tracker = Tracker(job.settings, folder.parent, folder.name, "train", config)
        try:
            self._run(job, tracker)
        except Exception as error:
            failure = describe(error)
            tracker.finish(re.sub(r"(?<!\w)/(?:[^\s/]+/)+", "", failure))  # Without the machine's paths.
            with suppress(OSError):  # If the disk is full, the sweep still hears the cause.
                job.folder.set_status(cause=failure, traceback=traceback.format_exc())
            return Outcome(failure, tracker.trouble)
        except BaseException:
            tracker.finish("interrupted")
            raise
        for name in (runs.RESUME, runs.STATUS):
            (folder / name).unlink(missing_ok=True)
        tracker.finish()
        return Outcome(None, tracker.trouble)

    def _run(self, job: Job, tracker: Tracker) -> None:
        reuse_freed_memory()
        gc.collect()  # Lightning leaves the last run's tensors and examples in reference cycles.
        import_lightning()
        from morph.sweep.devices import claim
        from morph.sweep.run import run

        with claim(job.settings.device, self.gpu_slots) as device:
            run(job, device, tracker)


@cache
def _follow(sweep_pid: int) -> None:
    """Leave Ctrl-C to the sweep, which stops its workers, and die if it is killed before it can."""

    def watch() -> None:
        while os.getppid() == sweep_pid:
            time.sleep(0.2)
        os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=watch, daemon=True).start()
