"""Sum an assignment's grades up for its term."""

from __future__ import annotations

from tensormark_tools._classroom.downloads.handins import Person
from tensormark_tools._classroom.grades.rules import ClassRules
from tensormark_tools._classroom.outputs.tally import Tally
from tensormark_tools._classroom.people.matching import OWN_NUMBERS
from tensormark_tools._classroom.store.standing import (
    ABSENT,
    Entry,
    Standing,
)

_GONE = Entry(None, "their hand-in is no longer in the download. Restore it, or give `absent`")


def standing_of(rules: ClassRules, tally: Tally) -> Standing:
    people, entries = rules.people, dict[str, Entry]()
    for grade in tally.grades:
        lateness = grade.lateness
        is_unsure = any(hold.kind == "late" for hold in grade.holds)
        days = (lateness.days or 0) if lateness.spends_days else 0
        for id_ in people.enrolled(grade.student.id):
            entries[id_] = Entry(
                grade.cents,
                " | ".join(hold.text for hold in grade.holds),
                grade.folder,
                has_work=grade.status != "no_submission" or bool(grade.cents_so_far),
                days_late=None if is_unsure else days,
                late_days_used=lateness.late_days_used,
                mistakes=grade.mistakes,
            )
    for id_ in people.rulings.absent:
        entries = dict.fromkeys(people.enrolled(id_), ABSENT) | entries
    for former in rules.folder.download.former:  # The latest download may be only a part.
        entries = dict.fromkeys(_on_the_roster(former.person, rules), _GONE) | entries
    if target := rules.target:
        for id_, rows in people.directory.rows.items():
            if len(rows) == 1 and target.is_excused(rows[0]):
                entries |= dict.fromkeys(people.enrolled(id_), Entry(None, is_excused=True))
    unmatched = {
        hold.student
        for hold in tally.holds
        if hold.kind == "unmatched" and not people.enrolled(hold.student)
    }
    return Standing(
        title=rules.folder.assignment.title,
        max_cents=rules.max_cents,
        entries=entries,
        balances=dict(rules.late_days.balances) if rules.late_days else {},
        unmatched=sorted(unmatched),
        hints={name: mistake.hint for name, mistake in tally.mistakes.items()},
    )


def _on_the_roster(person: Person, rules: ClassRules) -> set[str]:
    assert rules.people.term
    roster = rules.people.term.roster
    ids = [person.email]
    if rules.folder.download.platform not in OWN_NUMBERS:
        ids += [person.id, *roster.usernames([person.id]).values()]
    return roster.candidates(filter(None, ids), person.name)
