"""The functions that have hung, so that one endless loop does not use up the time of all tests."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from tensormark._protocol.messages import Place
from tensormark._sandbox.folders import Folders
from tensormark._sandbox.replies import Frame

PATIENCE = 0.2  # The share of its limit that a test may spend in a function that is stuck.
# A function is stuck once it has used the whole limit in this many tests, and this much time.
_HANGS, _SECONDS = 2, 9


class Hangs:
    def __init__(self, folders: Folders) -> None:
        self._folders = folders
        self._counts: Counter[Place] = Counter()
        self._seconds: dict[Place, float] = {}

    @property
    def stuck(self) -> list[Place]:
        often = (place for place, count in self._counts.items() if count >= _HANGS)
        return [place for place in often if self._seconds[place] > _SECONDS]

    def add(self, stack: Sequence[Frame], seconds: float) -> None:
        for place in self._definitions(stack)[-1:]:
            self._counts[place] += 1
            self._seconds[place] = self._seconds.get(place, 0) + seconds

    def is_stuck(self, stack: Sequence[Frame]) -> bool:
        return not set(self.stuck).isdisjoint(self._definitions(stack))

    def _definitions(self, stack: Sequence[Frame]) -> list[Place]:
        """Two methods can share a name, so a function is known by where it is defined."""
        lines = ((frame.file, self._folders.definition_line(frame)) for frame in stack)
        return [(file, line) for file, line in lines if line]
