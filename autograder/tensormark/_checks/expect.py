"""The `expect` fixture. docs/checks.md describes each check."""

from __future__ import annotations

import base64
import math
from collections import Counter
from collections.abc import Callable, Collection, Mapping, Sequence
from typing import Any

import numpy as np

from tensormark._checks.compare import (
    Array,
    Tolerance,
    as_array,
    difference,
    wrong_kind,
    wrong_shape,
)
from tensormark._checks.describe import form_of, show
from tensormark._checks.frequencies import allowed_surprise, surprise
from tensormark._checks.gradients import gradient_errors, numerical_gradients
from tensormark._checks.signatures import fingerprint, same_inputs, signature
from tensormark._checks.state import TestState
from tensormark._checks.student import Student
from tensormark._model import Margin
from tensormark._protocol import TensorArray, TestEnded, decode, encode

Shape = Sequence[int | None]
_KINDS = {"float": "f", "int": "iu"}
_EXACT = Tolerance(0, 0)


class Expect:
    def __init__(self, state: TestState, modules: Collection[str]) -> None:
        self._state = state
        self._modules = modules
        self._uses: Counter[str] = Counter()

    def like_reference(
        self,
        actual: Any,
        label: str = "",
        *,
        rtol: float | None = None,
        atol: float | None = None,
        hint: str = "",
    ) -> bool:
        state, label = self._state, self._label(label)
        self._uses[label] += 1
        address, inputs = f"{label} #{self._uses[label]}", fingerprint(state.requests)
        if state.expected is None:
            value = base64.b64encode(encode(actual)).decode()
            record = {"value": value, "inputs": inputs, "is_answer": not state.had_inputs}
            state.outcome.recording.values[address] = record
        else:
            record = state.expected.values.get(address, {})
            if not record or not same_inputs(record["inputs"], inputs):  # type: ignore[arg-type]
                state.fault(
                    f'the inputs that lead to "{label}" are not those that the reference had. '
                    "They may depend only on rng, literals and data files."
                )
        expected = decode(base64.b64decode(str(record["value"])))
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
        tolerance = Tolerance(rtol, atol)
        failure = difference(actual, expected, self._label(label), tolerance)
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
        lines = [f"{self._label(label)} follows none of the accepted conventions."]
        for name, expected in accepted.items():
            failure = difference(actual, expected, "it", Tolerance(rtol, atol))
            if failure is None:
                self._record(None, hint)
                return name
            lines.append(f"With {name}: {failure}")
        self._record("\n".join(lines), hint)
        return None

    def differs(self, first: Any, second: Any, label: str = "", *, hint: str = "") -> bool:
        same = difference(first, second, "", _EXACT) is None or encode(first) == encode(second)
        failure = f"{self._label(label)} should differ, but was the same both times."
        return self._record(failure if same else None, hint)

    def shape(self, actual: Any, shape: Shape, label: str = "", *, hint: str = "") -> bool:
        return self._record(self._shape_error(actual, shape, self._label(label)), hint)

    def dtype(
        self, actual: Any, dtype: str, label: str = "", *, tensor: bool = False, hint: str = ""
    ) -> bool:
        label, failure = self._label(label), None
        kinds = _KINDS.get(dtype, "")
        if not isinstance(actual, TensorArray if tensor else np.ndarray):
            failure = wrong_kind(label, actual, "a torch tensor" if tensor else "an array")
        elif actual.dtype.kind not in kinds and (kinds or actual.dtype != np.dtype(dtype)):
            failure = f"{label} has dtype {actual.dtype}, but should have {dtype}."
        return self._record(failure, hint)

    def unchanged_inputs(self, *, hint: str = "") -> bool:
        advice = "The caller still needs it: `-=`, `*=` and `x[...] = ` write into the original."
        lines = [f"{change}." for change in self._state.changed]
        return self._record(" ".join([*lines, advice]) if lines else None, hint)

    def gradients(
        self,
        loss: Callable[[dict[str, Array]], Any],
        params: Mapping[str, Any],
        claimed: Any,
        batch_size: int | None = None,
        *,
        rtol: float = 1e-5,
        atol: float = 1e-7,
        hint: str = "",
    ) -> bool:
        measured = numerical_gradients(lambda point: self._finite(loss(point), "the loss"), params)
        failure = gradient_errors(claimed, measured, batch_size, rtol, atol)
        return self._record(
            failure, hint, failure and signature(claimed, measured, Tolerance(rtol, atol))
        )

    def repeatable(self, run: Callable[[Student], Any], label: str = "", *, hint: str = "") -> bool:
        state = self._state
        first = run(Student(state, state.caller, self._modules))
        with state.caller.elsewhere() as caller:
            second = run(Student(state, caller, self._modules))
        change = difference(second, first, "the second run's value", Tolerance())
        failure = f"{self._label(label)} is not the same in two new Python processes: {change}"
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
        label, expected = self._label(label), np.asarray(probabilities, dtype=np.float64)
        if (expected < 0).any() or not math.isclose(expected.sum(), 1, abs_tol=1e-5):
            raise ValueError("probabilities must not be negative, and must add up to 1")
        draws = as_array(samples)
        if draws is None or not draws.size or not np.isin(draws, range(len(expected))).all():
            wanted = f"whole numbers from 0 to {len(expected) - 1}"
            return self._record(f"{label} should be {wanted}, but is {show(samples)}.", hint)
        counts = np.bincount(draws.ravel().astype(int), minlength=len(expected))
        worst, found = surprise(counts, expected / expected.sum())
        allowed = allowed_surprise(len(expected), false_alarm)
        self._state.outcome.margins.append(Margin(f"surprise at {label}", found, allowed, True))
        failure = (
            f"In {label}, {worst} came up {counts[worst]} times in {draws.size}, where about "
            f"{expected[worst] * draws.size:.0f} were expected. That is too far off to be chance."
        )
        return self._record(failure if found > allowed else None, hint)

    def at_least(self, value: Any, bound: float, label: str = "", *, hint: str = "") -> bool:
        return self._threshold(value, bound, self._label(label), hint, at_most=False)

    def at_most(self, value: Any, bound: float, label: str = "", *, hint: str = "") -> bool:
        return self._threshold(value, bound, self._label(label), hint, at_most=True)

    def that(self, condition: Any, message: str, *, hint: str = "") -> bool:
        return self._record(None if condition else message, hint)

    def number(self, actual: Any, label: str = "", *, hint: str = "") -> float:
        number = self._finite(actual, self._label(label), hint)
        self._record(None, hint)
        return number

    def array(
        self, actual: Any, shape: Shape | None = None, label: str = "", *, hint: str = ""
    ) -> Array:
        label, array = self._label(label), as_array(actual)
        self._require(self._shape_error(actual, shape, label), hint)
        assert array is not None
        self._require(
            None if np.isfinite(array).all() else f"{label} contains NaN or infinity.", hint
        )
        return actual if isinstance(actual, np.ndarray) else array

    def items(
        self, actual: Any, count: int | None = None, label: str = "", *, hint: str = ""
    ) -> list[Any]:
        listed = isinstance(actual, (list, tuple)) or (
            isinstance(actual, np.ndarray) and actual.ndim
        )
        fits = listed and count in (None, len(actual))
        wanted = "a list" if count is None else f"{count} values"
        self._require(None if fits else wrong_kind(self._label(label), actual, wanted), hint)
        return list(actual)

    def _label(self, label: str) -> str:
        return label or f"the result of {self._state.subject}"

    def _record(self, failure: str | None, hint: str, telling: object = None) -> bool:
        if failure is None:
            self._state.outcome.observations.append(True)
            return True
        if failure.startswith(("the ", "your ")):
            failure = failure[0].upper() + failure[1:]
        self._state.fail(f"{failure}\nHint: {hint}" if hint else failure, telling)
        return False

    def _require(self, failure: str | None, hint: str) -> None:
        if not self._record(failure, hint):
            raise TestEnded(str(failure))

    def _finite(self, actual: Any, label: str, hint: str = "") -> float:
        array = as_array(actual)
        if array is None or array.size != 1 or not np.isfinite(array).all():
            self._require(wrong_kind(label, actual, "a finite number"), hint)
        return float(np.asarray(actual).item())

    def _shape_error(self, actual: Any, shape: Shape | None, label: str) -> str | None:
        array = as_array(actual)
        if array is None:
            return wrong_kind(label, actual, "an array of numbers")
        return None if shape is None else wrong_shape(label, array.shape, tuple(shape))

    def _threshold(self, value: Any, bound: float, label: str, hint: str, at_most: bool) -> bool:
        array = as_array(value)
        if array is None or array.size != 1:
            return self._record(f"{label} is {form_of(value)}, but should be a number.", hint)
        number = float(array.item())
        self._state.outcome.margins.append(Margin(label, number, float(bound), at_most))
        met = number <= bound if at_most else number >= bound
        side = "most" if at_most else "least"
        failure = f"{label} is {number:.5g}, but should be at {side} {bound:.5g}."
        return self._record(None if met else failure, hint)
