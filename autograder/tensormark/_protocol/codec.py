"""Plain data as bytes: the only thing that crosses between scorer and worker.

A message is a 4-byte length, that much JSON, and the bytes of its arrays in order. In the JSON,
scalars stand for themselves and anything else is a list that starts with a tag. `decode` treats
its input as hostile: it evaluates nothing and raises only `CodecError`. It accepts whatever
`encode` writes, so no value that a student returns can make it fail.

An object that is not plain data stays with its sender, which may give it a numbered slot. Only the
sender ever looks a slot up, so a false slot harms nobody else.
"""

from __future__ import annotations

import contextlib
import json
import math
import numbers
from collections.abc import Callable, Iterator, Mapping, MappingView, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np

from tensormark._protocol.tables import LabelledTable, as_table, is_sparse
from tensormark._protocol.tensors import (
    TENSOR_FLAGS,
    TensorArray,
    from_torch,
    is_lazy,
    is_parameter,
    is_torch_tensor,
)

_MAX_DEPTH = 32
_MAX_RANK = 32
_MAX_INTEGER = 10**4000  # Python refuses to write or parse an integer of over 4,300 digits.
_JSON_SHARE = 8  # Parsed JSON takes many times its size, so it gets a fraction of the limit.
_DTYPES = {
    name: np.dtype(name).newbyteorder("<")
    for name in (
        *("bool", "float16", "float32", "float64", "complex64", "complex128"),
        *(f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)),
    )
}
_DTYPE_NAMES = {dtype: name for name, dtype in _DTYPES.items()}
_TOO_DEEP = "it is nested too deeply, or it contains itself"
_TO_JSON = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode


class CodecError(Exception):
    """A value is too large to send, or bytes are not a message."""


@dataclass(frozen=True, eq=False)
class Opaque:
    """Stands for an object that is not plain data. It equals nothing."""

    type_name: str
    slot: int | None = None  # Where its sender keeps it.
    has_forward: bool = False  # Whether calling it runs `forward`, as in torch.

    def __repr__(self) -> str:
        return f"<a {self.type_name} object>"


class Remote:
    """The base of handles, which are never plain data though they can be iterated."""

    __slots__ = ()


@dataclass(frozen=True)
class Kept:
    """Wraps a value that is to stay with its sender, even if it could cross as plain data."""

    value: object


def encode(
    value: object,
    limit: float = math.inf,
    *,
    with_flags: bool = True,
    keep: Callable[[object], int] | None = None,
    keeps_parameters: bool = False,
) -> bytes:
    """Without flags, tensors that differ only in `requires_grad` give the same bytes.

    `keep` gives a slot to each object that is not plain data, and if asked to each parameter.
    """
    encoder = _Encoder(limit, with_flags, keep, keeps_parameters)
    node = encoder.node(value, 0)
    encoder.spend(0)  # The last strings have only been counted.
    header = _TO_JSON(node).encode()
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


