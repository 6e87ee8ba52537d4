"""What morph's sweeper and launchers do: plan, run what is unfinished, and try a lost job again."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Protocol

from filelock import FileLock, Timeout
from hydra.core.utils import JobReturn, JobStatus
from hydra.plugins.launcher import Launcher
from hydra.types import HydraContext, TaskFunction
from omegaconf import DictConfig

from morph import runs
from morph.common.errors import MorphError, describe, tell
from morph.common.quoting import override
from morph.runs.folder import RunFolder
from morph.sweep.overrides import Composer
from morph.sweep.paid import request_notes
from morph.sweep.plan import Job, Plan, make_plan
from morph.sweep.progress import watch
from morph.sweep.worker import Lost, Outcome, RunsFailed, Task, dev_accuracy, outcome_of, record_failure


class Backend(Protocol):
    def check(self, jobs: Sequence[Job]) -> None:
        """Refuse jobs that cannot run here, before anything is written."""

    def run(self, tasks: Sequence[Task], is_retry: bool) -> list[Outcome]:
        """Run the tasks, and leave no process behind."""


class Sweep:
    def __init__(self, context: HydraContext, function: TaskFunction, master: DictConfig) -> None:
        self._context, self._function = context, function
        self._composer = Composer(context.config_loader, master)

    def run_grid(self, arguments: Sequence[str], launcher: Launcher) -> None:
        plan = make_plan(self._composer, self._composer.grid(arguments))
        if hasattr(launcher, "backend"):
            outcomes = list(self._run(plan, launcher.backend(), 0).values())
        else:
            outcomes = _run_elsewhere(plan, launcher)
        if failures := [outcome.args[0] for outcome in outcomes if isinstance(outcome, RunsFailed)]:
            raise RunsFailed(*failures)

    def run_batch(self, job_overrides: Sequence[Sequence[str]], first_number: int, backend: Backend) -> list[JobReturn]:
        plan = make_plan(self._composer, job_overrides)
        outcomes = self._run(plan, backend, first_number)
        returns = []
        for job in plan.requested:
            outcome = outcomes[job.folder] if job.folder in outcomes else dev_accuracy(job)
            status = JobStatus.FAILED if isinstance(outcome, RunsFailed) else JobStatus.COMPLETED
            returns.append(JobReturn(overrides=job.overrides, working_dir=str(job.folder.path), status=status))
            returns[-1].return_value = outcome
        return returns

    def _run(self, plan: Plan, backend: Backend, first_number: int) -> dict[RunFolder, Outcome]:
        tasks = [
            Task(job, number, self._composer.compose(job.overrides), self._context, self._function)
            for number, job in enumerate(begin(plan, backend), first_number)
        ]
        outcomes: dict[RunFolder, Outcome] = {}
        with watch([task.job.folder for task in tasks]):
            retries = 0
            while tasks:
                ended = list(zip(tasks, backend.run(tasks, is_retry=retries > 0), strict=True))
                tasks = []
                for task, outcome in ended:
                    if not isinstance(outcome, Lost):
                        outcomes[task.job.folder] = outcome
                    elif task.job.folder.finished:
                        outcomes[task.job.folder] = dev_accuracy(task.job)
                    elif retries < outcome.retries:
                        tell(f"note: {task.job.folder.path.name} was lost, and is tried again: {outcome.cause}")
                        tasks.append(task)
                    else:
                        outcomes[task.job.folder] = record_failure(task.job, outcome.cause)
                retries += 1
        return outcomes


def begin(plan: Plan, backend: Backend | None = None) -> list[Job]:
    """Make the folders of the jobs that are unfinished or damaged, and return those jobs."""
    damage = {job.folder: _damage(job) for job in plan.jobs if job.folder.finished}
    pending = [job for job in plan.jobs if job.folder not in damage or damage[job.folder]]
    if pending and backend:
        backend.check(pending)
    for note in [*plan.notes, *request_notes(pending)]:
        tell(f"note: {note}")
    for job in pending:
        job.folder.path.mkdir(parents=True, exist_ok=True)
        # A folder that is locked is in another sweep's hands.
        with suppress(Timeout), FileLock(job.folder.path / runs.LOCK, blocking=False):
            if job.folder.finished and (fault := _damage(job)):
                tell(f"note: in {job.folder.path.name}, {fault}; its files are now in {job.folder.set_aside()}")
            if not job.folder.finished:
                job.folder.write_config(job.config())
                (job.folder.path / runs.STATUS).unlink(missing_ok=True)
    tell(f"{plan.study}: {len(pending)} to run, {len(plan.jobs) - len(pending)} already finished")
    return pending


def _damage(job: Job) -> str | None:
    if fault := job.folder.damage(with_model=True):
        return fault
    with suppress(MorphError):  # Cut while its run trained, the file would have a matching checksum.
        if job.folder.config().get("identity") == job.identity:
            return None
    return f"{runs.CONFIG} is damaged"


def _run_elsewhere(plan: Plan, launcher: Launcher) -> list[Outcome]:
    """Any Hydra launcher will do, though one that loses a worker gives up all its jobs."""
    pending = begin(plan)
    if not pending:
        return []
    overrides = [[*job.overrides, override("hydra.sweep.subdir", job.folder.path.name)] for job in pending]
    with watch([job.folder for job in pending]):
        try:
            returns = launcher.launch(overrides, initial_job_idx=0)
        except Exception as error:
            raise RunsFailed(f"the launcher stopped: {describe(error)}") from None
    return [outcome_of(returned, job) for returned, job in zip(returns, pending, strict=True)]
