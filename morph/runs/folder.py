"""A run's folder."""

import hashlib
import json
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from morph.common import storage
from morph.common.errors import MorphError
from morph.data.examples import digest
from morph.runs import CONFIG, CURVES, ITEMS, LOCK, METRICS, MODEL, PREDICTIONS, STATUS, SUBMISSION, format1

_STORED = (CONFIG, ITEMS, PREDICTIONS, CURVES, SUBMISSION, MODEL)


class DamagedFile(MorphError):
    """A stored file is no longer what was written."""


def identity_hash(identity: dict[str, Any]) -> str:
    return digest(json.dumps(identity, sort_keys=True))[:10]


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def finished(self) -> bool:
        """Whether the results were stored. `damage` says whether they are still whole."""
        return (self.path / METRICS).exists()

    def finish(self, files: Mapping[str, bytes | str], facts: dict[str, Any]) -> None:
        """Store a run's results. `facts` and the files' checksums become metrics.json, which marks it as finished."""
        for name, content in files.items():
            storage.write(self.path / name, content)
        names = [name for name in dict.fromkeys([*_STORED, *files]) if (self.path / name).exists()]
        checksums = {name: storage.checksum(self.path / name) for name in names}
        storage.write_json(self.path / METRICS, facts | {"checksums": checksums | {METRICS: _facts_checksum(facts)}})

    def facts(self) -> dict[str, Any]:
        """What metrics.json holds."""
        path = self.path / METRICS
        try:
            facts = json.loads(path.read_bytes())
        except ValueError:
            raise self._damaged(METRICS) from None
        storage.check_format(facts, path)
        if "checksums" in facts and facts["checksums"].get(METRICS) != _facts_checksum(facts):
            raise self._damaged(METRICS)
        return facts

    def verify(self, name: str) -> None:
        """Raise DamagedFile unless this file of a finished run is as it was stored."""
        self._verify(name, self.facts().get("checksums", {}))

    def damage(self, with_model: bool = False) -> str | None:
        """What is wrong with a finished run, as in "predictions.tsv is damaged"; or None.

        A report needs no model, so model.pt is read only `with_model`. Deleting it to save space is no damage.
        """
        skipped = {METRICS} if with_model and (self.path / MODEL).exists() else {METRICS, MODEL}
        try:
            checksums = self.facts().get("checksums", {})
            for name in checksums or (CONFIG, ITEMS, PREDICTIONS, MODEL):
                if name not in skipped:
                    self._verify(name, checksums)
        except DamagedFile as error:
            return str(error).removeprefix(f"{self.path}/")
        return None

    def set_aside(self) -> Path:
        """Move the run's files to a new folder under the study's `damaged`, and return that folder."""
        parent = self.path.with_name("damaged")
        parent.mkdir(exist_ok=True)
        aside = Path(tempfile.mkdtemp(prefix=f"{self.path.name}-", dir=parent))
        for path in list(self.path.iterdir()):
            if path.name != LOCK:
                path.rename(aside / path.name)
        return aside

    def status(self) -> dict[str, Any]:
        """Of an unfinished run: its `step` of `steps`, or the `cause` of its failure."""
        try:
            return json.loads((self.path / STATUS).read_bytes())
        except (OSError, ValueError):
            return {}

    def set_status(self, **status: object) -> None:
        storage.write_json(self.path / STATUS, status)

    def write_config(self, config: dict[str, Any]) -> None:
        self.path.mkdir(parents=True, exist_ok=True)
        text = yaml.safe_dump({"format": storage.FORMAT, **config}, allow_unicode=True, sort_keys=False)
        storage.write(self.path / CONFIG, text)

    def config(self) -> dict[str, Any]:
        path = self.path / CONFIG
        try:
            config = yaml.load(path.read_bytes(), getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        except yaml.YAMLError:
            raise self._damaged(CONFIG) from None
        if not isinstance(config, dict) or "format" not in config:
            raise self._damaged(CONFIG)
        storage.check_format(config, path)
        return format1.upgraded(config) if config["format"] == 1 else config

    def _verify(self, name: str, checksums: Mapping[str, str]) -> None:
        path = self.path / name
        if not path.is_file():
            raise DamagedFile(f"{path} is missing")
        is_whole = (
            storage.checksum(path) == checksums[name] if name in checksums else format1.is_whole(path, self.config())
        )
        if not is_whole:
            raise self._damaged(name)

    def _damaged(self, name: str) -> DamagedFile:
        return DamagedFile(f"{self.path / name} is damaged")


def _facts_checksum(facts: dict[str, Any]) -> str:
    text = storage.json_text({key: value for key, value in facts.items() if key != "checksums"})
    return hashlib.sha256(text.encode()).hexdigest()
