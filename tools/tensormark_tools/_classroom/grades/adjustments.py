"""Turn the rows of adjustments.csv into rulings. A name that fits nobody is an error."""

from __future__ import annotations

import math
import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path
from typing import Generic, TypeVar

from tensormark._model.rounding import exact, to_cents, total
from tensormark._support.errors import CourseError
from tensormark._support.text import listing, points, printable
from tensormark_tools._classroom.downloads.handins import Person
from tensormark_tools._classroom.grades.adjustments_file import (
    ADJUSTMENTS,
    Cells,
    read_rows,
)
from tensormark_tools._classroom.grades.holds import KINDS
from tensormark_tools._classroom.people.directory import Directory
from tensormark_tools._classroom.people.names import bare_id, plain
from tensormark_tools._classroom.store.folder import ClassFolder

TOTAL = "total"  # As a problem, it stands for the whole grade.
_EVERYBODY = ("", "*", "all", "everybody", "everyone")
_FOR_ONE_STUDENT = ("points", "days_late", "extension_days", "stands")
_NEWCOMERS = ("partner_of", "handin", "absent")  # These can name somebody who is not yet known.
_MOST_ERRORS = 20
_UNKNOWN = (
    "Use an id of grades.csv, or any id, email or name in the --gradebook. If they have handed in "
    f"nothing yet, give them a row of {ADJUSTMENTS} with `absent` set to yes"
)
_Value = TypeVar("_Value")
_Subject = TypeVar("_Subject")


@dataclass(frozen=True)
class Ruling(Generic[_Value]):
    value: _Value
    reason: str
    row: int
    student: str  # Only this one's page shows the reason.
    key: str  # Tells it from other rulings, wherever its row is moved.


@dataclass
class Rulings:
    """What staff decided in adjustments.csv and in `[late]`, by the id of whom it concerns."""

    points: dict[tuple[str, str], Ruling[Fraction]] = field(default_factory=dict)  # And problem.
    days_late: dict[str, Ruling[int]] = field(default_factory=dict)
    extension_days: dict[str, Ruling[int]] = field(default_factory=dict)
    extension_hours: dict[str, float] = field(default_factory=dict)  # From `[late]`.
    partners: dict[str, Ruling[str]] = field(default_factory=dict)  # Whose hand-in is theirs too.
    handins: dict[str, Ruling[str]] = field(default_factory=dict)  # Paths, as typed.
    stands: dict[str, list[Ruling[tuple[str, str]]]] = field(default_factory=dict)  # Kind and part.
    comments: dict[str, list[Ruling[str]]] = field(default_factory=dict)  # With their problems.
    voided: dict[str, str] = field(default_factory=dict)  # The reason, by test id.
    absent: set[str] = field(default_factory=set)  # Staff know that they handed in nothing.
    graded: set[str] = field(default_factory=set)  # Who gets a grade, with a hand-in or without.


def read_rulings(folder: ClassFolder, directory: Directory, path: Path) -> Rulings:
    """This also tells `directory` of the people whom staff name."""
    rows, reader, errors = read_rows(path), _RowReader(folder, directory), dict[int, str]()
    # People come first, since any row may name one.
    for step in (reader.read_same_as, reader.read_newcomer, reader.read_sharing, reader.read_rest):
        for row, cells in rows.items():
            try:
                step(row, cells)
            except CourseError as error:
                errors.setdefault(row, str(error))
    found = reader.found
    for id_, ruling in found.partners.items():
        if ruling.value in found.partners or ruling.value not in directory.handins | found.handins:
            cause = f"{id_} cannot share the hand-in of {ruling.value}, who has none of their own"
            errors.setdefault(ruling.row, cause)
    if errors:
        lines = [printable(f"{path}, row {row}: {errors[row]}.") for row in sorted(errors)]
        if len(lines) > _MOST_ERRORS:
            lines[_MOST_ERRORS:] = [f"... and {len(lines) - _MOST_ERRORS} more."]
        raise CourseError("\n".join(lines))
    for name, hours in folder.terms.late.extension_hours.items() if folder.terms.late else ():
        try:
            id_ = reader.student(name).id
        except CourseError as error:
            raise CourseError(f"assignment.toml: late.extension_hours: {error}.") from error
        found.extension_hours[id_] = max(hours, found.extension_hours.get(id_, 0))
    return found


