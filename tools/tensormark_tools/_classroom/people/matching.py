"""Find each hand-in's rows in a gradebook. Where that would take a guess, it finds none."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Download, Person
from tensormark_tools._classroom.downloads.platforms import brightspace, canvas, folders, moodle
from tensormark_tools._classroom.people import headings
from tensormark_tools._classroom.people.class_list import ClassList
from tensormark_tools._classroom.people.names import bare_id, letters, plain, spellings, words
from tensormark_tools._classroom.people.sheets import Cells, read_sheet

Rows = dict[str, list[int]]  # By student id.
# Their downloads number people and groups in a way that the course's gradebook does not know.
OWN_NUMBERS = (moodle.PLATFORM, brightspace.PLATFORM)


@dataclass
class Matching:
    rows: Rows = field(default_factory=dict)
    obstacles: dict[str, str] = field(default_factory=dict)  # Why a student has none, by id.
    doubts: list[str] = field(default_factory=list)  # Of rows that were matched all the same.


def match_rows(people: ClassList, download: Download) -> Matching:
    teams = _by_group(people, download)
    if teams and download.platform in OWN_NUMBERS:
        found = Matching(teams)  # The download's numbers are the groups', and no person's.
    else:
        found = _by_id(people, download, teams)
        found.rows = _by_email(people, download) | found.rows
        if download.platform == brightspace.PLATFORM or (
            download.platform == moodle.PLATFORM and not people.participants
        ):
            _add_by_name(found, people, download)
        found.rows = found.rows or teams
    _drop_contested(found, people)
    return found


def read_gradebook(path: Path, download: Download) -> ClassList:
    """Refuse a gradebook that cannot be this class's."""
    if download.anonymous:
        raise CourseError(
            "The download is anonymous, and no gradebook has its ids. Post the grades or turn "
            "anonymous grading off, and download again. Or leave out --gradebook, and enter the "
            "scores of grades.csv by anonymous id."
        )
    has_ids = download.platform not in OWN_NUMBERS
    may_be_worksheet = download.platform in (moodle.PLATFORM, folders.PLATFORM)
    return ClassList(
        read_sheet(path), [one.id for one in download.students] if has_ids else (), may_be_worksheet
    )


def _by_group(people: ClassList, download: Download) -> Rows:
    """Return the members' rows, if the hand-ins are named for the groups in some column."""
    sheet, students = people.sheet, download.students
    names = {one.id: plain(one.name or one.id) for one in students}
    spelt = [names]
    if download.platform == brightspace.PLATFORM:  # "Group 1 - Jane Doe", for whoever sent it.
        spelt.append({id_: name.rpartition(" - ")[0] or name for id_, name in names.items()})
    persons = sum(bool(people.named(one.name)) for one in students)
    best: Rows = {}
    for column, heading in enumerate(sheet.headings):
        titled = headings.GROUP.fullmatch(plain(heading))
        # Moodle translates this heading, and in Brightspace the instructor chooses it.
        untitled = download.platform in OWN_NUMBERS
        if titled or (untitled and column not in people.columns):
            groups = {row: plain(text) for row, text in sheet.cells(column).items()}
            for keys in spelt:
                rows = _look_up(keys, groups, letters)
                if len(rows) >= persons + (not titled) and len(rows) + bool(titled) > len(best):
                    best = rows
    return best


def _by_id(people: ClassList, download: Download, teams: Rows) -> Matching:
    """Ids of different kinds can coincide, so one column counts: the one that fits the most."""
    own = people.cells(headings.PLATFORM_ID)
    school = list(map(people.sheet.cells, people.school_ids))
    columns = {
        canvas.PLATFORM: own,
        moodle.PLATFORM: [people.participants],
        folders.PLATFORM: [*school, *own, people.participants],
    }.get(download.platform, school)
    ids = {student.id: student.id for student in download.students}
    fits = [_checked(_look_up(ids, column), people, download, teams) for column in columns]
    best = max(fits, key=lambda fit: (len(fit.rows), len(fit.obstacles)), default=Matching())
    for fit in (fit for fit in fits if len(fit.rows) == len(best.rows)):
        if id_ := next((id_ for id_, at in fit.rows.items() if best.rows.get(id_, at) != at), ""):
            one, other = (people.describe(each.rows[id_][0]) for each in (best, fit))
            raise CourseError(
                f"In {people.sheet.path}, {id_} is an id of {one}, and also of {other}. "
                "Empty the column of ids that the download does not use."
            )
    return best


