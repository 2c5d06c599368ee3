"""The stored format of marking: one line of JSON for each change that a marker makes.

A change sets one key to a value, or to None to take it back, and names the earlier changes to
that key which its marker had seen. That, and never a clock, says which came later.

    ["item", question, item]           a rubric item
    ["start", question]                whether the question's items count from zero or full marks
    ["mark", question, hash]           the mark of every answer with that hash
    ["mark", question, hash, student]  the mark of one student's answer, apart from the others
    ["override", student, problem]     points in place of the tests'
    ["manual", student]                the points of `[manual]`
    ["line", student, file, number]    a comment on a line of code

Format 2 added the last. A change states the oldest format that has its kind.
"""

from __future__ import annotations

import re
from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, model_validator

FORMATS = (1, 2)

ChangeKey = tuple[str, ...]
_Points = Annotated[Decimal, Field(ge=-100_000, le=100_000, decimal_places=4)]
_Text = Annotated[str, StringConstraints(max_length=20_000)]
_Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1, max_length=2_000)]


class _Value(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class ItemValue(_Value):
    text: _Words
    points: _Points


class StartValue(_Value):
    start: Literal["zero", "full"]


class MarkValue(_Value):
    ticked: dict[str, ItemValue] = {}
    """By id. Points come from the rubric: the copy here only describes an item that has left it."""
    award: Literal["zero", "full"] | None = None
    """Where this answer's points start, in place of the question's start."""
    adjustment: _Points | None = None
    comment: _Text = ""


class OverrideValue(_Value):
    points: Annotated[_Points, Field(ge=0)]
    reason: _Words
    code: str = ""
    """The hash of the work that the marker saw."""


class ManualValue(_Value):
    points: Annotated[_Points, Field(ge=0)]
    comment: _Text = ""
    code: str = ""


class LineValue(_Value):
    comment: _Words
    text: _Text
    """The line as the marker saw it, since a resubmission may move or change it."""


Value = ItemValue | StartValue | MarkValue | OverrideValue | ManualValue | LineValue
_VALUES: dict[tuple[str, int], type[Value]] = {
    ("item", 3): ItemValue,
    ("start", 2): StartValue,
    ("mark", 3): MarkValue,
    ("mark", 4): MarkValue,
    ("override", 3): OverrideValue,
    ("manual", 2): ManualValue,
    ("line", 4): LineValue,
}


class MarkChange(_Value):
    format: Literal[1, 2] = 1
    id: Annotated[str, StringConstraints(min_length=1, max_length=64)]
    marker: str
    time: str
    """For people to read, and to list rubric items in the order in which they were added."""
    key: ChangeKey
    value: Value | None
    replaces: tuple[str, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _read_value_by_key(cls, data: Any) -> Any:
        if not isinstance(data, dict):
            return data
        key = data.get("key")
        if not (isinstance(key, list | tuple) and key and (str(key[0]), len(key)) in _VALUES):
            raise ValueError(f"{key!r} is nothing that can be marked")
        if key[0] == "line":
            if not re.fullmatch(r"[1-9][0-9]{0,8}", str(key[3])):
                raise ValueError(f"{key[3]!r} is not the number of a line")
            data = data | {"format": 2}
        if data.get("value") is None:
            return data
        return data | {"value": _VALUES[key[0], len(key)].model_validate(data["value"])}


def student_of(key: ChangeKey) -> str:
    """Return the one student whom a change concerns, or "" if it is shared."""
    if key[0] in ("override", "manual", "line"):
        return key[1]
    return key[3] if len(key) > 3 else ""
