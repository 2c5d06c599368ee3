"""What is compared, and what was found. That is kept, so an unchanged class is not compared."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from tensormark._support.digests import digest
from tensormark_tools._course.layout import Layout, digest_of_files, own_digest
from tensormark_tools._output.stored import Stored

SIMILAR_TABLE = "similar.csv"
PAGES = "similar"
Code = dict[str, str]  # Text, by file name.


@dataclass(frozen=True)
class ComparedWork:
    """One hand-in. Its code is read when needed, so that a class's is never all in memory."""

    students: dict[str, str]  # Each one's name for a reader, by id.
    stamp: str  # A hash that changes when the code does.
    read: Callable[[], Code]


@dataclass(frozen=True)
class SimilarPair:
    first: str  # Who handed it in, for a reader.
    second: str
    score: float
    wrong_values: list[str]  # The problems where both returned the same wrong values.
    page: str  # From the output folder.


@dataclass(frozen=True)
class Similarities:
    closest: list[SimilarPair]
    count: int  # Of all the pairs of hand-ins in the table.
    earlier: int  # How many earlier hand-ins had code.
    unread: list[str]  # Who has code that was not compared, and why.


class _LastComparison(Stored):
    FILE, FORMAT = f"{PAGES}/pairs.json", 1
    stamp: str
    found: Similarities


def find_similar(
    layout: Layout,
    title: str,
    out: Path,
    works: list[ComparedWork],
    older: list[ComparedWork],
    wrong: Sequence[tuple[str, list[str]]],
) -> Similarities:
    """Update `similar.csv` and the pairs' pages. `wrong` has each shared wrong answer's ids."""
    inputs = [(work.students, work.stamp) for work in (*works, *older)]
    stamp = digest([own_digest(), layout.sources_digest(), ascii((inputs, len(works), wrong))])
    last = _LastComparison.try_reading(out)
    if last and last.stamp == _sealed(stamp, out, last.found):
        return last.found

    # Imported late: numpy and the course's configuration take longer than all the rest of a rerun.
    from tensormark_tools._similarity.comparison import Comparison, read_starter

    found = Comparison(read_starter(layout), works, older, layout.cache).write(out, title, wrong)
    _LastComparison(stamp=_sealed(stamp, out, found), found=found).write(out)
    return found


def stored_similar(folder: Path) -> Similarities | None:
    """Return what the last comparison found, if there was one."""
    last = _LastComparison.try_reading(folder)
    return last.found if last else None


def _sealed(stamp: str, folder: Path, found: Similarities) -> str:
    """Cover the files too, so that one that is edited, deleted or half replaced is made again."""
    names = [SIMILAR_TABLE, *(pair.page for pair in found.closest)]
    return digest([stamp, digest_of_files(folder, names)])
