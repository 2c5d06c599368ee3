"""Score pairs of hand-ins by the rare fragments, and rare wrong values, that they share."""

from __future__ import annotations

from array import array
from collections import defaultdict
from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

MATCHES = 10  # Listed for each hand-in. All pairs of 1,000 would be half a million rows.
_DOUBT = 10  # In the rarest fragments. It keeps a line or two in common from scoring high.
_LEAST_SHARED = 3  # Likewise. Any two programs share an operation or two.
_WRONG_VALUES = 0.25  # How far towards 1 the rarest shared wrong values move a score.
_UNIT = 1024  # Weights are whole numbers, so that the order of a sum cannot change it.

Integers = NDArray[np.int64]


class Match(NamedTuple):
    first: int  # Places in the list of hand-ins. This one is always in the class.
    second: int
    score: float


class Ranking:
    def __init__(self, hashes: Sequence[array[int]], in_class: int) -> None:
        """The first `in_class` hand-ins are the class's, and the rest are from earlier years."""
        self._count, self._in_class = len(hashes), in_class
        owners = np.repeat(np.arange(self._count), [len(one) for one in hashes])
        every = np.frombuffer(b"".join(one.tobytes() for one in hashes), np.int64)
        self._known, fragments, holders = np.unique(every, return_inverse=True, return_counts=True)
        now = np.bincount(fragments[owners < in_class], minlength=len(holders))
        common = (now > _most(in_class)) | (holders - now > _most(self._count - in_class))
        self._weights = np.where(common, 0, self._rarity(holders))
        self._totals = np.bincount(owners, self._weights[fragments], self._count)
        # Only a fragment that counts, and that another hand-in has, can join a pair.
        joins = ((holders > 1) & ~common)[fragments]
        owners, fragments = owners[joins], fragments[joins]
        self._fragments = np.split(fragments, np.searchsorted(owners, range(1, self._count)))
        self._holders = owners[np.argsort(fragments, kind="stable")]
        self._sizes = np.bincount(fragments, minlength=len(holders))
        self._starts = np.cumsum(self._sizes) - self._sizes

    def matches(self, wrong_answers: Sequence[Sequence[int]] = ()) -> list[Match]:
        """Return each hand-in's closest matches, most alike first.

        Each of `wrong_answers` lists hand-ins that returned the same wrong values.
        """
        rarest = int(self._rarity(np.array([2]))[0])
        groups = defaultdict(list)
        for group in filter(self.is_rare, wrong_answers):
            pull = _WRONG_VALUES * self._rarity(np.array([len(group)]))[0] / rarest
            for member in group:
                groups[member].append((list(group), pull))
        found: dict[tuple[int, int], float] = {}
        for one in range(self._in_class):
            shared = self._shared_with(one)
            # Against the smaller of the two, so that padding a copy does not hide it.
            scores = shared / (np.minimum(self._totals, self._totals[one]) + _DOUBT * rarest)
            scores[shared < _LEAST_SHARED * rarest] = 0
            for group, pull in groups[one]:  # With no code in common, the bug is the starter's.
                scores[group] += pull * (1 - scores[group]) * (shared[group] > 0)
            scores[one] = 0
            for other in map(int, np.argsort(-scores, kind="stable")[:MATCHES]):
                if score := round(float(scores[other]), 3):
                    found[min(one, other), max(one, other)] = score
        matches = (Match(*pair, score) for pair, score in found.items())
        return sorted(matches, key=lambda match: (-match.score, match))

    def is_rare(self, group: Collection[int]) -> bool:
        return len(group) <= _most(self._in_class)

    def shared_weights(self, match: Match) -> dict[int, int]:
        """Return the weight of each fragment that counts towards a pair's score, by its hash."""
        both = np.intersect1d(self._fragments[match.first], self._fragments[match.second])
        return dict(zip(self._known[both].tolist(), self._weights[both].tolist(), strict=True))

    def _shared_with(self, one: int) -> NDArray[np.float64]:
        fragments = self._fragments[one]
        sizes = self._sizes[fragments]
        # The places in `_holders` of each fragment's holders, one run after another.
        places = np.repeat(self._starts[fragments] - (np.cumsum(sizes) - sizes), sizes)
        places += np.arange(len(places))
        weights = np.repeat(self._weights[fragments], sizes)
        return np.bincount(self._holders[places], weights, self._count).astype(np.float64)

    def _rarity(self, holders: Integers) -> Integers:
        rarity: Integers = np.rint(_UNIT * np.log1p(self._count / np.maximum(holders, 2)))
        return rarity.astype(np.int64)


def _most(count: int) -> int:
    """More than this many is most of a class. Two never are, even in a class of three."""
    return max(count // 2, 2)
