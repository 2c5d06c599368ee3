"""Short descriptions of values, for messages."""

from __future__ import annotations

import math
import re
import reprlib
from typing import Any

import numpy as np

from tensormark._protocol.codec import Opaque
from tensormark._protocol.tables import LabelledTable
from tensormark._support.text import printable, shorten

_FORMS = {type(None): "None", bool: "a bool", int: "an int", str: "a string", bytes: "bytes"}
_FORMS[complex] = "a complex number"
_BRIEF = reprlib.Repr()
_BRIEF.maxlist = _BRIEF.maxtuple = 12
_BRIEF.maxlevel, _BRIEF.maxstring, _BRIEF.maxother = 3, 60, 60

MISSING_RETURN = "Is a `return` missing?"
# Labels that are surely singular: a piece of code, or a label that a check made itself.
_SINGULAR = re.compile(
    r"\w|\S*[.\[(_\d]\S*"
    r"|[Tt]he (result|gradient)( of .*)?|[Tt]he (entry \[|kept value).*"
    r"|.*: the (value|entry \[.*)"
)


def subject(label: str, path: str = "") -> str:
    """Return a singular subject for a sentence about `label`, or about its entry at `path`.

    An author's label may be a plural or a whole clause, so it becomes a heading.
    """
    if not _SINGULAR.fullmatch(label):
        return f"{label}: the entry {path}" if path else f"{label}: the value"
    return f"the entry {path} of {label}" if path and " " in label else label + path


def show(value: Any) -> str:
    if isinstance(value, (np.ndarray, np.generic)):
        if np.ndim(value):
            return form_of(value)
        value = value.item()
    if isinstance(value, (float, complex)):
        return f"{value:.8g}"
    return printable(shorten(_BRIEF.repr(value), 240))


def show_apart(first: Any, second: Any) -> tuple[str, str]:
    """Show two numbers with enough digits to tell them apart."""
    brief = show(first), show(second)
    if brief[0] != brief[1]:
        return brief
    return repr(np.asarray(first).item()), repr(np.asarray(second).item())


def form_of(value: Any, depth: int = 0) -> str:
    """Describe a value's type and shape, and nothing of its contents but NaN and infinity."""
    if isinstance(value, np.ndarray):
        finite = value.dtype.kind not in "fc" or np.isfinite(value).all()
        kind = "a complex array" if value.dtype.kind == "c" else "an array"
        return f"{kind} of shape {value.shape}" + ("" if finite else " with NaN or infinity")
    if isinstance(value, LabelledTable):
        return f"a {value.kind} of {len(value.rows)} rows"
    if isinstance(value, Opaque):
        return f"a {printable(value.type_name)} object"
    if isinstance(value, (list, tuple, dict)):
        items = list(value.values() if isinstance(value, dict) else value)
        inner = dict.fromkeys(form_of(item, depth + 1) for item in items[:12] if depth < 2)
        size = f"keys {show(sorted(map(str, value)))}" if isinstance(value, dict) else len(value)
        kind = "dict with" if isinstance(value, dict) else "sequence of"
        return shorten(f"a {kind} {size}" + (f" ({'; '.join(inner)})" if inner else ""), 400)
    if isinstance(value, float):
        return "a float" if math.isfinite(value) else str(value)
    if isinstance(value, np.generic) and value.dtype.kind in "biufc":
        return form_of(value.item())
    return _FORMS.get(type(value), f"a {type(value).__name__} object")
