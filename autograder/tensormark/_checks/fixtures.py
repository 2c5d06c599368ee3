"""The pytest fixtures, the same in the scorer and under plain pytest."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from tensormark._checks.expect import Expect
from tensormark._checks.raises import teach_pytest_raises
from tensormark._checks.state import TestState
from tensormark._checks.student import Student
from tensormark._model.assignment import Assignment
from tensormark._protocol.calls import CELL_HELPERS
from tensormark._protocol.codec import CodecError, encode
from tensormark._protocol.messages import as_type
from tensormark._support.text import printable, shorten


@dataclass(frozen=True)
class FixtureScope:
    """What one test's fixtures are made from."""

    state: TestState
    assignment: Assignment
    device: str


FIXTURE_SCOPE = pytest.StashKey[FixtureScope]()
_RNG = np.random.RandomState()  # Making one takes ten times as long as seeding it.


def register_fixtures(config: pytest.Config) -> None:
    if not config.pluginmanager.is_registered(sys.modules[__name__]):
        config.pluginmanager.register(sys.modules[__name__])
        teach_pytest_raises(config)
    config.addinivalue_line("markers", "limits(**limits): change the limits for this test")


def _scope(request: pytest.FixtureRequest) -> FixtureScope:
    scope: FixtureScope = request.node.stash[FIXTURE_SCOPE]
    return scope


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Iterator[Student]:
    state = _scope(request).state
    yield Student(state)
    state.is_over = True


@pytest.fixture
def expect(request: pytest.FixtureRequest) -> Expect:
    return Expect(_scope(request).state)


@pytest.fixture
def run_cell(request: pytest.FixtureRequest) -> Callable[..., float | None]:
    """For tests that were cells of a notebook."""
    state = _scope(request).state

    def run(
        notebook: str,
        source: str,
        *,
        before: str = "",
        output: str | None = None,
        points: float | None = None,
        hint: str = "",
    ) -> float | None:
        """Run `source` among the notebook's variables, and end the test if it fails.

        `before` runs first, and may fail. With `output`, the cell must show that, as a doctest
        does. With `points` it is scored as by nbgrader, and its score is returned.
        """
        __tracebackhide__ = True
        args = notebook, source, before, output, points is not None
        request = {"module": CELL_HELPERS, "name": "run_cell", "args": args, "kwargs": {}}
        reply = state.send(state.caller, "the test", encode(request)).value
        try:
            failure, value = as_type(reply, tuple[str, float | None])
        except CodecError:
            state.stop("Your code disturbed the test's runner.")
        if failure:
            state.stop(f"{printable(shorten(failure, 1500))}\n{hint}".strip())
        if points is None or value is None:
            return points
        return 0.0 if math.isnan(value) else float(min(max(value, 0), points))

    return run


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.RandomState:
    # RandomState is the only stream that numpy promises to keep. The worker seeds without the 1.
    _RNG.seed([_scope(request).state.seed, 1])
    return _RNG


@pytest.fixture
def device(request: pytest.FixtureRequest) -> str:
    return _scope(request).device


@pytest.fixture
def data(request: pytest.FixtureRequest) -> Path:
    return _scope(request).assignment.folder / "data"


# gradescope-utils' decorators pass these two themselves, but pytest looks for them as fixtures.
@pytest.fixture
def set_score() -> None:
    return None


@pytest.fixture
def set_leaderboard_value() -> None:
    return None
