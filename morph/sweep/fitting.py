"""Fitting a run's learner with its remedies."""

import random
from collections.abc import Callable, Mapping
from dataclasses import replace
from statistics import fmean
from typing import Any

import numpy as np
import torch

from morph import runs
from morph.common.errors import MorphError
from morph.data.dataset import Dataset
from morph.data.examples import Example
from morph.learners import remedies
from morph.networks.devices import uses_bf16
from morph.networks.vocabulary import Vocabulary
from morph.sweep.plan import Job
from morph.sweep.settings import Settings
from morph.sweep.tracking import Tracker
from morph.training.answers import are_right
from morph.training.context import Run
from morph.training.recipe import sized

_RESULTS = (runs.MODEL, runs.ITEMS, runs.PREDICTIONS, runs.CURVES, runs.SUBMISSION, runs.METRICS)
_RIVAL = "rival"  # In the run's folder, for the training that leaves out the remedies on trial.


def make_context(
    job: Job, dataset: Dataset, device: torch.device, tracker: Tracker, turn: int = 0, turns: int = 1
) -> Run:
    """A run with a remedy on trial trains in two `turns`, and turn 1 is the rival's."""
    settings, unablated = job.settings, dataset.part("train", ablate=False)
    recipe = sized(settings.recipe, unablated)
    folder = job.folder.path / _RIVAL if turn else job.folder.path

    def track(step: int, steps: int, metrics: Mapping[str, float]) -> None:
        job.folder.set_status(step=turn * steps + min(step, steps), steps=turns * steps)
        tracker.log({**metrics, "step": turn * steps + step})  # One curve after the other.

    return Run(
        seed=settings.seed,
        replicate=settings.replicate,
        folder=folder,
        device=device,
        recipe=recipe,
        vocabulary=Vocabulary.of(unablated),
        growth=max(0, *(len(example.form) - len(example.lemma) for example in unablated)),
        bf16=uses_bf16(settings.precision, device, recipe.width),
        trainer=settings.trainer,
        callbacks=settings.build_callbacks(),
        loggers=settings.build_loggers(folder),
        track=track,
    )


def fit(settings: Settings, dataset: Dataset, context_for: Callable[[int, int], Run]) -> tuple[Any, Run]:
    """The model, and the context that it was trained in.

    If a remedy is `on_trial`, a rival is trained without its examples, and is kept unless it does worse on dev.
    """
    train, dev, draws = dataset.part("train"), dataset.part("dev"), np.random.default_rng(settings.seed)
    chosen = remedies.build(settings.remedy)
    added = {name: remedy.resample(train, draws) for name, remedy in chosen.items()}

    def train_with(names: list[str], context: Run) -> Any:
        model = _fit_learner(settings, train + [example for name in names for example in added[name]], dev, context)
        for remedy in chosen.values():
            model = remedy.wrap(model, train, dev)
        return model

    on_trial = [name for name, remedy in chosen.items() if remedy.on_trial and added[name]]
    turns = 2 if on_trial and getattr(settings.build_learner(), "uses_added_examples", True) else 1
    context = context_for(0, turns)
    model = train_with(list(chosen), context)
    if turns == 1:
        return model, context

    rival_context = context_for(1, turns)
    rival = train_with([name for name in chosen if name not in on_trial], rival_context)
    with_them, without = fmean(are_right(model, dev)), fmean(are_right(rival, dev))
    is_kept = with_them > without
    (rival_context.folder / runs.RESUME).unlink(missing_ok=True)
    for logger in rival_context.loggers:
        logger.finalize("success")
    if not is_kept:
        model, context = rival, replace(rival_context, loggers=context.loggers)  # Results go to the run's own logs.
    context.facts["trial"] = {"remedies": on_trial, "kept": is_kept, "dev_with": with_them, "dev_without": without}
    return model, context


def _fit_learner(settings: Settings, train: list[Example], dev: list[Example], context: Run) -> Any:
    context.folder.mkdir(exist_ok=True)
    for name in _RESULTS:
        (context.folder / name).unlink(missing_ok=True)  # From an attempt that was cut short.
    # Workers are reused, so a learner that seeds nothing would otherwise depend on the runs before it.
    for seed_library in (random.seed, np.random.seed, torch.manual_seed):
        seed_library(settings.seed)
    torch.set_num_threads(settings.threads)
    torch.set_flush_denormal(True)
    try:
        model = settings.build_learner().fit(train, list(dev), context)
    finally:
        torch.set_flush_denormal(False)
    if not callable(getattr(model, "predict", None)):
        raise MorphError(f"fit must return a model with a method predict(examples, beam), not {model!r:.80}")
    if isinstance(model, torch.nn.Module):
        model.eval()
    for name in _RESULTS:
        if (context.folder / name).exists():
            (context.folder / name).replace(context.folder / f"learner-{name}")
            raise MorphError(f"the learner wrote {name} in the run's folder; that name is morph's, so choose another")
    context.facts["training"] = context.facts.get("training", {}) | {"examples": len(train)}
    return model
