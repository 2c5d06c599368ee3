"""Collect the tests once, and then run them on one submission after another."""

from __future__ import annotations

import contextlib
import functools
import gc
import os
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import replace

from tensormark._checks.fixtures import FIXTURE_SCOPE, FixtureScope
from tensormark._checks.state import Replay, TestState, seed_for
from tensormark._intake.result import Submission
from tensormark._model.jobs import Job, Outcome
from tensormark._protocol.calls import TestEnded
from tensormark._sandbox.connection import Connection, Setting
from tensormark._sandbox.launcher import Launcher
from tensormark._sandbox.session import GradingSession
from tensormark._scorer.collect import make_cases, problem_of
from tensormark._scorer.imports import open_to_tests
from tensormark._scorer.lines.search import LineFinder
from tensormark._scorer.modules import TestModules
from tensormark._scorer.suites.discovery import Discovery
from tensormark._scorer.suites.grading import SuiteRun
from tensormark._scorer.tracing import trace
from tensormark._scorer.verdict import account_for, decide
from tensormark._worker.state import seed_generators
from tensormark._worker.testing.decorators import take_scores


class Scorer:
    def __init__(self, launcher: Launcher, send: Callable[[object], None]) -> None:
        self.launcher = launcher
        self.send = send
        self.assignment = launcher.setup.assignment
        self.discovery = Discovery(launcher, self.heartbeat)
        self.next_heartbeat = 0.0
        self.replays: dict[str, Replay] = {}  # Of the submission's failed tests.
        self.setting_of = functools.cache(self._setting_of)
        os.chdir(self.assignment.folder)  # pytest would read brackets in a path as parameters.
        open_to_tests(self.assignment)
        sys.dont_write_bytecode = True  # Zips carry fixed dates, so a cached test could go stale.
        self.modules = TestModules(self.assignment, launcher.setup.workspace)
        gc.freeze()
        gc.set_threshold(20_000)  # Tests make many small objects, and few cycles.
        gc.enable()

    def serve(self, requests: Iterator[object]) -> None:
        """Answer the requests of a `Grader`, whose module lists them."""
        for request in requests:
            if isinstance(request, Submission):
                self.replays.clear()
                session = GradingSession(self.launcher, request, self.heartbeat)
                with contextlib.closing(session):
                    while isinstance(job := next(requests), Job):
                        self.run_job(job, session)
                        self.send(None)
            else:
                own = list(self.modules.found.values())
                self.send(make_cases(own, self.assignment, self.discovery.tests()))
                self.send(None)

    def heartbeat(self) -> None:
        """Tell the grader that it is student code that takes the time, and not a test's own."""
        if time.monotonic() > self.next_heartbeat:
            self.next_heartbeat = time.monotonic() + 1
            self.send("running")

    def run_job(self, job: Job, session: GradingSession) -> None:
        self.modules.renew()
        arrival = session.start(job)
        self.send(arrival)
        if arrival.empty:
            return
        suites, failing = SuiteRun(session, self.discovery.record), set[str]()
        for test in job.tests:
            if session.account.is_used_up():
                break
            outcome = suites.outcome_of(test) or self.outcome_of(test, session, failing)
            self.send(outcome)
            if job.stop_at_failure and not outcome.passed:
                break
        suites.leave()
        if job.probe and not job.tests:
            connection = Connection(session, Setting(session.limits, 0), may_reuse=True)
            self.send(Outcome("", probed=connection.probe()))
            connection.close(may_stay=True)
        setting_of = functools.partial(self.setting_of, input_seed=job.input_seed)
        for failed in job.traces:
            # A scorer that took over from another has not seen the tests fail.
            if simplest := min(filter(self.replays.get, failed), key=self.complexity, default=None):
                self.send(trace(session, setting_of(simplest), simplest, self.replays[simplest]))
        if job.searches:
            finder = LineFinder(session, setting_of, self.run_test)
            for suspect in filter(None, map(finder.find, job.searches)):
                self.send(suspect)

    def complexity(self, test: str) -> int:
        """Tests with inputs of about one size count as equal, and keep their author's order."""
        return sum(map(len, self.replays[test].requests)).bit_length() // 2

    def outcome_of(self, test: str, session: GradingSession, failing: set[str]) -> Outcome:
        """Run a test, if possible in the process of the one before, which saves a fork.

        Only a pass counts there. `failing` holds the problems that have had a failure, whose
        other tests are likely to fail too, and so get a new process at once.
        """
        if test not in self.modules.items:
            return Outcome(test, fault=f"{test} is in the key, but not among the tests.")
        setting = self.setting_of(test, session.job.input_seed)
        assert setting.problem
        is_slow = setting.limits.cpu_seconds > session.limits.cpu_seconds
        may_reuse = session.reuses_processes and not (is_slow or setting.problem.id in failing)
        spent, connection = session.account.spent, Connection(session, setting, may_reuse)
        outcome = self.run_test(test, connection)
        if connection.is_reused and not outcome.passed:
            session.account.excused += session.account.spent - spent
            if outcome.left_state:
                self.modules.renew()
            connection = Connection(session, setting)
            outcome = self.run_test(test, connection)
        # The host kills when its memory runs out, perhaps through another program's doing.
        if connection.worker and connection.worker.was_killed:
            outcome = self.run_test(test, Connection(session, setting))
        if not outcome.passed:
            failing.add(setting.problem.id)
        # After either of these, running a test twice would take long or change what it sees.
        if outcome.cause == "limit" or outcome.left_state:
            session.reuses_processes = False
        return outcome

    def _setting_of(self, test: str, input_seed: int) -> Setting:
        found = self.modules.found[test]
        limits = replace(self.assignment.limits, **found.limits)
        return Setting(limits, seed_for(test, input_seed), problem_of(found, self.assignment))

    def run_test(self, test: str, connection: Connection) -> Outcome:
        item, session = self.modules.items[test], connection.session
        recordings, seed = session.job.recordings, connection.setting.seed
        expected = None if recordings is None else recordings[test]
        state = TestState(test, connection, expected, seed, self.assignment.modules)
        state.draws = session.job.in_full
        item.stash[FIXTURE_SCOPE] = FixtureScope(state, self.assignment, self.launcher.device)
        seed_generators(seed, "cpu")
        try:
            error = self.modules.run(item)
        finally:
            del item.stash[FIXTURE_SCOPE]
        if connection.fault:
            raise connection.fault
        if error is not None and not isinstance(error, TestEnded):
            account_for(error, state, self.assignment.folder)
        outcome = decide(state.outcome, *take_scores(item))
        is_final = outcome.passed or not connection.is_reused
        if is_final and not outcome.passed and session.job.tests:  # And not in a line's search.
            self.replays[test] = state.replay()
            if call := self.replays[test].call:
                outcome.call = call.shown(session.folders.parameters_of)
                outcome.call_number = call.number
        if session.job.in_full or not outcome.passed:
            outcome.output = connection.output()
        outcome.reached = connection.reached()
        outcome.probed = connection.probe()
        session.rule_out_a_full_disk("\n".join(outcome.failures))
        connection.close(may_stay=is_final)
        outcome.left_state = not self.modules.are_as_imported()
        return outcome
