"""The one matcher. It knows everybody in a class, by all of their names."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Download, Handin, Person
from tensormark_tools._classroom.people.class_list import ClassList
from tensormark_tools._classroom.people.matching import Matching, match_rows
from tensormark_tools._classroom.people.names import bare_id, letters, spellings


class AmbiguousName(CourseError):
    pass


class Directory:
    """People come from the download, from the gradebook's rows, and from staff.

    The tables are by id. A team that the download knows only by its name is one person, with the
    rows of all its members.
    """

    def __init__(self, download: Download, gradebook: ClassList | None) -> None:
        self.gradebook = gradebook
        self.people: dict[str, Person] = {}
        self.handins: dict[str, Handin] = {}
        self.teams: dict[str, str] = {}  # Of each member.
        self.former_ids: dict[str, str] = {}  # The id now, by the id that a student had.
        self._by_id: dict[str, set[str]] = {}
        self._by_name: dict[str, set[str]] = {}
        self._spelt: dict[str, set[str]] = {}  # Each person's ids and emails, as written.
        own = replace(download, handins=[one for one in download.handins if not one.is_added])
        matching = match_rows(gradebook, own) if gradebook else Matching()
        self.rows, self.obstacles, self.doubts = matching.rows, matching.obstacles, matching.doubts
        for handin in own.handins:
            for student in handin.students:
                self._add(student)
                self.handins[student.id] = handin
        if gradebook:
            self._add_rows(gradebook)
        self.has_teams = bool(self.teams)
        for handin in (one for one in download.handins if one.is_added):
            self._take_over(self.find_person(handin.students[0]), handin.students[0])
            self.handins[handin.id] = handin

    def find(self, text: str) -> Person | None:
        """Return whom an id, an email or a full name stands for. An exact spelling counts first."""
        alike = self._by_id.get(bare_id(text), set())
        exact = {id_ for id_ in alike if text in self._spelt[id_]}
        found = (alike & {text}) or exact or alike or self._by_name.get(letters(text), set())
        if len(found) > 1:
            labels = sorted(self.people[id_].label for id_ in found)
            raise AmbiguousName(f'"{text}" could be {" or ".join(labels)}')
        return self.people[min(found)] if found else None

    def find_person(self, person: Person) -> Person | None:
        names = filter(None, (person.id, person.email, person.name))
        return next(filter(None, map(self.find, names)), None)

    def admit(self, person: Person) -> Person:
        """Return somebody whom staff give a grade. One who handed in nothing takes their id."""
        known = self.find_person(person)
        if known and known.id in self.handins:
            return known
        return self._take_over(known, person)

    def join(self, person: Person, other: Person) -> None:
        """Record that a hand-in is by somebody whom the gradebook lists under another name."""
        self.rows[person.id] = self._remove(other, person.id)
        self.people[person.id] = replace(person, name=other.name or person.name)
        self.obstacles.pop(person.id, None)

    def add_former_id(self, id_: str, person: Person) -> None:
        self.former_ids[id_] = person.id
        self._add_ids(person.id, [id_])

    def _add_rows(self, gradebook: ClassList) -> None:
        owners = {row: id_ for id_, rows in self.rows.items() for row in rows}
        for row in gradebook.rows:
            owner, listed, ids = owners.get(row), gradebook.person(row), gradebook.ids(row)
            if owner and len(self.rows[owner]) == 1:
                known = self.people[owner]
                person = Person(owner, listed.name or known.name, known.email or listed.email)
            else:  # A team's number can also be a student's.
                id_ = next((one for one in ids if one not in self.people), gradebook.describe(row))
                person = replace(listed, id=id_)
                self.rows[id_] = [row]
                self.teams |= {id_: owner} if owner else {}
            self._add(person, ids)

    def _add(self, person: Person, ids: Iterable[str] = ()) -> None:
        self.people[person.id] = person
        self._add_ids(person.id, filter(None, (person.id, person.email, *ids)))
        for spelling in spellings(person.name):
            self._by_name.setdefault(spelling, set()).add(person.id)

    def _add_ids(self, id_: str, names: Iterable[str]) -> None:
        for name in names:
            self._spelt.setdefault(id_, set()).add(name)
            self._by_id.setdefault(bare_id(name), set()).add(id_)

    def _take_over(self, known: Person | None, person: Person) -> Person:
        if known and known.id not in self.handins:
            person = Person(person.id, known.name or person.name, known.email or person.email)
            team = self.teams.get(known.id)
            self.rows[person.id] = self._remove(known, person.id)
            self.teams |= {person.id: team} if team else {}
        self._add(person)
        return person

    def _remove(self, person: Person, heir: str) -> list[int]:
        """Pass a person's names on to `heir`, and return their rows. A member leaves the team's."""
        del self.people[person.id]
        self._spelt.setdefault(heir, set()).update(self._spelt[person.id])
        _replace_in(self._by_id, bare_id, self._spelt[person.id], person.id, heir)
        _replace_in(self._by_name, str, spellings(person.name), person.id, heir)
        rows = self.rows.pop(person.id, [])
        if team := self.teams.pop(person.id, None):
            self.rows[team] = [row for row in self.rows[team] if row not in rows]
        return rows


def _replace_in(
    index: dict[str, set[str]], spell: Callable[[str], str], names: set[str], old: str, new: str
) -> None:
    for name in map(spell, names):
        index[name] = index.get(name, set()) - {old} | {new}
