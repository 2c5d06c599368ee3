"""The holds that come from a hand-in, from whose it is, and from the gradebook."""

from __future__ import annotations

from collections.abc import Iterator

from tensormark._support.text import listing, points
from tensormark_tools._classroom.grades.grade import Grade
from tensormark_tools._classroom.grades.holds import Hold
from tensormark_tools._classroom.grades.rules import ClassRules, Work
from tensormark_tools._classroom.store.state import ClassState


def about_the_work(grade: Grade, work: Work, rules: ClassRules) -> Iterator[Hold]:
    id_, handin, record = grade.student.id, work.handin, work.record
    ruling = rules.rulings.handins.get(work.owner.id)
    if (ruling.value if ruling else "") != record.added:
        yield Hold("ungraded", id_, "its files have been added or changed since the last run")
        return  # The other doubts are about files that no longer count.
    # Other files could only raise a score that the tests left short.
    is_short = any(part.lost_points and not part.is_set for part in grade.problems)
    if is_short and record.unread:
        yield Hold("unreadable", id_, record.unread[0])
    if is_short and record.arrival.doubts:
        yield Hold("unclear", id_, record.arrival.doubts[0])
    if handin.doubts and not record.added and not grade.partner:
        yield Hold("unclear", id_, handin.doubts[0])
    if record.replaced:
        yield Hold("tampered", id_, f"it replaced {listing(record.replaced)}")
    is_priced = rules.folder.terms.late or rules.late_days
    if grade.lateness.doubt and is_priced and grade.cents_before_penalty:
        yield Hold("late", id_, grade.lateness.doubt)
    if grade.partner and rules.folder.record(grade.student).work not in ("", record.work):
        yield Hold("unclear", id_, f"is a partner of {grade.partner.id}, but handed in other work")


def about_the_person(grade: Grade, rules: ClassRules) -> Iterator[Hold]:
    id_, directory = grade.student.id, rules.people.directory
    term = rules.people.term
    has_left = term and any(term.accommodation(one).left for one in rules.people.enrolled(id_))
    if term and id_ not in directory.enrolled and id_ not in rules.people.members:
        labels = sorted(term.roster.people[one].label for one in directory.rivals.get(id_, ()))
        reason = f"it could be {' or '.join(labels)}" if labels else "it is not on the roster"
        if len(labels) == 1:
            reason = f"another hand-in also fits {labels[0]}"
        yield Hold("unmatched", id_, reason)
    elif directory.gradebook and id_ not in directory.rows and not has_left:
        yield Hold("unmatched", id_, directory.obstacles.get(id_, "the gradebook has no such row"))
    for former in rules.folder.download.former:
        old_id = former.person.id
        if id_ in former.successors and old_id in rules.overrides:
            reason = f"points were set for {old_id}, who may be this student under an earlier id"
            yield Hold("changed", id_, reason)
    problems = {problem.id for problem in rules.folder.assignment.problems}
    for kind, _, *problem in rules.overrides.get(id_, ()):
        if kind == "override" and problem[0] not in problems:
            yield Hold(
                "changed", id_, f"its override of {problem[0]} is for a problem that is gone"
            )


def about_the_gradebook(grade: Grade, rules: ClassRules, state: ClassState) -> Iterator[Hold]:
    """An upload must not undo what staff typed on the platform."""
    id_, target = grade.student.id, rules.target
    if target is None:
        return
    ours = target.uploaded(grade.cents_so_far)
    known = {ours, *state.cells.get(id_, ())}
    if id_ in state.cents:
        known |= {state.cents[id_], target.uploaded(state.cents[id_])}
    elif not state.cells.get(id_):
        known.add(0)  # Platforms give that by themselves for missing work.
    may_replace = rules.folder.choices.may_replace and id_ not in state.cells
    for row in rules.people.directory.rows.get(id_, ()):
        if (theirs := target.cents_in(row)) is not None and theirs not in known and not may_replace:
            reason = f"it has {points(theirs)}, and the grade here is {points(ours)}"
            if id_ not in state.cells:
                reason += ". Naming the column with --column replaces all such"
            yield Hold("gradebook", id_, reason)
            return
