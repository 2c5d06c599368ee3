"""What the scorer is asked to do, and what it found. All plain data."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from tensormark._model.assignment import Assignment
from tensormark._model.key import Definitions, Observations, Recording
from tensormark._model.pictures import Picture
from tensormark._model.traces import Trace
from tensormark._protocol.guards import Guard
from tensormark._support.text import place_name

# How workers start. "fork" and "spawn" need Linux and are guarded; "portable" runs anywhere.
Route = Literal["fork", "spawn", "portable"]
# Where tests run. "reused": in the last test's process, if that test left it unchanged. "new": each
# in a new one. "one", for the instructor's own code: all in one, importing anew, which is faster.
Processes = Literal["reused", "new", "one"]
Cause = Literal["", "unimplemented", "exception", "limit", "crash", "forbidden", "not run"]


@dataclass(frozen=True)
class Setup:
    assignment: Assignment
    device: str
    route: Route
    workspace: Path
    secrets: tuple[Path, ...]  # Kept from workers even where they lie inside Python's folders.
    required: tuple[Guard, ...] = ()  # No student code runs without these.
    core: int | None = None  # A core that no other grader of the same pool has.
    importer: int | None = None  # The socket from `shared_import`, if the pool has one.


@dataclass(frozen=True)
class LineSearch:
    """The public tests that an edit must pass, if its line is to be pointed at."""

    problem: str
    failed: list[str]
    passed: list[str]
    nearby: list[str]  # Other problems' passed tests, which an edit to a helper could break.


@dataclass(frozen=True)
class Suspect:
    """The one line on which a small edit makes a problem's public tests pass."""

    problem: str
    file: str  # As the student named it.
    line: int
    cell: int | None = None  # In a notebook, where `line` counts from the top of this cell.

    @property
    def advice(self) -> str:
        place = place_name(self.file, self.line, self.cell)
        return f"Look at {place}: a small change there makes this problem's public tests pass."


@dataclass(frozen=True)
class Job:
    """What to run on a submission."""

    tests: list[str]  # In the order to run them.
    recordings: dict[str, Recording] | None  # None records them, from the reference.
    seconds: float | None = None  # A deadline on the clock, where a platform has one.
    stop_at_failure: bool = False
    input_seed: int = 0  # Varies `rng` and the workers' seeds.
    stream_shift: int = 0  # Varies the random numbers that follow any seed, `rng` aside.
    # For the course's own solutions, which come with no report: any file that a suite asks for
    # counts as handed in.
    assume_files: bool = False
    with_reach: bool = False  # Fills in each outcome's `reached`.
    processes: Processes = "reused"
    swaps: Definitions = field(default_factory=dict)  # These replace the student's own.
    in_full: bool = False  # Also keeps what passed tests printed, and pictures of failures.
    # Set after hidden tests, since a worker that has seen their inputs could show them in a trace.
    needs_new_worker: bool = False
    # For each problem, failed public tests of an earlier job. The simplest of them is traced.
    traces: list[list[str]] = field(default_factory=list)
    searches: list[LineSearch] = field(default_factory=list)  # They follow the traces.
    # The request of a call to make at the end of each test, for the outcome's `probed`. A job
    # with no tests makes it once, and has an outcome named "".
    probe: bytes = b""


@dataclass(frozen=True)
class Margin:
    """How a threshold or statistical check went."""

    label: str
    value: float
    bound: float
    at_most: bool


@dataclass
class Outcome:
    test: str
    credit: float = 0.0  # From 0 to 1.
    failures: list[str] = field(default_factory=list)
    cause: Cause = ""
    fault: str = ""  # Set when the grader failed, and not the student.
    output: str = ""
    observations: Observations = field(default_factory=list)
    margins: list[Margin] = field(default_factory=list)
    recording: Recording = field(default_factory=Recording)
    leaderboard: tuple[str, float | str, str] | None = None  # Column, value and order.
    # Each function of the submission that ran, as its file and first line (`co_firstlineno`).
    # None if that is not known.
    reached: list[tuple[str, int]] | None = None
    # An unchecked result of the submission's became an input on the way to `like_reference`.
    fed_back: bool = False
    call: str = ""  # The call behind the first failure, with its inputs, as a student reads it.
    call_number: int | None = None  # How many calls the test made before that one.
    picture: Picture | None = None  # Of the first failure.
    # Whether the test modules' own variables had changed when it ended. Later tests see that.
    left_state: bool = False
    # In a suite: the means of comparison, such as "numpy.allclose", that the work had replaced.
    replaced: list[str] = field(default_factory=list)
    probed: object = None  # What the job's `probe` returned. It comes from a worker, unchecked.

    @property
    def passed(self) -> bool:
        return self.credit == 1 and not self.failures and not self.fault


@dataclass(frozen=True)
class Arrival:
    """What was learnt about a submission before any test ran."""

    notes: list[str] = field(default_factory=list)
    empty: bool = False
    device: str = "cpu"
    guards: list[str] = field(default_factory=list)  # Values of `Guard`. Empty if no code ran.
    doubts: list[str] = field(default_factory=list)  # For staff: the wrong file may be graded.
    release: str = ""  # The one that the student checked their work against, if that is known.

    @property
    def missing_guards(self) -> set[Guard]:
        return {guard for guard in Guard if guard.value not in self.guards}


@dataclass
class Run:
    arrival: Arrival = field(default_factory=Arrival)
    outcomes: dict[str, Outcome] = field(default_factory=dict)
    fault: str = ""
    seconds: float = 0.0  # Without the second run, whose length could tell a student something.
    carried: dict[str, Outcome] = field(default_factory=dict)  # The second run's outcomes.
    suspects: dict[str, Suspect] = field(default_factory=dict)  # By problem.
    traces: dict[str, Trace] = field(default_factory=dict)  # By problem.
    replaced: list[str] = field(default_factory=list)  # All that its outcomes' `replaced` hold.
