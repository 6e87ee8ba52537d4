"""One command of morph.train, from its arguments to its report and exit status."""

import signal
from collections.abc import Callable, Sequence

from morph.common.errors import MorphError, tell
from morph.common.quoting import override
from morph.sweep.command import Command
from morph.sweep.overrides import explained
from morph.sweep.plan import make_plan
from morph.sweep.progress import watch
from morph.sweep.summary import finished_runs, summarise
from morph.sweep.sweep import begin
from morph.sweep.worker import ASSIGNED, RunsFailed

CallHydra = Callable[[Sequence[str]], None]  # Runs the Hydra application with these arguments.


def carry_out(words: Sequence[str], call_hydra: CallHydra) -> int:
    command = Command(words)
    if command.flags.cfg:
        _show(command, call_hydra)
        return 0
    if command.flags.resolve or command.flags.package:
        raise MorphError("--resolve and --package go with --cfg")
    return _train_and_report(command, call_hydra)


def _show(command: Command, call_hydra: CallHydra) -> None:
    """Hydra shows one job, so it is asked for each job of a sweep."""
    flags = command.flags
    shown = ["--cfg", flags.cfg]
    if flags.resolve:
        shown.append("--resolve")
    if flags.package:
        shown += ["--package", flags.package]
    jobs = command.composer.grid(command.for_jobs)
    for number, overrides in enumerate(jobs[:1] if flags.cfg == "hydra" else jobs):
        print("---\n" if number else "", end="")
        with explained(command.composer.loader):
            call_hydra([*shown, *command.hydra_arguments(overrides)])


def _train_and_report(command: Command, call_hydra: CallHydra) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    before, failures = finished_runs(command.study), []
    try:
        with explained(command.composer.loader):
            if command.is_sweep:
                call_hydra(command.sweep_arguments())
            else:
                _run_alone(command, call_hydra)
    except RunsFailed as failed:
        failures = list(failed.args)
    except (KeyboardInterrupt, SystemExit):  # Lightning turns the one into the other.
        tell(f"Stopped. {command.resumption()}")
        raise KeyboardInterrupt from None
    try:
        if finished := finished_runs(command.study):
            summarise(command.study, command.tracking() if finished != before else None)
    finally:
        for failure in failures:
            tell(f"error: {failure}")
        if failures:
            tell(command.resumption())
    return 1 if failures else 0


def _run_alone(command: Command, call_hydra: CallHydra) -> None:
    plan = make_plan(command.composer, [command.for_jobs])
    (job,) = plan.jobs
    if job.settings.device == "gpu":
        from morph.networks.devices import gpu_count

        gpu_count("gpu")  # It refuses, if there is none, before anything is written.
    ASSIGNED.set((job, None))
    with watch([pending.folder for pending in begin(plan)]):
        call_hydra(command.hydra_arguments([*command.for_jobs, override("hydra.run.dir", str(job.folder.path))]))
