"""What a test works with: the `student` proxy and the `expect` checks. See docs/checks.md."""

from tensormark._checks.expect import Expect
from tensormark._checks.fixtures import FIXTURE_SCOPE, FixtureScope, register_fixtures
from tensormark._checks.state import Caller, TestState, seed_for
from tensormark._checks.student import Student

__all__ = [
    "FIXTURE_SCOPE",
    "Caller",
    "Expect",
    "FixtureScope",
    "Student",
    "TestState",
    "register_fixtures",
    "seed_for",
]
