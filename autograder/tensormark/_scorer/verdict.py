"""Decide a test's outcome, wherever it ran: in the scorer, in a worker or under plain pytest."""

from __future__ import annotations

import math
import re
import traceback
from pathlib import Path

import pytest

from tensormark._checks.state import TestState
from tensormark._model.jobs import Outcome
from tensormark._support.errors import CourseError
from tensormark._support.text import printable, shorten
from tensormark._worker.testing.decorators import LeaderboardEntry

ROUNDING = 1e-9  # A share this close to 1 is 1, as when ten tenths are added up.
_OWN_FOLDERS = [Path(__file__).parent, Path(__file__).parent.with_name("_sandbox")]
# No value from a student causes these: they mean a slip in the test, or trouble with the machine.
_NEVER_FROM_A_VALUE = (
    *(CourseError, ImportError, NameError, OSError, SyntaxError),
    *(pytest.FixtureLookupError, pytest.skip.Exception),
)


def decide(outcome: Outcome, share: float | None, entry: LeaderboardEntry | None) -> Outcome:
    """Give an outcome its credit, from its failures or from the share that `set_score` gave."""
    if share is not None and not math.isfinite(share):
        outcome.failures.append("The test's score is not a finite number.")
        share = None
    if outcome.fault or outcome.replaced:
        outcome.credit, entry = 0.0, None
    elif share is None:
        outcome.credit = 0.0 if outcome.failures else 1.0
    else:
        outcome.credit = 1.0 if share > 1 - ROUNDING else max(share, 0.0)
    if entry:
        column, value, order = entry
        if isinstance(value, str):
            value = printable(shorten(value, 800))
        if isinstance(value, str) or math.isfinite(value):
            outcome.leaderboard = printable(column), value, "asc" if order == "asc" else "desc"
    return outcome


def account_for(error: BaseException, state: TestState, folder: Path) -> None:
    """Tell an assertion, or a crash on a wrong value from the student, from a fault in the test."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        frame for frame in frames if Path(frame.filename).is_relative_to(folder.resolve() / "tests")
    ]
    text = printable(shorten(str(error), 1500))
    raised = f"{type(error).__name__}: {text}"
    # A variable stays unbound when a loop over a student's empty result never starts.
    from_a_value = isinstance(error, UnboundLocalError) or not isinstance(
        error, _NEVER_FROM_A_VALUE
    )
    if any(Path(frame.filename).parent in _OWN_FOLDERS for frame in frames):
        state.outcome.fault = f"{state.outcome.test}: {raised}"  # No worker could be had.
    elif isinstance(error, pytest.fail.Exception) and text.startswith("DID NOT RAISE"):
        wanted = " or ".join(re.findall(r"\w+(?='>)", text)) or text.split()[-1]
        wanted = "an exception" if wanted == "RAISE" else wanted
        state.fail(f"{state.subject} should have raised {wanted}, but raised nothing.")
    elif own and isinstance(error, (AssertionError, pytest.fail.Exception)):
        # pytest adds its own analysis below the message of an assertion that has one.
        state.fail(text.partition("\nassert ")[0] or f"This does not hold: {own[-1].line}")
    elif from_a_value and (difference := state.history.first_difference(crashed=True)):
        state.fail(f"The test could not go on: {difference}.\nIt ended with {raised}")
    elif not (from_a_value and state.outcome.failures):
        place = f"{own[-1].filename}:{own[-1].lineno}" if own else state.outcome.test
        if isinstance(error, pytest.FixtureLookupError):
            raised = f"FixtureLookupError: there is no fixture named {error.argname}"
        state.outcome.fault = f"{place}: the test itself raised {raised}"
