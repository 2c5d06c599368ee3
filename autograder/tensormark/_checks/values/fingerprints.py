"""Small, tolerant summaries of what a call was given and what it returned."""

from __future__ import annotations

import sys
import zlib
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from tensormark._checks.values.compare import Array
from tensormark._checks.values.precision import DEFAULT_TOLERANCES
from tensormark._checks.values.signatures import DEVICES
from tensormark._protocol.codec import Opaque

_MAX_NUMBERS = 2**18  # A larger array is sampled.


class Fingerprint(NamedTuple):
    structure: int  # A checksum of shapes, lengths, dict keys, strings and bytes.
    types: int  # A checksum of details that can crash a test: types, key order, integers, zeros.
    magnitude: float
    weighted: float  # A sum that changes when numbers change places.
    slack: float  # How far the two sums may be off, since other CPUs round differently.

    def __str__(self) -> str:
        sums = f"{self.magnitude:.12g} {self.weighted:.12g} {self.slack:.2g}"
        return f"{self.structure} {self.types} {sums}"

    def matches(self, stored: str, types: bool = False) -> bool:
        structure, their_types, magnitude, weighted, slack = map(float, stored.split())
        error = max(abs(self.magnitude - magnitude), abs(self.weighted - weighted))
        same_types = not types or self.types == their_types
        return self.structure == structure and same_types and error <= slack


def fingerprint(value: Any, precision: str = "float64", share: float = 0.1) -> Fingerprint:
    """Summarise plain data. Its slack is `share` of what the checks allow at this precision."""
    parts = _Parts()
    parts.add(value)
    numbers = np.concatenate([np.array(parts.scalars, np.float64), *parts.arrays], dtype=np.float64)
    if not (finite := np.isfinite(numbers)).all():
        parts.structure.append(("not finite", int(numbers.size - finite.sum())))
        numbers = np.nan_to_num(numbers, posinf=1, neginf=-1)
    parts.types.append(int(np.count_nonzero(numbers)))
    tamed = np.arcsinh(numbers)  # So that large numbers do not drown small ones.
    magnitude, weighted = float(np.abs(tamed).sum()), float((tamed * _weights(tamed.size)).sum())
    slack = share * DEFAULT_TOLERANCES[precision][0] * (1 + magnitude)
    structure, types = (zlib.crc32(ascii(one).encode()) for one in (parts.structure, parts.types))
    return Fingerprint(structure, types, magnitude, weighted, slack)


class _Parts:
    def __init__(self) -> None:
        self.structure: list[Any] = []
        self.types: list[Any] = []
        self.scalars: list[float] = []
        self.arrays: list[Array] = []

    def add(self, value: Any) -> None:
        self.types.append(type(value).__name__)
        if isinstance(value, complex):
            self.scalars += value.real, value.imag
        elif isinstance(value, int) and abs(value) > sys.float_info.max:
            self.structure.append(value)
        elif isinstance(value, (int, float)):
            self.scalars.append(value)
            self.types.append(isinstance(value, int) and value)
        elif isinstance(value, np.ndarray):
            self.structure.append(value.shape)
            self.types.append((value.dtype.kind, value.itemsize))
            if value.dtype.kind in "biu":  # One wrong index is enough to crash a test.
                self.types.append(zlib.crc32(value.tobytes()))
            sample = np.asarray(value).ravel()[:: value.size // _MAX_NUMBERS + 1]
            self.arrays += [sample.real, sample.imag] if sample.dtype.kind == "c" else [sample]
        elif isinstance(value, dict):
            self.types.append(list(value))
            for key in sorted(value, key=ascii):
                self.structure.append(key)
                self.add(value[key])
        elif isinstance(value, (list, tuple)):
            self.structure.append(len(value))
            for item in value:
                self.add(item)
        elif isinstance(value, Opaque):  # Right code may use another class.
            self.structure.append("an object")
            self.types.append(value.type_name)
        elif isinstance(value, bytes):
            self.structure.append(("bytes", zlib.crc32(value)))
        else:
            self.structure.append("a device" if value in DEVICES else value)


@lru_cache(16)
def _weights(count: int) -> Array:
    return np.cos(np.arange(count))