def _checked(by_id: Rows, people: ClassList, download: Download, teams: Rows) -> Matching:
    """Keep the rows whose names and emails do not speak against the id."""
    found, by_email = Matching(), _by_email(people, download)
    if not people.names and download.platform == brightspace.PLATFORM:
        # Its numbers need not be the gradebook's ids, so a few that fit are chance.
        by_id = by_id if len(by_id) == len(download.students) else {}
    for student in (student for student in download.students if student.id in by_id):
        rows, mailed = by_id[student.id], by_email.get(student.id)
        may_be = all(_may_be(student, row, people, download.platform) for row in rows)
        if set(rows) <= set(teams.get(student.id, ())):  # Canvas gives one member's id.
            found.rows[student.id] = teams[student.id]
        elif mailed == rows or (may_be and not mailed):
            found.rows[student.id] = rows
        elif download.platform == canvas.PLATFORM and not (mailed or people.named(student.name)):
            # Canvas's ids hold across courses, so this is a group's name or a changed one.
            found.rows[student.id] = rows
            found.doubts.append(f"{student.label} is {people.names.get(rows[0])} in the gradebook")
        else:
            found.obstacles[student.id] = f"that id is {people.describe(rows[0])}'s"
    blind = all(letters(one.name) == people.participant_word for one in download.students)
    if not (people.names or blind) and download.platform in OWN_NUMBERS:
        found.doubts += ["The gradebook has no names to check the numbers by"] if by_id else []
    return found


def _may_be(student: Person, row: int, people: ClassList, platform: str) -> bool:
    name, listed = student.name, people.names.get(row, "")
    if not name or not listed or letters(name) == people.participant_word:
        return True
    if namesakes := people.named(name):
        return row in namesakes
    if platform == moodle.PLATFORM:  # Sites add a group or a username to the name.
        return set(words(listed)) <= set(words(name))
    if platform in (canvas.PLATFORM, brightspace.PLATFORM):
        return False
    # People type these names, and shorten them.
    return any(len(word) > 1 for word in set(words(listed)) & set(words(name))) or bool(
        spellings(name) & spellings(listed)
    )


def _by_email(people: ClassList, download: Download) -> Rows:
    emails = {student.id: student.email for student in download.students}
    found: Rows = {}
    for column in map(people.sheet.cells, people.emails):
        found = _look_up(emails, column) | found
    return found


def _add_by_name(found: Matching, people: ClassList, download: Download) -> None:
    for student in (student for student in download.students if student.id not in found.rows):
        found.obstacles.pop(student.id, None)
        if len(rows := people.named(student.name)) == 1:
            found.rows[student.id] = rows
        elif rows:
            found.obstacles[student.id] = f"it could be {' or '.join(map(people.describe, rows))}"


def _drop_contested(found: Matching, people: ClassList) -> None:
    claims = Counter(row for rows in found.rows.values() for row in rows)
    for id_, rows in list(found.rows.items()):
        if contested := [row for row in rows if claims[row] > 1]:
            del found.rows[id_]
            found.obstacles[id_] = f"another hand-in also fits {people.describe(contested[0])}"


def _look_up(keys: Mapping[str, str], column: Cells, loose: Callable[[str], str] = bare_id) -> Rows:
    """Allow for another spelling, unless two keys or two cells would then be the same."""
    alike: dict[str, list[int]] = {}
    for row, text in column.items():
        alike.setdefault(loose(text), []).append(row)
    claims = Counter(map(loose, set(keys.values())))
    found = {}
    for id_, key in keys.items():
        rows = alike.get(loose(key), []) if key else []
        if claims[loose(key)] > 1 or len({column[row] for row in rows}) > 1:
            rows = [row for row in rows if column[row].removeprefix("#") == key]
        if rows:
            found[id_] = rows
    return found