class _RowReader:
    def __init__(self, folder: ClassFolder, directory: Directory) -> None:
        self.found = Rulings()
        self._folder, self._directory = folder, directory
        self._uses = Counter[str]()
        self._maxima = folder.maxima_by_hand | folder.problem_maxima
        known = [most for most in self._maxima.values() if most is not None]
        self._maxima.setdefault(TOTAL, total(known) if len(known) == len(self._maxima) else None)
        self._titles = {one.id: one.title for one in folder.assignment.problems}
        self._titles |= {one.id: one.title for one in folder.terms.questions}

    def read_same_as(self, row: int, cells: Cells) -> None:
        """Say that two names are one student's. At most one of them can have a hand-in."""
        if not cells["same_as"]:
            return
        directory, other = self._directory, self.student(cells["same_as"])
        person = directory.find(cells["id"])
        if person is None:
            directory.add_former_id(cells["id"], other)
        elif person.id != other.id and person.id in directory.handins:
            if other.id in directory.handins:
                raise CourseError(f"{other.id} has a hand-in too. Use `handin` or `partner_of`")
            directory.join(person, other)
        elif person.id != other.id:
            directory.join(other, person)
        if person and person.id in directory.handins:
            ruling = self._ruling(("unclear", ""), row, cells, person.id, "same_as")
            self.found.stands.setdefault(person.id, []).append(ruling)

    def read_newcomer(self, row: int, cells: Cells) -> None:
        if any(cells[name] for name in _NEWCOMERS):
            if cells["id"].lower() in _EVERYBODY:
                raise CourseError("it needs the id of the student")
            self._directory.admit(Person(cells["id"], cells["name"], cells["email"]))

    def read_sharing(self, row: int, cells: Cells) -> None:
        if cells["partner_of"]:
            owner = self.student(cells["partner_of"]).id
            owner = self._directory.teams.get(owner, owner)
            self._rule(self.found.partners, self._graded(cells), owner, row, cells, "partner")
        if cells["handin"]:
            if not (path := self._folder.path / cells["handin"]).exists():
                raise CourseError(f"{path} does not exist. Give `handin` from the results' folder")
            id_ = self._graded(cells)
            self._rule(self.found.handins, id_, cells["handin"], row, cells, "hand-in")

    def read_rest(self, row: int, cells: Cells) -> None:
        found = self.found
        is_for_one = any(cells[name] for name in _FOR_ONE_STUDENT)
        if cells["void"]:
            if is_for_one or cells["id"].lower() not in _EVERYBODY:
                raise CourseError("a test is voided for everybody, in a row with no id or points")
            found.voided |= dict.fromkeys(self._tests(cells["void"]), cells["reason"])
            return
        if not (cells["id"] or cells["problem"] or is_for_one):
            return
        id_, problem = self.student(cells["id"]).id, self._problem(cells)
        if cells["absent"]:
            found.absent.add(id_)
        if cells["points"]:
            id_, given = self._graded(cells), self._points(cells["points"], problem)
            self._rule(found.points, (id_, problem), given, row, cells, f"points for {problem}")
        if cells["days_late"]:
            id_, days = self._graded(cells), _days(cells, "days_late")
            self._rule(found.days_late, id_, days, row, cells, "days_late")
        if cells["extension_days"]:
            days = _days(cells, "extension_days")
            self._rule(found.extension_days, id_, days, row, cells, "extension")
        if kind := cells["stands"].lower():
            if kind == "ungraded":
                raise CourseError("that hand-in has no score yet. Run grade-class again")
            if kind not in KINDS:
                raise CourseError(f"`stands` takes the kind of a hold: {', '.join(KINDS)}")
            ruling = self._ruling((kind, problem), row, cells, id_, "stands")
            found.stands.setdefault(id_, []).append(ruling)
        elif cells["reason"] and not any(cells[n] for n in (*_FOR_ONE_STUDENT, *_NEWCOMERS)):
            comment = self._ruling(problem, row, cells, id_, "comment")
            found.comments.setdefault(id_, []).append(comment)

    def student(self, text: str) -> Person:
        if not text:
            raise CourseError("it has no id")
        if (person := self._directory.find(text)) is None:
            raise CourseError(f'no student has the id "{text}". {_UNKNOWN}')
        return person

    def _graded(self, cells: Cells) -> str:
        """Return the id of a student who now needs a grade of their own, even in a team."""
        id_ = self._directory.admit(self.student(cells["id"])).id
        self.found.graded.add(id_)
        return id_

    def _rule(
        self,
        rulings: dict[_Subject, Ruling[_Value]],
        subject: _Subject,
        value: _Value,
        row: int,
        cells: Cells,
        what: str,
    ) -> None:
        id_ = self.student(cells["id"]).id
        ruling = self._ruling(value, row, cells, id_, what)
        if (first := rulings.get(subject, ruling)).value != value:
            raise CourseError(f"it disagrees with row {first.row} about {id_}'s {what}")
        rulings[subject] = ruling

    def _ruling(self, value: _Value, row: int, cells: Cells, id_: str, what: str) -> Ruling[_Value]:
        """A row that is typed a second time is a new decision."""
        key = f"{bare_id(cells['id'])}: {what}: {value}"
        self._uses[key] += 1
        return Ruling(value, cells["reason"], row, id_, f"{key} ({self._uses[key]})")

    def _problem(self, cells: Cells) -> str:
        if not (text := cells["problem"]) or text in self._maxima:
            return text
        found = [id_ for id_ in self._maxima if plain(id_) == plain(text)]
        found = found or [id_ for id_, title in self._titles.items() if plain(title) == plain(text)]
        if len(found) > 1:
            raise CourseError(f'"{text}" could be the problem {" or ".join(found)}')
        if not found:
            ids = listing(list(self._maxima))
            raise CourseError(f'there is no problem "{text}". There are {ids}')
        return found[0]

    def _points(self, text: str, problem: str) -> Fraction:
        if not problem:
            raise CourseError("it has points, and no problem")
        given, maximum = exact(_number(text, "points")), self._maxima[problem]
        if maximum is None or to_cents(given) < to_cents(maximum):
            return given
        if to_cents(given) > to_cents(maximum):
            most = points(to_cents(maximum))
            raise CourseError(f"{problem} is out of {most}, so {text} is too many")
        return maximum

    def _tests(self, text: str) -> Iterable[str]:
        """A test with parameters is voided whole, unless they are given too."""
        cases = self._folder.key.cases
        found = [
            case.id
            for case in cases
            if text == case.name
            or any(
                f"/{id_}".endswith((f"/{text}", f"::{text}")) for id_ in (case.id, _bare(case.id))
            )
        ]
        if not found:
            raise CourseError(f'there is no test "{text}". Name one as in "{cases[0].id}"')
        if len(functions := sorted(set(map(_bare, found)))) > 1:
            raise CourseError(f'"{text}" could be the test {" or ".join(functions[:3])}')
        return found


def _bare(test: str) -> str:
    return test.partition("[")[0]


def _days(cells: Cells, column: str) -> int:
    """As on Gradescope, a day that has begun counts whole."""
    return math.ceil(_number(cells[column], column))


def _number(text: str, column: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise CourseError(f'"{text}" in {column} could be read in two ways. Give two decimals')
    number = text.removeprefix("'").replace(",", ".")
    if not re.fullmatch(r"(?:\d{1,9}\.?|\d{0,9}\.\d+)(?:[eE][-+]?0?\d)?", number):
        raise CourseError(f'"{text}" in {column} should be a number, with no sign or unit')
    return float(number)
