"""Weights & Biases. Results are on disk regardless, so trouble here is noted and never raised.

Online, a job that is continued continues its W&B run. An offline run cannot be continued, so each further attempt is
a numbered part, which logs only the steps that no earlier part did.
"""

import json
import os
import secrets
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from morph.common import storage
from morph.common.errors import describe
from morph.sweep import disclosure
from morph.sweep.settings import Settings

ERROR_TABLE = "test/errors"
GROUP_TABLE = "test/groups"
ORIGIN = "origin.json"  # In each W&B run's folder: what morph.sync must know of it.
PATIENCE_SECONDS = 15
_TROUBLE = "wandb/trouble.txt"


def _new_id() -> str:
    return secrets.token_hex(6)


@dataclass
class _Logged:
    """What the earlier attempts at a job have logged."""

    destination: str
    online_id: str = field(default_factory=_new_id)
    online_part: int = 0
    parts: int = 0
    step: float = -1
    is_complete: bool = False


class Tracker:
    """One attempt at a job, or a sweep's summary, as a W&B run."""

    _may_be_online = True  # A worker waits for an unreachable service once, not in every run.

    def __init__(self, settings: Settings, study: Path, name: str, job_type: str, config: Mapping[str, Any]) -> None:
        self._settings, self._study, self._name = settings, study.absolute(), name
        self._job_type, self._config = job_type, dict(config)
        self._record = self._study / "wandb" / "jobs" / f"{name}.json" if job_type == "train" else None
        self._logged = self._recall(f"{settings.wandb.entity}/{settings.wandb.project}")
        self._last_earlier_step = self._logged.step
        self._run: Any = None
        mode = os.environ.get("WANDB_MODE", "auto") if settings.wandb.mode == "auto" else settings.wandb.mode
        # A damaged run that is made again has nothing new to say.
        if mode == "disabled" or not settings.uses_wandb or self._logged.is_complete:
            return
        quieten()
        os.environ["WANDB_DATA_DIR"] = str(staging(self._study))
        if mode in {"auto", "online"} and Tracker._may_be_online:
            with self._noting_trouble():
                if is_logged_in():
                    self._start("online")
            Tracker._may_be_online = self._run is not None
        if self._run is None:
            with self._noting_trouble():
                self._start("offline")

    def log(self, metrics: Mapping[str, float]) -> None:
        """With a `step`, points of curves; without, the run's results."""
        if "step" in metrics and metrics["step"] <= self._last_earlier_step:
            return
        self._send(lambda wandb: self._run.log(disclosure.metrics(metrics)))
        if "step" in metrics:
            self._logged.step = metrics["step"]
            self._remember()
        elif (by_group := disclosure.group_table(metrics))[1]:
            self.log_table(GROUP_TABLE, *by_group)

    def log_table(self, key: str, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        if self._run is not None and (table := disclosure.table(key, columns, rows)):
            self._send(lambda wandb: self._run.log({key: as_table(*table)}))

    def log_image(self, key: str, path: Path) -> None:
        self._send(lambda wandb: self._run.log({key: wandb.Image(str(path))}))

    def update_config(self, config: Mapping[str, Any]) -> None:
        self._config |= disclosure.config(config)
        self._send(lambda wandb: self._run.config.update(self._config, allow_val_change=True))

    def finish(self, error: BaseException | None = None) -> None:
        """`error` is what ended the attempt, if it did not succeed."""
        if isinstance(error, Exception):
            self._send(lambda wandb: self._run.summary.update({"failure": disclosure.failure(error)}))
        elif error:
            self._send(lambda wandb: self._run.mark_preempting())
        else:
            self._send(lambda wandb: self._run.summary.update({"failure": None}) if self._run.resumed else None)
            self._logged.is_complete = True
            self._remember()
        self._close(exit_code=1 if error else 0)

    def _start(self, mode: Any) -> None:
        import wandb

        logged, is_online = self._logged, mode == "online"
        part = logged.online_part if is_online and logged.online_part else logged.parts + 1
        self._run = wandb.init(
            project=self._settings.wandb.project,
            entity=self._settings.wandb.entity,
            group=self._settings.study,
            id=logged.online_id if is_online else _new_id(),  # WANDB_RUN_ID would give every job the same.
            resume="allow" if is_online else None,
            name=self._name if part == 1 else f"{self._name} (part {part})",
            job_type=self._job_type,
            config=self._config | {"part": part},
            dir=self._study,
            mode=mode,
            reinit="create_new",
            settings=client_settings(),
        )
        logged.parts = max(logged.parts, part)
        logged.online_part = part if is_online else logged.online_part
        self._remember()
        self._run.define_metric("train/*", step_metric="step")
        self._run.define_metric("dev/*", step_metric="step")
        origin = {"job": self._name, "staging": str(staging(self._study))}
        storage.write_json(Path(self._run.dir).with_name(ORIGIN), origin | self._settings.wandb.model_dump())

    def _send(self, action: Callable[[Any], object]) -> None:
        """Online, logging a table waits for the service. If that has stopped answering, the rest is kept offline."""
        if self._run is None:
            return
        import wandb

        started, is_sent = time.monotonic(), False
        with self._noting_trouble():
            action(wandb)
            is_sent = True
        if not self._run.offline and (not is_sent or time.monotonic() - started > PATIENCE_SECONDS):
            Tracker._may_be_online = False
            self._close(exit_code=0)
            with self._noting_trouble():
                self._start("offline")
                if not is_sent:
                    action(wandb)

    def _close(self, exit_code: int) -> None:
        run, self._run = self._run, None
        if run is None:
            return
        with self._noting_trouble():
            folder = Path(run.dir).parent
            try:
                run.finish(exit_code=exit_code)
            except TimeoutError:
                Tracker._may_be_online = False
                if not folder.name.startswith("offline-"):
                    folder.rename(folder.with_name(f"offline-{folder.name}"))  # Only these are synced.
                raise TimeoutError("the service stopped answering before a run was uploaded") from None

    def _recall(self, destination: str) -> _Logged:
        with suppress(OSError, ValueError, TypeError):
            if self._record and (logged := _Logged(**json.loads(self._record.read_bytes()))).destination == destination:
                return logged
        return _Logged(destination)

    def _remember(self) -> None:
        if self._record and self._run is not None:
            with self._noting_trouble():
                self._record.parent.mkdir(exist_ok=True)
                storage.write(self._record, json.dumps(asdict(self._logged)))

    @contextmanager
    def _noting_trouble(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            with suppress(OSError):
                (self._study / _TROUBLE).parent.mkdir(exist_ok=True)
                storage.write(self._study / _TROUBLE, describe(error))


def take_trouble(study: Path) -> str | None:
    """The last trouble that any job had with W&B, wherever it ran. It is told once."""
    with suppress(OSError):
        trouble = (study / _TROUBLE).read_text(encoding="utf-8")
        (study / _TROUBLE).unlink()
        return trouble
    return None


def staging(study: Path) -> Path:
    """Tables wait here until they are synced, perhaps from another node."""
    return study.absolute() / "wandb" / "data"


def quieten() -> None:
    os.environ.setdefault("WANDB_ERROR_REPORTING", "false")
    os.environ["WANDB_SILENT"] = "true"


def client_settings() -> Any:
    import wandb

    timeouts: Any = {"init_timeout": PATIENCE_SECONDS, "finish_timeout": 8 * PATIENCE_SECONDS}
    return wandb.Settings(silent=True, finish_timeout_raises=True, **timeouts, **disclosure.PRIVATE)


def as_table(columns: list[str], rows: list[list[object]]) -> Any:
    import wandb

    return wandb.Table([*columns], rows[: wandb.Table.MAX_ROWS], allow_mixed_types=True)


def is_logged_in() -> bool:
    import wandb

    return bool(wandb.login(prompt=False, verify=False))
