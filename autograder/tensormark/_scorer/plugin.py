"""A pytest session that collects once, and then runs its tests on one submission after another."""

from __future__ import annotations

import contextlib
import gc
import os
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial

import pytest

from tensormark._checks.fixtures import FIXTURE_SCOPE, FixtureScope, register_fixtures
from tensormark._checks.state import TestState, seed_for
from tensormark._intake.result import Submission
from tensormark._model.jobs import Job, Outcome
from tensormark._sandbox.connection import Connection
from tensormark._sandbox.launcher import Launcher
from tensormark._sandbox.session import GradingSession
from tensormark._sandbox.trials import Trials
from tensormark._scorer.collect import id_of, limits_of, make_cases, problem_of
from tensormark._scorer.imports import open_to_tests
from tensormark._scorer.search import LineFinder, Setting
from tensormark._scorer.suites.discovery import Discovery
from tensormark._scorer.suites.grading import SuiteRun
from tensormark._scorer.verdict import decide, forget_scores
from tensormark._support.errors import CourseError

_UNUSED_PLUGINS = (
    *("cacheprovider", "doctest", "faulthandler", "junitxml", "pastebin", "stepwise"),
    *("threadexception", "unraisableexception", "warnings"),
)


def run_session(launcher: Launcher, jobs: Iterator[object], send: Callable[[object], None]) -> None:
    """Answer the requests of a `Grader`, which describes them."""
    assignment = launcher.setup.assignment
    os.chdir(assignment.folder)  # pytest would read brackets in a path as parameters.
    open_to_tests(assignment)
    sys.dont_write_bytecode = True  # Zips carry fixed dates, so a cached test could go stale.
    scorer = _Scorer(launcher, jobs, send)
    no_settings = launcher.setup.workspace / "pytest.ini"
    no_settings.touch()
    options = [
        "-c",
        str(no_settings),
        "--rootdir=.",
        "--confcutdir=tests",
        "--import-mode=importlib",
    ]
    options += ["--capture=no", "--tb=short", "--no-header", "--no-summary", "-qq"]
    options += [f"-pno:{name}" for name in _UNUSED_PLUGINS]
    options += ["--noconftest"] * (assignment.conftest_uses_work or not assignment.test_files)
    with open(os.devnull, "w") as nowhere, contextlib.redirect_stdout(nowhere):
        pytest.main([*options, *(assignment.test_files or ["--ignore-glob=*"])], [scorer])
    if scorer.error:
        raise scorer.error
    if not scorer.items:
        raise CourseError(f"pytest could not load the tests in {assignment.folder / 'tests'}.")


class _Scorer:
    def __init__(
        self, launcher: Launcher, jobs: Iterator[object], send: Callable[[object], None]
    ) -> None:
        self.launcher = launcher
        self.assignment = launcher.setup.assignment
        self.discovery = Discovery(launcher, self.heartbeat)
        self.jobs = jobs
        self.send = send
        self.items: dict[str, pytest.Item] = {}
        self.error: Exception | None = None
        self.raised: BaseException | None = None
        self.next_heartbeat = 0.0

    def pytest_configure(self, config: pytest.Config) -> None:
        register_fixtures(config)

    def pytest_collectreport(self, report: pytest.CollectReport) -> None:
        if not report.passed and not self.error:
            lines = report.longreprtext.splitlines()
            places = [line for line in lines if line.startswith("tests")][-1:]
            causes = [line[1:].strip() for line in lines if line.startswith("E ")] or lines[-1:]
            details = "\n  ".join([*places, *causes])
            self.error = CourseError(
                f"{self.assignment.folder / report.nodeid} does not load:\n  {details}"
            )

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if self.error:
            return True
        gc.freeze()
        gc.enable()
        try:
            self.items = {id_of(item, self.assignment.folder): item for item in session.items}
            for request in self.jobs:
                if isinstance(request, Submission):
                    self.serve(request)
                else:
                    self.send(make_cases(self.items, self.assignment, self.discovery.tests()))
                    self.send(None)
        except Exception as error:
            self.error = error
        return True

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_makereport(
        self, item: pytest.Item, call: pytest.CallInfo[None]
    ) -> pytest.TestReport:
        """Keep the exception, and spare pytest the time that it takes to format a traceback."""
        if call.excinfo and not self.raised:
            self.raised = call.excinfo.value
        if getattr(item, "_excinfo", None) and not self.raised:  # Where unittest's failures go.
            self.raised = item._excinfo[0].value  # type: ignore[attr-defined]
        vars(item).pop("_excinfo", None)
        ending = "failed" if call.excinfo else "passed"
        return pytest.TestReport(item.nodeid, item.location, {}, ending, None, call.when)  # type: ignore[arg-type]

    def serve(self, submission: Submission) -> None:
        with contextlib.closing(
            GradingSession(self.launcher, submission, self.heartbeat)
        ) as session:
            while isinstance(job := next(self.jobs), Job):
                self.grade(job, session)
                self.send(None)

    def grade(self, job: Job, session: GradingSession) -> None:
        arrival = session.start(job)
        self.send(arrival)
        suites = SuiteRun(session, self.discovery.record)
        for test in () if arrival.empty else job.tests:
            if session.account.is_used_up():
                break
            outcome = suites.outcome_of(test) or self.outcome_of(test, session)
            self.send(outcome)
            if job.stop_at_failure and not outcome.passed:
                break
        suites.leave()
        if job.searches and not arrival.empty:
            finder = LineFinder(Trials(session), partial(self.setting_of, job), self.run_test)
            for suspect in filter(None, map(finder.find, job.searches)):
                self.send(suspect)

    def heartbeat(self) -> None:
        """Tell the grader that it is student code that takes the time, and not a test's own."""
        if time.monotonic() > self.next_heartbeat:
            self.next_heartbeat = time.monotonic() + 1
            self.send("running")

    def outcome_of(self, test: str, session: GradingSession) -> Outcome:
        if test not in self.items:
            return Outcome(test, fault=f"{test} is in the key, but not among the tests.")
        setting = self.setting_of(session.job, test)
        connection = Connection(session, *setting)
        outcome = self.run_test(test, connection)
        # The host kills when its memory runs out, perhaps through another's doing.
        if connection.worker and connection.worker.was_killed:
            return self.run_test(test, Connection(session, *setting))
        return outcome

    def setting_of(self, job: Job, test: str) -> Setting:
        item, seed = self.items[test], seed_for(test, job.input_seed)
        return limits_of(item, self.assignment.limits), seed, problem_of(item, self.assignment)

    def run_test(self, test: str, connection: Connection) -> Outcome:
        item, session = self.items[test], connection.session
        job, seed = session.job, seed_for(test, session.job.input_seed)
        expected = None if job.recordings is None else job.recordings[test]
        state = TestState(test, connection, expected, seed)
        item.stash[FIXTURE_SCOPE] = FixtureScope(state, self.assignment, self.launcher.device)
        forget_scores(item)
        self.raised = None
        try:
            item.ihook.pytest_runtest_protocol(item=item, nextitem=None)
        finally:
            del item.stash[FIXTURE_SCOPE]
            if reporter := item.config.pluginmanager.get_plugin("terminalreporter"):
                reporter.stats.clear()  # Otherwise it grows with the class.
        if connection.fault:
            raise connection.fault
        outcome = decide(item, state, self.raised, self.assignment.folder)
        outcome.output = "" if outcome.passed else connection.output()
        outcome.reached = connection.reached()
        session.rule_out_a_full_disk("\n".join(outcome.failures))
        connection.close()
        return outcome
