"""Plain pytest: the same calls and encoding as in grading, in this process, so debuggers work."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
import tempfile
from collections.abc import Generator, Iterable, Iterator, Mapping
from pathlib import Path
from traceback import walk_stack, walk_tb
from types import FrameType, ModuleType, TracebackType

import pytest
from gradescope_utils.autograder_utils.files import check_submitted_files

from tensormark._checks.fixtures import FIXTURE_SCOPE, FixtureScope, register_fixtures
from tensormark._checks.state import Caller, Concern, TestState, seed_for
from tensormark._intake.pipeline import read_submission
from tensormark._model.assignment import Assignment, selects
from tensormark._model.jobs import Setup
from tensormark._model.key import Recording, load_release
from tensormark._protocol.calls import Reply, TestEnded
from tensormark._protocol.codec import decode
from tensormark._sandbox.connection import Connection, Setting
from tensormark._sandbox.folders import Folders
from tensormark._sandbox.interpreters import make_workspace
from tensormark._sandbox.launcher import Launcher
from tensormark._sandbox.session import GradingSession
from tensormark._scorer.collect import problems_named
from tensormark._scorer.modules import ModuleState, id_of
from tensormark._scorer.verdict import decide
from tensormark._student.update import require_whole
from tensormark._support.errors import CourseError
from tensormark._support.files import remove_tree
from tensormark._worker.calling.calls import perform
from tensormark._worker.errors import describe, path_in
from tensormark._worker.loading.loader import Loader
from tensormark._worker.packages import prepare_packages
from tensormark._worker.state import is_loaded_from, preserved, seed_generators
from tensormark._worker.testing.decorators import describe_test, owners_of, take_scores
from tensormark._worker.testing.examples import fix_examples


def register(config: pytest.Config, folder: Path) -> None:
    """What a release's conftest.py calls."""
    cleanup = contextlib.ExitStack()
    config.add_cleanup(cleanup.close)
    try:
        require_whole(folder)
        assignment, key = load_release(folder)
        plugin = InProcess(cleanup.enter_context(staged(assignment, folder)), folder)
    except CourseError as error:
        raise pytest.UsageError(str(error)) from None
    plugin.recordings = key.recordings
    check_submitted_files.__defaults__ = (str(folder),)  # An existing suite may call it.
    config.pluginmanager.register(plugin)


@contextlib.contextmanager
def staged(assignment: Assignment, work: Path) -> Iterator[Folders]:
    """Take the work in, and put the assignment's files beside it, as grading does."""
    with (
        read_submission(assignment, work) as submission,
        tempfile.TemporaryDirectory(prefix="tensormark-") as scratch,
    ):
        if submission.refusal:
            raise CourseError(submission.refusal)
        yield Folders(assignment, submission, Path(scratch).resolve())


class _LocalLoader(Loader):
    """Imports the work as a worker does, but so that debuggers find its own files.

    `__file__` is the staged copy, since the assignment's data lies beside that.
    """

    def __init__(self, folders: Folders, work: Path) -> None:
        """`work` is what was handed in."""
        assignment, home = folders.assignment, folders.home
        super().__init__(
            str(folders.staged), str(home), folders.modules, assignment.stubs, assignment.pythonpath
        )
        self.places = folders.places
        self._folders = folders
        originals = {home / name: assignment.supplied_folder / name for name in assignment.supplied}
        originals[home / "adapters.py"] = assignment.folder / "adapters.py"
        read_only = {home / name for name in assignment.read_only}
        for path, origin in folders.submission.origins.items():
            if (staged := folders.staged / path) not in read_only:
                original = work / origin.name if work.is_dir() else work
                is_plain = original.suffix == ".py" and original.is_file() and not origin.lines
                originals[staged] = original if is_plain else staged
        self.originals = {str(staged): str(original) for staged, original in originals.items()}

    def exec_module(self, module: ModuleType) -> None:
        # coverage.py goes by the `__file__` of the first frame that it sees from a file.
        original = self.originals.get(str(module.__file__), str(module.__file__))
        exec(compile("", original, "exec"), {"__name__": module.__name__, "__file__": original})
        super().exec_module(module)
        while self.incidents:
            file, line, text = self.incidents.pop(0)
            print(f"{self._folders.locate(file, line)}: {text}")

    def cell_of(self, filename: str, line: int) -> str | None:
        """Return the cell that a line of a traceback comes from, if it is a notebook's."""
        if filename.startswith(self.root):
            origin = self._folders.submission.origins.get(path_in(self.root, filename))
            return origin.locate(line) if origin and origin.cells else None
        return None


class _TracedState(TestState):
    """Keeps the frames of the first check that fails, since that raises nothing."""

    frames: list[tuple[FrameType, int]] | None = None

    def fail(self, message: str, signature: object = None, concern: Concern = "") -> None:
        self.frames = self.frames or list(walk_stack(sys._getframe()))
        super().fail(message, signature, concern)


