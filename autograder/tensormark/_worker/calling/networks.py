"""The worker's half of `student.torch`. It returns facts, from which the scorer decides.

Every worker imports this module, with or without torch, so only the functions import torch.
"""

from __future__ import annotations

import copy
import functools
import sys
import zlib
from collections.abc import Callable, Sequence
from types import CellType, FunctionType, ModuleType
from typing import Any

import numpy as np

from tensormark._protocol.nesting import leaves, map_leaves
from tensormark._protocol.tensors import is_lazy, is_torch_tensor
from tensormark._support.graphs import reachable
from tensormark._worker.errors import UnavailableError

# On a GPU these take tensors that are on the CPU.
_CROSS_DEVICES = {
    *("__getitem__", "__setitem__", "index_put", "index_put_", "copy_", "to", "type_as"),
    *("new_tensor", "view_as", "expand_as", "reshape_as", "_pack_padded_sequence"),
    *("_pad_packed_sequence", "lstm", "gru", "rnn_tanh", "rnn_relu", "tensor_split"),
}


def names(function: Any) -> list[str] | None:
    """Return the names of the parameters of a module, or of the module that a method is from."""
    return list(_parameters(_owner(function))) if _is_module(_owner(function)) else None


def randomize(module: Any, seed: list[int], known: list[str]) -> None:
    def draw(name: str, shape: Any) -> Any:
        rng = np.random.RandomState([*seed, zlib.crc32(name.encode())])
        return rng.normal(scale=max(shape[1:].numel(), 1) ** -0.5, size=tuple(shape))

    # Tied weights have several names. The first in the alphabet is written last, and so counts.
    for name, parameter in sorted(_parameters(module, known).items(), reverse=True):
        _fill(module, name, parameter, functools.partial(draw, name))


def load(module: Any, arrays: dict[str, Any]) -> dict[str, tuple[int, ...]]:
    """Copy in each array that fits, and return the shapes of all parameters and buffers."""
    own = _parameters(module) | dict(module.named_buffers(remove_duplicate=False))
    found = {
        name: np.shape(arrays.get(name, 0)) if is_lazy(value) else tuple(value.shape)
        for name, value in own.items()
    }
    for name, array in arrays.items():
        if found.get(name) == array.shape:
            _fill(module, name, own[name], functools.partial(lambda given, _: given, array))
    return found


def _fill(module: Any, name: str, tensor: Any, values_for: Callable[[Any], Any]) -> None:
    """Write `values_for(shape)` into a tensor: now, or as soon as its lazy layer has made it."""
    import torch

    path, _, own_name = name.rpartition(".")
    is_waiting = True

    def fill_once(layer: Any, _: Any) -> None:
        nonlocal is_waiting
        if is_waiting:
            is_waiting = False
            _fill(layer, name, getattr(layer, own_name), values_for)

    if is_lazy(tensor):
        module.get_submodule(path).register_forward_pre_hook(fill_once)
        return
    values, shape = values_for(tensor.shape), tuple(tensor.shape)
    if values.shape != shape:
        raise UnavailableError(f"{name} has shape {shape}, but should have {values.shape}.")
    tensor.detach().copy_(torch.tensor(values, dtype=tensor.dtype))


def shapes(asked: tuple[Any, list[str]]) -> dict[str, tuple[int, ...]]:
    found: dict[int, tuple[str, tuple[int, ...]]] = {}  # Tied weights keep their first name.
    for name, parameter in _parameters(*asked).items():
        if is_lazy(parameter):
            raise UnavailableError(f"{name} has no shape yet. Give its lazy layer an input size.")
        if parameter.requires_grad:
            found.setdefault(id(parameter), (name, tuple(parameter.shape)))
    return dict(found.values())


def normalize_logits(module: Any) -> None:
    """An output that has no softmax is left as it is, for the test to see."""
    import torch

    def normalize(_: Any, __: Any, output: Any) -> Any:
        return output.log_softmax(-1) if _is_float_tensor(output) else output

    # A scripted module refuses its own `register_forward_hook`, but does run hooks.
    torch.nn.Module.register_forward_hook(module, normalize)


def gradients(function: Any, args: Any, kwargs: Any, seed: Any, known: Any) -> dict[str, Any]:
    """Return the "gradients" by name, or else what kept them from being taken."""
    import torch

    sources = _parameters(_owner(function), known)
    for parameter in sources.values():
        parameter.grad = None

    def tracked(name: str, argument: Any) -> Any:
        count = sum(map(_is_float_tensor, leaves(argument)))
        names = iter([name] if count == 1 else [f"{name}[{number}]" for number in range(count)])

        def track(value: Any) -> Any:
            if not _is_float_tensor(value):
                return value
            source = sources[next(names)] = value.detach().requires_grad_()
            return source.clone()  # A leaf could not be changed in place.

        return map_leaves(argument, track)

    with torch.enable_grad():
        args = [tracked(f"input {number}", value) for number, value in enumerate(args)]
        kwargs = {name: tracked(f"input {name}", value) for name, value in kwargs.items()}
        result = function(*args, **kwargs)
    if isinstance(result, dict):
        result = [result[key] for key in sorted(result, key=repr)]
    outputs = [value for value in leaves(result) if _is_float_tensor(value)]
    if not outputs:
        return {"returned": result}
    rng = np.random.RandomState(seed)
    if not any(output.requires_grad for output in outputs):
        return {"detached": True}
    # Passing the gradient to `backward` itself would import sympy, which takes a second.
    with torch.enable_grad():
        upstream = (torch.as_tensor(rng.normal(size=tuple(one.shape))).to(one) for one in outputs)
        products = [(one * other).sum() for one, other in zip(outputs, upstream, strict=True)]
        sum(products[1:], products[0]).backward()
    found = {
        name: torch.zeros_like(source) if source.grad is None else source.grad
        for name, source in sources.items()
        if not is_lazy(source)
    }
    return {"gradients": found}


