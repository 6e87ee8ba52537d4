"""The captured step: what can be checked anywhere, and then what needs a GPU."""

from dataclasses import replace

import pytest
import torch

from morph.training import capture
from morph.training.batches import batch_order
from morph.training.transformer import TransformerModule
from tests.training.fitting import fit, ingredients, same_weights, stop_after

GPU = torch.device("cuda", 0)
needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")


@pytest.mark.parametrize(("copies", "optimizer"), [(True, "muon"), (False, "adamw")])
def test_a_step_reads_nothing_on_the_host(job, copies, optimizer, monkeypatch):
    """Meta tensors have no values, so item(), nonzero() and boolean indexing raise, as they would in a capture."""
    train, _, run = ingredients(job(f"recipe.optimizer={optimizer}"))
    meta, module = torch.device("meta"), TransformerModule(copies, run.growth)
    module.vocabulary, module.recipe, module._run = run.vocabulary, run.recipe, run
    module.build()
    module.to(meta)
    batch_of_step = module.batches(train, batch_order(len(train), 2, 16, [0]), replace(run, device=meta))
    optimizers, _ = module.configure_optimizers()
    capture.make_capturable(optimizers, meta)
    monkeypatch.setattr(optimizers[0], "step", lambda: None)  # Torch's fused AdamW refuses meta tensors.
    for step in range(2):
        assert module.optimise(batch_of_step(step), optimizers).is_meta
    assert all(weight.grad is not None for weight in module.parameters())


def pretend_to_capture(monkeypatch, replay_of):
    """Takes the GPU's path on a CPU, with `replay_of(step)` in the graph's place."""

    def as_graph(step, optimizers):
        step(), step()
        return replay_of(step)

    monkeypatch.setattr(capture, "as_cuda_graph", as_graph)
    monkeypatch.setattr(TransformerModule, "on_gpu", True)


def test_warming_up_checking_and_counting_replays_change_nothing(job, monkeypatch):
    eager, eager_run = fit(job())
    replays = []
    pretend_to_capture(monkeypatch, lambda step: lambda: replays.append(1) or step())
    made = job()
    with pytest.raises(InterruptedError):
        fit(made, track=stop_after(12))
    replayed, run = fit(made)
    assert same_weights(eager, replayed) and run.facts == eager_run.facts and not run.notes and len(replays) > 23


@pytest.mark.parametrize("replay_of", [lambda step: lambda: step() + step() * 0, lambda step: torch.empty(-1)])
def test_a_capture_that_fails_or_differs_falls_back_and_says_so(job, monkeypatch, replay_of):
    eager, _ = fit(job())
    pretend_to_capture(monkeypatch, replay_of)
    model, run = fit(job())
    assert same_weights(eager, model) and "training is eager" in run.notes[0]


@needs_gpu
@pytest.mark.gpu
@pytest.mark.parametrize("model", ["pgt", "lst"])
@pytest.mark.parametrize("optimizer", ["muon", "adamw"])
def test_replays_equal_eager_steps_and_resume_exactly(job, monkeypatch, model, optimizer):
    choices = f"model={model}", f"recipe.optimizer={optimizer}"
    replayed, run = fit(job(*choices), GPU)
    assert not run.notes
    made = job(*choices)
    with pytest.raises(InterruptedError):
        fit(made, GPU, stop_after(12))
    assert same_weights(replayed, fit(made, GPU)[0])
    monkeypatch.setattr(TransformerModule, "capture_steps", lambda self: None)
    assert same_weights(replayed, fit(job(*choices), GPU)[0])


@needs_gpu
@pytest.mark.gpu
@pytest.mark.parametrize("beam", [1, 3])
def test_a_gpu_predicts_what_a_cpu_does(job, beam):
    made = job(steps=300)
    (model, _), (_, dev, _) = fit(made, GPU), ingredients(made)
    on_gpu = model.predict(dev, beam)
    model.network.cpu()
    for theirs, ours in zip(on_gpu, model.predict(dev, beam), strict=True):
        assert theirs[0].form == ours[0].form and theirs[0].log_prob == pytest.approx(ours[0].log_prob, abs=1e-2)
