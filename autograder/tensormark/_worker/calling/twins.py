"""Copy a torch module to the meta device, as `module.to("cuda")` would move it to a GPU."""

from __future__ import annotations

import copy
from types import CellType, FunctionType, ModuleType
from typing import Any

from tensormark._protocol.nesting import leaves
from tensormark._protocol.tensors import is_lazy, is_torch_tensor
from tensormark._support.graphs import reachable


def twin_on_meta(module: Any) -> Any:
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
