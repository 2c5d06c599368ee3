"""The attempt limit. A submission beyond it is not graded, and the earlier score stands."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Any

from tensormark._gradescope.metadata import Earlier, Metadata, as_list, as_number, as_table, as_time
from tensormark._model.key import VISIBILITIES, Key
from tensormark._model.policies import Attempts
from tensormark._render.results import RESULTS_FORMAT
from tensormark._support.text import points, printable

_FREE_STATUSES = ("grader_error", "no_submission")
_FORMATS = ("text", "html", "simple_format", "md", "ansi")


class AttemptHistory:
    """The submissions before this one, as the limit sees them.

    Gradescope promises results for the latest submission alone. So each result hands a ledger on
    to the next: which submissions were free, and the leaderboard entry that stands.
    """

    def __init__(self, policy: Attempts, metadata: Metadata) -> None:
        self.policy = policy
        self.now = metadata.submitted
        self.window = timedelta(hours=policy.per_hours) if policy.per_hours else timedelta.max
        self.earlier = metadata.earlier
        # In a regrade the ledger is with a later submission, which itself must not count.
        self.free = _free_times([*metadata.earlier, *metadata.later])
        charged = [one for one in metadata.earlier if one.time not in self.free]
        self.standing = next((one for one in reversed(charged) if one.score is not None), None)
        self.counted: list[datetime] = []
        for earlier in charged:  # One past the limit was turned away, even if no ledger says so.
            if len(self._used_at(earlier.time)) < policy.limit:
                self.counted.append(earlier.time)

    def _used_at(self, time: datetime | None) -> list[datetime]:
        return [other for other in self.counted if time and time - other < self.window]

    @property
    def _allowance(self) -> str:
        period = f" in {self.policy.per_hours:g} hours" if self.policy.per_hours else ""
        return f"{self.policy.limit}{period}"

    @property
    def leaderboard(self) -> list[dict[str, Any]] | None:
        """Return the entry of the submission that stands, or None if the metadata has lost it."""
        if self.standing is None:
            return []
        if results := self._results_of(self.standing):
            return _leaderboard_rows(results.get("leaderboard"))
        since = (one for one in reversed(self.earlier) if one.time > self.standing.time)
        handed_on = (one.ledger.get("leaderboard") for one in since)
        return next((_leaderboard_rows(rows) for rows in handed_on if rows is not None), None)

    def _results_of(self, graded: Earlier) -> dict[str, Any]:
        """Return its own results, or the copy that a refusal made of them."""
        copies = (
            one.results
            for one in reversed(self.earlier)
            if one.time > graded.time and one.score == graded.score and "kept_from" in one.ledger
        )
        return graded.results or next(copies, {})

    def kept_results(self, key: Key) -> dict[str, Any] | None:
        """Return the earlier results, if no attempt is left and there is a score to keep."""
        used, earlier = self._used_at(self.now), self.standing
        if len(used) < self.policy.limit or earlier is None:
            return None
        lines = [
            f"This submission was not graded: you have used your attempts ({self._allowance}). "
            "Your earlier score stands."
        ]
        if self.policy.per_hours:
            opens = used[0] + self.window + timedelta(seconds=59.999999)
            lines.append(f"You can submit again from {opens:%Y-%m-%d %H:%M} UTC.")
        tests = _tests_of(self._results_of(earlier), key)
        if visible := [test for test in tests if test["visibility"] == "visible"]:
            earned, possible = (_total(visible, name) for name in ("score", "max_score"))
            lines.append(f"Visible tests of that submission: {earned} / {possible}.")
        return {
            "score": earlier.score,
            "output": "\n".join(lines),
            "output_format": "text",
            "stdout_visibility": "hidden",
            "tests": tests,
            "leaderboard": self.leaderboard or [],
            "extra_data": {
                "format": RESULTS_FORMAT,
                "status": "graded",
                "attempts": {**self._new_ledger(free=True), "kept_from": earlier.time.isoformat()},
            },
        }

    def count(self, results: dict[str, Any]) -> str:
        """Enter a graded submission in its results, and return a notice for the student."""
        extra = results["extra_data"]
        if self.now is None:
            extra["attempts"] = {"not_checked": "The metadata lacks the submission's time."}
            return ""
        if extra["status"] in _FREE_STATUSES:
            extra["attempts"] = {**self._new_ledger(free=True), "leaderboard": self.leaderboard}
            return "This submission does not count as an attempt."
        extra["attempts"] = self._new_ledger(free=False)
        number = min(len(self._used_at(self.now)) + 1, self.policy.limit)
        return f"This is attempt {number} of {self._allowance}."

    def _new_ledger(self, free: bool) -> dict[str, Any]:
        times = self.free - {self.now} | ({self.now} if free else set())
        return {"free": [time.isoformat() for time in sorted(filter(None, times))]}


def _was_not_graded(submission: Earlier) -> bool:
    return submission.platform_error or submission.status in _FREE_STATUSES


def _free_times(submissions: list[Earlier]) -> set[datetime]:
    free = {one.time for one in submissions if _was_not_graded(one) or "kept_from" in one.ledger}
    ledger_lost = False
    for one in reversed(submissions):
        if "free" in one.ledger:
            ledger_lost = False
            free.update(filter(None, map(as_time, as_list(one.ledger["free"]))))
        elif one is submissions[-1]:
            ledger_lost = _was_not_graded(one)  # In an outage nothing of ours ran to hand it on.
        elif ledger_lost and not one.results and not one.score:
            free.add(one.time)  # It looks as an outage or an empty submission does.
    return free


def _tests_of(results: dict[str, Any], key: Key) -> list[dict[str, Any]]:
    strictest = max((case.visibility for case in key.cases), key=VISIBILITIES.index)
    stored = filter(None, map(as_table, as_list(results.get("tests"))))
    tests = [_rebuilt(test, results, strictest) for test in stored]
    if not tests or (strictest != "visible" and all(t["visibility"] == "visible" for t in tests)):
        # Gradescope shows the total, hidden points and all, unless some test is not visible.
        tests.append({"name": "Earlier score", "status": "passed", "visibility": strictest})
    return tests


def _rebuilt(test: dict[str, Any], results: dict[str, Any], strictest: str) -> dict[str, Any]:
    """Keep the fields that are valid: results come back with null for all that was unset."""
    texts = {name: test.get(name) for name in ("name", "number", "output")}
    entry: dict[str, Any] = {n: printable(t) for n, t in texts.items() if isinstance(t, str)}
    scores = {name: as_number(test.get(name)) for name in ("score", "max_score")}
    entry |= {name: score for name, score in scores.items() if score is not None}
    if test.get("status") in ("passed", "failed"):
        entry["status"] = test["status"]
    for name in ("name_format", "output_format"):
        written = test.get(name) or results.get(f"test_{name}")
        entry[name] = written if written in _FORMATS else "text"
    entry["tags"] = [printable(tag) for tag in as_list(test.get("tags")) if isinstance(tag, str)]
    if isinstance(mistake := as_table(test.get("extra_data")).get("mistake"), str):
        entry["extra_data"] = {"mistake": printable(mistake)}
    visibility = test.get("visibility") or results.get("visibility")
    return entry | {"visibility": visibility if visibility in VISIBILITIES else strictest}


def _leaderboard_rows(stored: object) -> list[dict[str, Any]]:
    rows = []
    for row in map(as_table, as_list(stored)):
        name, value = row.get("name"), row.get("value")
        value = printable(value) if isinstance(value, str) else as_number(value)
        if isinstance(name, str) and value is not None:
            order = "asc" if row.get("order") == "asc" else "desc"
            rows.append({"name": printable(name), "value": value, "order": order})
    return rows


def _total(tests: list[dict[str, Any]], name: str) -> str:
    return points(round(100 * sum(test.get(name, 0) for test in tests)))
