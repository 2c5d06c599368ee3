"""A student's record.json: what was observed when their work was graded."""

from __future__ import annotations

import json
from dataclasses import asdict, dataclass, field, fields
from functools import cache
from typing import TYPE_CHECKING, Literal

from tensormark._model.jobs import Arrival, Cause, Outcome, Run, Suspect
from tensormark._model.key import Observations
from tensormark._model.report import Report, report_from_json

if TYPE_CHECKING:
    from pydantic import TypeAdapter

FORMAT = 2  # Of record.json and class.json. In format 1, a record held a whole report.


@dataclass(frozen=True)
class Record:
    """Points and mistakes are not in it, so either can change without grading anyone again."""

    stamp: str  # A hash of all that could have changed the run.
    attempt: int  # Which one was graded, counting back from the latest.
    left_out: list[str]  # Notes on the files that did not get from the download to the grader.
    run: Run

    @property
    def is_final(self) -> bool:
        return not (self.run.fault or any(one.fault for one in self.run.outcomes.values()))


@dataclass(frozen=True)
class StoredOutcome:
    """The part of an `Outcome` that scoring and diagnosis read."""

    test: str
    credit: float
    failures: list[str]
    cause: Cause
    fault: str
    output: str
    observations: Observations
    leaderboard: tuple[str, float | str, str] | None
    call: str = ""
    call_number: int | None = None


@dataclass(frozen=True)
class _StoredRecord:
    format: Literal[2]
    stamp: str
    attempt: int
    left_out: list[str]
    arrival: Arrival
    outcomes: list[StoredOutcome]
    fault: str
    seconds: float
    carried: list[StoredOutcome] = field(default_factory=list)
    suspects: list[Suspect] = field(default_factory=list)


def dump_record(record: Record) -> bytes:
    run, names = record.run, [one.name for one in fields(StoredOutcome)]
    stored = {
        "format": FORMAT,
        "stamp": record.stamp,
        "attempt": record.attempt,
        "left_out": record.left_out,
        "arrival": asdict(run.arrival),
        "outcomes": [{name: getattr(one, name) for name in names} for one in run.outcomes.values()],
        "carried": [{name: getattr(one, name) for name in names} for one in run.carried.values()],
        "suspects": [asdict(one) for one in run.suspects.values()],
        "fault": run.fault,
        "seconds": run.seconds,
    }
    return json.dumps(stored).encode()


def load_record(content: bytes) -> Record:
    """Raise ValueError if it is damaged or of another format."""
    stored = _reader().validate_python(json.loads(content))
    outcomes = {one.test: Outcome(**vars(one)) for one in stored.outcomes}
    carried = {one.test: Outcome(**vars(one)) for one in stored.carried}
    suspects = {one.problem: one for one in stored.suspects}
    run = Run(stored.arrival, outcomes, stored.fault, stored.seconds, carried, suspects)
    return Record(stored.stamp, stored.attempt, stored.left_out, run)


def load_format_1(content: bytes) -> Report:
    """Raise ValueError if it is damaged or of another format."""
    try:
        return report_from_json(json.loads(content)["report"])
    except (KeyError, TypeError, AttributeError) as error:
        raise ValueError("not a record of format 1") from error


@cache
def _reader() -> TypeAdapter[_StoredRecord]:
    from pydantic import TypeAdapter  # Late, so that a first run's graders start sooner.

    return TypeAdapter(_StoredRecord)
