"""An assignment as the grader sees it: what `assignment.toml` says, validated and resolved."""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import TYPE_CHECKING, Any

from tensormark._model.rounding import total
from tensormark._support.files import read_versioned, versioned_bytes
from tensormark._support.modules import import_name

if TYPE_CHECKING:
    from tensormark._model.key import Case

FORMAT = 1
GRADER_FOLDER = "_grader"
MANIFEST_PATH = f"{GRADER_FOLDER}/assignment.json"
KEY_PATH = f"{GRADER_FOLDER}/key.json"
CARRY_FOLDER = f"{GRADER_FOLDER}/carry/"  # The one place where a zip holds solutions.
HIDDEN_FOLDER = "tests/hidden/"
# What a release holds besides the student's work. Copies in a submission are ignored.
RELEASE_NAMES = (
    GRADER_FOLDER,
    "README.md",
    "adapters.py",
    "check.py",
    "conftest.py",
    "data",
    "pytest.ini",
    "requirements.txt",
    "submission.zip",
    "tests",
)


@dataclass(frozen=True)
class Limits:
    """See "Limits" in docs/reference/assignments.md."""

    cpu_seconds: float = 10
    wall_seconds: float | None = None
    memory_mb: float = 400  # With the grader's own share, this fits Gradescope's 768 MB.
    output_kb: float = 4
    reply_mb: float = 32
    file_mb: float = 64
    processes: float = 32
    total_seconds: float = 540  # A minute short of Gradescope's default timeout.

    @property
    def wall_limit(self) -> float:
        return self.wall_seconds or 30 + 6 * self.cpu_seconds

    @property
    def sizes(self) -> Limits:
        """Return the limits that are set when a worker starts, and cannot change after."""
        return replace(self, cpu_seconds=0, wall_seconds=None, output_kb=0)


@dataclass(frozen=True)
class Problem:
    id: str
    title: str
    points: float  # With 0, an existing suite's weights alone say what it is worth.
    covers: list[str]
    needs: list[str]
    forbidden: list[str] = field(default_factory=list)  # Libraries' functions and classes.
    extra_credit: bool = False  # Its points count for the score, and not for the maximum.
    # A notebook's module, if the problem is tested where its check cell stands in that notebook.
    tested_in: str = ""

    @property
    def label(self) -> str:
        return f"{self.title} (extra credit)" if self.extra_credit else self.title


@dataclass(frozen=True)
class Question:
    """A written question, as students have it. Its rubric and model answer are not here."""

    id: str
    title: str
    points: float
    file: str
    given: str  # The starter, from its marker to the next, or to the end of the answer's cell.
    later_cells: list[str]  # What tells the starter's cells from there to the next question.
    # The starter's other lines of prose around the question. Older releases did not record them.
    prose_around: list[str] | None = None


@dataclass(frozen=True)
class Model:
    """A pretrained model on Hugging Face."""

    name: str
    revision: str
    files: list[str]


