"""Values are judged at the reference's precision, and tensors arrive as tensors."""

import base64
import contextlib
import importlib.util
import sys
import types

import numpy as np
import pytest

from tensormark import CourseError, tensor
from tensormark._model.key import Recording
from tensormark._protocol.calls import TestEnded
from tensormark._protocol.codec import decode, encode

X = np.random.RandomState(0).normal(9, 1, 50)


@pytest.fixture
def run(monkeypatch, in_process):
    """Run a test with `f` as both work.f and adapters.f, and return its outcome."""

    def run(test, f, recording=None):
        for name in ("work", "adapters"):
            monkeypatch.setitem(sys.modules, name, types.SimpleNamespace(f=f))
        student, expect, state = in_process(["work"], recording)
        test(student, expect)
        return state.outcome

    return run


@pytest.fixture
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize(
    ("x", "reference", "allowed", "refused"),
    [
        (X, np.var, 1e-7, 1e-5),
        (X, lambda x: 0.25, 1e-7, 1e-5),
        (X.astype("float32"), np.var, 5e-5, 1e-3),
        (X.astype("float32"), lambda x: float(x.sum()) / 7, 5e-5, 1e-3),
        (X.astype("float32"), lambda x: x.astype("float64"), 1e-7, 1e-5),
        (np.arange(7), lambda x: np.sqrt(x, dtype="float32").mean().item(), 5e-5, 1e-3),
        (X, lambda x: np.float32(1), 5e-5, 1e-3),
        (X, lambda x: x.astype("float16").mean(), 5e-3, 5e-2),
        (X.astype("float16"), np.mean, 5e-3, 5e-2),
        (X.astype("float16"), np.sqrt, 5e-3, 5e-2),
    ],
)
def test_a_value_is_judged_at_the_references_precision(run, x, reference, allowed, refused):
    def test(student, expect):
        expect.like_reference(student.work.f(x))

    def off_by(error):
        return lambda x: {"value": np.float64(reference(x)) * (1 + error)}

    recording = run(test, lambda x: {"value": reference(x)}).recording
    assert not run(test, off_by(allowed), recording).failures
    assert run(test, off_by(refused), recording).failures


def test_each_call_keeps_its_own_precision(run):
    def test(student, expect):
        single, double = student.work.f(X.astype("float32")), student.work.f(X)
        expect.like_reference(single, "single")
        expect.like_reference(double, "double")

    recording = run(test, lambda x: float(x.sum()) / 7).recording
    (failure,) = run(test, lambda x: float(x.sum()) / 7.0001, recording).failures
    assert failure.startswith("double")


@pytest.mark.parametrize(("shift", "is_stale"), [(0, False), (1e-3, True)])
def test_a_recording_of_format_1_is_stale_only_for_other_inputs(run, shift, is_stale):
    def test(student, expect):
        with contextlib.suppress(TestEnded):
            expect.like_reference(student.work.f(np.arange(6.0).reshape(2, 3) + shift, mode="sum"))

    record = {"value": base64.b64encode(encode(15.0)), "inputs": [9, 26.311771901, 5.9258386668]}
    outcome = run(test, lambda x, mode: x.sum(), Recording({"the result of f #1": record}))
    assert (bool(outcome.fault), outcome.failures) == (is_stale, [])


def test_bfloat16_has_its_own_tolerance_and_name(run, torch):
    def test(student, expect):
        result = student.work.f(torch.tensor(X).bfloat16())
        expect.like_reference(result)
        expect.dtype(result, "bfloat16", tensor=True)

    recording = run(test, lambda x: x / 3).recording
    assert not run(test, lambda x: x * 0.33, recording).failures
    assert run(test, lambda x: x * 0.3, recording).failures


def test_tensors_arrive_as_tensors_and_only_marked_ones_in_adapters(run, torch):
    def describe(x):
        (x,) = x["nested"]
        is_tensor = isinstance(x, torch.Tensor)
        return x, str(x.dtype), is_tensor and x.requires_grad

    def test(student, expect):
        def seen(module, x):
            return getattr(student, module).f({"nested": [x]})

        real = torch.ones(2, dtype=torch.bfloat16, requires_grad=True)
        returned, *traits = seen("work", real)
        assert traits == ["torch.bfloat16", True]
        assert seen("work", returned[:1])[1:] == ("torch.bfloat16", True)
        assert seen("work", returned + 1)[1] == "float32"
        assert seen("adapters", real)[1] == seen("adapters", returned)[1] == "float32"
        assert seen("adapters", tensor([1, 2]))[1] == "torch.int64"
        assert seen("work", tensor(X, requires_grad=True))[1:] == ("torch.float64", True)

    run(test, describe)


def test_only_a_tensors_numbers_count_as_a_changed_input(run, torch):
    def test(student, expect):
        student.work.f(tensor(X))
        expect.unchanged_inputs("x")

    assert not run(test, lambda x: x.requires_grad_()).failures
    assert run(test, lambda x: x.add_(1)).failures[0].startswith("x: f changed its argument x")


def test_tensors_without_plain_numbers_are_named(torch):
    odd = [torch.empty(2, device="meta"), torch.zeros(2).to(torch.float8_e5m2), {torch.ones(1): 1}]
    assert repr(decode(encode(odd))) == (
        "[<a meta tensor object>, <a torch.float8_e5m2 tensor object>, {<a Tensor object>: 1}]"
    )
    assert decode(encode(torch.eye(2).to_sparse())).tolist() == [[1, 0], [0, 1]]


def test_marking_a_tensor_without_torch_is_a_clear_error(monkeypatch):
    monkeypatch.delitem(sys.modules, "torch", raising=False)
    monkeypatch.setattr(importlib.util, "find_spec", lambda name: None)
    with pytest.raises(CourseError, match="needs torch"):
        tensor([1.0])
