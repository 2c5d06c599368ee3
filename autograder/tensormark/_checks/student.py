"""The `student` fixture: `student.MODULE.FUNCTION(...)` is a call in the worker."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tensormark._checks.handles import Handle, Link
from tensormark._checks.objects import ObjectSpace, name_of, read_name, values_of
from tensormark._checks.state import TestState
from tensormark._checks.values.compare import wrong_kind, wrong_shape
from tensormark._checks.values.describe import MISSING_RETURN, show

# These keep the helpers' random numbers apart from the `rng` fixture's, and from each other's.
_WEIGHTS_STREAM, _UPSTREAM_STREAM = 2, 3


class Student:
    """The type of the `student` fixture, which calls student code in a worker process.

    `student.MODULE.FUNCTION(...)` calls a function of the submission, and
    `student.adapters.FUNCTION(...)` an adapter. Plain data comes back as a copy, and any other
    object as a handle. If a call raises, hangs or crashes, the test ends and fails.
    `student.worker` and `student.torch` hold helpers.
    """

    def __init__(self, state: TestState) -> None:
        space = ObjectSpace(state)
        self.worker = WorkerHelpers(space)
        self.torch = TorchHelpers(space)
        for module in (*state.modules, "adapters"):
            top = module.partition(".")[0]
            setattr(self, top, Handle(Link(space, top, top, top)))

    def __repr__(self) -> str:
        return "student"  # A failed `assert` shows this.

    def __getattr__(self, module: str) -> Any:
        """Only a missing module gets here. The method also lets a type checker accept any name."""
        raise AttributeError(f"student has no module {module}, only {', '.join(vars(self))}")


class WorkerHelpers:
    """`student.worker`: values and functions that live beside the student's code."""

    def __init__(self, space: ObjectSpace) -> None:
        self._space = space

    def keep(self, value: Any, name: str = "the kept value") -> Any:
        """Put a value in the worker and return a handle, so that updates in place show."""
        kept = self._space.help("read", name, value, keep="whole")
        return _changed(kept, noun=name, is_lazy=True)

    def snapshot(self, value: Any) -> Any:
        """Return a copy of what a handle, or each one in a list or dict, holds now."""
        label = value.__link__.label if isinstance(value, Handle) else "a snapshot"
        return self._space.read("read", label, value, keep="objects")

    def lazy(self, function: Any) -> Any:
        """Return the function in a form whose results stay in the worker, as handles.

        An iterator then runs only as far as the test takes it, and a tensor keeps its graph.
        """
        if not isinstance(function, Handle):
            raise TypeError("lazy takes a function of the student's, such as student.work.batches")
        return _changed(function, is_lazy=True)

    def scripted(self, answers: Sequence[Any]) -> Any:
        """Return a function to pass to student code, which gives these answers in turn, in a loop.

        Its `calls` holds a copy of each call's `(args, kwargs)`, and `answers` the answers.
        """
        if not len(answers):
            raise ValueError("scripted needs at least one answer")
        made = self._space.help("Scripted", "scripted", list(answers), keep="whole")
        return _changed(made, noun="the given function")

    def save_generators(self) -> Any:
        """Return the state of the global generators of `random`, numpy and torch."""
        return self._space.help("GeneratorStates", "save_generators", keep="whole")

    def restore_generators(self, saved: Any) -> None:
        """Put the generators back to what `save_generators` returned."""
        self._space.help("restore_generators", "restore_generators", saved)


class TorchHelpers:
    """`student.torch`: weights and gradients of torch modules. The test needs no torch."""

    def __init__(self, space: ObjectSpace) -> None:
        self._space = space

    def randomize(self, module: Any, seed: int = 0) -> Any:
        """Fill a module's parameters with random numbers, and return the module.

        The numbers depend only on the test, `seed`, and each parameter's name and shape.
        """
        __tracebackhide__ = True
        streams = [self._space.state.seed, _WEIGHTS_STREAM, seed]
        self._space.help("randomize", "randomize", module, streams, self._names(module), torch=True)
        return module

    def load(self, module: Any, weights: Mapping[str, Any]) -> Any:
        """Copy arrays into the parameters or buffers with these names, and return the module.

        Each keeps its dtype and device. A name that it lacks, or another shape, ends the test.
        """
        __tracebackhide__ = True
        state, label = self._space.state, _label_of(module)
        arrays = {name: np.asarray(values_of(value)) for name, value in weights.items()}
        self._names(module)
        found = self._space.help("load", "loading weights", module, arrays, torch=True)
        found = found if isinstance(found, dict) else {}
        for name, array in arrays.items():
            if name not in found:
                state.stop(f"{label} has no parameter {name}, only {show(list(found))}.")
            if failure := wrong_shape(f"{label}.{name}", tuple(found[name]), array.shape):
                state.stop(failure)
        return module

    def shapes(self, module: Any) -> dict[str, tuple[int, ...]]:
        """Return the shape of each trainable parameter, by name. Tied weights are listed once."""
        __tracebackhide__ = True
        label, asked = f"the shapes in {_label_of(module)}", (module, self._names(module))
        found = self._space.read("shapes", label, asked, torch=True)
        return found if isinstance(found, dict) else {}

    def normalize_logits(self, module: Any) -> Any:
        """Make a module give the log-softmax of its output from now on, and return the module.

        Logits and log-probabilities then have the same values, and the same gradients.
        """
        __tracebackhide__ = True
        self._names(module)
        self._space.help("normalize_logits", "normalize_logits", module, torch=True)
        return module

    def gradients(self, function: Any, /, *args: Any, **kwargs: Any) -> dict[str, Any]:
        """Call a module or function, send a random gradient back, and return what arrives.

        The keys are the parameters' names, and "input 0" or "input mask" for float tensors among
        the arguments. What no gradient reaches gets zeros. Each parameter's `grad` is replaced.
        """
        __tracebackhide__ = True
        state, name = self._space.state, name_of(function)
        streams = [state.seed, _UPSTREAM_STREAM]
        asked = function, args, kwargs, streams, self._names(function, must_be_module=False)
        state.begin_call(name, f"the gradient of {name}", "gradients", True)
        facts = self._space.help("gradients", name, *asked, torch=True)
        facts = facts if isinstance(facts, dict) else {}
        if isinstance(gradients := facts.get("gradients"), dict):
            return gradients
        if "detached" in facts:
            state.stop(f"No gradient can flow back from the result of {name}. Was it detached?")
        failure = wrong_kind(f"The result of {name}", facts.get("returned"), "a float tensor")
        state.stop(f"{failure} {MISSING_RETURN}" if facts.get("returned") is None else failure)

    def _names(self, module: Any, must_be_module: bool = True) -> list[str]:
        """Require a module, and return the reference's names for its parameters.

        A student's parameters may have other names too, as when a layer is also kept in a list.
        """
        state, label = self._space.state, _label_of(module)
        names = self._space.look("names", label, module, torch=True)
        if must_be_module and not isinstance(names, list):
            state.stop(wrong_kind(label, values_of(module), "a torch.nn.Module"))
        address = f"{read_name('names', module)} before {state.history.next_call()}"
        if state.history.is_reference:
            state.history.reference.names[address] = names or []
        return state.history.reference.names.get(address, [])


def _label_of(module: Any) -> str:
    return module.__link__.label if isinstance(module, Handle) else "The model"


def _changed(handle: Any, **changes: Any) -> Any:
    """If a worker sent something other than a handle, pass it on, to fail where it is used."""
    return Handle(handle.__link__._replace(**changes)) if isinstance(handle, Handle) else handle
