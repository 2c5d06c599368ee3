"""The `run_cell` fixture, for tests that were cells of a notebook."""

from __future__ import annotations

import math

from tensormark._checks.state import TestState
from tensormark._protocol.calls import CELL_HELPERS
from tensormark._protocol.codec import encode
from tensormark._protocol.messages import fits
from tensormark._support.text import printable, shorten


class CellRunner:
    def __init__(self, state: TestState) -> None:
        self._state = state

    def __call__(
        self,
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
        state, args = self._state, (notebook, source, before, output, points is not None)
        request = {"module": CELL_HELPERS, "name": "run_cell", "args": args, "kwargs": {}}
        reply = state.send(state.caller, "the test", encode(request)).value
        if not fits(reply, tuple[str, float | None]):
            state.stop("Your code disturbed the test's runner.")
        failure, value = reply
        if failure:
            state.stop(f"{printable(shorten(failure, 1500))}\n{hint}".strip())
        if points is None or value is None:
            return points
        return 0.0 if math.isnan(value) else float(min(max(value, 0), points))
