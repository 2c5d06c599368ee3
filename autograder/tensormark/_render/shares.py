"""Round each test's points for results.json, so that the tests add up to the rounded total.

Earned and lost points are dealt separately, and a test's maximum is their sum. So a passed test has
full marks and a failed one has 0, though its maximum may differ by a hundredth between students.
Visible tests are dealt first, so that their rounding tells nothing of how hidden tests went.
"""

from __future__ import annotations

import heapq
import math
from collections import Counter
from collections.abc import Callable, Collection
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from tensormark._model.report import CaseResult, Report
from tensormark._model.rounding import score_cents, to_cents, total


class Share(NamedTuple):
    cents: int
    max_cents: int


def shares_of(report: Report) -> dict[str, Share]:
    """Return each test's share, by its id. One of extra credit has a maximum of 0."""
    regular, extra = (
        replace(report, problems=[p for p in report.problems if p.problem.extra_credit == kind])
        for kind in (False, True)
    )
    shares = _regular_shares(regular)
    if extra.problems:
        usual, bonus = (total(one.earned for one in part.results) for part in (regular, extra))
        rest = score_cents(usual + bonus, report.possible) - score_cents(usual, report.possible)
        earned = _deal(
            extra,
            lambda one: one.earned,
            lambda so_far: rest if so_far == bonus else min(to_cents(so_far), rest),
        )
        shares |= {one.case.id: Share(earned[one.case.id], 0) for one in extra.results}
    return shares


def _regular_shares(report: Report) -> dict[str, Share]:
    possible, max_cents = report.possible, report.max_cents
    # Each side is rounded as the total would be if all later tests fell on the other side.
    earned = _deal(report, lambda one: one.earned, lambda so_far: score_cents(so_far, possible))
    lost = _deal(
        report,
        lambda one: one.possible - one.earned,
        lambda so_far: max_cents - score_cents(possible - so_far, possible),
    )
    tests = (result.case.id for result in report.results)
    return {test: Share(earned[test], earned[test] + lost[test]) for test in tests}


def _deal(
    report: Report, amount: Callable[[CaseResult], Fraction], rounded: Callable[[Fraction], int]
) -> Counter[str]:
    """Round an amount for each test: first for each problem, and then within it."""
    dealt: Counter[str] = Counter()
    for visible in (True, False):
        sums, tests, targets, whole = [], {}, {}, set()
        for problem in report.problems:
            reached = [r for r in problem.tests if _is_visible(r) or not visible]
            sums.append(so_far := total(map(amount, reached)))
            due = [r for r in reached if _is_visible(r) == visible and amount(r)]
            if due:
                tests[problem.id] = {r.case.id: amount(r) * 100 for r in due}
                already = sum(dealt[r.case.id] for r in reached)
                targets[problem.id] = max(so_far * 100 - already, Fraction(0))
                if so_far == problem.possible and (so_far * 100).denominator == 1:
                    whole.add(problem.id)
        for name, cents in apportion(rounded(total(sums)) - dealt.total(), targets, whole).items():
            dealt.update(apportion(cents, tests[name]))
    return dealt


def _is_visible(result: CaseResult) -> bool:
    return result.case.visibility == "visible"


def apportion(
    cents: int, targets: dict[str, Fraction], spared: Collection[str] = ()
) -> dict[str, int]:
    """Divide by largest remainder. What would round to nothing is served first, `spared` last."""
    shares = {name: math.floor(target) for name, target in targets.items()}

    def remainder(name: str) -> Fraction:
        return targets[name] - shares[name]

    def claim(place: int, name: str) -> tuple[bool, bool, Fraction, int, str]:
        return name in spared, not shares[name] == 0 < targets[name], -remainder(name), place, name

    if (left := cents - sum(shares.values())) > 0:
        claims = sorted(claim(place, name) for place, name in enumerate(shares))
        for _ in range(left):
            place, name = claims[0][-2:]
            shares[name] += 1
            heapq.heapreplace(claims, claim(place, name))
    for _ in range(sum(shares.values()) - cents):
        holders = (name for name in shares if shares[name])
        shares[min(holders, key=lambda n: (n in spared, remainder(n)))] -= 1
    return shares
