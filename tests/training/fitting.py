"""Fit a planned job in this process, without the sweep around it."""

from dataclasses import replace

import torch

from morph.data.dataset import load, prepare
from morph.sweep.fitting import make_context

CPU = torch.device("cpu")


def ingredients(job, device=CPU, track=lambda step, metrics: None):
    """What a learner's `fit` takes."""
    dataset = prepare(load(job.settings.data), job.settings)
    run = replace(make_context(job, dataset, device, tracker=None), track=lambda step, _, logs: track(step, logs))
    return dataset.part("train"), dataset.part("dev"), run


def fit(job, device=CPU, track=lambda step, metrics: None):
    train, dev, run = ingredients(job, device, track)
    return job.settings.build_learner().fit(train, dev, run), run


def stop_after(last):
    def track(step, metrics):
        if step > last:
            raise InterruptedError

    return track


def same_weights(first, second):
    return all(map(torch.equal, first.network.parameters(), second.network.parameters()))
