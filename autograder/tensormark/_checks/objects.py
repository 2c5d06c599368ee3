"""Turn what a test does with handles into requests, and the objects in replies into handles."""

from __future__ import annotations

from typing import Any

from tensormark._checks.handles import Handle, Link
from tensormark._checks.state import TestState
from tensormark._protocol.calls import TORCH_HELPERS, WORKER_HELPERS, Keep
from tensormark._protocol.codec import Opaque, encode
from tensormark._protocol.nesting import leaves, map_leaves
from tensormark._protocol.tensors import TensorArray
from tensormark._support.errors import CourseError
from tensormark._support.text import printable

_GIVE_INPUTS = ("read", "set_attribute", "set_item", "Scripted", "randomize", "load")


class ObjectSpace:
    """The modules and objects of one test, in the interpreter that is now in use."""

    def __init__(self, state: TestState) -> None:
        self.state = state
        self.caller = state.caller_in_use

    def call(self, link: Link, args: Any, kwargs: Any) -> Any:
        """Call what a handle stands for."""
        __tracebackhide__ = True
        link, state = self._from_its_module(link), self.state
        asked = {"args": args, "kwargs": kwargs}
        is_in_module, result_name = isinstance(link.root, str), state.history.next_call()
        if is_in_module and len(link.steps) == 1 and not link.is_lazy:
            name = address = link.steps[0][1]
            asked = {"module": link.root, "name": name, **asked}
            # Where the reference gave plain data, a student's object is only a wrong value.
            keep: Keep = "objects" if state.history.may_return_objects(name) else ""
            request = self._request(asked, keep, name, result_name)
            goes_on = link.root == "adapters" and state.had_inputs
        else:
            name = link.path[1:] if is_in_module else link.noun + (link.path or link.method)
            address, keep = "a handle", "whole" if link.is_lazy else "parameters"
            request = self._request(asked, keep, name, result_name, link)
            goes_on = not is_in_module and state.has_had_inputs
        state.begin_call(name, f"the result of {name}", address, bool(args or kwargs) or goes_on)
        owner = "Your code" if link.root == "adapters" else name
        result = state.call(self.caller, name, request, owner)
        return self._adopt(result, result_name, name, f"{name}(...)", link.is_lazy)

    def help(self, helper: str, what: str, *args: Any, keep: Keep = "", torch: bool = False) -> Any:
        """Run one of the worker's helpers as a call. Messages call it `what`."""
        __tracebackhide__ = True
        result_name = self.state.history.next_call()
        request = self._request(_helper(helper, args, torch), keep, what, result_name)
        self.state.has_had_inputs |= helper in _GIVE_INPUTS
        if helper == "item":
            self.state.begin_call(what, what, "a handle", True)
        result = self.state.call(self.caller, what, request)
        return self._adopt(result, result_name, what, what, False)

    def read(self, helper: str, what: str, value: Any, keep: Keep = "", torch: bool = False) -> Any:
        """Read a value for the test's own use. It is no call, but may explain a later crash."""
        __tracebackhide__ = True
        found = self.look(helper, what, value, keep, torch)
        self.state.note_read(what, found, holds_variable(value))
        return self._with_handles(found, read_name(helper, value), what, False) if keep else found

    def look(self, helper: str, what: str, value: Any, keep: Keep = "", torch: bool = False) -> Any:
        """Read a value for a check, which gives the test nothing but its verdict."""
        __tracebackhide__ = True
        asked, name = _helper(helper, (value,), torch), read_name(helper, value)
        request = self._request(asked, keep, what, name, is_call=False)
        return self.state.send(self.caller, what, request).value

    def advance(self, iterator: Any, label: str) -> list[Any]:
        """Return the next item in a list, which is empty at the end."""
        items = self.read("advance", f"an item of {label}", iterator, keep="parameters")
        return items if isinstance(items, list) else []

    def _request(
        self,
        asked: dict[str, Any],
        keep: Keep,
        what: str,
        result_name: str,
        target: Link | None = None,
        is_call: bool = True,
    ) -> bytes:
        if self.state.is_over:
            raise CourseError(_outlived(what))
        handles: list[Any] = []

        def add(link: Link) -> int:
            self._require_usable(link)
            link = self._from_its_module(link)
            handles.append((link.root, link.noun, link.name, *link.steps))
            return len(handles) - 1

        def slot_of(value: object) -> int:
            if not isinstance(value, Handle):
                raise TypeError(
                    f"the arguments of {what} must be plain data or handles, and one is "
                    f"a {getattr(value, 'type_name', type(value).__name__)} object"
                )
            return add(value.__link__)

        if target:
            add(target)
        history = self.state.history
        places = [] if history.is_reference else history.reference.names.get(result_name, [])
        how = keep, is_call and history.is_reference, places
        # `handles` comes last, since encoding the arguments fills it.
        return encode(asked | {"how": how, "handles": handles}, keep=slot_of)

    def _require_usable(self, link: Link) -> None:
        if link.space.state is not self.state:
            raise CourseError(_outlived(link.label))
        is_here = link.space.caller is self.caller is self.state.caller_in_use
        if not is_here and not isinstance(link.root, str):
            raise CourseError(
                f"the handle to {link.label} belongs to the other interpreter of "
                "expect.repeatable. Make objects inside `run`, from the `student` that it is given."
            )

    def _from_its_module(self, link: Link) -> Link:
        """Start `pkg.ops.add` at `pkg.ops`, which a name in `pkg/__init__.py` may hide."""
        if not isinstance(link.root, str):
            return link
        for count in range(len(link.steps) - 1, 0, -1):
            module = link.root + link._replace(steps=link.steps[:count]).path
            if module in self.state.modules:
                return Link(self, module, module, module, link.steps[count:], link.is_lazy)
        return link

    def _adopt(self, result: Any, name: str, called: str, noun: str, is_lazy: bool) -> Any:
        if any(map(_is_kept, leaves(result))):
            result = self._with_handles(result, name, noun, is_lazy)
            self.state.history.note_objects(called, result)
        return result

    def _with_handles(self, value: Any, name: str, noun: str, is_lazy: bool, path: str = "") -> Any:
        """Replace the objects in a result by handles, and record where the reference had them."""
        if isinstance(value, (dict, list, tuple)):
            pairs = value.items() if isinstance(value, dict) else enumerate(value)
            items = {
                key: self._with_handles(item, name, noun, is_lazy, f"{path}[{key!r}]")
                for key, item in pairs
            }
            return items if isinstance(value, dict) else type(value)(items.values())
        if not _is_kept(value):
            return value
        if isinstance(value, Opaque) and self.state.history.is_reference:
            places = self.state.history.reference.names.setdefault(name, [])
            if path not in places:
                places.append(path)
        name, noun = name + path, noun + path
        if isinstance(value, TensorArray):
            assert value.tensor_slot is not None
            value.tensor_handle = Handle(Link(self, value.tensor_slot, name, printable(noun)))
            value.flags.writeable = False  # A write here would not reach the parameter.
            return value
        is_class = value.type_name[:1].isupper() and not is_lazy
        method = ".forward" if value.has_forward else ".__call__" if is_class else "(...)"
        noun = printable(value.type_name if is_class else noun)
        return Handle(Link(self, value.slot, name, noun, (), is_lazy, method))


