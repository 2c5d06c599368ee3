"""pandas' tables and scipy's sparse arrays as plain data. Neither library is imported here."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, eq=False)
class LabelledTable:
    """What a DataFrame or a Series holds."""

    rows: Any  # An array or a list, as each of `values` is.
    columns: list[Any] | None  # None for a Series.
    values: list[Any]  # By column.

    @property
    def kind(self) -> str:
        return "Series" if self.columns is None else "DataFrame"

    def __repr__(self) -> str:
        return f"<a {self.kind} of {len(self.rows)} rows>"


def as_table(value: Any) -> LabelledTable | None:
    pandas = sys.modules.get("pandas")
    if type(value) is LabelledTable:
        return value
    if pandas and issubclass(type(value), pandas.Series):
        return LabelledTable(_column(value.index), None, [_column(value)])
    if pandas and issubclass(type(value), pandas.DataFrame):
        values = [_column(column) for _, column in value.items()]
        return LabelledTable(_column(value.index), [*map(_cell, value.columns)], values)
    return None


def is_sparse(value: Any) -> bool:
    sparse = sys.modules.get("scipy.sparse")
    return bool(sparse and sparse.issparse(value))


def _column(column: Any) -> Any:
    array = np.asarray(column)
    return array if array.dtype.kind in "biufc" else [*map(_cell, column)]


def _cell(value: Any) -> Any:
    """Each kind of missing value becomes None. A date, an interval and the like become text."""
    if isinstance(value, (tuple, list)):
        return tuple(map(_cell, value))
    if sys.modules["pandas"].isna(value) is True:
        return None
    is_plain = isinstance(value, (str, int, float, dict, np.number, np.bool_, np.ndarray))
    return value if is_plain else str(value)
