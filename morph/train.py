"""Train one run, or with -m a sweep."""

import os
import signal
import sys
from collections.abc import Sequence

import hydra
from hydra.errors import HydraException
from omegaconf import DictConfig

from morph.common.errors import MorphError, run_command, tell
from morph.common.quoting import override
from morph.sweep.command import Command
from morph.sweep.overrides import CONF, explained
from morph.sweep.plan import make_plan
from morph.sweep.progress import watch
from morph.sweep.summary import finished_runs, summarise
from morph.sweep.sweep import begin
from morph.sweep.worker import ASSIGNED, RunsFailed, work

_HYDRA_QUESTIONS = {"-h", "--help", "--hydra-help", "-i", "--info", "--version", "-sc", "--shell-completion"}


@hydra.main(config_path=str(CONF), config_name="config", version_base="1.3")
def train(config: DictConfig) -> float:
    """Train and test one run. It returns dev accuracy, so that a sweeper can tune without seeing test."""
    return work(config)


def main() -> int:
    os.environ["HYDRA_FULL_ERROR"] = "1"  # Hydra then raises an error, where it would print a traceback and exit.
    words = sys.argv[1:]
    if _HYDRA_QUESTIONS & {word.partition("=")[0] for word in words}:
        try:
            _call_hydra([word for word in words if word not in {"-m", "--multirun"}])  # Hydra takes one mode.
        except HydraException as error:
            raise MorphError(str(error).partition("\n")[0]) from None
        return 0
    command = Command(words)
    if command.flags.cfg:
        _show(command)
        return 0
    if command.flags.resolve or command.flags.package:
        raise MorphError("--resolve and --package go with --cfg")
    return _train_and_report(command)


def _call_hydra(arguments: Sequence[str]) -> None:
    sys.argv[1:] = arguments
    train()


def _show(command: Command) -> None:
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
            _call_hydra([*shown, *command.hydra_arguments(overrides)])


def _train_and_report(command: Command) -> int:
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    before, failures = finished_runs(command.study), []
    try:
        with explained(command.composer.loader):
            if command.is_sweep:
                _call_hydra(command.sweep_arguments())
            else:
                _run_alone(command)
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


def _run_alone(command: Command) -> None:
    plan = make_plan(command.composer, [command.for_jobs])
    (job,) = plan.jobs
    if job.settings.device == "gpu":
        from morph.networks.devices import gpu_count

        gpu_count("gpu")  # It refuses, if there is none, before anything is written.
    ASSIGNED.set((job, None))
    with watch([pending.folder for pending in begin(plan)]):
        _call_hydra(command.hydra_arguments([*command.for_jobs, override("hydra.run.dir", str(job.folder.path))]))


if __name__ == "__main__":
    run_command(main)
