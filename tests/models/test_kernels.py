"""The Numba kernels against the plain layers, which test_layers.py holds to torch's own."""

import numpy as np
import pytest
import torch

from morph.data.examples import Example
from morph.models import kernels
from morph.models.dropout import Dropout
from morph.models.kernels.feedforward import SparseFeedForward
from morph.models.neural import NeuralModel
from morph.models.vocabulary import Vocabulary
from morph.training.batching import Batches

WORDS = [Example("ab"[: n % 2 + 1] + "c" * n, "b" * (n % 5) + "a", ["N", "V;PST"][n % 2]) for n in range(12)]


@pytest.fixture(autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def steps_in(loss):
    seen, waiting = set(), [loss.grad_fn]
    while waiting:
        if (step := waiting.pop()) and step not in seen:
            seen.add(step)
            waiting += [following for following, _ in step.next_functions]
    return {step.name() for step in seen}


@pytest.mark.parametrize(
    ("architecture", "rate", "multiple", "bf16"),
    [("pgt", 0.3, 1, False), ("lst", 0.0, 1, False), ("lst", 0.3, 32, False), ("pgt", 0.3, 32, True)],
)
def test_a_step_has_the_plain_layers_loss_and_gradients(architecture, rate, multiple, bf16, monkeypatch):
    torch.manual_seed(0)
    shape = {"layers": 2, "width": 256, "feedforward": 320, "heads": 4}
    model = NeuralModel(architecture, Vocabulary.of(WORDS), shape, growth=1)
    batch = Batches(WORDS, model.vocabulary, 12, [0], torch.device("cpu"), multiple=multiple)[0]

    def step():
        with torch.autocast("cpu", torch.bfloat16, enabled=bf16):
            loss = model.network.loss(batch.source, batch.target, Dropout(rate, [3]), 0.1) / batch.symbols
        return steps_in(loss), loss, torch.autograd.grad(loss, list(model.network.parameters()))

    used, *fast = step()
    monkeypatch.setattr(kernels, "_NARROWEST", 10_000)
    unused, *plain = step()
    assert "_AttentionBackward" in used - unused
    has_avx = torch.backends.cpu.get_cpu_capability().startswith("AVX")
    assert ("SparseFeedForwardBackward" in used - unused) == (has_avx and not bf16)
    tolerance = 2e-2 if bf16 else 1e-5
    torch.testing.assert_close(fast, plain, atol=tolerance, rtol=tolerance)


def block(symbols, width, hidden, kept_share):
    torch.manual_seed(0)
    shapes = [(symbols, width), (hidden, width), (hidden,), (width, hidden), (width,)]
    # Whole numbers make every sum exact, whatever its order.
    inputs = [torch.randint(-3, 4, shape).float().requires_grad_() for shape in shapes]
    return inputs, (np.random.default_rng(0).random((symbols, hidden)) < kept_share).view(np.uint8)


@pytest.mark.parametrize(
    ("symbols", "width", "hidden", "kept_share"),
    [(1, 64, 64, 0.7), (63, 128, 320, 1.0), (256, 64, 256, 0.7), (515, 192, 576, 0.7), (70, 64, 64, 0.0)],
)
def test_sparse_products_are_exact_at_the_edges_of_tiles(symbols, width, hidden, kept_share):
    inputs, kept = block(symbols, width, hidden, kept_share)
    states, expand, expand_bias, contract, contract_bias = inputs
    expected = ((states @ expand.T + expand_bias).relu() * torch.from_numpy(kept) * 2) @ contract.T + contract_bias
    output, direction = SparseFeedForward.apply(*inputs, kept, 2.0), torch.randint(-2, 3, expected.shape).float()
    assert torch.equal(output, expected)
    assert all(map(torch.equal, *(torch.autograd.grad(y, inputs, direction) for y in (output, expected))))


def test_a_diverged_block_gives_nan_and_a_second_backward_pass_is_refused():
    inputs, kept = block(5, 64, 64, 0.7)
    inputs[1].detach()[0, 0] = torch.nan
    loss = SparseFeedForward.apply(*inputs, kept, 2.0).sum()
    assert loss.isnan()
    loss.backward(retain_graph=True)
    with pytest.raises(RuntimeError, match="modified"):
        loss.backward()
