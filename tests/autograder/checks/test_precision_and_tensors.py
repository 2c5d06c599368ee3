"""Values are judged at the reference's precision, and tensors arrive as tensors."""

import importlib.util
import sys
import types

import numpy as np
import pytest

from tensormark import CourseError, tensor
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
        (X, lambda x: 3001 / 4096, 1e-7, 1e-5),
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
    failure, _ = run(test, lambda x: float(x.sum()) / 7.0001, recording).failures
    assert failure.startswith("double")


def test_a_float_from_a_tensor_has_the_tensors_precision(run, torch):
    def test(student, expect):
        expect.like_reference(student.work.f(7))

    recording = run(test, lambda n: torch.arange(n).sqrt().mean().item() / 3).recording
    right = np.sqrt(np.arange(7)).mean() / 3
    assert not run(test, lambda n: right * (1 + 5e-5), recording).failures
    assert run(test, lambda n: right * (1 + 1e-3), recording).failures


@pytest.mark.parametrize(
    ("reference", "right", "wrong"),
    [
        (1 + 2j, np.complex128(1 + 2.0000001j), 1 - 2j),
        (np.complex64(1j), 1.00001j, 1.001j),
        (np.array([1, 1j]), [1, 1e-12 + 1j], np.array([1.0, 0.0])),
        (np.array([1j], "complex64"), np.array([1.00001j]), np.array([np.nan * 1j])),
        (np.array([1, 2], complex), np.array([1.0, 2.0]), np.array([1, 2 + 1e-3j])),
        (np.ones(2), [1, 1], np.ones(2, complex)),
        (2**60, 2.0**60, 2**60 + 100),
        (2**60 + 1, np.array([2**60 + 1]), 2.0**60),
        (np.array([2**62 + 1, 3]), [2**62 + 1, 3.0], np.array([2**62, 3])),
        (np.array([2**63 + 1], "uint64"), [2**63 + 1], np.array([2**63], "uint64")),
        ([3**100], (3**100,), [3**100 + 1]),
        pytest.param(7**2000, 7**2000, 7**2000 + 10**900, id="beyond floats"),
        (1e25, 10**25, 10**25 + 10**20),
    ],
)
def test_complex_numbers_are_close_and_integers_exact(run, reference, right, wrong):
    def test(student, expect):
        expect.like_reference(student.work.f(1))

    recording = run(test, lambda _: reference).recording
    assert not run(test, lambda _: right, recording).failures
    assert run(test, lambda _: wrong, recording).failures


def test_a_threshold_on_a_large_integer_is_exact(run):
    def test(student, expect):
        expect.at_most(student.work.f(), 2**60)

    assert run(test, lambda: 2**60 + 1).failures


def test_bfloat16_has_its_own_tolerance_and_name(run, torch):
    def test(student, expect):
        result = student.work.f(torch.tensor(X).bfloat16())
        expect.like_reference(result)
        expect.dtype(result, "bfloat16", tensor=True)

    recording = run(test, lambda x: x / 3).recording
    assert not run(test, lambda x: x * 0.33, recording).failures
    assert run(test, lambda x: x * 0.3, recording).failures


def test_tensors_arrive_as_tensors_in_adapters_too(run, torch):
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
        assert seen("adapters", real)[1] == seen("adapters", returned)[1] == "torch.bfloat16"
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
