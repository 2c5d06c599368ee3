"""Checks of how a network behaves: what its outputs depend on, its device and its weights."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import numpy as np

from tensormark._checks.handles import Handle
from tensormark._checks.objects import ObjectSpace, name_of, values_of
from tensormark._checks.recorder import Recorder, headed
from tensormark._checks.student import WorkerHelpers
from tensormark._checks.values.compare import Array, as_array, difference, wrong_kind
from tensormark._checks.values.describe import subject
from tensormark._checks.values.precision import Tolerance
from tensormark._protocol.codec import Opaque
from tensormark._protocol.nesting import leaves
from tensormark._support.errors import CourseError
from tensormark._support.text import printable, shorten

_MAX_TRIALS = 16
_CHANGES_STREAM = 4  # Keeps these random numbers apart from those of `rng` and `student.torch`.


class NetworkChecks(Recorder):
    def instance(
        self, actual: Any, classes: str | Sequence[str], label: str = "", *, hint: str = ""
    ) -> bool:
        """Check that an object is of a class, such as "torch.nn.Linear", or of one of several."""
        names = [classes] if isinstance(classes, str) else list(classes)
        label = self._label(label, actual)
        found, matching = ObjectSpace(self._state).look("classes", label, (actual, names))
        wanted = " or ".join(names)
        failure = f"{subject(label)} is of class {printable(found)}, but should be a {wanted}."
        return self._record(None if matching else failure, hint)

    def causal(
        self,
        function: Callable[[Any], Any],
        x: Any,
        label: str = "",
        *,
        axis: int = 1,
        hint: str = "",
    ) -> bool:
        """Check that `function(x)` at each position along `axis` ignores later positions of `x`."""
        label = label or f"the result of {name_of(function)}"
        found = self._dependence(function, x, axis, np.greater, label, hint)
        place = f"{subject(label)} at position {found}"
        failure = f"{place} changes when only later positions of its input do."
        return self._record(None if found is None else failure, hint)

    def independent(
        self,
        function: Callable[[Any], Any],
        x: Any,
        label: str = "",
        *,
        axis: int = 0,
        hint: str = "",
    ) -> bool:
        """Check that `function(x)` for each example along `axis` ignores the other examples."""
        label = label or f"the result of {name_of(function)}"
        found = self._dependence(function, x, axis, np.not_equal, label, hint)
        failure = (
            f"{subject(label)} for example {found} changes when only the batch's other examples do."
        )
        return self._record(None if found is None else failure, hint)

    def stays_on_device(
        self, function: Any, /, *args: Any, label: str = "", hint: str = "", **kwargs: Any
    ) -> bool:
        """Check that a torch module or function would work if it and its inputs were on a GPU.

        It needs none. Code that looks at a tensor's numbers is checked only up to that point.
        """
        name = name_of(function)
        facts = ObjectSpace(self._state).help(
            "run_on_meta", name, function, args, kwargs, torch=True
        )
        function(*args, **kwargs)  # Code that cannot run anywhere must not pass.
        facts, failure = facts if isinstance(facts, dict) else {}, None
        if isinstance(mixed := facts.get("mixed"), list) and mixed:
            failure = (
                f"{name} would fail on a GPU: `{printable(shorten(str(mixed[0]), 60))}` gets a "
                "tensor that stays on the CPU. Make it with `device=`, or register it as a buffer."
            )
        elif facts.get("left") is True:
            failure = f"{name} returns a tensor on the CPU when its inputs are on a GPU."
        elif "stopped" in facts and self._state.history.is_reference:
            raise CourseError(
                f"stays_on_device cannot check {name}: on torch's meta device, whose tensors have "
                f"no numbers, the reference raises {facts['stopped']}."
            )
        return self._record(failure and headed(label, failure), hint)

    @contextlib.contextmanager
    def frozen(self, weights: Any, label: str = "", *, hint: str = "") -> Iterator[None]:
        """Check that a `with` block leaves weights exactly as they were.

        `weights` is a handle to an array or a torch module, or a list or dict of those.
        """
        label = label or (weights.__link__.label if isinstance(weights, Handle) else "a weight")
        before = ObjectSpace(self._state).look("weights", label, weights, torch=True)
        yield
        after = ObjectSpace(self._state).look("weights", label, weights, torch=True)
        if objects := [one for one in leaves(before) if one is None or isinstance(one, Opaque)]:
            self._record(wrong_kind(label, objects[0], "an array or a torch module"), hint)
        else:
            change = difference(_as_before(after, before), before, label, Tolerance(0, 0))
            self._record(
                change and f"{subject(label)} should stay as it was, but changed: {change}", hint
            )

    def _dependence(
        self, function: Any, x: Any, axis: int, changes: np.ufunc, label: str, hint: str
    ) -> int | None:
        """Return the first place whose output moves with the places that `changes` picks for it."""
        x = np.asanyarray(values_of(x))
        other, length = _other_values(x, self._state.seed), x.shape[axis]
        if length < 2:
            raise ValueError(f"x needs at least two entries along axis {axis}")
        axis %= x.ndim
        worker = WorkerHelpers(ObjectSpace(self._state))
        saved = worker.save_generators()

        def run(given: Array) -> Array:
            worker.restore_generators(saved)  # So that dropout drops the same each time.
            result = values_of(function(given))
            array = as_array(result, allow_complex=True)
            if array is None or array.shape[axis : axis + 1] != (length,):
                wanted = f"an array with {length} entries along axis {axis}"
                self._require(wrong_kind(label, result, wanted), hint)
            if not np.isfinite(result).all():
                self._require(f"{subject(label)} contains NaN or infinity.", hint)
            by_place: Array = np.moveaxis(np.asanyarray(result), axis, 0)
            return by_place

        original, moved = run(x), []
        places = [at for at in range(length) if changes(np.arange(length), at).any()]
        # Every trial is made, so that the calls are the reference's whatever is found.
        for place in places[:: -(-len(places) // _MAX_TRIALS)]:
            varied, picked = x.copy(), changes(np.arange(length), place)
            np.moveaxis(varied, axis, 0)[picked] = np.moveaxis(other, axis, 0)[picked]
            result = run(varied)
            for at in np.flatnonzero(~picked):
                if difference(result[at, ...], original[at, ...], "", Tolerance()):
                    moved.append(int(at))
        return min(moved, default=None)


def _as_before(after: Any, before: Any) -> Any:
    """Leave out the weights that a lazy layer has made since `before`."""
    if isinstance(after, dict) and isinstance(before, dict):
        return {key: _as_before(after[key], before[key]) for key in after if key in before}
    if isinstance(after, (list, tuple)) and isinstance(before, (list, tuple)):
        return [*map(_as_before, after, before), *after[len(before) :]]
    return after


def _other_values(x: Array, seed: int) -> Array:
    """Replace each entry by another of the array's own values, so that ids stay valid."""
    values, places = np.unique(np.asarray(x), return_inverse=True)
    if len(values) < 2:
        raise ValueError("x needs at least two different values")
    shifts = np.random.RandomState([seed, _CHANGES_STREAM]).randint(1, len(values), x.shape)
    other: Array = values[(places.reshape(x.shape) + shifts) % len(values)]
    return other
