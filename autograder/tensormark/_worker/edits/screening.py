"""Repeat a failing test's calls under many edits, to tell which are worth running the test on."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from tensormark._protocol.codec import decode
from tensormark._protocol.messages import UNSURE, Screen, Screened, TryEdit
from tensormark._support.digests import digest
from tensormark._worker.calling.calls import perform

Result = tuple[bytes, str]  # A call's encoded value, and the arguments it changed or its error.


class Screener:
    def __init__(self, start: Callable[[TryEdit], object], limit: int) -> None:
        """`start` puts an edit in place, and makes the process as it is when a test begins."""
        self._start = start
        self._limit = limit
        self._calls: list[bytes] = []
        self._unedited: list[Result] = []  # Of the calls that are needed.
        self._wanted: list[tuple[float, float]] = []

    def screen(self, request: Screen) -> Screened:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            if request.calls != self._calls:  # A gradient check makes hundreds, and needs few.
                every = list(self._replay(request, None, len(request.calls)))
                count, self._wanted = _needed(request, every)
                self._calls, self._unedited = request.calls, every[:count]
            count, marks = len(self._unedited), []
            for edit in request.edits:
                try:
                    results = self._replay(request, edit, count)
                    marks.append(_mark(results, self._unedited, self._wanted))
                except (SyntaxError, ValueError):  # The edit does not compile.
                    marks.append("")
            # Code that keeps state from one run to the next cannot be judged in this way.
            repeats = list(self._replay(request, None, count)) == self._unedited
        return Screened(marks if repeats else None)

    def _replay(self, request: Screen, edit: Any, count: int) -> Iterator[Result]:
        self._start(TryEdit(edit, request.files, request.steps, request.seed))
        for call in request.calls[:count]:
            try:
                reply = perform(decode(call), self._limit)
            except BaseException as error:
                yield b"", type(error).__name__
            else:
                yield reply["value"], str(reply["changed"])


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
