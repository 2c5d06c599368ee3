"""adjustments.csv, which staff write and tensormark only reads."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from typing import Generic, NamedTuple, TypeVar

from tensormark._model.rounding import exact, to_cents, total
from tensormark._support.errors import CourseError
from tensormark._support.text import listing, points, printable
from tensormark_tools._classroom.downloads.handins import Person, Roster
from tensormark_tools._classroom.folder import MANUAL, ClassFolder
from tensormark_tools._classroom.gradebook.names import bare_id, plain
from tensormark_tools._classroom.gradebook.sheets import read_sheet
from tensormark_tools._classroom.notices import Notice, listed

ADJUSTMENTS = "adjustments.csv"
_COLUMNS = (
    *("id", "problem", "points", "days_late", "reason"),
    *("extension_days", "partner_of", "void", "name", "email"),
)
_EVERYBODY = ("", "*", "all", "everybody", "everyone")
_MOST_ERRORS = 20
_Value = TypeVar("_Value")
_Subject = TypeVar("_Subject")


@dataclass(frozen=True)
class Ruling(Generic[_Value]):
    value: _Value
    reason: str
    row: int


@dataclass
class Adjustments:
    """By student id, unless said otherwise."""

    points: dict[tuple[str, str], Ruling[Fraction]] = field(default_factory=dict)  # And problem.
    days_late: dict[str, Ruling[int]] = field(default_factory=dict)
    extensions: dict[str, Ruling[int]] = field(default_factory=dict)  # In days.
    partners: dict[str, Ruling[str]] = field(default_factory=dict)  # Whose hand-in is theirs too.
    people: dict[str, Person] = field(default_factory=dict)  # With those partners.
    voided: dict[str, Ruling[bool]] = field(default_factory=dict)  # By test id.
    notices: list[Notice] = field(default_factory=list)

    def with_partners(self, roster: Roster) -> Roster:
        """The first student of each hand-in is still one whose folder holds it."""
        joining: dict[str, list[Person]] = {}
        for id_, ruling in self.partners.items():
            joining.setdefault(ruling.value, []).append(self.people[id_])
        handins = []
        for handin in roster.handins:
            if own := [student for student in handin.students if student.id not in self.partners]:
                added = [partner for student in own for partner in joining.get(student.id, ())]
                group = handin.group or (own[0].id if added else "")
                handins.append(replace(handin, students=own + added, group=group))
        return replace(roster, handins=handins)


class _BadRow(Exception):
    pass


class _Choices(NamedTuple):
    """The things that a cell may name, by how it may spell them. The first spellings count most."""

    kind: str
    spellings: list[tuple[Callable[[str], str], dict[str, set[str]]]]

    def find(self, text: str) -> str | None:
        for spell, index in self.spellings:
            if len(found := index.get(spell(text), set())) > 1:
                raise _BadRow(f'"{text}" could be the {self.kind} {" or ".join(sorted(found))}')
            if found:
                return next(iter(found))
        return None


def _choices(kind: str, loose: Callable[[str], str], *names: Mapping[str, str]) -> _Choices:
    spellings = []
    for spell, named in [(str, names[0]), *((loose, one) for one in names)]:
        index: dict[str, set[str]] = {}
        for id_, name in named.items():
            if name:
                index.setdefault(spell(name), set()).add(id_)
        spellings.append((spell, index))
    return _Choices(kind, spellings)


def read_adjustments(folder: ClassFolder) -> Adjustments:
    files = sorted(folder.path.iterdir()) if folder.path.is_dir() else []
    near = [path for path in files if path.name.lower().startswith("adjustments")]
    path = next((path for path in near if path.name.lower() == ADJUSTMENTS), None)
    reader = _RowReader(folder)
    unread = [other.name for other in near if other != path]
    reader.found.notices += listed(f"Not read, since only {ADJUSTMENTS} is", unread)
    if path is None or not path.read_bytes().strip(b"\xef\xbb\xbf\xff\xfe\0\r\n\t ,;"):
        return reader.found
    sheet = read_sheet(path, f"Its first row should be {','.join(_COLUMNS[:5])}")
    columns: dict[str, int] = {}
    for index, heading in enumerate(sheet.headings):
        name = re.sub(r"[ -]", "_", plain(heading))
        if name in _COLUMNS and columns.setdefault(name, index) != index:
            raise CourseError(f'{path} has two columns called "{name}".')
        if name not in _COLUMNS and sheet.cells(index):
            reader.found.notices.append(
                Notice(f'Warning: the column "{heading}" of {ADJUSTMENTS} is not one that is read.')
            )
    if "id" not in columns or not columns.keys() - {"id", "reason", "name", "email"}:
        raise CourseError(f"{path}: its headings should be {','.join(_COLUMNS[:5])}.")
    rows = {
        at + 1: {
            name: sheet.text(at, columns[name]) if name in columns else "" for name in _COLUMNS
        }
        for at in range(sheet.header + 1, len(sheet.rows))
    }
    if errors := reader.read(rows):
        lines = [printable(f"{path}, row {row}: {errors[row]}.") for row in sorted(errors)]
        more = [f"... and {len(lines) - _MOST_ERRORS} more."] * (len(lines) > _MOST_ERRORS)
        raise CourseError("\n".join(lines[:_MOST_ERRORS] + more))
    return reader.found


class _RowReader:
    def __init__(self, folder: ClassFolder) -> None:
        self.found = Adjustments(people={one.id: one for one in folder.roster.students})
        self._folder = folder
        cases, terms = folder.key.cases, folder.terms
        self._maxima: dict[str, Fraction | None] = {
            problem.id: total(case.points for case in cases if case.problem == problem.id)
            for problem in folder.assignment.problems
        }
        self._maxima |= {question.id: exact(question.points) for question in terms.questions}
        if terms.manual_points != 0:
            self._maxima.setdefault(MANUAL, exact(terms.manual_points or 0) or None)
        titles = {one.id: one.title for one in folder.assignment.problems}
        titles |= {one.id: one.title for one in terms.questions}
        self._problems = _choices("problem", plain, {id_: id_ for id_ in self._maxima}, titles)

    def read(self, rows: dict[int, dict[str, str]]) -> dict[int, str]:
        """Return what is wrong, by row. Partners go first, since any row may name one."""
        errors: dict[int, str] = {}
        for step in (self._read_partner, self._read_rest):
            people = self.found.people.values()
            ids, emails = {one.id: one.id for one in people}, {one.id: one.email for one in people}
            self._students = _choices("student", bare_id, ids, emails)
            for row, cells in rows.items():
                try:
                    step(row, cells)
                except _BadRow as error:
                    errors.setdefault(row, str(error))
        for id_, ruling in self.found.partners.items():
            if ruling.value in self.found.partners:
                cause = f"{id_} cannot share the hand-in of {ruling.value}, who shares another's"
                errors.setdefault(ruling.row, cause)
        return errors

    def _read_partner(self, row: int, cells: dict[str, str]) -> None:
        if not cells["partner_of"]:
            return
        if cells["id"].lower() in _EVERYBODY:
            raise _BadRow("it needs the id of the partner who did not hand in")
        owner = self._student(cells["partner_of"])
        id_ = self._students.find(cells["id"]) or cells["id"]
        self.found.people.setdefault(id_, Person(id_, cells["name"], cells["email"]))
        _rule(self.found.partners, id_, Ruling(owner, cells["reason"], row), f"{id_}'s partner")

    def _read_rest(self, row: int, cells: dict[str, str]) -> None:
        found, reason = self.found, cells["reason"]
        for_student = any(cells[name] for name in ("points", "days_late", "extension_days"))
        if cells["void"]:
            if for_student or cells["id"].lower() not in _EVERYBODY:
                raise _BadRow("a test is voided for everybody, in a row with no id and no points")
            for test in self._tests(cells["void"]):
                found.voided.setdefault(test, Ruling(True, reason, row))
            return
        if not (cells["id"] or cells["problem"] or for_student):
            return
        id_ = self._student(cells["id"])
        problem = self._problem(cells["problem"]) if cells["problem"] else ""
        if cells["points"]:
            ruling = Ruling(self._points(cells["points"], problem), reason, row)
            _rule(found.points, (id_, problem), ruling, f"{id_}'s points for {problem}")
        for name, rulings in (("days_late", found.days_late), ("extension_days", found.extensions)):
            if cells[name]:  # As on Gradescope, a day that has begun counts whole.
                days = Ruling(math.ceil(_number(cells[name], name)), reason, row)
                _rule(rulings, id_, days, f"{id_}'s {name}")

    def _student(self, text: str) -> str:
        if not text:
            raise _BadRow("it has no id")
        if (id_ := self._students.find(text)) is None:
            raise _BadRow(f'no student has the id "{text}". Use the ids of grades.csv')
        return id_

    def _problem(self, text: str) -> str:
        if (id_ := self._problems.find(text)) is None:
            raise _BadRow(f'there is no problem "{text}". There are {listing(list(self._maxima))}')
        return id_

    def _points(self, text: str, problem: str) -> Fraction:
        if not problem:
            raise _BadRow("it has points, and no problem")
        given, maximum = exact(_number(text, "points")), self._maxima[problem]
        if maximum is not None and to_cents(given) > to_cents(maximum):
            raise _BadRow(f"{problem} is out of {points(to_cents(maximum))}, so {text} is too many")
        return maximum if maximum is not None and to_cents(given) == to_cents(maximum) else given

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
            raise _BadRow(f'there is no test "{text}". Name one as in "{cases[0].id}"')
        if len(functions := sorted(set(map(_bare, found)))) > 1:
            raise _BadRow(f'"{text}" could be the test {" or ".join(functions[:3])}')
        return found


def _bare(test: str) -> str:
    return test.partition("[")[0]


def _number(text: str, column: str) -> float:
    if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
        raise _BadRow(f'"{text}" in {column} could be read in two ways. Give two decimals at most')
    number = text.removeprefix("'").replace(",", ".")
    if not re.fullmatch(r"(?:\d{1,9}\.?|\d{0,9}\.\d+)(?:[eE][-+]?0?\d)?", number):
        raise _BadRow(f'"{text}" in {column} should be a number, 0 or more, with no sign or unit')
    return float(number)


def _rule(
    rulings: dict[_Subject, Ruling[_Value]], subject: _Subject, ruling: Ruling[_Value], what: str
) -> None:
    if (first := rulings.setdefault(subject, ruling)).value != ruling.value:
        raise _BadRow(f"it disagrees with row {first.row} about {what}")
