"""One run, from data to stored predictions."""

import math
import platform
import time
from collections.abc import Sequence
from importlib import metadata
from typing import Any

import torch

from morph import runs
from morph.common import storage
from morph.common.errors import MorphError
from morph.data.dataset import Dataset, content_digest, load, prepare
from morph.data.examples import Example
from morph.models import checkpoint
from morph.models.interface import Hypothesis, Model
from morph.sweep.devices import uses_bf16
from morph.sweep.plan import Job
from morph.sweep.tracking import ERROR_TABLE, Tracker
from morph.training.datamodule import InflectionData
from morph.training.fit import fit
from morph.training.metrics import InflectionMetrics

_PACKAGES = (
    "morph-inflection",
    "torch",
    "pytorch-lightning",
    "torchmetrics",
    "hydra-core",
    "numba",
    "numpy",
    "scipy",
    "wandb",
)
_CPU_CHUNK, _GPU_CHUNK = 400, 10_000


def run(job: Job, device: torch.device, tracker: Tracker) -> None:
    started, settings, folder = time.monotonic(), job.settings, job.folder.path
    corpus = load(settings.data)
    if content_digest(corpus) != job.identity["data"]["content"]:
        raise MorphError(f"{settings.data.path} changed after the sweep began")
    dataset = prepare(corpus, settings)
    data = InflectionData(dataset, settings)

    def report(step: int, metrics: dict[str, float]) -> None:
        job.folder.set_status(step=step, steps=data.recipe.steps)
        tracker.log({"step": step, **metrics})

    torch.set_num_threads(settings.threads)
    torch.set_flush_denormal(True)
    bf16 = uses_bf16(settings.precision, device, data.recipe.width)
    try:
        model, facts = fit(data, device, bf16, folder / runs.RESUME, report)
    finally:
        torch.set_flush_denormal(False)

    test = dataset.part("test")
    metrics = _score("dev", _best(model, data.dev), data.dev, data, dataset)
    metrics |= _score("test", predictions := _best(model, test), test, data, dataset)
    rows = [
        (e.item, e.lemma, e.tags, e.form, best.form, e.group, e.item in dataset.ablated, best.log_prob)
        for e, best in zip(test, predictions, strict=True)
    ]
    fitted = _fitted(model, data.train, _GPU_CHUNK if device.type == "cuda" else _CPU_CHUNK)
    checkpoint.save_model(folder / runs.MODEL, model, sorted({example.tags for example in data.train}))
    storage.write(folder / runs.ITEMS, storage.tsv_lines([runs.ITEM_COLUMNS, *dataset.item_rows(fitted)]))
    storage.write(folder / runs.PREDICTIONS, storage.tsv_lines([runs.PREDICTION_COLUMNS, *rows]))
    if corpus.covered:
        answers = zip(corpus.covered, _best(model, corpus.covered), strict=True)
        storage.write(folder / runs.SUBMISSION, storage.tsv_lines((e.lemma, e.tags, best.form) for e, best in answers))
    provenance = _provenance(job, device, bf16)
    training = facts | {"examples": len(data.resampled), "seconds": round(time.monotonic() - started, 1)}
    storage.write_json(
        folder / runs.METRICS,
        {"metrics": metrics, "training": training, "provenance": provenance, "notes": dataset.notes},
    )
    tracker.update_config({"provenance": provenance, "training": facts})
    tracker.log(metrics)
    tracker.log_table(ERROR_TABLE, runs.PREDICTION_COLUMNS, [row for row in rows if row[3] != row[4]])


def _best(model: Model, examples: Sequence[Example]) -> list[Hypothesis]:
    best = [ranked[0] for ranked in model.predict([Example(e.lemma, tags=e.tags) for e in examples])]
    if any(math.isnan(hypothesis.log_prob) for hypothesis in best):
        raise MorphError("training diverged to NaN; lower recipe.learning_rate")
    return best


def _fitted(model: Model, train: list[Example], size: int) -> set[str]:
    """The training items that the model gets right. All at once, they would set a small run's peak memory."""
    by_length = sorted(train, key=lambda example: len(example.lemma))
    chunks = (by_length[start : start + size] for start in range(0, len(train), size))
    return {e.item for part in chunks for e, best in zip(part, _best(model, part), strict=True) if best.form == e.form}


def _score(
    split: str, predictions: list[Hypothesis], examples: list[Example], data: InflectionData, dataset: Dataset
) -> dict[str, float]:
    metric = InflectionMetrics(data.groups)
    metric.update([best.form for best in predictions], examples, dataset.ablated)
    return {f"{split}/{name}": value for name, value in metric.compute().items()}


def _provenance(job: Job, device: torch.device, bf16: bool) -> dict[str, Any]:
    versions = {name: found.version for name in _PACKAGES for found in metadata.distributions(name=name)}
    return {
        "data": job.identity["data"]["content"],
        "device": torch.cuda.get_device_name(device) if device.type == "cuda" else "cpu",
        "precision": "bf16" if bf16 else "fp32",
        "versions": {"python": platform.python_version(), **versions},
    }
