"""Tell a student which written questions are unanswered, and what staff will not see."""

from __future__ import annotations

from tensormark._intake.result import Submission
from tensormark._model.assignment import Assignment, Question
from tensormark._support.text import listing


def unanswered(assignment: Assignment, submission: Submission) -> dict[str, list[Question]]:
    """Return the blank questions by file, or none if the answers were not read."""
    by_file: dict[str, list[Question]] = {}
    for question in assignment.questions:
        if submission.answers and submission.answers[question.id].is_empty:
            by_file.setdefault(question.file, []).append(question)
    return by_file


def about_answers(assignment: Assignment, submission: Submission) -> list[str]:
    answers = submission.answers
    warnings = [f"Question {id_}: {note}" for id_, one in answers.items() for note in one.notes]
    for file, questions in unanswered(assignment, submission).items():
        named = listing([f"{question.id} ({question.title})" for question in questions])
        is_missing = answers[questions[0].id].state == "missing"
        where = ", which is missing" if is_missing else ", as last saved"
        warnings.append(f"Still unanswered in {file}{where}: {named}.")
    return warnings
