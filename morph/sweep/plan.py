"""Check every job of a sweep and name its folder, before any of them starts."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from itertools import chain
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from morph.common.errors import MorphError
from morph.data.dataset import content_digest, load, prepare
from morph.data.examples import Corpus, digest
from morph.runs.folder import RunFolder, identity_hash
from morph.sweep.settings import Settings

_NAMED = ("model", "ablation", "recipe", "script", "split", "groups")


@dataclass(frozen=True)
class Job:
    settings: Settings
    identity: dict[str, Any]
    labels: dict[str, str]  # A short name for each part of the identity.
    folder: RunFolder

    def condition(self) -> str:
        """A name that the runs of one condition share, and no others."""
        shared = {key: value for key, value in self.identity.items() if key != "seed"}
        return f"{self.labels['model']} {self.labels['ablation']} #{identity_hash(shared)}"

    def config(self) -> dict[str, Any]:
        return {"labels": self.labels, "identity": self.identity, "settings": self.settings.model_dump()}


@dataclass(frozen=True)
class Plan:
    study: Path
    jobs: list[Job]
    notes: list[str]


def make_plan(configs: Iterable[tuple[list[str], dict[str, Any]]]) -> Plan:
    timestamp = datetime.now().strftime("%Y-%m-%d_%H-%M-%S")
    checked = ((overrides, _settings(config, timestamp)) for overrides, config in configs)
    first = next(checked)
    study = Path(first[1].output).expanduser() / str(first[1].study)
    corpora: dict[str, tuple[Corpus, str]] = {}
    group_digests: dict[str, str] = {}
    notes: dict[str, None] = {}
    jobs: dict[str, Job] = {}
    for overrides, settings in chain([first], checked):
        if (source := settings.data.model_dump_json()) not in corpora:
            corpora[source] = (corpus := load(settings.data)), content_digest(corpus)
        corpus, content = corpora[source]
        key = settings.model_dump_json(exclude={"seed", "replicate"})
        if key not in group_digests:
            dataset = prepare(corpus, settings)
            with _explained():
                notes |= dict.fromkeys(settings.check_learner(dataset))
            group_digests[key] = digest(*sorted({f"{example.item} {example.group}" for example in dataset.examples}))
            notes |= dict.fromkeys(dataset.notes)
        identity = settings.identity(content, group_digests[key])
        name = f"{settings.model.name}-{settings.ablation.name}-seed{settings.seed}-{identity_hash(identity)}"
        jobs[name] = Job(settings, identity, _labels(settings, overrides), RunFolder(study.absolute() / name))
    return Plan(study, list(jobs.values()), list(notes))


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        value = "" if isinstance(problem["input"], dict) else f"={problem['input']}"
        raise MorphError(f"{key}{value}: {problem['msg'].removeprefix('Value error, ')}") from None


def _settings(config: dict[str, Any], timestamp: str) -> Settings:
    study = timestamp if config.get("study") is None else config["study"]
    if not isinstance(study, str):
        raise MorphError(f"the study's name was read as {study!r}, not as text; quote it, as in \"study='2026_10_01'\"")
    if not re.fullmatch(r"\w[\w .+-]{0,127}", study):
        raise MorphError(
            f"study={study}: a name has letters, digits, spaces and ._+- only; output= sets its parent folder"
        )
    with _explained():
        return Settings.model_validate(config | {"study": study})


def _labels(settings: Settings, overrides: list[str]) -> dict[str, str]:
    """A preset that was altered says so: recipe=paper at 300 steps must not pass for the paper's recipe."""
    labels = {section: getattr(settings, section).name for section in _NAMED}
    labels["remedy"] = "+".join(settings.remedy) or "none"
    for section in labels:
        pattern = re.compile(rf"\+*{section}\.(.*)")
        if changes := [match[1].replace("'", "") for match in map(pattern.fullmatch, overrides) if match]:
            labels[section] += f"({', '.join(changes)})"
    labels["data"] = Path(settings.data.path).name if settings.data.path else settings.data.name
    return labels | {key: str(getattr(settings, key)) for key in ("replicate", "threads", "precision")}
