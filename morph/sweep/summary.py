"""How a command that trains ends: with the study's report, on disk and in W&B."""

import shlex
from pathlib import Path

from morph import runs
from morph.common.errors import tell
from morph.sweep.settings import Settings
from morph.sweep.tracking import Tracker, take_trouble
from morph.sweep.uploads import waiting


def finished_runs(study: Path) -> dict[Path, int]:
    """With the time at which each finished, so that a run made again is told from the one before."""
    return {path.parent: path.stat().st_mtime_ns for path in study.glob(f"*/{runs.METRICS}")}


def summarise(study: Path, settings: Settings | None) -> None:
    """Without `settings`, as when no run is new, nothing goes to W&B."""
    from morph.analysis.diagnosis import diagnose
    from morph.analysis.study import load_study
    from morph.reporting.publish import publish

    diagnosis, directory = diagnose(load_study(study)), study / "report"
    publish(diagnosis, directory)
    if settings:
        tracker = Tracker(settings, study, "summary", "summary", {"runs": len(finished_runs(study))})
        for name, table in diagnosis.tables.items():
            rows = (list(row.values()) for row in table.to_dict("records"))  # As plain values, with None for NA.
            tracker.log_table(f"report/{name}", list(table.columns), rows)
        for path in sorted(directory.glob("*.png")):
            tracker.log_image(f"figures/{path.stem}", path)
        tracker.finish()
    if trouble := take_trouble(study):
        tell(f"note: results are on disk, but W&B had trouble: {trouble}")
    if waiting(study):
        print(f"W&B runs are waiting offline. To upload: python -m morph.sync {shlex.quote(str(study))}")
