"""Handles: what a test holds in place of an object that stays in the worker."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from tensormark._checks.values.describe import show
from tensormark._protocol.codec import Opaque, Remote
from tensormark._protocol.nesting import index_as_data, index_from_data, map_leaves

if TYPE_CHECKING:
    from tensormark._checks.objects import ObjectSpace


class Link(NamedTuple):
    """The way to a handle's value: a root, and some attributes and items from there."""

    space: ObjectSpace
    root: int | str  # An object's slot in the worker, or a module's name.
    name: str  # The call that returned the root, and its place there. The same for all students.
    noun: str  # What messages call the root.
    steps: tuple[tuple[bool, Any], ...] = ()  # Whether each is an attribute, and its name or key.
    is_lazy: bool = False  # Whether results of calls through it stay in the worker too.
    method: str = ""  # What messages call a call of the root itself, such as ".forward".

    @property
    def label(self) -> str:
        return self.noun + self.path

    @property
    def path(self) -> str:
        return "".join(
            f".{key}" if is_attribute else f"[{index_from_data(key)!r}]"
            for is_attribute, key in self.steps
        )

    def then(self, is_attribute: bool, key: Any) -> Link:
        return Link(*self[:4], (*self.steps, (is_attribute, key)), *self[5:])


class Handle(Remote):
    """Stands for an object in the worker, or for its attribute. See docs/reference/objects.md.

    It has no attribute of its own that could hide the object's. Comparisons and arithmetic read
    the value and are done here, so an object's own `__eq__` or `__sub__` never decides anything.
    """

    __slots__ = ("__link__", "__read__")
    __link__: Link
    __read__: Any  # Its value, once a comparison or arithmetic has read it.

    def __init__(self, link: Link) -> None:
        object.__setattr__(self, "__link__", link)

    def __repr__(self) -> str:
        """A failed `assert` shows this."""
        return show(self.__read__) if hasattr(self, "__read__") else f"<{self.__link__.label}>"

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):  # Python, numpy and pytest probe for these.
            raise AttributeError(name)
        return Handle(self.__link__.then(True, name))

    def __setattr__(self, name: str, value: Any) -> None:
        __tracebackhide__ = True
        link = self.__link__
        link.space.help("set_attribute", f"setting {link.label}.{name}", self, name, value)

    def __getitem__(self, key: Any) -> Any:
        __tracebackhide__ = True
        link = self.__link__
        item = link.then(False, index_as_data(key))
        if link.steps or link.is_lazy:
            return Handle(item)
        return link.space.help("item", item.label, self, index_as_data(key), keep="parameters")

    def __setitem__(self, key: Any, value: Any) -> None:
        __tracebackhide__ = True
        link, key = self.__link__, index_as_data(key)
        link.space.help("set_item", f"setting {link.then(False, key).label}", self, key, value)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        __tracebackhide__ = True
        return self.__link__.space.call(self.__link__, args, kwargs)

    def __len__(self) -> int:
        link = self.__link__
        length = link.space.read("length", f"the length of {link.label}", self)
        if not isinstance(length, int):
            raise TypeError(f"{link.label} has no length")
        return length

    def __iter__(self) -> Iterator[Any]:
        link = self.__link__
        iterator = link.space.read("iterate", link.label, self, keep="whole")
        while items := link.space.advance(iterator, link.label):
            yield items[0]

    def __next__(self) -> Any:
        for item in self.__link__.space.advance(self, self.__link__.label):
            return item
        raise StopIteration

    def __array__(self, dtype: Any = None, copy: Any = None) -> Any:
        return np.asarray(_value(self), dtype)

    def __hash__(self) -> int:
        return id(self)

    def __deepcopy__(self, memo: Any) -> Any:
        raise TypeError(
            f"<{self.__link__.label}> is a handle. To copy its value, use student.worker.snapshot"
        )


def _value(value: Any) -> Any:
    """Read a handle. An object becomes a placeholder, which equals nothing."""
    if not isinstance(value, Handle):
        return value
    link = value.__link__
    found = link.space.read("read", link.label, value, keep="")
    object.__setattr__(value, "__read__", found)
    return map_leaves(found, lambda one: Opaque(one.type_name) if type(one) is Opaque else one)


def _on_values(function: Callable[..., Any], swapped: bool = False) -> Callable[..., Any]:
    return lambda *operands: function(*map(_value, operands[:: -1 if swapped else 1]))


for _name in ("eq", "ne", "lt", "le", "gt", "ge", "neg", "abs", "index"):
    setattr(Handle, f"__{_name}__", _on_values(getattr(operator, _name)))
for _name in ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul"):
    setattr(Handle, f"__{_name}__", _on_values(getattr(operator, _name)))
    setattr(Handle, f"__r{_name}__", _on_values(getattr(operator, _name), swapped=True))
for _kind in (bool, int, float):
    setattr(Handle, f"__{_kind.__name__}__", _on_values(_kind))
