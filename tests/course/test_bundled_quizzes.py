"""Each alternative solution of the bundled assignments makes a full sheet, with a right key."""

from contextlib import ExitStack

import pytest

from helpers import REPOSITORY, bench
from quiz_reader import agrees, read_sheets
from tensormark_tools._classroom.downloads.handins import Person
from tensormark_tools._course.layout import assignment_names
from tensormark_tools._quiz.examiner import ask, make_syllabus
from tensormark_tools._quiz.outputs import QuizSheet, quiz_files
from tensormark_tools._quiz.work import StoredWork

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("name", assignment_names(REPOSITORY))
def test_each_alternative_gets_four_questions_with_right_answers(name):
    with bench(name) as opened:
        syllabus = make_syllabus(opened.source, opened.key, opened.grader, [], 4, seed=0)
        alternatives = opened.source.alternatives()
        assert alternatives
        for alternative in alternatives:
            with ExitStack() as cleanup:
                work = StoredWork(opened.grader, opened.key, alternative.sources, {}, cleanup)
                questions = ask(syllabus, work, syllabus.tests, alternative.name)
            assert len(questions) == 4, alternative.name
            assert len({one.kind for one in questions}) >= 2, alternative.name
            sheet = QuizSheet(Person(alternative.name), questions, "")
            (printed,) = read_sheets(quiz_files(syllabus, [sheet])["sheets.html"].decode()).values()
            for question, shown in zip(questions, printed, strict=True):
                module = alternative.sources[question.file]
                assert agrees(shown, question.answer, module), shown
                own = module.split("\n")
                assert all(text.strip() in own[number - 1] for number, text in shown.lines), shown


@pytest.mark.parametrize("seed", [0, 2])
def test_students_with_the_same_code_get_the_planned_questions(mlp, seed):
    syllabus = make_syllabus(mlp.source, mlp.key, mlp.grader, [], 4, seed)
    with ExitStack() as cleanup:
        work = StoredWork(mlp.grader, mlp.key, mlp.reference, {}, cleanup)
        for student in "abcde":
            questions = ask(syllabus, work, syllabus.tests, student)
            assert [(one.problem, one.kind) for one in questions] == syllabus.plan