def _helper(name: str, args: Any, torch: bool) -> dict[str, Any]:
    module = TORCH_HELPERS if torch else WORKER_HELPERS
    return {"module": module, "name": name, "args": args, "kwargs": {}}


def read_name(helper: str, value: Any) -> str:
    """Name the result of a read, in a way that is the same for the reference and for a student."""
    return " ".join([helper, *(link.name + link.path for link in _links(value))])


def _links(value: Any) -> list[Link]:
    return [one.__link__ for one in leaves(value) if isinstance(one, Handle)]


def values_of(value: Any) -> Any:
    """Return plain data for a check: each handle in it is replaced by what it holds now."""
    __tracebackhide__ = True
    if not _links(value):
        return value

    def read(one: Any) -> Any:
        if not isinstance(one, Handle):
            return one
        return one.__link__.space.look("read", one.__link__.label, one)

    return map_leaves(value, read)


def may_be_answer(value: Any, state: TestState) -> bool:
    """True if a value depends on none of the test's inputs. Students must not get such values."""
    if _links(value):
        return holds_variable(value) or not state.has_had_inputs
    return not state.had_inputs or (state.read_variable and value is not state.history.latest)


def holds_variable(value: Any) -> bool:
    """Tell whether there is a handle to a module's variable in a value."""
    return any(isinstance(link.root, str) for link in _links(value))


def name_of(function: Any) -> str:
    """Return what messages call a function that a test passes to a helper or a check."""
    if not isinstance(function, Handle):
        return "your code"
    link = function.__link__
    if isinstance(link.root, str):
        return link.space._from_its_module(link).path[1:]
    return link.noun + (link.path or link.method)


def _is_kept(value: Any) -> bool:
    if isinstance(value, TensorArray):
        return value.tensor_slot is not None
    return isinstance(value, Opaque) and value.slot is not None


def _outlived(label: str) -> str:
    return (
        f"the handle to {label} is used after its test has ended. An object lasts one test, so "
        "make it in each test or in a fixture."
    )
