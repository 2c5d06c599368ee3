"""A report in Gradescope's results.json format."""

from __future__ import annotations

import re
from collections import defaultdict
from typing import Any

from tensormark._model.report import CaseResult, ProblemResult, Report
from tensormark._model.rounding import score_cents, to_cents, total
from tensormark._render.shares import Share, apportion, shares_of
from tensormark._support.text import points, printable, shorten

RESULTS_FORMAT = 1  # Of what we keep under `extra_data`.
_MAX_OUTPUT = 20_000  # Gradescope cuts at 100,000 characters, and nobody reads that far.
_FAULT = (
    "The grader failed, through no fault of yours, so this score is not final. "
    "Please tell the course staff."
)
# A warning comes with its line of code.
_REPEATABLE = re.compile(r"^(?:.+\d: \w*Warning: .*(?:\n  .*)?|Hint: .*)(?:\n|\Z)", re.MULTILINE)


def to_results(report: Report) -> dict[str, Any]:
    """All text is marked as plain, so that `<unk>` and a student's markup show as they are."""
    shares = shares_of(report)
    # Each problem shows a warning once, and never only in a test that is shown later.
    seen: dict[tuple[str, str], set[str]] = defaultdict(set)
    results: dict[str, Any] = {
        "score": report.score,
        "execution_time": round(report.seconds, 2),
        "output": _text(_overview(report)),
        "output_format": "text",
        "test_output_format": "text",
        "test_name_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": [
            _test(result, problem, shares[result.case.id], seen[problem.id, result.case.visibility])
            for problem in report.problems
            for result in problem.tests
        ]
        + _carried(report, report.cents - sum(share.cents for share in shares.values())),
        "extra_data": {
            "format": RESULTS_FORMAT,
            "status": report.status,
            "max_score": report.max_score,
            "device": report.device,
            "guards": report.guards,
            "faults": [_text(fault) for fault in dict.fromkeys(report.faults)],
        },
    }
    if report.points_by_hand:
        results["extra_data"]["manual_points"] = report.points_by_hand
    if report.leaderboard:
        columns = ("name", "value", "order")
        results["leaderboard"] = [
            dict(zip(columns, row, strict=True)) for row in report.leaderboard
        ]
    return results


def _overview(report: Report) -> str:
    """Students always read this, so it says nothing of how hidden tests went."""
    visible = [result for result in report.results if result.case.visibility == "visible"]
    extra = {one.id for one in report.problems if one.problem.extra_credit}
    earned = total(result.earned for result in visible)
    possible = total(result.possible for result in visible if result.case.problem not in extra)
    lines = [_FAULT] if report.faults else []
    cents, max_cents = score_cents(earned, possible), to_cents(possible)
    lines.append(f"Visible tests: {points(cents)} / {points(max_cents)}.")
    lines += points_elsewhere(report.max_cents - max_cents, report.points_by_hand)
    lines += [f"Note: {note}" for note in report.notes]
    return "\n".join(lines)


def points_elsewhere(hidden_cents: int, by_hand: float) -> list[str]:
    def more(cents: int) -> str:
        return f"{points(cents)} more point{'' if cents == 100 else 's'}"

    lines = [f"Hidden tests hold {more(hidden_cents)}."] if hidden_cents else []
    return lines + ([f"Staff grade {more(round(by_hand * 100))} by hand."] if by_hand else [])


def recognised(problem: ProblemResult) -> str:
    named = f"Recognised mistake: {problem.mistake}\n{problem.hint}\n{problem.mistake_place}"
    return named.strip() if problem.mistake else ""


def _test(
    result: CaseResult, problem: ProblemResult, share: Share, seen: set[str]
) -> dict[str, Any]:
    case = result.case
    entry: dict[str, Any] = {
        "name": _text(f"{problem.problem.label}: {case.name}"),
        "number": case.number,
        "score": share.cents / 100,
        "max_score": share.max_cents / 100,
        "status": "passed" if result.passed else "failed",
        "tags": case.tags,
        "visibility": case.visibility,
    }
    if not result.passed:
        named = problem.suspect.advice if problem.suspect else recognised(problem)
        output = without_repeats(result.output, seen)
        printed = output and f"Your code printed:\n{output}"
        message = without_repeats(problem.message_of(result), set())
        call = problem.call_of(result)
        advice = "" if result.cause == "unimplemented" else problem.advice
        entry["output"] = _text("\n\n".join(filter(None, [named, advice, message, call, printed])))
        if problem.mistake:
            entry["extra_data"] = {"mistake": problem.mistake}
        elif suspect := problem.suspect:
            cell = {} if suspect.cell is None else {"cell": suspect.cell}
            entry["extra_data"] = {"suspect": {"file": suspect.file, "line": suspect.line, **cell}}
    return entry


def _carried(report: Report, cents: int) -> list[dict[str, Any]]:
    """Return an entry for each problem that had a second run. Together they hold `cents`."""
    credits = {problem.id: problem.carried for problem in report.problems if problem.carried}
    dealt = apportion(
        cents, {name: one.points * 100 for name, one in credits.items() if one.points}
    )
    return [
        {
            "name": _text(f"{problem.title}: credit for what an earlier error cost"),
            "number": f"{max(result.case.number for result in problem.tests)}.1",
            "score": dealt.get(problem.id, 0) / 100,
            "max_score": 0,
            "status": "passed" if credit.points else "failed",
            "tags": [problem.id],
            "visibility": "after_published",
            "output": _text(credit.explanation),
            **({"extra_data": {"mistake": credit.mistake}} if credit.mistake else {}),
        }
        for problem in report.problems
        if (credit := credits.get(problem.id))
    ]


def _text(text: str) -> str:
    return printable(shorten(text, _MAX_OUTPUT))


def without_repeats(text: str, seen: set[str]) -> str:
    """Leave out the warnings and hints that are in `seen`, and add the others to it."""

    def once(found: re.Match[str]) -> str:
        is_new = found[0].strip() not in seen
        seen.add(found[0].strip())
        return found[0] if is_new else ""

    return _REPEATABLE.sub(once, text).strip("\n")
