"""Plain pytest in a release: the same calls and encoding, in this process, so debuggers work."""

from __future__ import annotations

import contextlib
import functools
import importlib
import os
import sys
import tempfile
from collections.abc import Generator, Iterator
from pathlib import Path
from traceback import walk_tb
from types import TracebackType

import pytest
from gradescope_utils.autograder_utils.files import check_submitted_files

from tensormark._checks import (
    FIXTURE_SCOPE,
    Caller,
    FixtureScope,
    TestState,
    register_fixtures,
    seed_for,
)
from tensormark._grading import make_workspace
from tensormark._intake import take_in
from tensormark._model import Job, Recording, Setup, load_release, selects
from tensormark._protocol import Reply, TestEnded, decode
from tensormark._sandbox import Connection, GradingSession, Launcher
from tensormark._scorer import id_of
from tensormark._support import CourseError, remove_tree
from tensormark._worker import (
    describe,
    fix_examples,
    perform,
    prepare_packages,
    preserved,
    seed_generators,
)


def register(config: pytest.Config, folder: Path) -> None:
    try:
        plugin = _InProcess(folder)
    except CourseError as error:
        raise pytest.UsageError(str(error)) from None
    sys.path.append(str(folder / "tests"))
    sys.path.insert(0, plugin.scratch.name)  # A suite imports the work while it is collected.
    check_submitted_files.__defaults__ = (str(folder),)  # An existing suite may call it.
    # pytest reads brackets in a path as parameters, even in the folder that it was started in.
    config.args = [os.path.relpath(a) if "[" in a and os.path.exists(a) else a for a in config.args]
    config.pluginmanager.register(plugin)
    config.add_cleanup(plugin.scratch.cleanup)
    register_fixtures(config)


class _InProcess:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.assignment, self.key = load_release(folder)
        self.seed = 0
        self.begun: pytest.Item | None = None
        self.scratch = tempfile.TemporaryDirectory(prefix="tensormark-")
        if notebook := self.assignment.notebook:  # Python cannot import it as it is.
            wanted = {notebook: self.assignment.hand_in[notebook]}
            if refusal := take_in(folder / notebook, wanted, Path(self.scratch.name)).refusal:
                raise CourseError(refusal)

    @functools.cached_property
    def device(self) -> str:
        return prepare_packages(self.assignment.preload, "auto")

    def call(self, name: str, request: bytes) -> Reply:
        __tracebackhide__ = True
        try:
            reply = perform(decode(request), self.assignment.limits.reply_mb * 2**20)
        except Exception as error:
            raised = describe(error, str(self.folder))
            raise TestEnded(raised.message, raised.kind, raised.catchable) from error
        return Reply(decode(reply["value"]), reply["changed"])

    @contextlib.contextmanager
    def elsewhere(self) -> Iterator[Caller]:
        with contextlib.ExitStack() as stack:
            workspace = make_workspace()
            stack.callback(remove_tree, workspace)
            launcher = Launcher(Setup(self.assignment, self.device, "portable", workspace, ()))
            stack.callback(launcher.close)
            session = GradingSession(launcher, Job(self.folder, [], {}))
            stack.callback(session.close)
            yield stack.enter_context(
                Connection(session, self.assignment.limits, self.seed).elsewhere()
            )

    def pytest_configure(self, config: pytest.Config) -> None:
        claims = self.assignment.claims
        for name in filter(
            str.isidentifier, set(claims).union(*claims.values(), self.assignment.left_out)
        ):
            config.addinivalue_line("markers", name)

    def pytest_collection_modifyitems(self, items: list[pytest.Item]) -> None:
        """Give existing suites the tests and the examples that grading gives them."""
        in_suites = [item for item in items if self.is_in_suite(item)]
        for item in in_suites:
            test, marks = id_of(item, self.folder), [mark.name for mark in item.iter_markers()]
            if any(selects(selector, test, marks) for selector in self.assignment.left_out):
                item.add_marker(pytest.mark.skip("it is not graded"))
        fix_examples(
            getattr(item, part, None) for item in in_suites for part in ("function", "cls")
        )

    def is_in_suite(self, item: pytest.Item) -> bool:
        return any(item.path.resolve() == self.folder / file for file in self.assignment.suites)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if item.path.resolve().is_relative_to(self.folder):
            test = id_of(item, self.folder)
            self.seed = seed_for(test, 0)
            # With None, `like_reference` would record the student's own value, and pass.
            recorded = self.key.recordings.get(test, Recording())
            test_state = TestState(test, self, recorded, self.seed)
            item.stash[FIXTURE_SCOPE] = FixtureScope(test_state, self.assignment, self.device)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        if FIXTURE_SCOPE not in item.stash:
            return (yield)
        if self.is_in_suite(item):  # It has imported the work, and its tests may share state.
            return (yield)
        outcome = item.stash[FIXTURE_SCOPE].state.outcome
        self.begin(item)
        try:
            yield
        except TestEnded as ending:
            if ending.__cause__:
                raise _with_the_tests_frames(ending.__cause__, ending) from None
        if outcome.fault or outcome.failures:
            pytest.fail("\n".join(outcome.failures) or outcome.fault, pytrace=False)
        return None

    @pytest.hookimpl(wrapper=True)
    def pytest_fixture_setup(
        self, fixturedef: pytest.FixtureDef[object], request: pytest.FixtureRequest
    ) -> Generator[None, object, object]:
        __tracebackhide__ = True
        if fixturedef.argname == "student" and FIXTURE_SCOPE in request.node.stash:
            self.begin(request.node)  # The next fixture may make an object with it.
        return (yield)

    def begin(self, item: pytest.Item) -> None:
        """Import the work anew and seed the generators, once for each test."""
        if self.begun is item:
            return
        self.begun, undo = item, contextlib.ExitStack()
        item.addfinalizer(undo.close)
        undo.callback(setattr, self, "begun", None)
        undo.enter_context(preserved(str(self.folder)))
        sys.path[:0] = [self.scratch.name, str(self.folder)]
        tops = {module.partition(".")[0] for module in self.assignment.modules}
        for name in [name for name in sys.modules if name.partition(".")[0] in tops]:
            del sys.modules[name]
        for module in self.assignment.modules:
            with contextlib.suppress(Exception):  # A test that uses it will show why.
                importlib.import_module(module)
        seed_generators(self.seed, self.device)


def _with_the_tests_frames(error: BaseException, ending: TestEnded) -> BaseException:
    """Return a student's exception as if it had come up through the test, for pytest to show."""
    traceback = error.__traceback__
    for frame, line in reversed(list(walk_tb(ending.__traceback__))):
        traceback = TracebackType(traceback, frame, max(frame.f_lasti, 0), line)
    return error.with_traceback(traceback)
