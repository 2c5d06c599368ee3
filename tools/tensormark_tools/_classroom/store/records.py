"""A student's record.json and code.json: what was graded, and what was observed."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

from tensormark._grading.scoring import make_report
from tensormark._model.assignment import Assignment
from tensormark._model.jobs import Arrival, Cause, Outcome, Run, Suspect
from tensormark._model.key import Key, Observations
from tensormark._model.report import Report
from tensormark._model.traces import Trace
from tensormark_tools._output.stored import Stored


class StoredCode(Stored):
    FILE, FORMAT = "code.json", 1
    files: dict[str, str] = {}  # The text of each module as graded, by its staged path.

    @property
    def texts(self) -> list[str]:
        """What tells one piece of work from another. The names of its files do not."""
        return sorted(set(self.files.values()))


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

    @classmethod
    def of(cls, outcome: Outcome) -> StoredOutcome:
        return cls(**{one.name: getattr(outcome, one.name) for one in fields(cls)})


class Record(Stored):
    """Points and mistakes are not in it, so either can change without grading anyone again."""

    FILE, FORMAT = "record.json", 3
    stamp: str = ""  # A hash of all that could have changed the run.
    fingerprint: str = ""  # Of the files that the platform gave.
    added: str = ""  # The path of a hand-in that staff added.
    work: str = ""  # A hash of what the tests ran on. Points given by hand are tied to it.
    artifacts: str = ""  # A hash of those that were handed in.
    content: str = ""  # A hash of all that counts: the work and the written answers.
    submitted: str = ""  # When the latest file that counts came.
    late: bool = False  # As the platform marked it when these files were first seen.
    left_out: list[str] = []  # Notes on files that did not get from the download to the grader.
    unread: list[str] = []  # What may hold the work, and could not be read.
    arrival: Arrival = Arrival(empty=True)
    outcomes: list[StoredOutcome] = []
    carried: list[StoredOutcome] = []
    suspects: list[Suspect] = []
    traces: list[Trace] = []
    replaced: list[str] = []
    fault: str = ""
    seconds: float = 0
    # Format 1 kept each problem's mistake and hint, and not the observations that lead to them.
    named: dict[str, tuple[str, str]] = {}

    @classmethod
    def of(cls, run: Run) -> Record:
        return cls(
            arrival=run.arrival,
            outcomes=list(map(StoredOutcome.of, run.outcomes.values())),
            carried=list(map(StoredOutcome.of, run.carried.values())),
            suspects=list(run.suspects.values()),
            traces=list(run.traces.values()),
            replaced=run.replaced,
            fault=run.fault,
            seconds=run.seconds,
        )

    @property
    def is_final(self) -> bool:
        return not (self.fault or any(one.fault for one in self.outcomes))

    def report(self, assignment: Assignment, key: Key) -> Report:
        """Score the tests, before anything that staff decided."""
        outcomes = {one.test: Outcome(**vars(one)) for one in self.outcomes}
        carried = {one.test: Outcome(**vars(one)) for one in self.carried}
        suspects = {one.problem: one for one in self.suspects}
        traces = {one.problem: one for one in self.traces}
        run = Run(self.arrival, outcomes, self.fault, self.seconds, carried, suspects, traces)
        report = make_report(assignment, key, replace(run, replaced=self.replaced))
        problems = [
            replace(one, mistake=named[0], hint=named[1])
            if (named := self.named.get(one.id))
            else one
            for one in report.problems
        ]
        notes = list(dict.fromkeys(report.notes + self.left_out[:10]))
        return replace(report, problems=problems, notes=notes)