@dataclass(frozen=True)
class Assignment:
    name: str
    title: str
    folder: Path  # Holds tests/, data/ and adapters.py.
    supplied_folder: Path
    stubs: dict[str, list[str]]  # Each module's file, with its stubs' qualified names.
    supplied: list[str]
    data: list[str]  # Relative to `folder`, as `test_files` are.
    test_files: list[str]
    problems: list[Problem]
    preload: list[str] = field(default_factory=list)
    limits: Limits = Limits()
    # Each existing suite, with the helpers and then the data under tests/ that it may use.
    suites: dict[str, list[str]] = field(default_factory=dict)
    read_only: list[str] = field(default_factory=list)  # Supplied files that students cannot alter.
    notebooks: list[str] = field(default_factory=list)  # Students write these modules as such.
    artifacts: list[str] = field(default_factory=list)  # Files that students make and hand in.
    pytest_suites: list[str] = field(default_factory=list)  # The other suites are unittest's.
    conftest_uses_work: bool = False  # If so it serves suites alone, and the scorer ignores it.
    # Selectors of suites' tests (see `selects`): those of each declared problem, and the ungraded.
    claims: dict[str, list[str]] = field(default_factory=dict)
    left_out: list[str] = field(default_factory=list)
    questions: list[Question] = field(default_factory=list)
    manual_points: float = 0  # Of `[manual]`.
    carry_forward: bool = False
    find_line: bool = False
    # With `find_line`, the functions that the starter has whole, named as in `covers`.
    given: list[str] = field(default_factory=list)
    # The starter's stubs that intake must compare with a file's, to tell if those are untouched.
    stub_sources: list[str] = field(default_factory=list)
    pythonpath: list[str] = field(default_factory=list)
    models: list[Model] = field(default_factory=list)

    @property
    def points_by_hand(self) -> float:
        return round(self.manual_points + sum(question.points for question in self.questions), 2)

    @property
    def hand_in(self) -> dict[str, list[str]]:
        """Return `stubs` under the names that students know the files by."""
        renamed = {name.removesuffix(".ipynb") + ".py": name for name in self.notebooks}
        return {renamed.get(file, file): stubs for file, stubs in self.stubs.items()}

    @cached_property
    def modules(self) -> list[str]:
        return [self.module_name(file) for file in self.stubs]

    def module_name(self, file: str) -> str:
        return import_name(file, self.pythonpath)

    @property
    def reserved_names(self) -> list[str]:
        """Return `RELEASE_NAMES`, less `data` if the work has a package of that name."""
        folders = {part for file in (*self.stubs, *self.supplied) for part in file.split("/")[:-1]}
        return [name for name in RELEASE_NAMES if name != "data" or name not in folders]

    def maximum(self, cases: Iterable[Case]) -> Fraction:
        """Return what these tests are out of, which leaves out extra credit."""
        extra = {problem.id for problem in self.problems if problem.extra_credit}
        return total(case.points for case in cases if case.problem not in extra)

    def prerequisites(self, problem_ids: Iterable[str]) -> list[Problem]:
        """Return all that these problems build on, directly or not, in the handout's order."""
        asked = set(problem_ids)
        needed: set[str] = set()
        for problem in reversed(self.problems):  # A problem needs only earlier ones.
            if problem.id in asked | needed:
                needed.update(problem.needs)
        return [problem for problem in self.problems if problem.id in needed]


def dump_assignment(assignment: Assignment) -> bytes:
    stored = asdict(assignment)
    del stored["folder"], stored["supplied_folder"]
    return versioned_bytes(FORMAT, stored)


def load_assignment(manifest: Path, folder: Path, supplied_folder: Path) -> Assignment:
    stored: dict[str, Any] = read_versioned(manifest, FORMAT)
    stored["problems"] = [Problem(**problem) for problem in stored["problems"]]
    stored["questions"] = [Question(**question) for question in stored.get("questions", ())]
    stored["models"] = [Model(**model) for model in stored.get("models", ())]
    if only := stored.pop("notebook", ""):  # From when there could be no more than one.
        stored["notebooks"] = [only]
    stored["limits"] = Limits(**stored["limits"])
    return Assignment(folder=folder, supplied_folder=supplied_folder, **stored)


def suite_problem(file: str) -> str:
    """Return the id of the problem that an existing suite belongs to: its file is named for it."""
    stem = PurePosixPath(file).stem
    if not stem.startswith("test"):
        return stem.removesuffix("_test")
    return stem.removeprefix("test").lstrip("_") or "tests"


def selects(selector: str, test: str, marks: Iterable[str]) -> bool:
    """A selector is a mark's name, or the start of a test's id, where `*` stands for any text."""
    if selector.isidentifier():
        return selector in marks
    pattern = ".*".join(map(re.escape, selector.removeprefix("tests/").rstrip("/").split("*")))
    return bool(re.match(rf"tests/{pattern}($|/|::|\[)", test))