class InProcess:
    """A pytest plugin that runs an assignment's tests on staged work."""

    def __init__(self, folders: Folders, work: Path) -> None:
        """`work` is what was handed in."""
        self.assignment = folders.assignment
        self.folder = self.assignment.folder.resolve()
        self.submission = folders.submission
        self.work = work
        self.loader = _LocalLoader(folders, work)
        # With None, `like_reference` takes the work to be the reference, and passes.
        self.recordings: Mapping[str, Recording] | None = {}
        self.requested_device = "auto"
        self.seed = 0
        self.begun: pytest.Item | None = None
        self.module_state = ModuleState([])
        self.loader.install()  # Now, since a suite imports the work while it is collected.
        sys.path.append(str(self.folder / "tests"))

    @functools.cached_property
    def device(self) -> str:
        return prepare_packages(self.assignment.preload, self.requested_device)

    def call(self, name: str, request: bytes) -> Reply:
        __tracebackhide__ = True
        try:
            reply = perform(request, self.assignment.limits.reply_mb * 2**20)
        except Exception as error:
            raised = describe(error, str(self.work))
            raise TestEnded(raised.message, raised.kind, raised.catchable) from error
        return Reply(decode(reply.value), reply.changed)

    @contextlib.contextmanager
    def elsewhere(self) -> Iterator[Caller]:
        with contextlib.ExitStack() as stack:
            workspace = make_workspace(self.assignment.models)
            stack.callback(remove_tree, workspace)
            launcher = Launcher(Setup(self.assignment, self.device, "portable", workspace, ()))
            stack.callback(launcher.close)
            session = GradingSession(launcher, self.submission)
            stack.callback(session.close)
            connection = Connection(session, Setting(self.assignment.limits, self.seed))
            yield stack.enter_context(connection.elsewhere())

    def pytest_configure(self, config: pytest.Config) -> None:
        register_fixtures(config)
        # pytest reads brackets in a path as parameters, even in the folder that it was started in.
        config.args = [
            os.path.relpath(one) if "[" in one and os.path.exists(one) else one
            for one in config.args
        ]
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
        fix_examples(owner for item in in_suites for owner in owners_of(item))
        tests, modules = str(self.folder / "tests"), list(sys.modules.values())
        self.module_state = ModuleState(one for one in modules if is_loaded_from(one, tests))

    def is_in_suite(self, item: pytest.Item) -> bool:
        return any(item.path.resolve() == self.folder / file for file in self.assignment.suites)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_setup(self, item: pytest.Item) -> None:
        if item.path.resolve().is_relative_to(self.folder):
            test = id_of(item, self.folder)
            self.seed = seed_for(test, 0)
            known = self.recordings
            recorded = None if known is None else known.get(test, Recording())
            test_state = _TracedState(test, self, recorded, self.seed, self.assignment.modules)
            item.stash[FIXTURE_SCOPE] = FixtureScope(test_state, self.assignment, self.device)

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_call(self, item: pytest.Item) -> Generator[None, None, None]:
        __tracebackhide__ = True
        if FIXTURE_SCOPE not in item.stash:
            return (yield)
        state = item.stash[FIXTURE_SCOPE].state
        if not self.is_in_suite(item):  # A suite has imported the work, and may share state.
            self.begin(item)
        try:
            yield
        except TestEnded as ending:
            if ending.__cause__:
                error = ending.__cause__
                frames = [*walk_tb(ending.__traceback__), *walk_tb(error.__traceback__)]
                # A debugger opens in the last frame, so that must not be a library's or ours.
                while len(frames) > 1 and not self.is_the_students_or_a_tests(frames[-1][0]):
                    frames.pop()
                raise _as_if_through(reversed(frames), error.with_traceback(None)) from None
        finally:
            scores = take_scores(item)
        if not (outcome := decide(state.outcome, *scores)).passed:
            checked = getattr(state, "frames", None) or ()
            own = [one for one in checked if self.is_a_tests(one[0])]
            message = "\n".join(outcome.failures) or outcome.fault
            message = message or f"This earned {outcome.credit:.0%} of its points."
            raise _as_if_through(own, pytest.fail.Exception(message, pytrace=bool(own)))
        return None

    def is_the_students_or_a_tests(self, frame: FrameType) -> bool:
        file = frame.f_code.co_filename
        is_work = file.startswith(self.loader.root) or file in self.loader.originals.values()
        return is_work or self.is_a_tests(frame)

    def is_a_tests(self, frame: FrameType) -> bool:
        return Path(frame.f_code.co_filename).resolve().is_relative_to(self.folder / "tests")

    @pytest.hookimpl(wrapper=True)
    def pytest_runtest_makereport(
        self, call: pytest.CallInfo[None]
    ) -> Generator[None, pytest.TestReport, pytest.TestReport]:
        """A traceback names the module that a notebook amounts to, so add the cells."""
        report = yield
        frames = list(walk_tb(call.excinfo.tb)) if call.excinfo else []
        places = (self.loader.cell_of(frame.f_code.co_filename, line) for frame, line in frames)
        if cells := "\n".join(filter(None, places)):
            report.sections.append(("In the notebook", cells))
        return report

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
        item.addfinalizer(functools.partial(_close_but_for_streams, undo))
        undo.callback(setattr, self, "begun", None)
        for name, module in list(sys.modules.items()):  # A suite may have imported these.
            if is_loaded_from(module, self.loader.root) and not name.startswith("tests"):
                del sys.modules[name]
        undo.enter_context(preserved(self.loader.root))
        named = problems_named(
            id_of(item, self.folder), describe_test(item, "").tags, self.assignment
        )
        self.loader.import_all([], self.loader.places.get(named[0]))
        self.module_state.rewind_generators()
        seed_generators(self.seed, self.device)


def _close_but_for_streams(undo: contextlib.ExitStack) -> None:
    """After `q` in the debugger, pytest has closed the streams that the test began with."""
    with contextlib.redirect_stdout(sys.stdout), contextlib.redirect_stderr(sys.stderr):
        undo.close()


def _as_if_through(frames: Iterable[tuple[FrameType, int]], error: BaseException) -> BaseException:
    """Return an exception as if it had come up through these frames, innermost first."""
    traceback = error.__traceback__
    for frame, line in frames:
        traceback = TracebackType(traceback, frame, max(frame.f_lasti, 0), line)
    return error.with_traceback(traceback)
