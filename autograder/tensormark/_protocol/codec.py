"""Plain data as bytes: the only thing that crosses between scorer and worker.

A message is a 4-byte length, that much JSON, and the bytes of its arrays in order. In the JSON,
scalars stand for themselves and anything else is a list that starts with a tag. `decode` treats
its input as hostile: it evaluates nothing and raises only `CodecError`.
"""

from __future__ import annotations

import json
import math
import numbers
import sys
from collections.abc import Iterator, Mapping, MappingView, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

_MAX_DEPTH = 32
_MAX_RANK = 32
_MAX_INTEGER = 2**256
_JSON_SHARE = 8  # Parsed JSON takes many times its size, so it gets a fraction of the limit.
_DTYPES = {
    name: np.dtype(name).newbyteorder("<")
    for name in (
        *("bool", "float16", "float32", "float64", "complex64", "complex128"),
        *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    )
}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}


class CodecError(Exception):
    """A value is too large to send, or bytes are not a message."""


@dataclass(frozen=True, eq=False)
class Opaque:
    """Stands for an object that is not plain data. It equals nothing."""

    type_name: str

    def __repr__(self) -> str:
        return f"<a {self.type_name} object>"


class TensorArray(np.ndarray[Any, Any]):
    """An array that was a torch tensor in the worker."""

    tensor_device = "cpu"

    def __array_wrap__(self, array: Any, context: Any = None, return_scalar: Any = False) -> Any:
        plain = np.asarray(array)  # What a test computes from a tensor is no longer one.
        return plain[()] if plain.ndim == 0 else plain


def encode(value: object, limit: float = math.inf) -> bytes:
    encoder = _Encoder(limit)
    header = json.dumps(encoder.node(value, 0), separators=(",", ":")).encode()
    if len(header) * _JSON_SHARE > limit or len(header) + encoder.blob_bytes + 4 > limit:
        raise CodecError("it is too large")
    return b"".join([len(header).to_bytes(4, "little"), header, *encoder.blobs])


def decode(message: bytes, limit: float = math.inf) -> Any:
    length = int.from_bytes(message[:4], "little")
    if length * _JSON_SHARE > limit or len(message) > limit:
        raise CodecError("it is too large")
    decoder = _Decoder(memoryview(message)[4 + length :])
    try:
        value = decoder.value(json.loads(message[4 : 4 + length].decode("ascii")), 0)
    except (ValueError, TypeError, KeyError, OverflowError, RecursionError) as error:
        raise CodecError("it is malformed") from error
    if len(decoder.rest) or 4 + length > len(message):
        raise CodecError("its length is wrong")
    return value


class _Encoder:
    def __init__(self, limit: float) -> None:
        self.limit = limit
        self.blobs: list[bytes] = []
        self.blob_bytes = 0
        self.header_bytes = 0  # A lower bound, which is enough to stop an endless generator.

    def spend(self, header_bytes: int, blob_bytes: int = 0) -> None:
        self.header_bytes += header_bytes
        self.blob_bytes += blob_bytes
        if self.header_bytes * _JSON_SHARE > self.limit or self.blob_bytes > self.limit:
            raise CodecError("it is too large, or it never ends")

    def node(self, value: Any, depth: int) -> Any:
        if depth > _MAX_DEPTH:
            raise CodecError("it is nested too deeply, or it contains itself")
        self.spend(2)
        if value is None or isinstance(value, (bool, float)):
            return value
        if isinstance(value, int):
            return value if abs(value) < _MAX_INTEGER else ["opaque", "huge int"]
        if isinstance(value, str):
            self.spend(len(value))
            return value
        if isinstance(value, (bytes, bytearray)):
            self.spend(8, len(value))
            self.blobs.append(bytes(value))
            return ["bytes", len(value)]
        if isinstance(value, np.ndarray):
            return self.array(np.asarray(value), None, depth)
        if isinstance(value, np.generic) and value.dtype.kind in "biuf":
            return float(value.item()) if value.dtype.kind == "f" else value.item()
        torch = sys.modules.get("torch")
        if torch is not None and isinstance(value, torch.Tensor):
            self.spend(0, value.numel())  # Before a huge expanded view is made dense.
            self.spend(0, -value.numel())
            dense = value.detach().cpu().to_dense()
            dense = dense.float() if dense.dtype == torch.bfloat16 else dense
            return self.array(dense.resolve_conj().resolve_neg().numpy(), value.device.type, depth)
        if isinstance(value, Mapping):
            return ["dict", *(self.node(x, depth + 1) for pair in value.items() for x in pair)]
        if isinstance(value, (Sequence, Iterator, MappingView)):
            tag = "tuple" if isinstance(value, tuple) else "list"
            return [tag, *(self.node(item, depth + 1) for item in value)]  # type: ignore[union-attr]
        if isinstance(value, numbers.Real):
            return float(value)
        return ["opaque", type(value).__name__]

    def array(self, array: np.ndarray[Any, Any], device: str | None, depth: int) -> Any:
        if array.dtype.kind == "f" and array.itemsize > 8:
            array = array.astype(np.float64)
        name = _DTYPE_NAMES.get(array.dtype.newbyteorder("<"))
        if name is None:
            plain = array.dtype.kind in "OUS"
            return self.node(array.tolist(), depth + 1) if plain else ["opaque", "ndarray"]
        self.spend(16, array.nbytes)
        self.blobs.append(array.astype(_DTYPES[name], copy=False).tobytes())
        return ["array", name, list(array.shape), device]


class _Decoder:
    def __init__(self, blobs: memoryview) -> None:
        self.rest = blobs

    def take(self, size: object) -> memoryview:
        if type(size) is not int or not 0 <= size <= len(self.rest):
            raise ValueError("size")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def value(self, node: Any, depth: int) -> Any:
        if depth > _MAX_DEPTH or isinstance(node, dict):
            raise ValueError("structure")
        if not isinstance(node, list):
            if isinstance(node, int) and abs(node) >= _MAX_INTEGER:
                raise ValueError("integer")
            return node
        tag, *parts = node
        if tag == "array":
            return self.array(*parts)
        if tag == "bytes":
            return bytes(self.take(*parts))
        if tag == "opaque":
            (name,) = parts
            return Opaque(str(name)[:60])
        items = [self.value(part, depth + 1) for part in parts]
        if tag == "dict":
            return dict(zip(items[::2], items[1::2], strict=True))
        return {"list": list, "tuple": tuple}[tag](items)

    def array(self, name: Any, shape: Any, device: Any) -> np.ndarray[Any, Any]:
        if len(shape) > _MAX_RANK or any(type(n) is not int or n < 0 for n in shape):
            raise ValueError("shape")
        # An empty array costs nothing to send, however long its other axes claim to be.
        if 0 in shape and math.prod(n for n in shape if n) > 2**20:
            raise ValueError("shape")
        dtype = _DTYPES[name]
        raw = self.take(math.prod(shape) * dtype.itemsize)
        flat = np.frombuffer(raw, np.uint8) != 0 if name == "bool" else np.frombuffer(raw, dtype)
        array = flat.reshape(shape).astype(name)
        if device is None:
            return array
        tensor = array.view(TensorArray)
        tensor.tensor_device = str(device)[:20]
        return tensor