def weights(value: Any) -> Any:
    """Replace each module by its parameters."""

    def made(module: Any) -> dict[str, Any]:
        return {name: one for name, one in _parameters(module).items() if not is_lazy(one)}

    return map_leaves(value, lambda one: made(one) if _is_module(one) else one)


def run_on_meta(function: Any, args: Any, kwargs: Any) -> dict[str, Any]:
    """Run a copy on torch's meta device, which has shapes but no numbers, as if it were a GPU."""
    import torch

    mixed: list[str] = []

    class Watcher(torch.overrides.TorchFunctionMode):  # type: ignore[misc]
        def __torch_function__(self, op: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
            name = getattr(op, "__name__", "an operation")
            tensors = filter(is_torch_tensor, leaves((args, kwargs)))
            places = {one.is_meta for one in tensors if one.is_meta or one.ndim}
            if len(places) > 1 and name not in _CROSS_DEVICES:
                mixed.append(name)
            return op(*args, **(kwargs or {}))

    def moved(value: Any) -> Any:
        if _is_module(owner := _owner(value)):
            twin = _twin_on_meta(owner)
            return twin if owner is value else getattr(twin, value.__name__)
        return value.to("meta") if is_torch_tensor(value) else value

    try:
        function, args, kwargs = map_leaves((function, args, kwargs), moved)
        with Watcher():
            result = function(*args, **kwargs)
    except Exception as error:  # Code that looks at its numbers cannot run there.
        return {"mixed": mixed[:1], "stopped": type(error).__name__}
    left = any(not one.is_meta for one in leaves(result) if is_torch_tensor(one))
    return {"mixed": mixed[:1], "left": left}


def _twin_on_meta(module: Any) -> Any:
    """Copy a module to the meta device, as `module.to("cuda")` would move it to a GPU."""
    import torch

    held = list(leaves([vars(part) for part in module.modules()]))
    # deepcopy refuses tensors that are part of a graph, such as saved attention weights.
    copies = {id(one): one.detach() for one in held if is_torch_tensor(one) and not one.is_leaf}
    # A move to a GPU keeps each parameter's identity, so it also moves those in plain lists.
    for one in (*module.parameters(), *module.buffers()):
        if is_lazy(one):
            copies[id(one)] = type(one)(one.requires_grad, "meta", one.dtype)
        elif isinstance(one, torch.nn.Parameter):
            copies[id(one)] = torch.nn.Parameter(one.to("meta"), one.requires_grad)
    # deepcopy shares functions, so a lambda of the twin's would call the original's layers.
    functions = list(reachable(_functions_in(held), lambda one: _functions_in(_captured(one))))
    for one in functions:
        cells = tuple(CellType() for _ in one.__closure__ or ())
        copies[id(one)] = FunctionType(one.__code__, one.__globals__, closure=cells)
        modules = (value for value in _captured(one) if isinstance(value, ModuleType))
        copies |= {id(value): value for value in modules}
    for one in functions:
        twin = copies[id(one)]
        twin.__defaults__, twin.__kwdefaults__, *contents = copy.deepcopy(_captured(one), copies)
        for cell, content in zip(twin.__closure__ or (), contents, strict=True):
            cell.cell_contents = content
    with torch.no_grad():  # A scripted module clones its parameters, which must stay leaves.
        return copy.deepcopy(module, copies).to("meta")


def _functions_in(values: list[Any]) -> list[FunctionType]:
    return [one for one in leaves(values) if isinstance(one, FunctionType)]


def _captured(function: FunctionType) -> list[Any]:
    contents = [cell.cell_contents for cell in function.__closure__ or ()]
    return [function.__defaults__, function.__kwdefaults__, *contents]


def _owner(function: Any) -> Any:
    return getattr(function, "__self__", function)


def _parameters(value: Any, known: Sequence[str] = ()) -> dict[str, Any]:
    """A parameter that has any of the `known` names is listed under those alone, in their order."""
    every = dict(value.named_parameters(remove_duplicate=False)) if _is_module(value) else {}
    chosen = {name: every[name] for name in known if name in every}
    listed = {id(parameter) for parameter in chosen.values()}
    return chosen | {name: one for name, one in every.items() if id(one) not in listed}


def _is_module(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Module)


def _is_float_tensor(value: Any) -> bool:
    return is_torch_tensor(value) and bool(value.is_floating_point())
