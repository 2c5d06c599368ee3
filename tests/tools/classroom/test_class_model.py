"""Random histories of one assignment, against a model that knows nothing of how grades are made."""

import json
import random
from fractions import Fraction

import pytest

from helpers import edit, write_files
from tensormark_tools import Course
from tensormark_tools._classroom.outputs.publishing import update_class
from tensormark_tools._classroom.store.marks.ledger import Marks

pytestmark = pytest.mark.slow

STUDENTS = ("ann", "bo", "cy")
QUESTION = "<!-- QUESTION why -->\nWhy?\n\n"
MODEL = "<!-- BEGIN SOLUTION -->\nIt keeps the scale.\n<!-- END SOLUTION -->\n"
WRITTEN = """
[late]
percent_per_day = 10

[[written]]
id = "why"
title = "Why"
points = 10
rubric = [{ text = "Vague", points = -4 }]
"""


class Model:
    """Each decision keeps the work that it was made on. Where that changed, there is no total."""

    def __init__(self):
        self.code, self.answer = {}, {}
        self.gradient_points, self.deduction = 50, 4
        self.has_bonus, self.start = False, None
        self.marks, self.overrides, self.rows, self.days = {}, {}, {}, {}

    def total(self, id_):
        code, answer = self.code[id_], self.answer[id_]
        gradient = self.gradient_points if code[0] == "right" else 0
        if decision := self.rows.get(id_) or self.overrides.get(id_):
            gradient, seen = decision
            if seen != code:
                return None
        days, seen = self.days.get(id_, (0, (code, answer)))
        if answer not in self.marks or seen != (code, answer):
            return None
        why = self.marks[answer]
        if why == "vague":
            why = max(self.start - self.deduction, 0)
        return float((50 + gradient + why) * Fraction(10 - days, 10))


class History:
    def __init__(self, course, folder, decide, rng):
        self.course, self.folder, self.out = course, folder, folder / "out"
        self.decide, self.rng, self.model = decide, rng, Model()
        self.config = course.folder / "assignments/hw/assignment.toml"
        self.undo, self.edits = [], 0

    def grade(self):
        return Course(self.course.folder).grade_class("hw", self.folder / "in", self.out, jobs=1)

    def write(self, id_):
        kind, version = self.model.code[id_]
        code = (self.course.right if kind == "right" else self.course.halved) + f"# {version}\n"
        files = {"losses.py": code, "answers.md": QUESTION + self.model.answer[id_]}
        write_files(self.folder / "in" / id_, files)

    def hand_in(self, id_):
        if id_ not in self.model.code or self.rng.random() < 0.6:
            self.model.code[id_] = self.rng.choice(["right", "half"]), self.rng.randrange(2)
        if id_ not in self.model.answer or self.rng.random() < 0.4:
            self.model.answer[id_] = self.rng.choice(["Scale.", "Noise.", "Speed."])
        self.write(id_)
        return True

    def change(self, table, subject, key, value, meaning):
        self.undo.append(
            (table, subject, key, self.decide(self.out, key, value), table.get(subject))
        )
        table[subject] = meaning

    def mark(self, id_):
        stored = json.loads((self.out / "students" / id_ / "answers.json").read_text())
        ((question, answer),) = stored["answers"].items()
        if self.model.start is None:
            self.model.start = 0 if self.model.has_bonus else 10
        meaning = self.rng.choice(["vague", 3, 8])
        value = {"award": "zero", "adjustment": meaning}
        if meaning == "vague":
            value = {"ticked": {self.item: {"text": "Vague", "points": -4}}}
        key = ("mark", question, answer["hash"])
        self.change(self.model.marks, self.model.answer[id_], key, value, meaning)

    def override(self, id_):
        points = self.rng.randrange(40)
        meaning, value = (points, self.model.code[id_]), {"points": points, "reason": "Looked"}
        self.change(self.model.overrides, id_, ("override", id_, "gradient"), value, meaning)

    def take_back(self, _):
        if self.undo:
            table, subject, key, value, meaning = self.undo.pop()
            self.decide(self.out, key, value)
            table[subject] = meaning
            if meaning is None:
                del table[subject]

    def adjust(self, id_):
        model = self.model
        table = self.rng.choice([model.rows, model.days])
        seen = model.code[id_] if table is model.rows else (model.code[id_], model.answer[id_])
        if table.pop(id_, None) is None:
            table[id_] = self.rng.randrange(4), seen
        lines = [f"{one},gradient,{points}," for one, (points, _) in model.rows.items()]
        lines += [f"{one},,,{days}" for one, (days, _) in model.days.items()]
        self.rng.shuffle(lines)
        write_files(
            self.out, {"adjustments.csv": "\n".join(["id,problem,points,days_late", *lines])}
        )

    def edit_course(self, _):
        model, self.edits = self.model, self.edits + 1
        kind = self.rng.choice(["reprice", "bonus", "points", "rename"])
        if kind == "reprice":
            edit(self.config, f"points = -{model.deduction} ", f"points = -{7 - model.deduction} ")
            model.deduction = 7 - model.deduction
        elif kind == "bonus":
            model.has_bonus = True
            edit(self.config, "rubric = [", f'rubric = [{{ text = "B{self.edits}", points = 1 }}, ')
        elif kind == "points":
            old = f'title = "Its gradient"\npoints = {model.gradient_points}'
            model.gradient_points += 10
            edit(self.config, old, f'title = "Its gradient"\npoints = {model.gradient_points}')
        elif 'id = "why"' in self.config.read_text():
            edit(self.config, 'id = "why"', 'id = "reason"')
            edit(self.course.folder / "solutions/hw/answers.md", "N why", "N reason")
        return True


@pytest.mark.parametrize("seed", range(3))
def test_each_total_is_the_models_or_is_held(class_course, tmp_path, decide, seed):
    course, rng = class_course.copy(tmp_path / "course"), random.Random(seed)
    history = History(course, tmp_path, decide, rng)
    edit(history.config, '"losses.py"]', '"losses.py", "answers.md"]')
    history.config.write_text(history.config.read_text() + WRITTEN)
    write_files(course.folder, {"solutions/hw/answers.md": QUESTION + MODEL})
    for id_ in STUDENTS:
        history.hand_in(id_)
    history.grade()
    history.item = Marks([]).rubric("why", 10, [("Vague", -4)]).items[0].id
    steps = ["hand_in", "edit_course", *["mark", "mark", "override", "take_back", "adjust"] * 2]
    compared = 0
    for step in rng.choices(steps, k=40):
        needs_grading = getattr(history, step)(rng.choice(STUDENTS))
        result = history.grade() if needs_grading else update_class(history.out)
        for student in result.students:
            expected = history.model.total(student.id)
            compared += student.score is not None
            if student.score != expected:
                # The model has no other cause for a hold than a decision that something overtook.
                assert student.score is None, (step, student, expected)
                assert all("since" in why or "tests now give" in why for why in student.held)
                assert student.id in history.model.rows | history.model.overrides
    assert compared > 30
