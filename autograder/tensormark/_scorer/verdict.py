"""Decide a test's outcome from its checks, its decorators and how it ended."""

from __future__ import annotations

import contextlib
import math
import numbers
import traceback
from pathlib import Path

import pytest

from tensormark._checks import TestState
from tensormark._model import Outcome
from tensormark._protocol import TestEnded
from tensormark._scorer.collect import decoration, layers, weight_of
from tensormark._support import printable, shorten

_SET_BY_TESTS = ("__score__", "__leaderboard_value__")


def forget_scores(item: pytest.Item) -> None:
    """Clear what `set_score` left on the function, which other cases and submissions share."""
    for layer in layers(item):
        for name in _SET_BY_TESTS:
            with contextlib.suppress(AttributeError):
                delattr(layer, name)


def decide(
    item: pytest.Item, state: TestState, error: BaseException | None, folder: Path
) -> Outcome:
    outcome = state.outcome
    if error is not None and not isinstance(error, TestEnded):
        _account_for(error, state, folder)
    score, weight = decoration(item, "__score__"), weight_of(item)
    if outcome.fault:
        outcome.credit = 0.0
    elif score is None or not weight:
        outcome.credit = 0.0 if outcome.failures else 1.0
    elif _is_finite(score):
        share = max(float(score) / weight, 0.0)
        outcome.credit = 1.0 if share > 1 - 1e-9 else share  # As when ten tenths are added up.
    else:
        outcome.fault = f"{outcome.test} gave set_score {score!r}, which is not a finite number."
    value = decoration(item, "__leaderboard_value__")
    if isinstance(value, str) or _is_finite(value):
        outcome.leaderboard = (
            str(decoration(item, "__leaderboard_column__")),
            printable(value) if isinstance(value, str) else float(value),
            "asc" if decoration(item, "__leaderboard_sort_order__") == "asc" else "desc",
        )
    return outcome


def _is_finite(value: object) -> bool:
    return isinstance(value, numbers.Real) and math.isfinite(value)


def _account_for(error: BaseException, state: TestState, folder: Path) -> None:
    """Tell an assertion, or a crash on an odd value from the student, from a fault in the test."""
    frames = traceback.extract_tb(error.__traceback__)
    own = [
        frame for frame in frames if Path(frame.filename).is_relative_to(folder.resolve() / "tests")
    ]
    text = printable(shorten(str(error), 1500))
    if any(Path(frame.filename).parent == Path(__file__).parent for frame in frames):
        state.outcome.fault = f"{state.outcome.test}: {type(error).__name__}: {text}"  # No worker.
    elif own and isinstance(error, (AssertionError, pytest.fail.Exception)):
        # pytest adds its own analysis below the message of an assertion that has one.
        state.fail(text.partition("\nassert ")[0] or f"This does not hold: {own[-1].line}")
    elif surprise := state.surprise():
        state.fail(f"The test could not go on: {surprise}.")
    elif not state.outcome.failures:
        place = f"{own[-1].filename}, line {own[-1].lineno}" if own else state.outcome.test
        if isinstance(error, pytest.FixtureLookupError):
            text = f"there is no fixture named {error.argname}"
        state.outcome.fault = f"{place}: the test itself raised {type(error).__name__}: {text}"
