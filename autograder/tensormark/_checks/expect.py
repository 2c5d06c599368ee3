"""The `expect` fixture. docs/reference/checks.md describes each check."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from tensormark._checks.gradients import gradient_errors, numerical_gradients
from tensormark._checks.handles import Handle
from tensormark._checks.networks import NetworkChecks
from tensormark._checks.objects import may_be_answer, values_of
from tensormark._checks.recorder import headed
from tensormark._checks.student import Student
from tensormark._checks.values.compare import (
    Array,
    as_array,
    difference,
    wrong_kind,
    wrong_shape,
)
from tensormark._checks.values.describe import show, subject
from tensormark._checks.values.pictures import picture_of_difference
from tensormark._checks.values.precision import Tolerance, dtype_name
from tensormark._checks.values.signatures import numbers_in, signature
from tensormark._model.jobs import Margin
from tensormark._protocol.codec import encode
from tensormark._protocol.tensors import TensorArray

Shape = Sequence[int | None]
_KINDS = {"float": "f", "int": "iu", "complex": "c"}
_EXACT = Tolerance(0, 0)


class Expect(NetworkChecks):
    """The type of the `expect` fixture, which holds the checks.

    A check records a failure, lets the test go on, and returns whether it passed. `label` names
    the value in messages, and `hint` is shown with a failure. Floats must lie within
    `atol + rtol * |expected|`, by default as suits the expected value's precision.
    """

    _compared: tuple[Any, Any] | None = None  # What the latest `close` got, and expected.

    def like_reference(
        self,
        actual: Any,
        label: str = "",
        *,
        rtol: float | None = None,
        atol: float | None = None,
        hint: str = "",
    ) -> bool:
        """Check that `actual` is close to what the reference gave at this place in the test.

        Its inputs may depend only on `rng`, literals and data files. A public test's values ship
        to students, so never use this on a value that is itself the answer, nor on random output.
        """
        address, is_answer = label, may_be_answer(actual, self._state)
        actual, label = self._read(actual, label)
        expected, same_inputs = self._state.reference_value(actual, address, is_answer)
        tolerance = self._tolerance(actual, rtol, atol)
        if not same_inputs and difference(actual, expected, label, tolerance):
            self._state.stop_for_other_inputs(label)
        return self.close(actual, expected, label, rtol=rtol, atol=atol, hint=hint)

    def close(
        self,
        actual: Any,
        expected: Any,
        label: str = "",
        *,
        rtol: float | None = None,
        atol: float | None = None,
        hint: str = "",
    ) -> bool:
        """Check that `actual` is close to `expected`, through lists, tuples and dicts."""
        (actual, label), expected = self._read(actual, label), values_of(expected)
        tolerance = self._tolerance(actual, rtol, atol)
        failure = difference(actual, expected, label, tolerance)
        if failure:  # Only a failure pays for working out the batch size.
            failure = difference(actual, expected, label, tolerance, batch_size=self._batch_size())
            failure = f"{failure}{self._out_of_step(actual, expected, tolerance)}"
            if self._state.wants_picture:
                picture = picture_of_difference(actual, expected, label, tolerance)
                self._state.outcome.picture = picture
        else:
            self._state.note_right()
        self._compared = actual, expected
        return self._record(failure, hint, failure and signature(actual, expected, tolerance))

    def one_of(
        self,
        actual: Any,
        accepted: Mapping[str, Any],
        label: str = "",
        *,
        rtol: float | None = None,
        atol: float | None = None,
        hint: str = "",
    ) -> str | None:
        """Check that `actual` is close to one accepted value. Return its name, or None."""
        actual, label = self._read(actual, label)
        tolerance = self._tolerance(actual, rtol, atol)
        lines = [f"{subject(label)} follows none of the accepted conventions."]
        for name, expected in accepted.items():
            failure = difference(actual, values_of(expected), "the result", tolerance)
            if failure is None:
                self._record(None, hint)
                return name
            lines.append(f"With {name}: {failure}")
        usual = values_of(next(iter(accepted.values()), None))
        self._record("\n".join(lines), hint, signature(actual, usual, tolerance, "convention"))
        return None

    def differs(self, first: Any, second: Any, label: str = "", *, hint: str = "") -> bool:
        """Check that two values are not exactly the same."""
        label = self._label(label, second if isinstance(second, Handle) else first)
        first, second = values_of(first), values_of(second)
        same = difference(first, second, "", _EXACT) is None or encode(first) == encode(second)
        failure = f"{subject(label)} should differ, but was the same both times."
        return self._record(failure if same else None, hint)

    def shape(self, actual: Any, shape: Shape, label: str = "", *, hint: str = "") -> bool:
        """Check an array's shape, in which None stands for any length."""
        actual, label = self._read(actual, label)
        return self._record(self._shape_error(actual, shape, label), hint)

    def dtype(
        self, actual: Any, dtype: str, label: str = "", *, tensor: bool = False, hint: str = ""
    ) -> bool:
        """Check that `actual` is an array, or with `tensor` a torch tensor, of this dtype.

        `dtype` is a name such as "int64", or "float", "int" or "complex" for any of that kind.
        """
        (actual, label), failure = self._read(actual, label), None
        kinds = _KINDS.get(dtype, "")
        if not isinstance(actual, TensorArray if tensor else np.ndarray):
            failure = wrong_kind(label, actual, "a torch tensor" if tensor else "an array")
        elif actual.dtype.kind not in kinds:
            found = dtype_name(actual)
            if found != (dtype if kinds or dtype == "bfloat16" else np.dtype(dtype).name):
                failure = f"{subject(label)} has dtype {found}, but should have {dtype}."
        return self._record(failure, hint)

    def unchanged_inputs(self, label: str = "", *, hint: str = "") -> bool:
        """Check that no call so far in this test changed one of its arguments."""
        advice = "The caller still needs it: `-=`, `*=` and `x[...] = ` write into the original."
        lines = [f"{change}." for change in self._state.changed]
        self._state.checked_call = next(iter(self._state.changed.values()), None)
        failure = headed(label, " ".join([*lines, advice])) if lines else None
        return self._record(failure, hint, concern="changes")

    def gradients(
        self,
        loss: Callable[[dict[str, Array]], Any],
        params: Mapping[str, Any],
        claimed: Any,
        batch_size: int | None = None,
        label: str = "",
        *,
        rtol: float = 1e-5,
        atol: float = 1e-7,
        hint: str = "",
    ) -> bool:
        """Check the dict `claimed` against central differences of `loss(params)`, in float64.

        With `batch_size`, a gradient that is off by that factor is described as such.
        """
        call = self._state.call_behind(claimed) or self._state.latest_call
        claimed, params = values_of(claimed), values_of(params)  # Before `loss` changes them.
        measured = numerical_gradients(
            lambda point: self._finite(values_of(loss(point)), "the loss"), params
        )
        self._state.checked_call = call  # Not the calls that measured the loss.
        self._lacks_return = claimed is None
        failure = gradient_errors(claimed, measured, batch_size, rtol, atol)
        failure = failure and headed(label, failure)
        return self._record(
            failure, hint, failure and signature(claimed, measured, Tolerance(rtol, atol))
        )

    def repeatable(self, run: Callable[[Student], Any], label: str = "", *, hint: str = "") -> bool:
        """Check that `run(student)` gives the same in this worker and in a second interpreter."""
        state = self._state
        first = values_of(run(Student(state)))
        with state.caller.elsewhere() as caller:
            state.caller_in_use = caller
            try:
                second = values_of(run(Student(state)))
            finally:
                state.caller_in_use = state.caller
        change = difference(second, first, "the result of the second", self._tolerance(first))
        failure = (
            f"{subject(self._label(label))} is not the same in two new Python processes: {change}"
        )
        return self._record(change and failure, hint)

    def frequencies(
        self,
        samples: Any,
        probabilities: Sequence[float] | Array,
        label: str = "",
        *,
        false_alarm: float = 1e-9,
        hint: str = "",
    ) -> bool:
        """Check that independent draws of 0 to K-1 fit K probabilities.

        Right code fails with a chance below `false_alarm`.
        """
        samples, label = self._read(samples, label)
        expected = np.asarray(values_of(probabilities), dtype=np.float64)
        if (expected < 0).any() or not math.isclose(expected.sum(), 1, abs_tol=1e-5):
            raise ValueError("probabilities must not be negative, and must add up to 1")
        draws = as_array(samples)
        if draws is None or not draws.size or not np.isin(draws, range(len(expected))).all():
            wanted = f"whole numbers from 0 to {len(expected) - 1}"
            return self._record(
                f"{subject(label)} should be {wanted}, but is {show(samples)}.", hint
            )
        counts = np.bincount(draws.ravel().astype(int), minlength=len(expected))
        worst, found = _surprise(counts, expected / expected.sum())
        # By Chernoff's bound, each tail of each outcome passes x with a chance below exp(-x).
        allowed = math.log(2 * len(expected) / false_alarm)
        self._state.outcome.margins.append(Margin(f"surprise at {label}", found, allowed, True))
        failure = (
            f"{label}: {worst} came up {counts[worst]} times in {draws.size}, where about "
            f"{expected[worst] * draws.size:.0f} were expected. That is too far off to be chance."
        )
        return self._record(failure if found > allowed else None, hint)

    def at_least(self, value: Any, bound: float, label: str = "", *, hint: str = "") -> bool:
        """Check that a number is `bound` or more."""
        return self._threshold(value, bound, label, hint, at_most=False)

    def at_most(self, value: Any, bound: float, label: str = "", *, hint: str = "") -> bool:
        """Check that a number is `bound` or less."""
        return self._threshold(value, bound, label, hint, at_most=True)

    def that(self, condition: Any, message: str, label: str = "", *, hint: str = "") -> bool:
        """Check that `condition` is true, and show `message` if it is not."""
        return self._record(None if condition else headed(label, message), hint)

    def number(self, actual: Any, label: str = "", *, hint: str = "") -> float:
        """Return `actual` as a finite float, or fail and end the test."""
        number = self._finite(*self._take(actual, label), hint)
        self._record(None, hint)
        return number

    def array(
        self, actual: Any, shape: Shape | None = None, label: str = "", *, hint: str = ""
    ) -> Array:
        """Return `actual` as an array of finite numbers, or fail and end the test."""
        actual, label = self._take(actual, label)
        self._require(self._shape_error(actual, shape, label), hint)
        array = as_array(actual, allow_complex=True)
        assert array is not None
        failure = f"{subject(label)} contains NaN or infinity."
        self._require(None if np.isfinite(array).all() else failure, hint)
        return actual if isinstance(actual, np.ndarray) else array

    def items(
        self, actual: Any, count: int | None = None, label: str = "", *, hint: str = ""
    ) -> list[Any]:
        """Return a list, tuple or array as a list of `count` items, or fail and end the test."""
        label = self._label(label, actual)
        self._trace(actual)
        if isinstance(actual, Handle):  # Objects among the items stay handles.
            link = actual.__link__
            actual = link.space.read("read", link.label, actual, keep="parameters")
        listed = isinstance(actual, (list, tuple)) or (
            isinstance(actual, np.ndarray) and actual.ndim
        )
        fits = listed and count in (None, len(actual))
        wanted = "a list" if count is None else f"a tuple or list of {count}"
        self._require(None if fits else wrong_kind(label, values_of(actual), wanted), hint)
        return list(actual)

    def _batch_size(self) -> int | None:
        """Return the length that the latest call's arrays share, if they look like a batch."""
        args, kwargs = self._state.latest_call.arguments() if self._state.latest_call else ((), {})
        arrays = [a for a in (*args, *kwargs.values()) if isinstance(a, np.ndarray) and a.ndim]
        is_batch = len({*map(len, arrays)}) == 1 and sum(array.ndim for array in arrays) > 1
        return len(arrays[0]) if is_batch else None

    def _out_of_step(self, actual: Any, expected: Any, tolerance: Tolerance) -> str:
        """In a test that checks step after step, say if the values are one step early or late."""
        if self._compared and len(np.unique(numbers_in(expected))) > 2:
            last_actual, last_expected = self._compared
            if not difference(actual, last_expected, "", tolerance):
                return " It is one step behind: it is what the check before this one expected."
            was_wrong = difference(last_actual, last_expected, "", tolerance)
            if was_wrong and not difference(last_actual, expected, "", tolerance):
                return " It is one step ahead: the check before this one got what this one expects."
        return ""

    def _finite(self, actual: Any, label: str, hint: str = "") -> float:
        array = as_array(actual)
        if array is None or array.size != 1 or not np.isfinite(array).all():
            self._require(wrong_kind(label, actual, "a finite number"), hint)
        return float(np.asarray(actual).item())

    def _shape_error(self, actual: Any, shape: Shape | None, label: str) -> str | None:
        array = as_array(actual, allow_complex=True)
        if array is None:
            return wrong_kind(label, actual, "an array of numbers")
        return None if shape is None else wrong_shape(label, array.shape, tuple(shape))

    def _threshold(self, value: Any, bound: float, label: str, hint: str, at_most: bool) -> bool:
        value, label = self._read(value, label)
        array = as_array(value)
        if array is None or array.size != 1:
            return self._record(wrong_kind(label, value, "a number"), hint)
        number = value if isinstance(value, int) else array.item()  # An integer stays exact.
        self._state.outcome.margins.append(Margin(label, float(number), float(bound), at_most))
        met = number <= bound if at_most else number >= bound
        if not met and self._state.wants_picture:
            self._state.outcome.picture = self._state.latest_curve(number, float(bound))
        side = "most" if at_most else "least"
        failure = f"{subject(label)} is {number:.5g}, but should be at {side} {bound:.5g}."
        return self._record(None if met else failure, hint)


def _surprise(counts: Array, probabilities: Array) -> tuple[int, float]:
    """Return the outcome whose count is least likely, and n·KL(observed ‖ expected) for it."""
    draws = counts.sum()
    observed = counts / draws
    with np.errstate(all="ignore"):
        hits = np.where(observed > 0, observed * np.log(observed / probabilities), 0.0)
        rest = np.maximum(1 - probabilities, 0.0)
        misses = np.where(observed < 1, (1 - observed) * np.log((1 - observed) / rest), 0.0)
    worst = int(np.argmax(hits + misses))
    return worst, float(draws * (hits + misses)[worst])
