"""The worker's half of `student.torch`. It returns facts, which the scorer words and judges.

Every worker imports this before its guards close, so torch is imported only inside functions.
"""

from __future__ import annotations

import copy
import sys
import zlib
from typing import Any

import numpy as np

from tensormark._protocol.nesting import leaves, map_leaves
from tensormark._protocol.tensors import is_torch_tensor

# On a GPU these take tensors that are on the CPU.
_CROSS_DEVICES = {
    *("__getitem__", "__setitem__", "index_put", "index_put_", "copy_", "to", "type_as"),
    *("new_tensor", "view_as", "expand_as", "reshape_as", "_pack_padded_sequence"),
    *("_pad_packed_sequence", "lstm", "gru", "rnn_tanh", "rnn_relu", "tensor_split"),
}


def randomize(module: Any, seed: list[int]) -> bool:
    """Return whether it is a module, and so has new weights."""
    import torch

    if not _is_module(module):
        return False
    # Tied weights have several names. The first in the alphabet is written last, and so counts.
    for name, parameter in sorted(_parameters(module).items(), reverse=True):
        rng = np.random.RandomState([*seed, zlib.crc32(name.encode())])
        fan_in = max(parameter.shape[1:].numel(), 1)
        values = rng.normal(scale=fan_in**-0.5, size=tuple(parameter.shape))
        with torch.no_grad():
            parameter.copy_(torch.as_tensor(values))
    return True


def load(module: Any, arrays: dict[str, Any]) -> dict[str, tuple[int, ...]] | None:
    """Copy in each array that fits, and return the shapes of all parameters and buffers."""
    import torch

    if not _is_module(module):
        return None
    own = _parameters(module) | dict(module.named_buffers(remove_duplicate=False))
    for name, array in arrays.items():
        if name in own and own[name].shape == array.shape:
            own[name].detach().copy_(torch.tensor(array, dtype=own[name].dtype))
    return {name: tuple(value.shape) for name, value in own.items()}


def shapes(module: Any) -> dict[str, tuple[int, ...]] | None:
    if not _is_module(module):
        return None
    return {name: tuple(one.shape) for name, one in module.named_parameters() if one.requires_grad}


def normalize_logits(module: Any) -> bool:
    """Return whether it is a module. An output that has no softmax is left for the test to see."""
    if _is_module(module):
        module.register_forward_hook(
            lambda _, __, output: output.log_softmax(-1) if _is_float_tensor(output) else output
        )
    return _is_module(module)


def gradients(function: Any, args: Any, kwargs: Any, seed: list[int]) -> dict[str, Any]:
    """Return the "gradients" by name, or else what kept them from being taken."""
    import torch

    sources = _parameters(_owner(function))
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
    }
    return {"gradients": found}


def weights(value: Any) -> Any:
    """Replace each module by its parameters."""
    return map_leaves(value, lambda one: _parameters(one) if _is_module(one) else one)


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
            twin = _copy_of(owner).to("meta")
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


def _copy_of(module: Any) -> Any:
    """deepcopy refuses tensors that are part of a graph, such as saved attention weights."""
    held = leaves([vars(part) for part in module.modules()])
    detached = {id(one): one.detach() for one in held if is_torch_tensor(one) and not one.is_leaf}
    return copy.deepcopy(module, detached)


def _owner(function: Any) -> Any:
    return getattr(function, "__self__", function)


def _parameters(value: Any) -> dict[str, Any]:
    return dict(value.named_parameters(remove_duplicate=False)) if _is_module(value) else {}


def _is_module(value: Any) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.nn.Module)


def _is_float_tensor(value: Any) -> bool:
    return is_torch_tensor(value) and bool(value.is_floating_point())
