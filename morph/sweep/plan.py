"""Check every job of a sweep and name its folder, before any of them starts."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from morph.common.errors import MorphError
from morph.data.dataset import Dataset, DataSettings, load, prepare
from morph.data.examples import Corpus
from morph.data.removal import removal_notes
from morph.languages import check_grouping
from morph.runs.folder import RunFolder, identity_hash
from morph.sweep.identity import corpus_identity, dataset_identity
from morph.sweep.labels import labels_of
from morph.sweep.overrides import Composer, Request, key_of
from morph.sweep.settings import Settings


@dataclass(frozen=True)
class Job:
    settings: Settings
    identity: dict[str, Any]
    labels: dict[str, str]  # A short name for each part of the identity.
    folder: RunFolder
    overrides: list[str]
    config_dir: str | None  # The user's own configuration files, and perhaps modules.
    memory: int  # The bytes that its worker is expected to need.

    def condition(self) -> str:
        """A name that the runs of one condition share, and no others."""
        shared = {key: value for key, value in self.identity.items() if key != "seed"}
        return f"{self.labels['model']} {self.labels['ablation']} #{identity_hash(shared)}"

    def config(self) -> dict[str, Any]:
        """What the run's config.yaml holds."""
        settings = self.settings.model_dump()
        if path := self.settings.data.path:
            settings["data"]["path"] = str(Path(path).expanduser().absolute())
        command = {"overrides": self.overrides, "config_dir": self.config_dir}
        return {"labels": self.labels, "identity": self.identity, **command, "settings": settings}


@dataclass(frozen=True)
class Plan:
    study: Path
    requested: list[Job]  # One for each list of overrides. Several of those may come to the same job.
    notes: list[str]

    @property
    def jobs(self) -> list[Job]:
        return list({job.folder: job for job in self.requested}.values())


def study_folder(output: object, study: object) -> Path:
    if not isinstance(study, str):
        raise MorphError(f"the study's name was read as {study!r}, not as text; quote it, as in \"study='2026_10_01'\"")
    if not re.fullmatch(r"\w[\w .+-]{0,127}", study):
        raise MorphError(
            f"study={study}: a name has letters, digits, spaces and ._+- only; output= sets its parent folder"
        )
    if not isinstance(output, str):
        raise MorphError(f"output was read as {output!r}, not as text; quote it, as in \"output='2026'\"")
    return Path(output).expanduser() / study


def make_plan(composer: Composer, job_overrides: Iterable[Sequence[str]]) -> Plan:
    """Jobs are composed one at a time, so that a mistake in the first is answered at once."""
    planner = _Planner(composer)
    jobs = [planner.job(composer.request(overrides)) for overrides in job_overrides]
    study = study_folder(jobs[0].settings.output, jobs[0].settings.study)
    return Plan(study, jobs, list(dict.fromkeys(planner.notes)))


class _Planner:
    """Does once what jobs share: reading a file, preparing its examples, checking a learner on them."""

    def __init__(self, composer: Composer) -> None:
        self.notes: list[str] = []
        self._composer = composer
        self._corpora: dict[str, tuple[Corpus, dict[str, Any]]] = {}
        self._datasets: dict[str, tuple[Dataset, dict[str, Any]]] = {}
        self._conditions: dict[str, tuple[dict[str, Any], dict[str, str], int]] = {}

    def job(self, request: Request) -> Job:
        with _explained():
            settings = Settings.model_validate(self._without_additions(request))
            condition = settings.model_dump_json(exclude={"seed"})
            if condition not in self._conditions:
                self._conditions[condition] = self._condition(settings, request)
        if settings.ablation.depends_on_seed:  # A control can be met under one seed and not under another.
            prepare(self._corpus(settings)[0], settings)
        identity, labels, memory = self._conditions[condition]
        identity = {"seed": settings.seed} | identity
        name = f"{settings.model.name}-{settings.ablation.name}-seed{settings.seed}-{identity_hash(identity)}"
        folder = RunFolder(study_folder(settings.output, settings.study).absolute() / name)
        sources = request.config.hydra.runtime.config_sources
        config_dir = next((source.path for source in sources if source.provider == "command-line"), None)
        return Job(settings, identity, labels, folder, request.overrides, config_dir, memory)

    def _condition(self, settings: Settings, request: Request) -> tuple[dict[str, Any], dict[str, str], int]:
        dataset, identity = self._dataset(settings)
        self.notes += settings.check_learner(dataset)
        identity = identity | settings.learner_identity()
        labels = labels_of(settings, identity, request, self._composer)
        self.notes += removal_notes(dataset.examples, dataset.withheld, labels["ablation"])
        return identity, labels, settings.memory_needed(dataset)

    def _corpus(self, settings: Settings) -> tuple[Corpus, dict[str, Any]]:
        source = settings.data.model_dump_json()
        if source not in self._corpora:
            corpus = load(settings.data)
            self._corpora[source] = corpus, corpus_identity(corpus, settings.data)
        return self._corpora[source]

    def _dataset(self, settings: Settings) -> tuple[Dataset, dict[str, Any]]:
        corpus, identity = self._corpus(settings)
        key = settings.model_dump_json(include=set(DataSettings.model_fields) - {"seed"})
        if key not in self._datasets:
            check_grouping(settings.groups.name, corpus.examples)
            dataset = prepare(corpus, settings)
            self._datasets[key] = dataset, identity | dataset_identity(dataset, settings)
            self.notes += dataset.notes
        return self._datasets[key]

    def _without_additions(self, request: Request) -> dict[str, Any]:
        """`+size=64` makes a key that others can name, as in `recipe.width=${size}`. It is no setting itself."""
        added = {key_of(override).partition(".")[0] for override in request.overrides if override.startswith("+")}
        added -= set(Settings.model_fields)
        for key in sorted(added & request.settings.keys()):
            if re.search(rf"\$\{{{re.escape(key)}\b", str(request.config)):
                continue
            for group, section in request.settings.items():
                if group not in added and isinstance(section, dict) and key in section:
                    raise MorphError(f"+{key} would change nothing; did you mean {group}.{key}?")
            self.notes.append(f"+{key} is stored with each run's overrides, and changes no result")
        return {key: value for key, value in request.settings.items() if key not in added}


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except ValidationError as error:
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        value = "" if isinstance(problem["input"], dict) else f"={problem['input']}"
        raise MorphError(f"{key}{value}: {problem['msg'].removeprefix('Value error, ')}") from None
