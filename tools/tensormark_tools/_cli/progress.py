"""Show on standard error how far a command has come."""

from __future__ import annotations

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_LOGGED_STEPS = 10


def tell(message: str) -> None:
    print(message, file=sys.stderr, flush=True)  # Unlike click.echo, it stays above rich's bar.


@contextmanager
def progress_bar(title: str) -> Iterator[Callable[[int, int], None]]:
    """Give a function to call with how many of how many are done. A log gets lines, and no bar."""
    if not sys.stderr.isatty():

        def log(done: int, total: int) -> None:
            if done * _LOGGED_STEPS // total > (done - 1) * _LOGGED_STEPS // total:
                tell(f"{title}: {done}/{total} done")

        yield log
        return

    from rich import progress
    from rich.console import Console

    columns = (progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeRemainingColumn())
    with progress.Progress(
        title, *columns, console=Console(stderr=True), refresh_per_second=4
    ) as bar:
        task = bar.add_task("", visible=False)
        yield lambda done, total: bar.update(task, completed=done, total=total, visible=True)
