"""Weights & Biases. Results are on disk regardless, so trouble here is noted and never raised."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from morph.common.errors import describe
from morph.common.storage import is_missing
from morph.sweep.settings import Settings

ERROR_TABLE = "test/errors"
_PATIENCE_SECONDS = 20
# Metrics and config leave the machine; its name, paths, hardware, console and code do not.
_PRIVATE: dict[str, Any] = {
    "host": "",
    "username": "",
    "program": "morph",
    "program_abspath": "morph",
    "program_relpath": "morph",
    "console": "off",
    "save_code": False,
    "disable_code": True,
    "disable_git": True,
    "x_disable_meta": True,
    "x_disable_stats": True,
    "x_disable_machine_info": True,
    "x_save_requirements": False,
}


class Tracker:
    _may_be_online = True  # A worker waits for an unreachable service once, not before every run.

    def __init__(self, settings: Settings, study: Path, name: str, job_type: str, config: Mapping[str, Any]) -> None:
        self.trouble: str | None = None
        self._run: Any = None
        mode = os.environ.get("WANDB_MODE", "auto") if settings.wandb.mode == "auto" else settings.wandb.mode
        if mode == "disabled":
            return
        os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
        os.environ["WANDB_SILENT"] = "true"
        # Tables wait here until they are synced, perhaps from another node.
        os.environ["WANDB_DATA_DIR"] = str(study.absolute() / "wandb" / "data")

        def start(mode: Any) -> None:
            import wandb

            self._run = wandb.init(
                project=settings.wandb.project,
                entity=settings.wandb.entity,
                group=settings.study,
                name=name,
                job_type=job_type,
                config=dict(config),
                dir=study,
                mode=mode,
                reinit="create_new",
                settings=wandb.Settings(
                    silent=True, init_timeout=_PATIENCE_SECONDS, finish_timeout=6 * _PATIENCE_SECONDS, **_PRIVATE
                ),
            )
            self._run.define_metric("train/*", step_metric="step")
            self._run.define_metric("dev/*", step_metric="step")

        if mode in {"auto", "online"} and Tracker._may_be_online:
            self._try(lambda: start("online") if is_logged_in() else None)
            Tracker._may_be_online = self._run is not None
        if self._run is None:
            self._try(lambda: start("offline"))

    def log(self, metrics: Mapping[str, float]) -> None:
        """An undefined figure is left out, never logged as 0."""
        self._send(lambda wandb: self._run.log({key: value for key, value in metrics.items() if not is_missing(value)}))

    def log_table(self, key: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        data = [[None if is_missing(cell) else cell for cell in row] for row in rows]
        self._send(lambda wandb: self._run.log({key: wandb.Table(list(columns), data[: wandb.Table.MAX_ROWS])}))

    def log_image(self, key: str, path: Path) -> None:
        self._send(lambda wandb: self._run.log({key: wandb.Image(str(path))}))

    def update_config(self, config: Mapping[str, Any]) -> None:
        self._send(lambda wandb: self._run.config.update(dict(config)))

    def finish(self, failure: str | None = None) -> None:
        if failure:
            self._send(lambda wandb: self._run.summary.update({"failure": failure}))
        self._send(lambda wandb: self._run.finish(exit_code=1 if failure else 0))

    def _send(self, action: Callable[[Any], object]) -> None:
        if self._run is not None:
            import wandb

            self._try(lambda: action(wandb))

    def _try(self, action: Callable[[], object]) -> None:
        try:
            action()
        except Exception as error:
            self.trouble = self.trouble or describe(error)


def is_logged_in() -> bool:
    import wandb

    return bool(wandb.login(prompt=False, verify=False))
