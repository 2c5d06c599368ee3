"""Torch tensors as arrays. Only a worker turns them back, so the scorer needs no torch."""

from __future__ import annotations

import importlib.util
import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from tensormark._support.errors import CourseError

TENSOR_FLAGS = ("bfloat16", "requires_grad")  # The facts about a tensor that an array cannot hold.


class TensorArray(np.ndarray[Any, Any]):
    """An array that stands for a torch tensor."""

    tensor_device = "cpu"
    tensor_flags: tuple[str, ...] = ()
    # A parameter that stays in the worker has these two. A slice or a copy of it has neither.
    tensor_slot: int | None = None
    tensor_handle: object = None

    def __array_finalize__(self, parent: Any) -> None:
        if isinstance(parent, TensorArray):  # A slice or a copy is the same kind of tensor.
            self.tensor_device = parent.tensor_device
            self.tensor_flags = parent.tensor_flags if self.dtype == parent.dtype else ()

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: Any = False) -> Any:
        plain = np.asarray(array)  # What a test computes from a tensor is no longer one.
        return plain[()] if plain.ndim == 0 else plain


def tensor(
    array: ArrayLike, *, dtype: str | None = None, device: str = "cpu", requires_grad: bool = False
) -> NDArray[Any]:
    """Mark an array, so that student code and adapters get it as a torch tensor on `device`.

    The tensor has the array's dtype, unless another is named. In the test it stays an array, and
    what the test computes from it is not marked.
    """
    if "torch" not in sys.modules and importlib.util.find_spec("torch") is None:
        raise CourseError(
            "tensormark.tensor needs torch, which is not installed. Install it, and list it under "
            "`requirements` and `preload` in assignment.toml."
        )
    source = from_torch(array) if is_torch_tensor(array) else array
    marked = np.array(source, dtype).view(TensorArray)
    marked.tensor_device = device
    if marked.dtype.kind not in "biufc":
        raise TypeError(f"tensormark.tensor takes numbers, not an array of {marked.dtype}")
    if requires_grad and marked.dtype.kind not in "fc":
        raise TypeError(f"requires_grad needs floats, not an array of {marked.dtype}")
    flags = set() if dtype else set(getattr(source, "tensor_flags", ()))
    if requires_grad:
        flags.add("requires_grad")
    marked.tensor_flags = tuple(flag for flag in TENSOR_FLAGS if flag in flags)
    return marked


def is_torch_tensor(value: object) -> bool:
    torch = sys.modules.get("torch")
    return torch is not None and isinstance(value, torch.Tensor)


def is_lazy(value: Any) -> bool:
    """Tell whether a tensor belongs to a lazy layer, which makes it in its first call."""
    return bool(sys.modules["torch"].nn.parameter.is_lazy(value))


def is_parameter(value: Any) -> bool:
    """Tell whether a tensor is one that an optimiser could update."""
    is_trained = value.requires_grad and value.is_leaf
    return bool(is_trained) or isinstance(value, sys.modules["torch"].nn.Parameter)


def from_torch(value: Any) -> TensorArray:
    """numpy has no bfloat16, so that becomes float32, which holds it exactly."""
    is_bfloat16 = value.dtype == sys.modules["torch"].bfloat16
    dense = value.detach().cpu().to_dense().resolve_conj().resolve_neg()
    array: TensorArray = (dense.float() if is_bfloat16 else dense).numpy().view(TensorArray)
    array.tensor_device = value.device.type
    facts = {"bfloat16": is_bfloat16, "requires_grad": value.requires_grad}
    array.tensor_flags = tuple(flag for flag in TENSOR_FLAGS if facts[flag])
    return array


def to_torch(array: TensorArray) -> Any:
    import torch

    dtype = torch.bfloat16 if "bfloat16" in array.tensor_flags else None
    value = torch.from_numpy(np.asarray(array)).to(device=array.tensor_device, dtype=dtype)
    # A copy owns its memory, as a tensor made by torch does, so `resize_` and the like work.
    return value.clone().requires_grad_("requires_grad" in array.tensor_flags)
