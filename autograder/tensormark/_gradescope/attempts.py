"""The attempt limit. A submission beyond it is not graded, and the earlier score stands."""

from __future__ import annotations

from datetime import datetime, timedelta
from typing import Any

from tensormark._gradescope.metadata import Earlier, Metadata, as_list, as_number, as_table, as_time
from tensormark._model import VISIBILITIES, Attempts, Key
from tensormark._render import RESULTS_FORMAT
from tensormark._support import points, printable

_FREE_STATUSES = ("grader_error", "no_submission")
_FORMATS = ("text", "html", "simple_format", "md", "ansi")


class History:
    """The submissions before this one, as the limit sees them."""

    def __init__(self, policy: Attempts, metadata: Metadata) -> None:
        self.policy = policy
        self.now = metadata.submitted
        self.window = timedelta(hours=policy.per_hours) if policy.per_hours else timedelta.max
        self.free = _free_times(metadata.earlier)
        self.charged = [one for one in metadata.earlier if one.time not in self.free]
        self.counted: list[datetime] = []
        for earlier in self.charged:  # One that was itself turned away used no attempt.
            if len(self._used_at(earlier.time)) < policy.limit:
                self.counted.append(earlier.time)

    def _used_at(self, time: datetime | None) -> list[datetime]:
        return [other for other in self.counted if time and time - other < self.window]

    @property
    def _allowance(self) -> str:
        period = f" in {self.policy.per_hours:g} hours" if self.policy.per_hours else ""
        return f"{self.policy.limit}{period}"

    def kept_results(self, key: Key) -> dict[str, Any] | None:
        """Return the earlier results, if no attempt is left and there is a score to keep."""
        used = self._used_at(self.now)
        if len(used) < self.policy.limit or self.charged[-1].score is None:
            return None
        earlier = self.charged[-1]
        lines = [
            f"This submission was not graded: you have used your attempts ({self._allowance}). "
            "Your earlier score stands."
        ]
        if self.policy.per_hours:
            opens = used[0] + self.window + timedelta(seconds=59.999999)
            lines.append(f"You can submit again from {opens:%Y-%m-%d %H:%M} UTC.")
        tests = _tests_of(earlier, key)
        if visible := [test for test in tests if test["visibility"] == "visible"]:
            earned, possible = (_total(visible, name) for name in ("score", "max_score"))
            lines.append(f"Visible tests of that submission: {earned} / {possible}.")
        return {
            "score": earlier.score,
            "output": "\n".join(lines),
            "output_format": "text",
            "stdout_visibility": "hidden",
            "tests": tests,
            "leaderboard": _leaderboard_of(earlier),
            "extra_data": {
                "format": RESULTS_FORMAT,
                "status": "graded",
                "attempts": {**self._record(self.free), "kept_from": earlier.time.isoformat()},
            },
        }

    def count(self, results: dict[str, Any]) -> str:
        """Enter a graded submission in its results, and return a notice for the student."""
        extra = results["extra_data"]
        if self.now is None:
            extra["attempts"] = {"not_checked": "The metadata lacks the submission's time."}
            return ""
        if extra["status"] in _FREE_STATUSES:
            extra["attempts"] = self._record({*self.free, self.now})
            return "This submission does not count as an attempt."
        extra["attempts"] = self._record(self.free)
        number = min(len(self._used_at(self.now)) + 1, self.policy.limit)
        return f"This is attempt {number} of {self._allowance}."

    def _record(self, free: set[datetime]) -> dict[str, Any]:
        # Gradescope promises only the latest results, so each hands this list on to the next.
        return {"free": [time.isoformat() for time in sorted(free)]}


def _free_times(submissions: list[Earlier]) -> set[datetime]:
    free = set()
    for earlier in submissions:
        extra = as_table(earlier.results.get("extra_data"))
        if earlier.platform_error or extra.get("status") in _FREE_STATUSES:
            free.add(earlier.time)
        handed_on = as_list(as_table(extra.get("attempts")).get("free"))
        free.update(filter(None, map(as_time, handed_on)))
    return free


def _tests_of(earlier: Earlier, key: Key) -> list[dict[str, Any]]:
    strictest = max((case.visibility for case in key.cases), key=VISIBILITIES.index)
    stored = filter(None, map(as_table, as_list(earlier.results.get("tests"))))
    tests = [_rebuilt(test, earlier.results, strictest) for test in stored]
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


def _leaderboard_of(earlier: Earlier) -> list[dict[str, Any]]:
    rows = []
    for row in map(as_table, as_list(earlier.results.get("leaderboard"))):
        name, value = row.get("name"), row.get("value")
        value = printable(value) if isinstance(value, str) else as_number(value)
        if isinstance(name, str) and value is not None:
            order = "asc" if row.get("order") == "asc" else "desc"
            rows.append({"name": printable(name), "value": value, "order": order})
    return rows


def _total(tests: list[dict[str, Any]], name: str) -> str:
    return points(round(100 * sum(test.get(name, 0) for test in tests)))
