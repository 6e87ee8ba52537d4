"""A sweep from start to end: plan, run what is unfinished, report."""

import shlex
from pathlib import Path

from morph import runs
from morph.common.errors import MorphError, tell
from morph.common.quoting import for_shell, override
from morph.sweep.launch import launch, launcher_kind, local_workers
from morph.sweep.overrides import Composer
from morph.sweep.plan import Plan, make_plan
from morph.sweep.tracking import Tracker


def sweep(composer: Composer, command: list[str]) -> int:
    plan = make_plan(composer.jobs())
    pending = [job for job in plan.jobs if not job.folder.finished]
    is_local = pending and launcher_kind(composer) != "SlurmLauncher"
    workers = local_workers([job.settings for job in pending]) if is_local else 1
    for note in plan.notes:
        tell(f"note: {note}")
    tell(f"{plan.study}: {len(pending)} to run, {len(plan.jobs) - len(pending)} already finished")
    for job in pending:
        job.folder.write_config(job.config())
        (job.folder.path / runs.STATUS).unlink(missing_ok=True)
    if not any(argument.startswith("study=") for argument in command):
        command = [*command, override("study", plan.study.name)]
    resume = "To continue: python -m morph.train " + " ".join(map(for_shell, command))
    try:
        outcomes = launch(composer, pending, workers) if pending else []
    except (KeyboardInterrupt, MorphError):
        tell(f"Stopped. {resume}")
        raise
    failures = [(job, outcome.failure) for job, outcome in zip(pending, outcomes, strict=True) if outcome.failure]
    troubles = [outcome.tracking_trouble for outcome in outcomes]
    try:
        if any(job.folder.finished for job in plan.jobs):
            troubles.append(_report(plan, track=bool(pending)))
    finally:
        if trouble := next(filter(None, troubles), None):
            tell(f"note: results are on disk, but W&B had trouble: {trouble}")
        for job, failure in failures:
            tell(f"error: {job.folder.path.name} failed: {failure}")
        if failures:
            tell(resume)
    return 1 if failures else 0


def _report(plan: Plan, track: bool) -> str | None:
    from morph.analysis.diagnosis import diagnose
    from morph.analysis.study import load_study
    from morph.reporting.publish import publish

    diagnosis, directory = diagnose(load_study(plan.study)), plan.study / "report"
    publish(diagnosis, directory)
    if not track:
        return None
    tracker = Tracker(plan.jobs[0].settings, plan.study, "summary", "summary", {"runs": len(plan.jobs)})
    for name, table in diagnosis.tables.items():
        tracker.log_table(f"report/{name}", list(table.columns), table.astype(object).itertuples(index=False))
    for path in sorted(directory.glob("*.png")):
        tracker.log_image(f"figures/{path.stem}", path)
    tracker.finish()
    if any(Path(plan.study, "wandb").glob("offline-run-*")):
        print(f"W&B is offline. To upload: wandb sync {shlex.quote(str(plan.study / 'wandb'))}/offline-run-*")
    return tracker.trouble
