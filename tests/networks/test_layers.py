import torch
from torch import nn
from torch.nn import functional

from morph.networks.layers import SelfAttention, attention_mask
from morph.networks.linear import Linear


def test_attention_on_a_cpu_is_torchs_own():
    torch.manual_seed(0)
    attention, parts = SelfAttention(16, 4, 0.0), torch.randn(3, 5, 7, 16)
    mask = attention_mask(torch.ones(5, 7, 7, dtype=torch.bool).tril())
    heads = [part.unflatten(2, (4, -1)).transpose(1, 2) for part in parts]
    expected = attention.output(functional.scaled_dot_product_attention(*heads, mask).transpose(1, 2).flatten(2))
    torch.testing.assert_close(attention.attend(*parts, mask), expected)


def test_a_large_product_in_prediction_is_the_plain_one():
    torch.manual_seed(0)
    layer, values = Linear(64, 192), torch.randn(300, 7, 64)
    with torch.inference_mode():
        torch.testing.assert_close(layer(values), nn.Linear.forward(layer, values))
