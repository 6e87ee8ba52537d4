"""A run's folder."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from morph.common import storage
from morph.common.errors import MorphError
from morph.data.examples import digest
from morph.runs import CONFIG, ITEMS, METRICS, PREDICTIONS, STATUS


def identity_hash(identity: dict[str, Any]) -> str:
    return digest(json.dumps(identity, sort_keys=True))[:10]


@dataclass(frozen=True)
class RunFolder:
    path: Path

    @property
    def finished(self) -> bool:
        return all((self.path / name).exists() for name in (METRICS, PREDICTIONS, ITEMS))

    def finish(self, files: Mapping[str, bytes | str], facts: dict[str, Any]) -> None:
        """Store a run's results. `facts` become metrics.json, which marks the run as finished."""
        for name, content in files.items():
            storage.write(self.path / name, content)
        storage.write_json(self.path / METRICS, facts)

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
            raise MorphError(f"{path}: not a file that morph wrote") from None
        storage.check_format(config, path)
        return config
