"""Write a graded class's sheets and key."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path

from tensormark._model.key import Key
from tensormark._protocol.guards import Guard
from tensormark._source.parsing import UNPARSABLE
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Person
from tensormark_tools._classroom.grades.rules import ClassPeople
from tensormark_tools._classroom.running import guarding
from tensormark_tools._classroom.running.local import default_jobs
from tensormark_tools._classroom.store.files import stored_files
from tensormark_tools._classroom.store.folder import ClassFolder
from tensormark_tools._classroom.store.locking import open_class
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.source import read_source
from tensormark_tools._quiz.examiner import Syllabus, ask, make_syllabus
from tensormark_tools._quiz.outputs import QuizSheet, write_outputs
from tensormark_tools._quiz.work import StoredWork
from tensormark_tools._runs.keys import load_current
from tensormark_tools._runs.pool import GraderPool


@dataclass(frozen=True)
class QuizOptions:
    questions: int = 4
    seed: int = 0
    problems: Sequence[str] = ()  # By default, all but those for extra credit.
    jobs: int | None = None
    unguarded: bool = False
    on_progress: Callable[[int, int], None] = lambda done, total: None  # Counts hand-ins.


def make_quiz(layout: Layout, path: Path, options: QuizOptions) -> str:
    """Write the quiz into the class's folder, and return a summary for staff."""
    folder = open_class(path)
    if folder.assignment.name != layout.name:
        raise CourseError(
            f"{path} holds the results of {folder.assignment.name}, not {layout.name}."
        )
    people = ClassPeople(folder)
    works = [
        (
            work.owner,
            work.students,
            {one.id for one in work.report.problems if all(test.passed for test in one.tests)},
        )
        for work in people.works()
    ]
    assignment, key = load_current(layout)
    secrets, jobs = (*layout.secrets, path), options.jobs or default_jobs(assignment)
    is_trusted = options.unguarded or folder.choices.unguarded

    def write(guards: tuple[Guard, ...]) -> str:
        with GraderPool(assignment, "cpu", secrets, jobs, guards) as pool:
            syllabus = pool.submit(_syllabus, layout, key, pool, options).result()
            tasks = [pool.submit(_sheets, syllabus, pool, folder, *work) for work in works]
            sheets = []
            for done, task in enumerate(tasks, 1):
                sheets += task.result()
                options.on_progress(done, len(tasks))
        return write_outputs(path, syllabus, sheets, people.directory.people.values())

    return guarding.under_best_guards(write, assignment, secrets, is_trusted)


def _syllabus(layout: Layout, key: Key, pool: GraderPool, options: QuizOptions) -> Syllabus:
    choices = options.problems, options.questions, options.seed
    return make_syllabus(read_source(layout), key, pool.grader(), *choices)


def _sheets(
    syllabus: Syllabus,
    pool: GraderPool,
    folder: ClassFolder,
    owner: Person,
    students: list[Person],
    passed: set[str],
) -> list[QuizSheet]:
    """The members of a group share their code, and each gets questions of their own."""
    if not (code := folder.code(owner)):
        return [QuizSheet(one, [], "no code is stored") for one in students]
    origins = stored_files(folder.folder_of(owner)).origins
    try:
        with ExitStack() as cleanup:
            work = StoredWork(pool.grader(), syllabus.key, code, origins, cleanup)
            asked = [ask(syllabus, work, passed, one.id) for one in students]
    except UNPARSABLE:  # Python can run code that is nested more deeply than we can follow.
        return [QuizSheet(one, [], "the code is too deeply nested") for one in students]
    cause = "too little of the code both passes its tests and can be worked on paper"
    if work.failures:
        cause = f"the stored code did not pass {work.failures[0]} this time"
    return [QuizSheet(*pair, cause) for pair in zip(students, asked, strict=True)]
