"""Repeat a failing test's calls under many edits, to tell which are worth running the test on."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tensormark._protocol import UNSURE, Screen, Screened, TryEdit, decode
from tensormark._support import digest
from tensormark._worker.calls import perform

Result = tuple[bytes, str]  # A call's encoded value, and the arguments it changed or its error.


def screen(request: Screen, start: Callable[[TryEdit], object], limit: int) -> Screened:
    """`start` puts an edit in place, and makes the process as it is when a test begins."""

    def replay(edit: Any, calls: list[bytes]) -> Iterator[Result]:
        start(TryEdit(edit, request.files, request.steps, request.seed))
        for call in calls:
            try:
                reply = perform(decode(call), limit)
            except BaseException as error:
                yield b"", type(error).__name__
            else:
                yield reply["value"], str(reply["changed"])

    unedited = list(replay(None, request.calls))
    count, wanted = _needed(request, unedited)
    calls, marks = request.calls[:count], []
    for edit in request.edits:
        try:
            marks.append(_mark(replay(edit, calls), unedited[:count], wanted))
        except (SyntaxError, ValueError):  # The edit does not compile.
            marks.append("")
    # Code that keeps state from one run to the next cannot be judged in this way.
    return Screened(marks if list(replay(None, calls)) == unedited[:count] else None)


def _needed(request: Screen, unedited: list[Result]) -> tuple[int, list[tuple[float, float]]]:
    """Return how many calls lead to a wrong number, and the numbers that the last should give.

    That is known only if the test compares a result as it is, and not with another result.
    """
    results = [_numbers(value) for value, _ in unedited] if request.misses else []
    for count, numbers in enumerate(results, 1):
        wanted = [
            (right, slack)
            for wrong, right, slack in request.misses
            if _holds(numbers, wrong, 1e-10 * abs(wrong))
            and sum(_holds(other, wrong, 1e-10 * abs(wrong)) for other in results) == 1
            and not any(_holds(other, right, 1e-10 * abs(right)) for other in results)
        ]
        if wanted:
            return count, wanted
    return len(unedited), []


def _mark(
    results: Iterator[Result], unedited: list[Result], wanted: list[tuple[float, float]]
) -> str:
    seen = []
    for (value, note), (before, _) in zip(results, unedited, strict=True):
        seen.append((value, note))
        if not value and (before or len(seen) == len(unedited)):  # A test may expect an error.
            return "" if wanted else f"{note} in call {len(seen)}"
    numbers = _numbers(seen[-1][0]) if wanted else np.zeros(0)
    if seen == unedited or not all(_holds(numbers, *one) for one in wanted):
        return ""
    return UNSURE if wanted else digest([part for result in seen for part in result])


def _holds(numbers: Any, value: float, slack: float) -> bool:
    with np.errstate(all="ignore"):
        return bool((np.abs(numbers - value) <= slack).any())


def _numbers(encoded: bytes) -> Any:
    found, pending = [np.zeros(0)], [decode(encoded)] if encoded else []
    while pending:
        value = pending.pop()
        if isinstance(value, (list, tuple, dict)):
            pending += value.values() if isinstance(value, dict) else value
        elif isinstance(value, (int, float, np.ndarray)) and np.asarray(value).dtype.kind in "biuf":
            found.append(np.asarray(value, np.float64).ravel())
    return np.concatenate(found)