@dataclass
class _Encoder:
    limit: float
    with_flags: bool
    keep: Callable[[object], int] | None
    keeps_parameters: bool
    blobs: list[bytes] = field(default_factory=list)
    blob_bytes: int = 0
    header_bytes: int = 0  # A lower bound, which is enough to stop an endless generator.

    def spend(self, header_bytes: int, blob_bytes: int = 0) -> None:
        self.header_bytes += header_bytes
        self.blob_bytes += blob_bytes
        if self.header_bytes * _JSON_SHARE > self.limit or self.blob_bytes > self.limit:
            raise CodecError("it is too large, or it never ends")

    def node(self, value: Any, depth: int) -> Any:
        if depth > _MAX_DEPTH:
            raise CodecError(_TOO_DEEP)
        kind = type(value)  # Not isinstance: an object may claim any `__class__`.
        if kind is tuple or kind is list:  # The commonest types go first.
            return self.container(kind.__name__, value, depth)
        if kind is dict and all(type(key) is str for key in value):
            return self.container("dict", [*chain.from_iterable(value.items())], depth)
        self.spend(2)
        if value is None or kind is bool:
            return value
        if kind is np.ndarray:
            return self.array(value, depth)
        if issubclass(kind, float):  # The base classes' methods ignore what a subclass overrides.
            return float.__float__(value)
        if issubclass(kind, int):
            whole = int.__int__(value)
            if abs(whole) >= _MAX_INTEGER:
                return self.opaque(value, "huge int")
            self.spend(whole.bit_length() // 4)
            return whole
        if issubclass(kind, (complex, np.complexfloating)):
            return ["complex", float(value.real), float(value.imag)]
        if issubclass(kind, str):
            self.spend(str.__len__(value))
            return str.__str__(value)
        if issubclass(kind, (bytes, bytearray)):
            content = memoryview(value)
            self.spend(8, content.nbytes)
            self.blobs.append(content.tobytes())
            return ["bytes", content.nbytes]
        if kind is Kept:
            return self.opaque(value.value, type(value.value).__name__)
        if issubclass(kind, Remote):
            return self.opaque(value, "handle")
        if issubclass(kind, np.ndarray):
            if self.keep and kind is TensorArray and value.tensor_handle is not None:
                return self.opaque(value.tensor_handle, "handle")
            return self.array(value, depth)
        if issubclass(kind, np.generic):
            if value.dtype.kind not in "biuf":
                return self.opaque(value, kind.__name__)
            return float(value.item()) if value.dtype.kind == "f" else value.item()
        if is_torch_tensor(value):
            return self.tensor(value, depth)
        if not self.keep and (table := as_table(value)):  # Otherwise a test gets a handle to it.
            parts = table.rows, table.columns, table.values
            return ["table", *(self.node(part, depth + 1) for part in parts)]
        if not self.keep and is_sparse(value):
            self.spend(0, math.prod(value.shape))  # Refuse a huge one before it is made dense.
            return self.array(value.toarray(), depth)
        if issubclass(kind, Mapping):
            node = ["dict"]
            for key, item in value.items():
                node += self.key(key, depth + 1), self.node(item, depth + 1)
            return node
        if issubclass(kind, (Sequence, Iterator, MappingView)):
            tag = "tuple" if issubclass(kind, tuple) else "list"
            return [tag, *(self.node(item, depth + 1) for item in value)]
        if issubclass(kind, numbers.Real):
            with contextlib.suppress(OverflowError):
                return float(value)
        return self.opaque(value, value.type_name if kind is Opaque else kind.__name__)

    def container(self, tag: str, items: Sequence[Any], depth: int) -> Any:
        """Most items stand for themselves. Every call encodes dozens, so those skip `node`."""
        if items and depth == _MAX_DEPTH:
            raise CodecError(_TOO_DEEP)
        self.spend(2 + 2 * len(items))
        node: list[Any] = [tag]
        for item in items:
            if (kind := type(item)) is str:
                self.header_bytes += len(item)
            elif kind is not float and kind is not bool:
                item = self.node(item, depth + 1)
            node.append(item)
        return node

    def opaque(self, value: object, type_name: str) -> Any:
        if self.keep is None:
            return ["opaque", type_name]
        self.spend(16)
        return ["opaque", type_name, self.keep(value), hasattr(type(value), "forward")]

    def key(self, value: Any, depth: int) -> Any:
        """A dict's key must still be hashable when it arrives, so no list or array is in it."""
        kind = type(value)
        if issubclass(kind, tuple) and depth <= _MAX_DEPTH:
            self.spend(2)
            return ["tuple", *(self.key(item, depth + 1) for item in tuple.__iter__(value))]
        is_plain = value is None or issubclass(kind, (str, bytes, np.generic, numbers.Complex))
        return self.node(value if is_plain else Kept(value), depth)

    def tensor(self, value: Any, depth: int) -> Any:
        if is_lazy(value):
            return self.opaque(value, "lazy tensor")
        for kind in ("meta", "quantized", "nested"):
            if getattr(value, f"is_{kind}"):
                return self.opaque(value, f"{kind} tensor")
        self.spend(0, value.numel())  # Refuse a huge sparse tensor before it is made dense.
        self.spend(0, -value.numel())
        try:
            array = from_torch(value)
        except (TypeError, RuntimeError):  # numpy lacks its dtype, or it has no data of its own.
            return self.opaque(value, f"{value.dtype} tensor")
        if self.keep and self.keeps_parameters and is_parameter(value):
            return ["parameter", self.keep(value), *self.array(array, depth)[1:]]
        return self.array(array, depth)

    def array(self, value: np.ndarray[Any, Any], depth: int) -> Any:
        array = np.asarray(value)
        if not _is_sane(array.shape):
            raise CodecError(f"it holds an array of the shape {array.shape}")
        if array.dtype.kind in "OUST":
            self.spend(array.size)
            return self.node(array.tolist(), depth + 1)
        if not (name := _DTYPE_NAMES.get(dtype := array.dtype) or _nearest_dtype(dtype)):
            return self.opaque(value, f"{dtype.name} array")
        self.spend(16, array.size * _DTYPES[name].itemsize)
        self.blobs.append(array.astype(_DTYPES[name], copy=False).tobytes())
        if not isinstance(value, TensorArray):
            return ["array", name, list(array.shape), None]
        flags = value.tensor_flags if self.with_flags else ()
        return ["array", name, list(array.shape), value.tensor_device, *flags]


def _nearest_dtype(dtype: np.dtype[Any]) -> str | None:
    """Name what a long double, or numbers in another byte order, are sent as."""
    if dtype.kind == "f" and dtype.itemsize > 8:
        return "float64"
    return dtype.name if dtype.name in _DTYPES else None


def _is_sane(shape: Sequence[int]) -> bool:
    """An empty array costs nothing to send, however long its other axes claim to be."""
    if len(shape) > _MAX_RANK:
        return False
    return 0 not in shape or math.prod(n for n in shape if n) <= 2**20


def _slot(slot: Any) -> int | None:
    if slot is None or (type(slot) is int and 0 <= slot < 2**32):
        return slot
    raise ValueError("slot")


def _table(rows: Any, columns: Any, values: Any) -> LabelledTable:
    is_series = columns is None and len(values) == 1
    is_frame = type(columns) is list and len(columns) == len(values)
    parts = (rows, *values)
    are_flat = all(type(one) is list or getattr(one, "ndim", 0) == 1 for one in parts)
    if not ((is_series or is_frame) and are_flat and len(set(map(len, parts))) == 1):
        raise ValueError("table")
    return LabelledTable(rows, columns, list(values))


class _Decoder:
    def __init__(self, blobs: memoryview) -> None:
        self.rest = blobs

    def take(self, size: object) -> memoryview:
        if type(size) is not int or not 0 <= size <= len(self.rest):
            raise ValueError("size")
        taken, self.rest = self.rest[:size], self.rest[size:]
        return taken

    def value(self, node: Any, depth: int) -> Any:
        if (kind := type(node)) is not list:
            if kind is dict or (kind is int and abs(node) >= _MAX_INTEGER):
                raise ValueError("structure")
            return node
        tag, *parts = node
        if tag in ("dict", "list", "tuple", "table"):
            return self.container(tag, parts, depth)
        if tag == "array":
            return self.array(*parts)
        if tag == "bytes":
            return bytes(self.take(*parts))
        if tag == "complex":
            return complex(*map(float, parts))
        if tag == "opaque":
            name, slot, has_forward = parts if len(parts) > 1 else (*parts, None, False)
            return Opaque(str(name)[:60], _slot(slot), has_forward is True)
        if tag == "parameter":
            slot, *description = parts
            parameter = self.array(*description)
            if not isinstance(parameter, TensorArray):
                raise ValueError("parameter")
            parameter.tensor_slot = _slot(slot)
            return parameter
        raise ValueError("tag")

    def container(self, tag: str, items: list[Any], depth: int) -> Any:
        if items and depth == _MAX_DEPTH:
            raise ValueError("structure")
        for index, item in enumerate(items):
            if type(item) is not str and type(item) is not float:
                items[index] = self.value(item, depth + 1)
        if tag == "dict":
            return dict(zip(items[::2], items[1::2], strict=True))
        if tag == "table":
            return _table(*items)
        return items if tag == "list" else tuple(items)

    def array(self, name: Any, shape: Any, device: Any, *flags: Any) -> np.ndarray[Any, Any]:
        for length in shape:
            if type(length) is not int or length < 0:
                raise ValueError("shape")
        if not _is_sane(shape):
            raise ValueError("shape")
        dtype = _DTYPES[name]
        raw = self.take(math.prod(shape) * dtype.itemsize)
        # A bool is read as a byte, since the sender may have put any number in it.
        array = np.ndarray(shape, np.uint8 if name == "bool" else dtype, raw).astype(dtype.type)
        if device is None:
            return array
        tensor = array.view(TensorArray)
        tensor.tensor_device = str(device)[:20]
        tensor.tensor_flags = tuple(flag for flag in TENSOR_FLAGS if flag in flags)
        return tensor
