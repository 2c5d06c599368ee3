"""What the report says of similarity. It is kept, so that an unchanged class is not compared."""

from __future__ import annotations

import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from tensormark._support.digests import digest
from tensormark._support.files import json_bytes
from tensormark_tools._classroom.downloads.handins import Roster
from tensormark_tools._classroom.running.batch import Batch
from tensormark_tools._classroom.store import Store, refresh
from tensormark_tools._classroom.wrong_answers import SharedAnswer
from tensormark_tools._course.layout import own_digest
from tensormark_tools._similarity.works import class_works, earlier_works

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
    batch: Batch,
    store: Store,
    roster: Roster,
    earlier: dict[str, Roster],
    answers: Sequence[SharedAnswer],
) -> Similarities:
    """Bring `similar.csv` and the pairs' pages up to date."""
    works, older = class_works(store, roster), earlier_works(batch, earlier)
    inputs = [(work.students, work.stamp) for work in (*works, *older)]
    wrong = [(answer.problem, answer.ids) for answer in answers]
    stamp = digest([own_digest(), batch.key.sources, ascii((inputs, len(works), wrong))])
    with suppress(OSError, ValueError, KeyError, TypeError):
        state = json.loads((store.folder / _STATE).read_bytes())
        found = _found_in(state)
        if state["format"] == _FORMAT and state["stamp"] == _sealed(stamp, store.folder, found):
            return found

    # Imported late: numpy and the course's configuration take longer than all the rest of a rerun.
    from tensormark_tools._similarity.comparison import Comparison, read_starter

    comparison = Comparison(read_starter(batch.layout), works, older, batch.layout.cache)
    found = comparison.write(store.folder, batch.assignment.title, wrong)
    state = {"format": _FORMAT, "stamp": _sealed(stamp, store.folder, found)}
    refresh(store.folder / _STATE, json_bytes(state | {"found": asdict(found)}))
    return found


def stored_similar(folder: Path) -> Similarities | None:
    """Return what the last comparison found, if there was one."""
    with suppress(OSError, ValueError, KeyError, TypeError):
        return _found_in(json.loads((folder / _STATE).read_bytes()))
    return None


def _found_in(state: dict[str, Any]) -> Similarities:
    kept = state["found"]
    return Similarities(**kept | {"closest": [SimilarPair(**one) for one in kept["closest"]]})


def _sealed(stamp: str, folder: Path, found: Similarities) -> str:
    """Cover the files too, so that one that is edited, deleted or half replaced is made again."""
    names = [SIMILAR_TABLE, *(pair.page for pair in found.closest)]
    return digest([stamp, *((folder / name).read_bytes() for name in names)])
