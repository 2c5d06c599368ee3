"""What the report says of similarity. It is kept, so that an unchanged class is not compared."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark._support.files import read_versioned, versioned_bytes
from tensormark_tools._course.layout import Layout, own_digest
from tensormark_tools._output.files import refresh
from tensormark_tools._similarity.works import ComparedWork

SIMILAR_TABLE = "similar.csv"
PAGES = "similar"
_STATE = f"{PAGES}/pairs.json"
_FORMAT = 1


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
    with suppress(CourseError, OSError, KeyError, TypeError):
        state = read_versioned(out / _STATE, _FORMAT)
        if state["stamp"] == _sealed(stamp, out, found := _found_in(state)):
            return found

    # Imported late: numpy and the course's configuration take longer than all the rest of a rerun.
    from tensormark_tools._similarity.comparison import Comparison, read_starter

    found = Comparison(read_starter(layout), works, older, layout.cache).write(out, title, wrong)
    state = {"stamp": _sealed(stamp, out, found), "found": asdict(found)}
    refresh(out / _STATE, versioned_bytes(_FORMAT, state))
    return found


def stored_similar(folder: Path) -> Similarities | None:
    """Return what the last comparison found, if there was one."""
    with suppress(CourseError, KeyError, TypeError):
        return _found_in(read_versioned(folder / _STATE, _FORMAT))
    return None


def _found_in(state: dict[str, Any]) -> Similarities:
    kept = state["found"]
    return Similarities(**kept | {"closest": [SimilarPair(**one) for one in kept["closest"]]})


def _sealed(stamp: str, folder: Path, found: Similarities) -> str:
    """Cover the files too, so that one that is edited, deleted or half replaced is made again."""
    names = [SIMILAR_TABLE, *(pair.page for pair in found.closest)]
    return digest([stamp, *((folder / name).read_bytes() for name in names)])
