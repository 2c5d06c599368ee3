"""The objects that a test holds handles to, and the way from a handle to its object."""

from __future__ import annotations

import importlib
import importlib.util
import inspect
import linecache
import re
from types import FunctionType, ModuleType
from typing import Any

from tensormark._protocol.nesting import index_from_data
from tensormark._worker.errors import UnavailableError

_kept: list[Any] = []  # A handle's slot is its place here.


def keep(value: object) -> int:
    _kept.append(value)
    return len(_kept) - 1


def forget_objects() -> None:
    _kept.clear()


def follow(root: int | str, label: str, steps: list[tuple[bool, Any]]) -> Any:
    """Start at a kept object or a module, and follow a path of attributes and items."""
    value = importlib.import_module(root) if isinstance(root, str) else _kept[root]
    for is_attribute, key in steps:
        if is_attribute:
            value, label = _attribute(value, key, label), f"{label}.{key}"
        else:
            key = index_from_data(key)
            value, label = _item(value, key, label), f"{label}[{key!r}]"
    return value


def _attribute(owner: Any, name: str, label: str) -> Any:
    try:
        value = getattr(owner, name)
    except AttributeError:
        found = inspect.getattr_static(type(owner), name, None)
        if isinstance(found, property) and found.fget:
            return found.fget(owner)  # torch reports an error in a property as a missing name.
        if not isinstance(owner, ModuleType):
            what = f"{label} is None, so it" if owner is None else label
            raise UnavailableError(f"{what} has no attribute {name}.") from None
        if hasattr(owner, "__path__") and importlib.util.find_spec(f"{owner.__name__}.{name}"):
            return importlib.import_module(f"{owner.__name__}.{name}")
        raise UnavailableError(f"{file_of(owner)} does not define {name}.") from None
    if type(value) is FunctionType and value.__module__ == "tensormark._worker.loading.loader":
        value()  # The loader's stand-in for a missing definition raises the reason.
    refuse_blank(owner, name, value)
    return value


def refuse_blank(owner: Any, name: str, value: Any) -> None:
    """Make a variable that is still `...` raise as a function's stub does, from its own line."""
    if value is not ... or not isinstance(owner, (ModuleType, type)):
        return
    file = getattr(inspect.getmodule(owner), "__file__", None) or ""
    blank = re.compile(rf"\s*{re.escape(name)}\b.*= *\.\.\.")
    lines = enumerate(linecache.getlines(file))
    above = max((number for number, line in lines if blank.match(line)), default=0)
    stub = compile("\n" * above + f"raise NotImplementedError({name!r})", file, "exec")
    exec(stub.replace(co_name=name), {})


def _item(owner: Any, key: Any, label: str) -> Any:
    try:
        return owner[key]
    except (LookupError, TypeError) as error:
        is_torchs = type(owner).__module__.startswith("torch.")
        if error.__traceback__ and error.__traceback__.tb_next and not is_torchs:
            raise  # An error inside a student's own `__getitem__` is shown with its line.
        what = f"{label} is None, so it" if owner is None else label
        raise UnavailableError(f"{what} has no item {key!r}.") from None


def file_of(module: ModuleType) -> str:
    path = module.__name__.replace(".", "/")
    return f"{path}/__init__.py" if hasattr(module, "__path__") else f"{path}.py"
