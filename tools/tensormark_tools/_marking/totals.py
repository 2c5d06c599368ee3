"""Keep grades.csv, the gradebook and the pages in step with the marks."""

from __future__ import annotations

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.outputs.publishing import update_class

_REST_SECONDS = 2
_REST_FACTOR = 4  # Times the length of the last update, so that a large class's page stays quick.


class TotalsUpdater:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._is_due = False
        self._lock = threading.Lock()
        self.failure = ""  # Why the last update failed, if it did. It is tried again.

    def request(self) -> None:
        self._is_due = True

    @contextmanager
    def running(self) -> Iterator[None]:
        """Update in the background, and once more at the end."""
        stop = threading.Event()
        thread = threading.Thread(target=self._keep_up, args=(stop,), daemon=True)
        thread.start()
        try:
            yield
        finally:
            stop.set()
            thread.join()
        self.update()

    def _keep_up(self, stop: threading.Event) -> None:
        seconds = 0.0
        while not stop.wait(max(_REST_SECONDS, _REST_FACTOR * seconds)):
            started = time.monotonic()
            with suppress(CourseError):  # The page shows `failure`.
                self.update()
            seconds = time.monotonic() - started

    def update(self, final: bool | None = None) -> None:
        """Update now, if anything has changed. `final` is as for `update_class`."""
        with self._lock:
            if not self._is_due and final is None:
                return
            self._is_due = False
            try:
                update_class(self._folder, final)
                self.failure = ""
            except (CourseError, OSError) as error:  # Such as grades.csv being open in Excel.
                self._is_due = True
                self.failure = f"The marks are saved, but the grades are not up to date: {error}"
                raise CourseError(self.failure) from error
