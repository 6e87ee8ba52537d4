"""Upload the W&B runs that a study holds offline."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from morph import runs
from morph.common.errors import MorphError, describe
from morph.sweep.tracking import ORIGIN, as_table, client_settings, is_logged_in, quieten, staging


def waiting(study: Path) -> list[Path]:
    """The folders of the runs that W&B does not have yet, or has without their tables."""
    folders = sorted(study.glob("wandb/offline-run-*"))
    return [folder for folder in folders if not _is_synced(folder) or _was_moved(folder)]


def upload(study: Path) -> list[Path]:
    """Return the folders that are still waiting."""
    folders = [folder for folder in waiting(study) if not _is_running(folder)]
    if not folders:
        return waiting(study)
    environment = {name: value for name, value in os.environ.items() if name != "WANDB_RUN_ID"}
    quieten()
    if not is_logged_in():
        raise MorphError("log in to W&B first: wandb login")
    command = [sys.executable, "-m", "wandb", "sync", *map(str, map(Path.absolute, folders))]
    own = {"WANDB_ERROR_REPORTING": "false", "WANDB_DIR": str(study.absolute())}  # The folder is for its log.
    subprocess.run(command, env=own | environment, check=False)
    for folder in folders:
        if _is_synced(folder) and _was_moved(folder):
            _send_tables(folder)
            (folder / ORIGIN).unlink()
    return waiting(study)


def _origin(folder: Path) -> dict[str, Any]:
    path = folder / ORIGIN
    return json.loads(path.read_bytes()) if path.exists() else {}


def _is_synced(folder: Path) -> bool:
    return any(folder.glob("*.wandb.synced"))


def _is_running(folder: Path) -> bool:
    """Synced now, its run would count as synced for good."""
    lock = folder.parent.parent / _origin(folder).get("job", "") / runs.LOCK
    if lock.exists():
        try:
            with FileLock(lock, blocking=False):
                pass
        except Timeout:
            return True
    return False


def _was_moved(folder: Path) -> bool:
    """W&B looks for a run's tables under the absolute path that they had, and says nothing if they are gone."""
    staged = _origin(folder).get("staging")
    return staged is not None and not Path(staged).exists() and bool(_tables(folder))


def _tables(folder: Path) -> dict[str, Path]:
    """Each is also among the run's own files, as KEY_STEP_DIGEST.table.json."""
    root = folder / "files" / "media" / "table"
    return {path.relative_to(root).as_posix().rsplit("_", 2)[0]: path for path in root.rglob("*.table.json")}


def _send_tables(folder: Path) -> None:
    import wandb

    origin = _origin(folder)
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        os.environ["WANDB_DATA_DIR"] = str(staging(Path(scratch)))
        try:
            with wandb.init(
                entity=origin["entity"],
                project=origin["project"],
                id=folder.name.rpartition("-")[2],
                resume="must",
                dir=scratch,
                mode="online",
                reinit="create_new",
                settings=client_settings(),
            ) as run:
                for key, path in _tables(folder).items():
                    stored = json.loads(path.read_bytes())
                    run.log({key: as_table(stored["columns"], stored["data"])})
        except Exception as error:
            raise MorphError(f"W&B did not take the tables of {folder}: {describe(error)}") from None
