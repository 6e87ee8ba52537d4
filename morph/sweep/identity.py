"""A run's identity covers everything that decides its result. The learner's settings add their own factors.

A function that the configuration names counts by what it returns, so moving it changes nothing and editing it does.
A version sits inside the factor that it belongs to, so that two conditions can still differ in one factor alone.
"""

from collections.abc import Iterable
from typing import Any

from morph.common.errors import MorphError
from morph.data import ablation, patterns, splits
from morph.data.dataset import Dataset, DataSettings, content_digest, extra_digest, function
from morph.data.examples import Corpus, digest
from morph.data.settings import Data
from morph.sweep.settings import Settings


def corpus_identity(corpus: Corpus, data: Data) -> dict[str, Any]:
    strata = map(function(data.stratify), corpus.examples)
    identity = {"data": {"content": content_digest(corpus), "strata": digest(*strata)}}
    if extra := extra_digest(corpus):  # A factor of its own, so that runs with and without those rows pair.
        identity["extra"] = {"content": extra}
    return identity


def dataset_identity(dataset: Dataset, settings: DataSettings) -> dict[str, Any]:
    script = {"name": settings.script.name}
    if settings.script.function:
        written = dataset.written[: len(dataset.examples)]  # Extra training rows are a factor of their own.
        script["words"] = _set_digest(f"{example.item} {example.lemma} {example.form}" for example in written)
    labels = _set_digest(f"{example.item} {example.group}" for example in dataset.examples)
    return {
        # Patterns stratify the split and pick look-alikes. Whatever they do to the groups shows in `labels`.
        "split": settings.split.model_dump(exclude_defaults=True)
        | {"version": splits.VERSION, "patterns": patterns.VERSION},
        "groups": {"name": settings.groups.name, "labels": labels},
        "script": script,
        "ablation": settings.ablation.model_dump(exclude_defaults=True) | {"version": ablation.VERSION},
    }


def check_unchanged(identity: dict[str, Any], settings: Settings, corpus: Corpus, dataset: Dataset) -> None:
    """A job may wait for hours in a queue, while its data file or the user's code is edited."""
    now = corpus_identity(corpus, settings.data) | dataset_identity(dataset, settings) | settings.learner_identity()
    if changed := [factor for factor in now if now[factor] != identity.get(factor)]:
        raise MorphError(f"the {changed[0]} changed after the sweep began; start it again to make new runs")


def _set_digest(texts: Iterable[str]) -> str:
    return digest(*sorted(set(texts)))
