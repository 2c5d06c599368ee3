"""The one matcher. It knows everybody in a class, by all of their names."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Download, Handin, Person
from tensormark_tools._classroom.downloads.platforms import brightspace, moodle
from tensormark_tools._classroom.people.class_list import ClassList
from tensormark_tools._classroom.people.matching import OWN_NUMBERS, Matching, match_rows
from tensormark_tools._classroom.people.names import bare_id, letters, spellings
from tensormark_tools._classroom.people.roster import People, Roster

_ADVICE = {
    moodle.PLATFORM: "Pass this very assignment's grading worksheet, which also names the teams.",
    brightspace.PLATFORM: "Export it with first and last names, and for groups their membership.",
}


class Directory(People):
    """People come from the download, from the gradebook's rows, from a roster, and from staff.

    The tables are by id. A team that the download knows only by its name is one person, with the
    rows of all its members.
    """

    def __init__(
        self, download: Download, gradebook: ClassList | None, roster: Roster | None = None
    ) -> None:
        super().__init__()
        self.gradebook = gradebook
        self.enrolled: dict[str, str] = {}  # Each one's id on the roster.
        self.rivals: dict[str, set[str]] = {}  # Whom on the roster one could be, if not one person.
        self.handins: dict[str, Handin] = {}
        self.teams: dict[str, str] = {}  # Of each member.
        self.former_ids: dict[str, str] = {}  # The id now, by the id that a student had.
        from_platform = [one for one in download.handins if not one.is_added]
        own = download.model_copy(update={"handins": from_platform})
        matching = match_rows(gradebook, own) if gradebook else Matching()
        self.rows, self.obstacles, self.doubts = matching.rows, matching.obstacles, matching.doubts
        for handin in own.handins:
            for student in handin.students:
                self.add(student)
                self.handins[student.id] = handin
        if gradebook:
            self._add_rows(gradebook)
        if roster:
            self._add_roster(roster, own)
        if gradebook and own.handins and not any(map(self.rows.get, self.handins)):
            student = min(own.students, key=lambda one: one.id not in self.obstacles)
            obstacle = self.obstacles.get(student.id)
            raise CourseError(
                f"None of the download's students, such as {student.label}, has a row in "
                f"{gradebook.sheet.path}{f': {obstacle}' if obstacle else ''}. "
                + _ADVICE.get(own.platform, "Is it this course's?")
            )
        self.has_teams = bool(self.teams)
        for handin in (one for one in download.handins if one.is_added):
            self._take_over(self.find_person(handin.students[0]), handin.students[0])
            self.handins[handin.id] = handin

    def find(self, text: str) -> Person | None:
        """Return whom an id, an email or a full name stands for. An exact spelling counts first."""
        alike = self._by_id.get(bare_id(text), set())
        exact = {id_ for id_ in alike if text in self.names[id_]}
        found = (alike & {text}) or exact or alike or self._by_name.get(letters(text), set())
        if len(found) > 1:
            labels = sorted(self.people[id_].label for id_ in found)
            raise CourseError(f'"{text}" could be {" or ".join(labels)}')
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
        """Record that a hand-in is by somebody who is listed under another name."""
        self._pass_on(other, person.id)
        self.people[person.id] = replace(person, name=other.name or person.name)
        self.obstacles.pop(person.id, None)

    def add_former_id(self, id_: str, person: Person) -> None:
        self.former_ids[id_] = person.id
        self.add(person, [id_])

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
            self.add(person, ids)

    def _add_roster(self, roster: Roster, download: Download) -> None:
        claims = self._claims(roster, download)
        for own, person in roster.people.items():
            ids = sorted(claims.get(own, ()), key=lambda id_: id_ not in self.handins)
            if len(ids) > 1 and ids[1] in self.handins:
                self.rivals |= {id_: {own} for id_ in ids if id_ in self.handins}
                ids = [id_ for id_ in ids if id_ not in self.handins]
            for other in ids[1:]:  # The roster ties a hand-in to a row of the gradebook.
                self.join(self.people[ids[0]], self.people[other])
            # A platform's number can be somebody else's id on the roster.
            id_ = next(iter(ids), own if own not in self.people else f"{own} on the roster")
            known = self.people.get(id_, person)
            merged = Person(id_, person.name or known.name, known.email or person.email)
            self.add(merged, roster.names[own])
            self.enrolled[id_] = own
        ids_by_own = {own: id_ for id_, own in self.enrolled.items()}
        for handin in (one for one in download.handins if one.id not in self.enrolled):
            name = handin.students[0].name or handin.id
            members = map(ids_by_own.__getitem__, roster.groups.get(letters(name), ()))
            self.teams |= {id_: handin.id for id_ in members if id_ not in self.handins}

    def _claims(self, roster: Roster, download: Download) -> dict[str, list[str]]:
        """Return who in the class fits each student of the roster."""
        numbers = set(self.handins) if download.platform in OWN_NUMBERS else set()
        numbers.update(self.gradebook.participants.values() if self.gradebook else ())
        users, teams = roster.usernames(self.handins), set(self.teams.values())
        claims: dict[str, list[str]] = {}
        for id_, person in self.people.items():
            if id_ in teams or letters(person.name or id_) in roster.groups:
                continue
            names = (self.names[id_] - ({id_} & numbers)) | {users.get(id_, "")}
            found = roster.candidates(filter(None, names), person.name or users.get(id_, id_))
            if len(found) == 1:
                claims.setdefault(min(found), []).append(id_)
            elif found:
                self.rivals[id_] = found
        return claims

    def _take_over(self, known: Person | None, person: Person) -> Person:
        if known and known.id not in self.handins:
            person = Person(person.id, known.name or person.name, known.email or person.email)
            team = self.teams.get(known.id)
            self._pass_on(known, person.id)
            self.teams |= {person.id: team} if team else {}
        self.add(person)
        return person

    def _pass_on(self, person: Person, heir: str) -> None:
        """Give a person's names and rows to `heir`. A member takes their row from the team."""
        del self.people[person.id]
        self.names.setdefault(heir, set()).update(self.names[person.id])
        _replace_in(self._by_id, map(bare_id, self.names[person.id]), person.id, heir)
        _replace_in(self._by_name, spellings(person.name), person.id, heir)
        rows = self.rows.pop(person.id, [])
        if rows:
            self.rows[heir] = rows
        if (team := self.teams.pop(person.id, "")) in self.rows:
            self.rows[team] = [row for row in self.rows[team] if row not in rows]
        if person.id in self.enrolled:
            self.enrolled[heir] = self.enrolled.pop(person.id)


def _replace_in(index: dict[str, set[str]], names: Iterable[str], old: str, new: str) -> None:
    for name in names:
        index[name] = index.get(name, set()) - {old} | {new}
