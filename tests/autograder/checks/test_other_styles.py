"""Right code in another style than the reference's passes, and wrong code in that style fails."""

import contextlib
import sys
import types
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pytest

from tensormark import tensor
from tensormark._protocol.calls import TestEnded

torch = pytest.importorskip("torch")
nn = torch.nn
X = tensor(np.random.RandomState(0).normal(size=(2, 4)), dtype="float32")


@pytest.fixture
def failures(monkeypatch, in_process):
    """Record `test` with `reference` as work.make, and return its failures with `other`."""

    def failures(test, reference, other):
        recording = None
        for make in reference, other:
            monkeypatch.setitem(sys.modules, "work", types.SimpleNamespace(make=make))
            student, expect, state = in_process(["work"], recording)
            with contextlib.suppress(TestEnded):
                test(student, expect)
            assert not state.outcome.fault
            assert recording or not state.outcome.failures
            recording = state.outcome.recording
        return state.outcome.failures

    return failures


@dataclass
class Record:
    count: int


class Named(NamedTuple):
    count: int


class Bunch(dict):
    def __init__(self, count):
        super().__init__(count=count)
        self.count = count


@pytest.mark.parametrize("kind", [Named, Bunch])
@pytest.mark.parametrize(
    ("wrap", "unwrap"),
    [
        (lambda one: one, lambda result: result),
        (lambda one: (1, {"a": [one]}), lambda result: result[1]["a"][0]),
        (lambda one: iter([one]), lambda result: result[0]),
        (lambda one: types.SimpleNamespace(get=lambda: one), lambda result: result.get()),
    ],
)
def test_a_container_may_stand_where_the_reference_has_an_object(failures, kind, wrap, unwrap):
    def test(student, expect):
        expect.close(unwrap(student.work.make()).count, 3)

    assert not failures(test, lambda: wrap(Record(3)), lambda: wrap(kind(3)))
    assert failures(test, lambda: wrap(Record(3)), lambda: wrap(kind(4)))


def test_a_container_stays_plain_where_the_reference_has_plain_data(failures):
    def test(student, expect):
        expect.that(isinstance(student.work.make()[0], dict), "It is no dict.")

    assert not failures(test, lambda: ({}, Record(1)), lambda: (Bunch(1), Named(1)))


class Net(nn.Module):
    def __init__(self, out=None):
        super().__init__()
        self.out = nn.Linear(4, 3) if out is None else out

    def forward(self, x):
        return self.out(x)


def with_forward(make_forward):
    def make():
        net = Net()
        net.forward = make_forward(net, net.out)
        return net

    return make


NETS = {
    "lazy": lambda: Net(nn.LazyLinear(3)),
    "scripted": lambda: torch.jit.script(Net()),
    "lambda": with_forward(lambda net, _: lambda x: net.out(x)),
    "default": with_forward(lambda _, out: lambda x, layer=out: layer(x)),
    "weights": with_forward(lambda _, out: lambda x, w=out.weight, b=out.bias: x @ w.T + b),
}


@pytest.mark.filterwarnings("ignore:.*torch.jit.script")
@pytest.mark.parametrize("style", NETS)
@pytest.mark.parametrize("first", ["randomize", "load"])
def test_every_helper_takes_a_network_in_another_style(failures, style, first):
    def test(student, expect):
        net = student.work.make()
        if first == "load":
            student.torch.load(net, {"out.weight": np.eye(3, 4), "out.bias": np.ones(3)})
            expect.stays_on_device(net, X)
        else:
            student.torch.randomize(net)
        with expect.frozen([net]):
            expect.like_reference(student.torch.normalize_logits(net)(X))
        expect.like_reference(student.torch.gradients(net, X))
        expect.like_reference(student.torch.shapes(net))
        expect.instance(net.out, "torch.nn.Linear")

    assert not failures(test, Net, NETS[style])


def test_a_lambda_or_a_lazy_layer_does_not_hide_a_tensor_on_the_cpu(failures):
    def test(student, expect):
        expect.stays_on_device(student.torch.randomize(student.work.make()), X)

    def lazy():
        net = NETS["lazy"]()
        net.forward = lambda x: net.out(x) + torch.ones(3)
        return net

    shifted = with_forward(lambda net, _: lambda x: net.out(x) + torch.ones(3))
    for make in shifted, lazy:
        assert "stays on the CPU" in failures(test, Net, make)[0]


def test_a_lazy_layer_of_another_size_is_told_so(failures):
    def test(student, expect):
        student.torch.load(student.work.make(), {"out.bias": np.ones(1)})(X)

    with pytest.raises(Exception, match=r"out.bias has shape \(3,\), but should have \(1,\)"):
        failures(test, lambda: Net(nn.Linear(4, 1)), NETS["lazy"])
