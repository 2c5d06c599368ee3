"""What a test works with: the `student` proxy and the `expect` checks. See docs/checks.md."""

from tensormark._checks.fixtures import CONTEXT, Context, register_fixtures
from tensormark._checks.state import Caller, TestState, seed_for

__all__ = ["CONTEXT", "Caller", "Context", "TestState", "register_fixtures", "seed_for"]
