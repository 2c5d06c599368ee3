"""`check.py --debug`: repeat a failed test in this process, and stop in the student's function."""

from __future__ import annotations

import contextlib
import os
import pdb
import sys
from collections.abc import Generator, Iterator
from pathlib import Path
from traceback import walk_tb
from types import FrameType, TracebackType
from typing import Any

import click
import pytest

from tensormark._checks.fixtures import FIXTURE_SCOPE
from tensormark._checks.state import TestState
from tensormark._model.assignment import Assignment
from tensormark._model.report import Report
from tensormark._protocol.calls import Reply
from tensormark._render.terminal import first_failure
from tensormark._source.covers import is_covered
from tensormark._support.errors import CourseError

_COMMANDS = "args: the inputs   p NAME: a value   n: next line   c: run on   q: quit"


def debug(folder: Path, assignment: Assignment, report: Report) -> None:
    """Debug the first failure in a report."""
    failed = [(one, test) for one in report.problems for test in one.failed]
    if not failed:
        click.echo("Its public tests all pass, so there is no failure to debug.")
        return
    problem, result = failed[0]
    click.echo("\n".join([*first_failure(problem, 30), ""]))
    os.chdir(folder)
    options = ["--capture=no", "-pno:cacheprovider", result.case.id]
    # An adapter may call other code first. So look for the problem's own, and then for any.
    for covers in dict.fromkeys([tuple(problem.problem.covers), ()]):
        debugger = _Debugger(assignment.modules, covers)
        pytest.main(options, [_StopAtCall(debugger, result.call_number)])
        if debugger.has_stopped:
            return
    raise CourseError("That failure comes before any function of yours runs. See its message.")


class _Debugger(pdb.Pdb):
    """Steps through the student's code and the adapters, and over everything else."""

    def __init__(self, modules: list[str], covers: tuple[str, ...]) -> None:
        super().__init__()
        self.packages = {module.partition(".")[0] for module in modules}
        self.covers = covers
        self.has_stopped = False

    def stop_here(self, frame: FrameType) -> bool:
        return _package_of(frame) in (*self.packages, "adapters") and super().stop_here(frame)

    def wait_for_function(self, frame: FrameType, event: str, argument: Any) -> Any:
        if _package_of(frame) not in self.packages or not self._is_wanted(frame):
            return None
        self.has_stopped = True
        self.message(f"This is the start of your {frame.f_code.co_name}.\n{_COMMANDS}")
        self.set_trace(frame)
        return frame.f_trace

    def _is_wanted(self, frame: FrameType) -> bool:
        name = frame.f_code.co_name
        if name.startswith("<") or "__qualname__" in frame.f_code.co_names:  # Or a class's body.
            return False
        classes = [kind.__name__ for kind in type(frame.f_locals.get("self")).__mro__]
        module = frame.f_globals["__name__"]
        names = [f"{module}.{name}", *(f"{module}.{kind}.{name}" for kind in classes)]
        if name == "__init__":  # An adapter makes an object before it does what is tested.
            return not self.covers or any(one in self.covers for one in names)
        return not self.covers or any(is_covered(one, self.covers) for one in names)

    def look_at(self, error: BaseException) -> None:
        """Stop where an exception left the student's code."""
        own = None
        for frame, line in reversed(list(walk_tb(error.__traceback__))):
            if _package_of(frame) in self.packages:
                own = TracebackType(own, frame, max(frame.f_lasti, 0), line)
        if own and not self.quitting:
            self.message(f"This line raised {type(error).__name__}: {error}")
            self.reset()
            self.interaction(None, own)


class _StopAtCall:
    """A pytest plugin. Without a call's number, it stops at the test's first use of the code."""

    def __init__(self, debugger: _Debugger, number: int | None) -> None:
        self.debugger = debugger
        self.number = number

    @pytest.hookimpl(trylast=True)
    def pytest_configure(self, config: pytest.Config) -> None:
        config.pluginmanager.unregister(name="terminalreporter")

    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        self.state: TestState = item.stash[FIXTURE_SCOPE].state
        self.caller, self.elsewhere = self.state.caller, self.state.caller.elsewhere
        self.state.caller = self.state.caller_in_use = self

    @pytest.hookimpl(wrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Generator[None, None, None]:
        with self.stopping() if self.number is None else contextlib.nullcontext():
            return (yield)

    def call(self, name: str, request: bytes) -> Reply:
        latest = self.state.latest_call
        is_it = latest and latest.request is request and latest.number == self.number
        with self.stopping() if is_it else contextlib.nullcontext():
            return self.caller.call(name, request)

    @contextlib.contextmanager
    def stopping(self) -> Iterator[None]:
        sys.settrace(self.debugger.wait_for_function)
        try:
            yield
        except BaseException as error:
            sys.settrace(None)
            if self.debugger.has_stopped:
                self.debugger.look_at(error.__cause__ or error)
        sys.settrace(None)
        pytest.exit("The call is over.")


def _package_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]
