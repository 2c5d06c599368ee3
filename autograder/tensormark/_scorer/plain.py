"""Call a plain test directly, since pytest's steps around it take longer than most tests do."""

from __future__ import annotations

import contextlib
import inspect
from collections.abc import Callable
from types import GeneratorType, SimpleNamespace
from typing import Any

import pytest

from tensormark._checks import fixtures


class PlainTest:
    """A function outside any class or package, which takes only our fixtures and its parameters."""

    def __init__(self, item: pytest.Function, parameters: dict[str, object]) -> None:
        self._function: Callable[..., object] = item.obj
        self._parameters = parameters
        self._request = SimpleNamespace(node=item)
        info = item._fixtureinfo
        names = (name for name in info.argnames if name not in parameters)
        self._fixtures = {name: info.name2fixturedefs[name][-1] for name in names}

    def run(self) -> BaseException | None:
        """Return the exception that the test raised, if any."""
        arguments: dict[str, Any] = dict(self._parameters)
        with contextlib.ExitStack() as teardown:
            for name, fixture in self._fixtures.items():
                value = fixture.func(self._request) if fixture.argnames else fixture.func()
                if isinstance(value, GeneratorType):
                    teardown.callback(next, value, None)
                    value = next(value)
                arguments[name] = value
            try:
                self._function(**arguments)
            except BaseException as error:
                # With this frame in its traceback, the error would pass for the scorer's own.
                return error.with_traceback(error.__traceback__ and error.__traceback__.tb_next)
        return None


def as_plain(item: pytest.Item) -> PlainTest | None:
    if type(item) is not pytest.Function or item.cls or item.getparent(pytest.Package):
        return None
    if inspect.iscoroutinefunction(item.obj) or inspect.isasyncgenfunction(item.obj):
        return None
    info, parameters = item._fixtureinfo, {}
    if "request" in info.initialnames:
        return None
    given = item.callspec.params if hasattr(item, "callspec") else {}
    for name in set(item.fixturenames) - {"request"}:
        definitions = info.name2fixturedefs.get(name)
        module = definitions[-1].func.__module__ if definitions else ""
        if name in given and name in info.argnames and module == pytest.Function.__module__:
            parameters[name] = given[name]  # pytest wraps each parameter in a fixture.
        elif module != fixtures.__name__ or name not in info.argnames:
            return None
    return PlainTest(item, parameters)
