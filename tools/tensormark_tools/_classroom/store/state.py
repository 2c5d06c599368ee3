"""What a class remembers between runs: staff's choices, and what they have seen."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal

from tensormark._model.assignment import GRADER_FOLDER
from tensormark_tools._output.stored import Stored

Points = Literal["scaled", "raw"]


class StaffChoices(Stored):
    FILE, FORMAT = f"{GRADER_FOLDER}/choices.json", 2
    final: bool = False
    unguarded: bool = False
    keep_better: bool = False
    column: str | None = None  # The gradebook's heading.
    points: Points | None = None  # What to write in a column with another maximum.
    may_replace: bool = False  # Grades that the column held before we first filled it.
    # Each hand-in's `Record.content` when the gradebook was given. It knows of no later upload.
    contents: dict[str, str] = {}


@dataclass(frozen=True)
class Sight:
    """What staff could see of one student. A decision is about the sight at its time."""

    work: str = ""
    fingerprint: str = ""
    submitted: str = ""
    answers: dict[str, str] = field(default_factory=dict)  # Their hashes, by question.
    tests: dict[str, int] = field(default_factory=dict)  # In cents, by problem.
    marks: dict[str, int] = field(default_factory=dict)  # In cents, from the marking page.
    cell: str = ""  # In the gradebook.


class ClassState(Stored):
    """Its tables are by student id, unless said otherwise."""

    FILE, FORMAT = "class.json", 3
    assignment: str
    cents: dict[str, int] = {}  # The grades when they were last written.
    sights: dict[str, Sight] = {}  # At that time too.
    best: dict[str, Sight] = {}  # When the tests gave the present work the most.
    decisions: dict[str, Sight] = {}  # By each adjustment's or override's key.
    cells: dict[str, list[int]] = {}  # The cents that the platform may have from us.
    pages: dict[str, str] = {}  # A hash of what each student's page was drawn from.
    written: dict[str, str] = {}  # The hash of each output as we left it, by name.


class TermState(Stored):
    """Its fields mean what they do for a class."""

    FILE, FORMAT = f"{GRADER_FOLDER}/term.json", 1
    column: str | None = None
    points: Points | None = None
    cells: dict[str, list[int]] = {}
    written: dict[str, str] = {}
