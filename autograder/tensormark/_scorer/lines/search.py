"""Find the one line on which a small edit makes all of a problem's public tests pass."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace

from tensormark._model.assignment import Limits
from tensormark._model.jobs import LineSearch, Outcome, Suspect
from tensormark._protocol.messages import UNSURE, Edit, Edits, ListEdits, Screen, Screened
from tensormark._sandbox.connection import Connection, Setting
from tensormark._sandbox.session import GradingSession
from tensormark._scorer.lines.trials import Trials

_SECONDS = 10  # Of CPU, for one problem.
_TOTAL_SECONDS = 30  # For one submission.
_MAX_EDITS = 4000
_MAX_WATCHED = 4  # Failing tests, of which the one that runs the fewest lines tries every edit.
_MIN_STEPS, _STEPS_FACTOR = 5000, 10  # An edit that runs this many more lines is an endless loop.
_TRIAL_SECONDS = 1  # For a loop that runs no lines, such as a huge power.
_BATCH, _BATCH_SECONDS = 64, 2  # Edits that a worker screens at once.
_MAX_MISSES = 8
_EFFECTS = ("removes", "changes", "adds")  # In the order to try them.


class _GiveUpError(Exception):
    """The search cannot be finished, so what it has found may not be the only line."""


class LineFinder:
    def __init__(
        self,
        session: GradingSession,
        setting_of: Callable[[str], Setting],
        run_test: Callable[[str, Connection], Outcome],
    ) -> None:
        self._trials = Trials(session)
        self._setting_of = setting_of
        self._run_test = run_test
        self._end = self._final_end = self._trials.seconds() + _TOTAL_SECONDS

    def find(self, search: LineSearch) -> Suspect | None:
        self._end = min(self._trials.seconds() + _SECONDS, self._final_end)
        try:
            edit = _only_line(self._fixes(search))
        except _GiveUpError:
            return None
        finally:
            self._trials.start_afresh()
        if edit and (origin := self._trials.session.submission.origins.get(edit.file)):
            return Suspect(search.problem, origin.name, *origin.place(edit.line))
        return None

    def _fixes(self, search: LineSearch) -> list[Edit]:
        """Return an edit for each line that has one, but stop once no line can be the only one."""
        test, edits, steps = self._watch(search)
        fixes: list[Edit] = []
        for edit in self._passing(test, edits, steps, lambda edit: _adds_nothing(edit, fixes)):
            tests = [*search.failed, *search.passed, *([] if edit.is_own else search.nearby)]
            tests.sort(key=lambda other: other == test)  # Another is likelier to fail.
            if all(self._alone(other, edit).passed for other in tests):
                fixes.append(edit)
                if max(one.line for one in fixes) > min(one.last_line for one in fixes):
                    return []
            self._trials.start_afresh()
        return fixes

    def _watch(self, search: LineSearch) -> tuple[str, list[Edit], int]:
        """Return the failing test to try edits on, the edits, and how many lines it may run."""
        assignment = self._trials.session.assignment
        covers = next(one.covers for one in assignment.problems if one.id == search.problem)
        others = [c for one in assignment.problems if one.id != search.problem for c in one.covers]
        request = ListEdits(covers, others, assignment.given, 0)
        runs = {test: self._watched(test, request) for test in search.failed[:_MAX_WATCHED]}
        # A wrong number rules out most edits at once.
        test = min(runs, key=lambda one: (not _misses(runs[one][0]), runs[one][1].steps))
        _, found = self._watched(test, request._replace(most=_MAX_EDITS))
        if len(found.edits) > _MAX_EDITS:
            raise _GiveUpError
        ran = set.intersection(*(set(seen.lines) for _, seen in runs.values()))
        edits = [edit for edit in found.edits if _is_run(edit, ran)]
        edits = [edit for effect in _EFFECTS for edit in edits if edit.effect == effect]
        return test, edits, max(_MIN_STEPS, _STEPS_FACTOR * found.steps)

    def _watched(self, test: str, request: ListEdits) -> tuple[Outcome, Edits]:
        outcome = self._alone(test, None)
        found = self._trials.ask(request, Edits, self._limits(test, _SECONDS))
        if outcome.passed or found is None:
            raise _GiveUpError
        return outcome, found

    def _passing(
        self, test: str, edits: list[Edit], steps: int, is_skipped: Callable[[Edit], bool]
    ) -> Iterator[Edit]:
        """Yield the edits that pass one test."""
        unedited = self._alone(test, None, steps)
        calls, seed = self._trials.calls, self._setting_of(test).seed
        screen = Screen([], calls, _misses(unedited), self._trials.files, steps, seed)
        # Code that keeps state gives another result the second time, and cannot share a process.
        shares = _is_same(self._try(test, None, steps), unedited)
        attempt = self._try if shares else self._alone
        failing = {""}  # The marks of results that fail the test.
        for start in range(0, len(edits), _BATCH):
            batch = [edit for edit in edits[start : start + _BATCH] if not is_skipped(edit)]
            marks = self._screen(test, screen, batch) if shares and batch else None
            for edit, mark in zip(batch, marks or [UNSURE] * len(batch), strict=True):
                if mark in failing or is_skipped(edit):
                    continue
                if attempt(test, edit, steps).passed:
                    yield edit
                elif mark != UNSURE and self._trials.calls == calls[: len(self._trials.calls)]:
                    failing.add(mark)  # The test saw nothing that the mark does not stand for.
        if not _is_same(attempt(test, None, steps), unedited):
            raise _GiveUpError  # An edit left something behind, which may have hidden a fix.

    def _screen(self, test: str, request: Screen, edits: list[Edit]) -> list[str] | None:
        self._check_time()
        if not self._trials.worker:
            self._try(test, None, request.steps)
        request = request._replace(edits=edits)
        reply = self._trials.ask(request, Screened, self._limits(test, _BATCH_SECONDS))
        if reply and reply.marks and len(reply.marks) == len(edits):
            return reply.marks
        self._trials.start_afresh()
        return None

    def _alone(self, test: str, edit: Edit | None, steps: int = 0) -> Outcome:
        self._trials.start_afresh()
        return self._try(test, edit, steps)

    def _try(self, test: str, edit: Edit | None, steps: int = 0) -> Outcome:
        self._check_time()
        limits = self._limits(test, _TRIAL_SECONDS if steps else _SECONDS)
        setting = self._setting_of(test)._replace(limits=limits)
        outcome = self._run_test(test, self._trials.connect(setting, edit, steps))
        if outcome.cause in ("limit", "crash", "forbidden"):
            self._trials.start_afresh()
        return outcome

    def _limits(self, test: str, seconds: float) -> Limits:
        limits = self._setting_of(test).limits
        return replace(limits, cpu_seconds=min(limits.cpu_seconds, seconds), wall_seconds=None)

    def _check_time(self) -> None:
        account = self._trials.session.account
        account.heartbeat()
        if self._trials.seconds() > self._end or account.clock_left < 0:
            raise _GiveUpError


def _misses(outcome: Outcome) -> list[tuple[float, float, float]]:
    """Return some wrong numbers of the first check that has any, as `Screen` takes them."""
    for seen in outcome.observations:
        if isinstance(seen, dict) and "expected" in seen:
            pairs = zip(seen["values"][:-1], seen["expected"], strict=False)
            triples = ((a, b, 2 * (seen["atol"] + seen["rtol"] * abs(b))) for a, b in pairs)
            return [(a, b, slack) for a, b, slack in triples if abs(a - b) > slack][:_MAX_MISSES]
    return []


def _is_run(edit: Edit, lines: set[tuple[str, int]]) -> bool:
    return any((edit.file, line) in lines for line in (edit.statement_line, edit.line))


def _is_same(first: Outcome, second: Outcome) -> bool:
    return (first.observations, first.cause) == (second.observations, second.cause)


def _adds_nothing(edit: Edit, fixes: list[Edit]) -> bool:
    """Tell whether the answer would stay the same, even if this edit worked."""
    # A stray sign or factor can be cancelled by adding its opposite on any later line.
    if edit.effect == "adds" and any(fix.effect == "removes" for fix in fixes):
        return True
    return any(
        fix.file == edit.file and edit.line <= fix.line <= fix.last_line <= edit.last_line
        for fix in fixes
    )


def _only_line(fixes: list[Edit]) -> Edit | None:
    one_file = len({fix.file for fix in fixes}) == 1
    return next((fix for fix in fixes if fix.line == fix.last_line), None) if one_file else None
