"""The pytest fixtures, the same in the scorer and under plain pytest."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from tensormark._checks.expect import Expect
from tensormark._checks.state import TestState
from tensormark._checks.student import Student
from tensormark._model import Assignment


@dataclass(frozen=True)
class Context:
    state: TestState
    assignment: Assignment
    device: str


CONTEXT = pytest.StashKey[Context]()


def register_fixtures(config: pytest.Config) -> None:
    if not config.pluginmanager.is_registered(sys.modules[__name__]):
        config.pluginmanager.register(sys.modules[__name__])
    config.addinivalue_line("markers", "limits(**limits): change the limits for this test")


def _context(request: pytest.FixtureRequest) -> Context:
    context: Context = request.node.stash[CONTEXT]
    return context


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Student:
    context = _context(request)
    return Student(context.state, context.state.caller, context.assignment.modules)


@pytest.fixture
def expect(request: pytest.FixtureRequest) -> Expect:
    context = _context(request)
    return Expect(context.state, context.assignment.modules)


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.RandomState:
    # RandomState is the only stream that numpy promises to keep. The 1 parts it from the worker's.
    return np.random.RandomState([_context(request).state.seed, 1])


@pytest.fixture
def device(request: pytest.FixtureRequest) -> str:
    return _context(request).device


@pytest.fixture
def data(request: pytest.FixtureRequest) -> Path:
    return _context(request).assignment.folder / "data"


# gradescope-utils' decorators pass these two themselves, but pytest looks for them as fixtures.
@pytest.fixture
def set_score() -> None:
    return None


@pytest.fixture
def set_leaderboard_value() -> None:
    return None
