"""The layers against torch's own, for outputs and gradients."""

import pytest
import torch
from torch import nn

from morph.networks.dropout import Dropout
from morph.networks.layers import DecoderLayer, EncoderLayer, attention_mask

WIDTH, HEADS, HIDDEN = 16, 4, 24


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
    fast, plain = ours(WIDTH, HEADS, HIDDEN, 0.0), theirs(WIDTH, HEADS, HIDDEN, 0.0, batch_first=True, norm_first=True)
    plain.load_state_dict({name: torch.cat(parts) for name, parts in weights(fast).items()})
    return fast, plain


def words(lengths):
    padding = torch.arange(max(lengths)) >= torch.tensor(lengths)[:, None]
    return torch.randn(*padding.shape, WIDTH, requires_grad=True), padding, attention_mask(~padding[:, None])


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


def test_encoder_layer():
    fast, plain = twins(EncoderLayer, nn.TransformerEncoderLayer)
    states, padding, mask = words([5, 2, 7])
    expected = plain(states, src_key_padding_mask=padding)
    assert_same(fast, plain, fast(states, mask)[~padding], expected[~padding], [states])


def test_decoder_layer():
    fast, plain = twins(DecoderLayer, nn.TransformerDecoderLayer)
    source, source_padding, source_mask = words([4, 6, 1])
    states, padding, _ = words([5, 2, 3])
    is_earlier = torch.ones(5, 5, dtype=torch.bool).tril()
    output, _ = fast(states, attention_mask(is_earlier[None]), fast.cross_attention.project_source(source), source_mask)
    expected = plain(states, source, tgt_mask=~is_earlier, memory_key_padding_mask=source_padding)
    assert_same(fast, plain, output[~padding], expected[~padding], [states, source])


def test_dropout_keeps_its_rate_and_mean_draws_anew_and_follows_the_seed():
    dropout, ones = Dropout(0.3), torch.ones(501, 501)
    torch.manual_seed(1)
    first, second = dropout(ones), dropout(ones)
    assert (first == 0).float().mean().item() == pytest.approx(0.3, abs=0.005)
    assert first.mean().item() == pytest.approx(1, abs=0.01)
    assert ((first == 0) & (second == 0)).float().mean().item() == pytest.approx(0.09, abs=0.005)
    torch.manual_seed(1)
    assert torch.equal(dropout(ones), first) and torch.equal(dropout.eval()(ones), ones)
