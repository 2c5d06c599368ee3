"""Compare hand-ins, and write the table and a page for each of the closest pairs."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from itertools import product
from pathlib import Path

from tensormark._support.digests import digest
from tensormark._support.text import shorten
from tensormark_tools._course.cache import Cache
from tensormark_tools._course.layout import Layout, own_digest, read_text
from tensormark_tools._course.source import read_source
from tensormark_tools._output.files import refresh, table_bytes
from tensormark_tools._output.pages import render_page
from tensormark_tools._similarity.findings import (
    PAGES,
    SIMILAR_TABLE,
    Code,
    ComparedWork,
    Similarities,
    SimilarPair,
)
from tensormark_tools._similarity.fragments import Fragments, Starter
from tensormark_tools._similarity.ranking import Match, Ranking
from tensormark_tools._similarity.sides import Side, rows

_FEWEST_PAGES, _MOST_PAGES = 15, 50  # Each costs the parsing of two hand-ins.
_HANDINS_PER_PAGE = 4
_LISTED_CHARACTERS = 100_000  # Of one hand-in's whole files, on a pair's page.


def read_starter(layout: Layout) -> Code:
    source = read_source(layout)
    supplied = (name for name in source.config.supplied if name.endswith(".py"))
    return source.starter | {name: read_text(layout.solution / name) for name in supplied}


class Comparison:
    def __init__(
        self, given: Code, works: list[ComparedWork], earlier: list[ComparedWork], cache: Path
    ) -> None:
        self._starter = Starter(given)
        found = self._fragments([*works, *earlier], given, cache)
        self._unread = [
            f"{_label(work)}: {'only its start was read' if one else 'no work was found'}"
            for work in (*works, *earlier)
            if not ((one := found[work.stamp]) and one.is_whole)
        ]
        self._in_class = len(works)
        self._works = [*works, *(work for work in earlier if found[work.stamp])]
        hashes = [(found[work.stamp] or self._starter.fragments({})).hashes for work in self._works]
        self._ranking = Ranking(hashes, len(works))

    def _fragments(
        self, works: list[ComparedWork], given: Code, path: Path
    ) -> dict[str, Fragments | None]:
        """Parse only what has changed, so that one late hand-in does not cost a whole class."""
        cache = Cache(path / "similarity", digest([own_digest(), ascii(given)]))
        known: dict[str, Fragments | None] = cache.read("fragments") or {}
        for work in works:
            if known.get(work.stamp) is None:
                known[work.stamp] = self._starter.fragments(code) if (code := work.read()) else None
        found = {work.stamp: known[work.stamp] for work in works}
        cache.write("fragments", found)
        return found

    def write(self, out: Path, title: str, wrong: Sequence[tuple[str, list[str]]]) -> Similarities:
        """`wrong` gives a problem and the students, for each shared wrong answer."""
        places = {one: at for at, work in enumerate(self._works) for one in work.students}
        answers = [
            (problem, {places[id_] for id_ in ids if id_ in places}) for problem, ids in wrong
        ]
        answers = [(problem, group) for problem, group in answers if self._ranking.is_rare(group)]
        matches = self._ranking.matches([sorted(group) for _, group in answers])
        refresh(out / SIMILAR_TABLE, self._table(matches))
        side = lru_cache(maxsize=8)(lambda at: Side(self._starter, self._works[at].read()))
        pages = min(max(self._in_class // _HANDINS_PER_PAGE, _FEWEST_PAGES), _MOST_PAGES)
        closest = []
        for rank, match in enumerate(matches[:pages], 1):
            both = match.first, match.second
            first, second = (_label(self._works[at]) for at in both)
            problems = [problem for problem, group in answers if group.issuperset(both)]
            pair = SimilarPair(first, second, match.score, problems, f"{PAGES}/{rank}.html")
            left, right = map(side, both)
            page = render_page(
                "pair",
                title=title,
                pair=pair,
                rank=rank,
                count=min(len(matches), pages),
                rows=rows(left, right, self._ranking.shared_weights(match)),
                listings=[_listing(one.code) for one in (left, right)],
            )
            refresh(out / pair.page, page)
            closest.append(pair)
        for rank in range(len(closest) + 1, _MOST_PAGES + 1):
            (out / PAGES / f"{rank}.html").unlink(missing_ok=True)
        return Similarities(closest, len(matches), len(self._works) - self._in_class, self._unread)

    def _table(self, matches: list[Match]) -> bytes:
        table = [["first", "second", "score"]]
        for match in matches:
            groups = (self._works[at].students for at in (match.first, match.second))
            table += [[first, second, f"{match.score:.3f}"] for first, second in product(*groups)]
        return table_bytes(table)


def _listing(code: Code) -> Code:
    room, listing = _LISTED_CHARACTERS, {}
    for name, text in code.items():
        if room > 0:
            listing[name] = shorten(text, max(room, 1000))
            room -= len(text) + len(name) + 100
    return listing


def _label(work: ComparedWork) -> str:
    return ", ".join(work.students.values())
