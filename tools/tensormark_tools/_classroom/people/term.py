"""A term's folder: term.toml, and the roster that it speaks of. See docs/reference/terms.md."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Person
from tensormark_tools._classroom.people.roster import Roster
from tensormark_tools._course.layout import parse_toml, read_text

TERM_FILE, ROSTER_FILE = "term.toml", "roster.csv"
_Count = Annotated[int, Field(ge=0, le=10_000)]
_Amount = Annotated[float, Field(ge=0, le=1e6, allow_inf_nan=False)]
_Place = Sequence[str | int]


class _TermTable(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True, defer_build=True)


class LateDayRules(_TermTable):
    budget: _Count
    per_assignment: _Count | None = None


class TermAssignment(_TermTable):
    name: Annotated[str, Field(pattern=r"^\w[\w. -]*$")]  # Of its folder.
    weight: _Amount = 1


class Accommodation(_TermTable):
    id: str | int = ""
    names: list[str] = []  # That the roster lacks.
    extra_late_days: _Count = 0
    extension_hours: _Amount = 0  # On every assignment.
    excused: list[str] = []
    joined: str = ""  # The first assignment that counts.
    left: bool = False


class TermConfig(_TermTable):
    format: Literal[1]
    title: str = ""
    drop_lowest: _Count = 0
    late_days: LateDayRules | None = None
    assignments: Annotated[list[TermAssignment], Field(min_length=1)]
    students: list[Accommodation] = []


@dataclass(frozen=True)
class Term:
    path: Path
    config: TermConfig
    roster: Roster
    accommodations: dict[str, Accommodation]  # By the roster's id.

    @property
    def names(self) -> list[str]:
        return [one.name for one in self.config.assignments]

    def accommodation(self, id_: str) -> Accommodation:
        return self.accommodations.get(id_) or Accommodation()

    def is_excused(self, id_: str, name: str) -> bool:
        own = self.accommodation(id_)
        is_before = bool(own.joined) and self.names.index(name) < self.names.index(own.joined)
        return is_before or name in own.excused


def term_above(out: Path) -> Term | None:
    """Return the term that an assignment's folder belongs to, if it belongs to one."""
    out = out.resolve()
    if not (out.parent / TERM_FILE).exists():
        return None
    if out.name not in (term := read_term(out.parent)).names:
        raise CourseError(
            f'{term.path / TERM_FILE} has no assignment "{out.name}", so its grades would not '
            "count. Add it under [[assignments]]."
        )
    return term


def read_term(path: Path) -> Term:
    for name in (TERM_FILE, ROSTER_FILE):
        if not (path / name).is_file():
            raise CourseError(f"{path} has no {name}. A term needs {TERM_FILE} and {ROSTER_FILE}.")
    file = path / TERM_FILE

    def refuse(place: _Place, problem: str) -> CourseError:
        return CourseError(f"{file}, line {_line_of(read_text(file), place)}: {problem}.")

    try:
        config = TermConfig.model_validate(parse_toml(file))
    except ValidationError as error:
        first = max(error.errors(), key=lambda one: one["type"] == "extra_forbidden")
        raise refuse(first["loc"], _problem(first)) from error
    term = Term(path, config, Roster(path / ROSTER_FILE), {})
    for at, name in enumerate(term.names):
        if name.lower() in map(str.lower, term.names[:at]):
            raise refuse(("assignments", at, "name"), f'"{name}" is listed twice')
    for at, own in enumerate(config.students):
        for key, names in (("excused", own.excused), ("joined", filter(None, [own.joined]))):
            for name in (name for name in names if name not in term.names):
                raise refuse(("students", at, key), f'there is no assignment "{name}"')
        found = term.roster.candidates([name := str(own.id)], name)
        if name and own.left and not found:  # A newer export no longer lists them.
            term.roster.add(Person(name))
            found = {name}
        if len(found := ({name} & found) or found) != 1:
            problem = f"could be {' or '.join(sorted(found))}" if found else "is not on the roster"
            raise refuse(("students", at, "id"), f'"{name}" {problem}')
        if term.accommodations.setdefault(id_ := min(found), own) is not own:
            raise refuse(("students", at, "id"), f"{id_} has an earlier [[students]] table")
        term.roster.add(term.roster.people[id_], own.names)
    return term


def _problem(error: Any) -> str:
    key = next(part for part in reversed(error["loc"]) if isinstance(part, str))
    if error["type"] == "extra_forbidden":
        return f"{key} is no key of this table"
    if error["type"] == "missing":
        return f"{key} is required"
    return f"{key} {error['msg'].replace('Input should', 'should')}"


def _line_of(text: str, place: _Place) -> int:
    """Find a key, or else its table. The TOML library does not keep lines."""
    lines, found = text.split("\n"), 0
    for part, following in zip(place, [*place[1:], None], strict=True):
        if isinstance(part, str):
            start = re.compile(rf"\s*\[*\s*[\"']?{re.escape(part)}[\"']?\s*[\]=.]")
            fitting = [at for at in range(found, len(lines)) if start.match(lines[at])]
            nth = following if isinstance(following, int) and following < len(fitting) else 0
            found = fitting[nth] if fitting else found
    return found + 1
