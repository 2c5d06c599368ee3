import copy

import pytest
import torch
from model import Attention, Momentum


@pytest.fixture
def layer():
    torch.manual_seed(0)
    return Attention(8, heads=2)


@pytest.fixture
def x():
    return torch.randn(3, 5, 8, requires_grad=True)


def expected(layer, x):
    q, k, v = layer.qkv(x).unflatten(-1, (3, 2, -1)).permute(2, 0, 3, 1, 4)
    mixed = torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
    return layer.out(mixed.transpose(1, 2).flatten(2))


def test_sizes(layer):
    assert layer.qkv.weight.shape == (24, 8)
    with pytest.raises(ValueError):
        Attention(8, heads=3)


def test_values(layer, x):
    torch.testing.assert_close(layer(x), expected(layer, x))


def test_gradients(layer, x):
    sources, upstream = [x, *layer.parameters()], torch.randn_like(x)
    found = torch.autograd.grad(layer(x), sources, upstream)
    torch.testing.assert_close(found, torch.autograd.grad(expected(layer, x), sources, upstream))


def test_causality(layer, x):
    for cut in range(1, 5):
        varied = torch.cat([x[:, :cut], torch.randn_like(x[:, cut:])], 1)
        torch.testing.assert_close(layer(varied)[:, :cut], layer(x)[:, :cut])


def test_optimiser(layer, x):
    twin = copy.deepcopy(layer)
    for model, kind in (layer, Momentum), (twin, torch.optim.SGD):
        optimiser = kind(model.parameters(), 0.01, 0.9)
        for _ in range(3):
            model.zero_grad()
            model(x).square().sum().backward()
            optimiser.step()
    torch.testing.assert_close(layer.state_dict(), twin.state_dict())
