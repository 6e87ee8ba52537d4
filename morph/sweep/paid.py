"""Saying what a sweep will ask of a service that may charge for it, before it starts."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

from morph.data.dataset import load, prepare
from morph.data.examples import Corpus
from morph.data.settings import Data
from morph.sweep.plan import Job


def request_notes(pending: Sequence[Job]) -> list[str]:
    """A request that several runs share is sent once, and so counted once."""

    @cache
    def corpus_of(data: str) -> Corpus:
        return load(Data.model_validate_json(data))

    one_of_each = {job.settings.model.model_dump_json(): job for job in pending}
    learners = {model: job.settings.build_learner() for model, job in one_of_each.items()}
    unsent: list[set[Path]] = []
    for job in pending:
        settings, learner = job.settings, learners[job.settings.model.model_dump_json()]
        if hasattr(learner, "unsent_requests"):
            corpus, study = corpus_of(settings.data.model_dump_json()), job.folder.path.parent
            unsent.append(learner.unsent_requests(prepare(corpus, settings), corpus.covered, settings.seed, study))
    return [f"requests that this sweep will send to an LLM: {len(set().union(*unsent)):,}"] if unsent else []
