"""Stored marks: their arithmetic, their conflicts, and their files."""

import os
import shutil
from fractions import Fraction
from itertools import count, permutations

import pytest

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.store.marks.changes import MarkChange
from tensormark_tools._classroom.store.marks.journal import Journal
from tensormark_tools._classroom.store.marks.ledger import Marks

MARK = ("mark", "q", "hash")
_IDS = count()


def change(key, value, *replaced, marker="ta1", time="1"):
    replaces = [one.id for one in replaced]
    id_ = f"{next(_IDS):06}"
    return MarkChange(id=id_, marker=marker, time=time, key=key, value=value, replaces=replaces)


def ticking(starting, *places):
    items = Marks([]).rubric("q", 5, starting).items
    return {"ticked": {items[at].id: {"text": items[at].text, "points": 0} for at in places}}


def manual(folder, student):
    return Marks(Journal(folder).read()).points(("manual", student), "", None)


def marked(changes, starting=(), student="s1"):
    marks = Marks(changes)
    return marks.answer(marks.rubric("q", 5, starting), "hash", student)


@pytest.mark.parametrize(
    ("prices", "ticked", "more", "points"),
    [
        ([-1, -0.1, -0.2], [1, 2], {}, Fraction("4.7")),
        ([-4, -4], [0, 1], {}, 0),
        ([2, 1, -0.5], [0, 2], {}, Fraction("1.5")),
        ([4, 4], [0, 1], {}, 5),
        ([2, 0], [1], {}, 0),
        ([-2, 0], [1], {}, 5),
        ([2], [], {"award": "full", "adjustment": "-0.25"}, Fraction("4.75")),
        ([-2], [], {"award": "zero"}, 0),
        ([], [], {"adjustment": 0}, 5),
        ([-2], [], {"comment": "Come back to this."}, None),
    ],
)
def test_arithmetic(prices, ticked, more, points):
    starting = [(f"item {at}", price) for at, price in enumerate(prices)]
    assert marked([change(MARK, ticking(starting, *ticked) | more)], starting).points == points


def test_items_are_repriced_and_removed_for_every_mark():
    starting = [("a", -1), ("b", -2)]
    mark = change(MARK, ticking(starting, 0))
    key = ("item", "q", *mark.value.ticked)
    assert marked([mark], [("b", -2), ("a", -3)]).points == 2
    repriced = change(key, {"text": "A", "points": -0.5})
    assert marked([mark, repriced], starting).points == 4.5
    assert marked([mark, repriced, change(key, None, repriced)], starting).state == "unmarked"
    assert "no longer in the rubric" in marked([mark], [("reworded", -1)]).conflict
    assert marked([mark, repriced], [("reworded", -1)]).points == 4.5


def test_order_comes_from_what_was_seen_and_not_from_clocks():
    first = change(MARK, {"award": "full"}, time="9")
    second = change(MARK, {"award": "zero"}, first, marker="ta2", time="1")
    unseen = change(MARK, {"adjustment": -1}, first)
    settling = change(MARK, {"adjustment": -2}, second, unseen, time="0")
    assert marked([first, second, first]).points == 0
    for order in permutations([first, second, unseen]):
        assert marked(order).conflict.startswith("ta1 and ta2 changed it")
        assert marked(order).points is None
        assert marked([settling, *order]).points == 3
    assert marked([first, change(MARK, {"award": "full"}, marker="ta2")]).points == 5


def test_a_disputed_item_holds_up_only_the_marks_that_tick_it():
    starting = [("a", -1), ("b", -2)]
    key = ("item", "q", *ticking(starting, 0)["ticked"])
    dispute = [change(key, {"text": "a", "points": -3}), change(key, None, marker="ta2")]
    assert marked([*dispute, change(MARK, ticking(starting, 0))], starting).state == "conflict"
    assert marked([*dispute, change(MARK, ticking(starting, 1))], starting).points == 3


def test_one_student_is_marked_apart_and_rejoins():
    shared, apart = change(MARK, {"award": "full"}), change((*MARK, "s1"), {"award": "zero"})
    assert [marked([shared, apart], student=id_).points for id_ in ("s1", "s2")] == [0, 5]
    assert marked([shared, apart, change(apart.key, None, apart)]).points == 5


def test_marks_that_tick_the_same_items_agree_across_a_rewording():
    ticks = ({"ticked": {"a": {"text": text, "points": -1}}} for text in ("old", "new"))
    item = change(("item", "q", "a"), {"text": "new", "points": -1})
    assert marked([item, *(change(MARK, value) for value in ticks)]).points == 4


def test_points_above_a_lowered_maximum_are_a_conflict():
    key = ("override", "s1", "loss")
    marks = Marks([change(key, {"points": "16.6667", "reason": "Appeal"})])
    assert marks.points(key, "", Fraction(50, 3)).points == Fraction(50, 3)
    assert marks.points(key, "", Fraction(16)).state == "conflict"


def test_a_line_torn_at_any_byte_costs_nothing_else(tmp_path):
    kept, torn, later = (change(("manual", f"s{at}é"), {"points": at}) for at in range(3))
    Journal(tmp_path).append([kept, torn])
    (path,) = (tmp_path / "marks").iterdir()
    content = path.read_bytes()
    Journal(tmp_path).append([later])
    for size in range(content.index(b"\n"), len(content) - 1):
        path.write_bytes(content[:size])
        assert {one.id for one in Journal(tmp_path).read()} == {kept.id, later.id}


def test_a_failed_write_is_never_appended_to(tmp_path, monkeypatch):
    journal, changes = Journal(tmp_path), [change(("manual", id_), {"points": 1}) for id_ in "abc"]
    journal.append(changes[:1])

    def fill_disk(descriptor):
        os.ftruncate(descriptor, os.fstat(descriptor).st_size - 9)
        raise OSError("No space left on device")

    with monkeypatch.context() as patch, pytest.raises(OSError, match="No space"):
        patch.setattr(os, "fsync", fill_disk)
        journal.append(changes[1:2])
    journal.append(changes[1:])
    assert [manual(tmp_path, id_).points for id_ in "abc"] == [1, 1, 1]


def test_copies_and_other_line_ends_change_nothing_and_damage_is_named(tmp_path):
    Journal(tmp_path).append([change(("manual", "s1"), {"points": 2, "comment": "a\u2028b\nc"})])
    (path,) = (tmp_path / "marks").iterdir()
    content = path.read_bytes()
    shutil.copy(path, path.with_name("ta1 (conflicted copy).jsonl"))
    path.write_bytes(content.replace(b"\n", b"\r\n"))
    assert manual(tmp_path, "s1").comment == "a\u2028b\nc"
    for first, message in ((b"{oops", "Line 1 of"), (b'{"format": 3}', "in format 3")):
        path.write_bytes(first + b"\n" + content)
        with pytest.raises(CourseError, match=message):
            Journal(tmp_path).read()


def test_full_marks_are_the_hundredths_that_a_float_stands_for():
    marks = Marks([change(MARK, {"award": "full"})])
    rubric = marks.rubric("q", 0.1 + 0.7)  # 0.7999999999999999, as a script would write it.
    assert marks.answer(rubric, "hash", "s1").points == Fraction(4, 5)
