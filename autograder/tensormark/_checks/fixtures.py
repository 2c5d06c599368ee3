"""The pytest fixtures, the same in the scorer and under plain pytest."""

from __future__ import annotations

import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from tensormark._checks.cells import CellRunner
from tensormark._checks.expect import Expect
from tensormark._checks.raises import teach_pytest_raises
from tensormark._checks.state import TestState
from tensormark._checks.student import Student
from tensormark._model.assignment import Assignment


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
    scope = _scope(request)
    yield Student(scope.state, scope.state.caller, scope.assignment.modules)
    scope.state.is_over = True


@pytest.fixture
def expect(request: pytest.FixtureRequest) -> Expect:
    scope = _scope(request)
    return Expect(scope.state, scope.assignment.modules)


@pytest.fixture
def run_cell(request: pytest.FixtureRequest) -> CellRunner:
    return CellRunner(_scope(request).state)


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
