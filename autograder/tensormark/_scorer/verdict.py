"""Decide a test's outcome from its checks, its decorators and how it ended."""

from __future__ import annotations

import math
import numbers
import re
import traceback
from pathlib import Path

import pytest

from tensormark._checks.state import TestState
from tensormark._model.jobs import Outcome
from tensormark._protocol.calls import TestEnded
from tensormark._scorer.collect import decorations_of, layers
from tensormark._support.decorators import clear_scores
from tensormark._support.errors import CourseError
from tensormark._support.text import printable, shorten

_OWN_FOLDERS = [Path(__file__).parent, Path(__file__).parent.with_name("_sandbox")]
# No value from a student causes these: they mean a slip in the test, or trouble with the machine.
_NEVER_FROM_A_VALUE = (
    *(CourseError, ImportError, NameError, OSError, SyntaxError),
    *(pytest.FixtureLookupError, pytest.skip.Exception),
)


def forget_scores(item: pytest.Item) -> None:
    clear_scores(layers(item))


def decide(
    item: pytest.Item, state: TestState, error: BaseException | None, folder: Path
) -> Outcome:
    outcome = state.outcome
    if error is not None and not isinstance(error, TestEnded):
        _account_for(error, state, folder)
    if call := outcome.failures and state.failing_calls.get(outcome.failures[0]):
        outcome.call, outcome.call_number = call.shown(folder / "adapters.py"), call.number
    marks = decorations_of(item)
    score, weight = marks.score, marks.weight
    if outcome.fault:
        outcome.credit = 0.0
    elif score is None or not weight:
        outcome.credit = 0.0 if outcome.failures else 1.0
    elif _is_finite(score):
        share = max(float(score) / weight, 0.0)
        outcome.credit = 1.0 if share > 1 - 1e-9 else share  # As when ten tenths are added up.
    else:
        outcome.fault = f"{outcome.test} gave set_score {score!r}, which is not a finite number."
    value = marks.leaderboard_value
    if isinstance(value, str) or _is_finite(value):
        outcome.leaderboard = (
            str(marks.leaderboard_column),
            printable(value) if isinstance(value, str) else float(value),
            marks.leaderboard_order,
        )
    return outcome


def _is_finite(value: object) -> bool:
    return isinstance(value, numbers.Real) and math.isfinite(value)


def _account_for(error: BaseException, state: TestState, folder: Path) -> None:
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
        place = f"{own[-1].filename}, line {own[-1].lineno}" if own else state.outcome.test
        if isinstance(error, pytest.FixtureLookupError):
            raised = f"FixtureLookupError: there is no fixture named {error.argname}"
        state.outcome.fault = f"{place}: the test itself raised {raised}"
