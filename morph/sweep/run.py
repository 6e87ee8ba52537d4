"""One run, from data to stored predictions. It is the same for every learner."""

import platform
import time
import warnings
from collections.abc import Sequence
from functools import partial
from importlib import metadata
from typing import Any

import torch

from morph import runs
from morph.common.storage import is_missing, tsv_lines
from morph.data.dataset import Dataset, load, prepare
from morph.data.examples import Corpus, Example, Hypothesis, RightForms
from morph.data.submission import exact_matches, submission_text
from morph.learners.stored import Unstorable, save_model
from morph.sweep.fitting import fit, make_context
from morph.sweep.identity import check_unchanged
from morph.sweep.plan import Job
from morph.sweep.tracking import ERROR_TABLE, Tracker
from morph.training.answers import ask, best_forms, fitted
from morph.training.context import Run
from morph.training.metrics import InflectionMetrics

_PACKAGES = ("morph-inflection", "torch", "pytorch-lightning", "torchmetrics", "hydra-core", "numpy", "scipy", "wandb")


def run(job: Job, device: torch.device, tracker: Tracker) -> None:
    started, settings = time.monotonic(), job.settings
    corpus = load(settings.data)
    dataset = prepare(corpus, settings)
    check_unchanged(job.identity, settings, corpus, dataset)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Experiment logs directory .* is not empty")  # It is the run's folder.
        model, context = fit(settings, dataset, partial(make_context, job, dataset, device, tracker))

        train, dev, test = (dataset.part(split) for split in ("train", "dev", "test"))
        answers = [ranked[0] for ranked in ask(model, test)]
        metrics = _metrics("dev", best_forms(model, dev), dev, dataset)
        metrics |= _metrics("test", [answer.form for answer in answers], test, dataset)
        for logger in context.loggers:
            defined = {name: value for name, value in metrics.items() if not is_missing(value)}
            logger.log_metrics(defined, context.facts.get("training", {}).get("steps", 0))
            logger.finalize("success")

    fitted_items = None
    if getattr(settings.build_learner(), "measures_fit", True):
        fitted_items = {e.item for e, is_fitted in zip(train, fitted(model, train), strict=True) if is_fitted}
    rows = _prediction_rows(test, answers, dataset)
    files = {
        runs.ITEMS: tsv_lines([runs.ITEM_COLUMNS, *dataset.item_rows(fitted_items)]),
        runs.PREDICTIONS: _predictions_text(rows, test, answers, None if settings.script.function else corpus),
    }
    if context.curves:
        files[runs.CURVES] = tsv_lines([runs.CURVE_COLUMNS, *context.curves])
    if corpus.covered:
        files[runs.SUBMISSION] = submission_text(corpus, best_forms(model, corpus.covered))
    try:
        save_model(job.folder.path / runs.MODEL, model, sorted({example.tags for example in train}))
    except Unstorable as error:
        context.note(f"the predictions are stored, but not the model: {error}")

    facts = {name: value for name, value in context.facts.items() if value}
    facts["provenance"] = _provenance(job, context)
    tracker.update_config(facts)
    facts["training"] = facts["training"] | {"seconds": round(time.monotonic() - started, 1)}
    job.folder.finish(files, facts | {"metrics": metrics, "notes": dataset.notes + context.notes})
    tracker.log(metrics)
    right_forms = RightForms(dataset.written)
    is_right = (right_forms.accepts(e.lemma, e.tags, answer.form) for e, answer in zip(test, answers, strict=True))
    errors = [row for row, right in zip(rows, is_right, strict=True) if not right]
    tracker.log_table(ERROR_TABLE, runs.PREDICTION_COLUMNS, errors)


def _metrics(split: str, forms: list[str], examples: list[Example], dataset: Dataset) -> dict[str, float]:
    metric = InflectionMetrics({example.group for example in dataset.examples}, RightForms(dataset.written))
    metric.update(forms, examples, dataset.ablated)
    return {f"{split}/{name}": value for name, value in metric.compute().items()}


def _prediction_rows(test: list[Example], answers: list[Hypothesis], dataset: Dataset) -> list[tuple[object, ...]]:
    return [
        (e.item, e.lemma, e.tags, e.form, answer.form, e.group, e.item in dataset.ablated, answer.log_prob)
        for e, answer in zip(test, answers, strict=True)
    ]


def _predictions_text(
    rows: Sequence[tuple[object, ...]], test: list[Example], answers: list[Hypothesis], corpus: Corpus | None
) -> str:
    """With the `corpus` that the words are written as in, also how a shared task's scorer would count each row."""
    if corpus is None:
        return tsv_lines([runs.PREDICTION_COLUMNS, *rows])
    exact = exact_matches(corpus, test, [answer.form for answer in answers])
    header = (*runs.PREDICTION_COLUMNS, "exact", "exact_nfc")
    return tsv_lines([header, *((*row, *counts) for row, counts in zip(rows, exact, strict=True))])


def _provenance(job: Job, context: Run) -> dict[str, Any]:
    versions = {name: found.version for name in _PACKAGES for found in metadata.distributions(name=name)}
    return {
        "data": job.identity["data"]["content"],
        "device": torch.cuda.get_device_name(context.device) if context.device.type == "cuda" else "cpu",
        "precision": "bf16" if context.bf16 else "fp32",
        "versions": {"python": platform.python_version(), **versions},
    }
