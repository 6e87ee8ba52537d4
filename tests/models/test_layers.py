"""The fast layers against torch's own, for outputs and gradients."""

import numpy as np
import pytest
import torch
from torch import nn

from morph.models.batches import MASKED, Grid
from morph.models.dropout import NO_DROPOUT, Dropout
from morph.models.layers import DecoderLayer, EncoderLayer, FeedForward

WIDTH, HEADS, HIDDEN = 16, 4, 24
CPU = torch.device("cpu")


def weights(layer):
    """Ours, under torch's names."""
    blocks = {"self_attn": layer.attention, "multihead_attn": getattr(layer, "cross_attention", None)}
    blocks = {name: block for name, block in blocks.items() if block}
    state = {}
    for kind in ("weight", "bias"):
        for name, block in blocks.items():
            projections = [block.project, *([block.project_source] if name == "multihead_attn" else [])]
            state[f"{name}.in_proj_{kind}"] = [getattr(projection, kind) for projection in projections]
            state[f"{name}.out_proj.{kind}"] = [getattr(block.output, kind)]
        for number, block in enumerate([*blocks.values(), layer.feedforward], 1):
            state[f"norm{number}.{kind}"] = [getattr(block.norm, kind)]
        state[f"linear1.{kind}"] = [getattr(layer.feedforward.expand, kind)]
        state[f"linear2.{kind}"] = [getattr(layer.feedforward.contract, kind)]
    return state


def twins(ours, theirs):
    torch.manual_seed(0)
    fast, plain = ours(WIDTH, HEADS, HIDDEN), theirs(WIDTH, HEADS, HIDDEN, 0.0, batch_first=True, norm_first=True)
    plain.load_state_dict({name: torch.cat(parts) for name, parts in weights(fast).items()})
    return fast, plain


def words(lengths, multiple=1):
    grid = Grid.of(np.array(lengths), CPU, multiple)
    padding = torch.arange(grid.length) >= torch.tensor(lengths)[:, None]
    return (
        torch.randn(grid.batch, grid.length, WIDTH, requires_grad=True),
        grid,
        padding,
        (padding * MASKED)[:, None, None],
    )


def assert_same(fast, plain, output, expected, inputs):
    torch.testing.assert_close(output, expected)
    direction = torch.randn_like(expected)
    for own, theirs in zip(
        *(torch.autograd.grad(y, inputs, direction, retain_graph=True) for y in (output, expected)), strict=True
    ):
        torch.testing.assert_close(own, theirs)
    output.backward(direction)
    expected.backward(direction)
    for name, parts in weights(fast).items():
        torch.testing.assert_close(torch.cat([part.grad for part in parts]), plain.get_parameter(name).grad)


@pytest.mark.parametrize(("lengths", "multiple"), [([5, 2, 7], 1), ([3, 3], 1), ([5, 2, 7], 4)])
def test_encoder_layer(lengths, multiple):
    fast, plain = twins(EncoderLayer, nn.TransformerEncoderLayer)
    states, grid, padding, mask = words(lengths, multiple)
    output = grid.pad(fast(grid.pack(states), grid, mask, NO_DROPOUT))
    assert_same(fast, plain, output[~padding], plain(states, src_key_padding_mask=padding)[~padding], [states])


def test_decoder_layer():
    fast, plain = twins(DecoderLayer, nn.TransformerDecoderLayer)
    source, source_grid, source_padding, source_mask = words([4, 6, 1])
    states, grid, padding, _ = words([5, 2, 3])
    future = torch.full((5, 5), MASKED).triu(1)
    read = fast.cross_attention.read(source_grid.pack(source), source_grid)
    output, _ = fast(grid.pack(states), grid, future, read, source_mask, NO_DROPOUT, None)
    expected = plain(states, source, tgt_mask=future, memory_key_padding_mask=source_padding)
    assert_same(fast, plain, output, expected[~padding], [states, source])


def test_fused_dropout_has_the_gradients_of_the_plain_one():
    torch.manual_seed(0)
    block, states = FeedForward(WIDTH, HIDDEN), torch.randn(9, WIDTH, requires_grad=True)
    dropout = Dropout(0.3, [7])
    expected = states + dropout(block.contract(dropout(block.expand(block.norm(states)).relu())))
    output = block(states, Dropout(0.3, [7]))
    torch.testing.assert_close(output, expected)
    inputs = [states, *block.parameters()]
    torch.testing.assert_close(*(torch.autograd.grad(y.square().sum(), inputs) for y in (output, expected)))


def test_dropout_keeps_its_rate_and_mean_and_draws_anew():
    dropout, ones = Dropout(0.3, [1]), torch.ones(501, 501)
    first, second = dropout(ones), dropout(ones)
    assert (first == 0).float().mean().item() == pytest.approx(0.3, abs=0.005)
    assert first.mean().item() == pytest.approx(1, abs=0.01)
    assert ((first == 0) & (second == 0)).float().mean().item() == pytest.approx(0.09, abs=0.005)
