"""Tell a student which written questions are unanswered, and what staff will not see."""

from __future__ import annotations

from tensormark._intake.result import Submission
from tensormark._model.assignment import Assignment
from tensormark._support.text import listing


def about_answers(assignment: Assignment, submission: Submission) -> list[str]:
    questions, answers = assignment.questions, submission.answers
    warnings = [f"Question {id_}: {note}" for id_, one in answers.items() for note in one.notes]
    for file in dict.fromkeys(question.file for question in questions):
        empty = [one for one in questions if one.file == file and answers[one.id].is_empty]
        if empty:
            named = listing([f"{question.id} ({question.title})" for question in empty])
            is_missing = answers[empty[0].id].state == "missing"
            where = ", which is missing" if is_missing else ", as last saved"
            warnings.append(f"Still unanswered in {file}{where}: {named}.")
    return warnings
