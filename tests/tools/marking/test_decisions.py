"""The page's rows of adjustments.csv, among those that staff typed."""

import pytest

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.grades.adjustments_file import read_rows
from tensormark_tools._classroom.store.locking import open_class
from tensormark_tools._marking.decisions import FROM_THE_PAGE, add_row, remove_row

ROW = {"id": "s2", "extension_days": "2", "reason": "Malade, désolé", "notes": FROM_THE_PAGE}
TYPED = [
    ["Réclamations"],
    ["ID", "Problem", "Points", "Reason"],
    ["s1", "why", '"2,5"', "Très bien"],
]


@pytest.mark.parametrize(
    ("encoding", "delimiter", "end"),
    [
        ("utf-8", ",", "\n"),
        ("utf-8-sig", ",", "\r\n"),
        ("cp1252", ";", "\r\n"),
        ("utf-16", "\t", "\r\n"),
    ],
)
def test_a_row_comes_and_goes_and_the_rest_stays(graded, encoding, delimiter, end):
    path, folder = graded.out / "adjustments.csv", open_class(graded.out)
    path.write_bytes(end.join(map(delimiter.join, TYPED)).encode(encoding))
    before, start = read_rows(path), path.read_bytes()[:60]
    add_row(folder, ROW)
    rows = read_rows(path)
    assert rows.pop(4).items() >= ROW.items() and rows == before
    assert path.read_bytes()[:35] == start[:35]
    assert "Malade, désolé" in path.read_bytes().decode(encoding)
    remove_row(folder, FROM_THE_PAGE)
    assert read_rows(path) == before


@pytest.mark.parametrize("reason", ["病気", "=1+1", '- "One"\n- Two'])
def test_any_reason_is_read_back_and_is_no_formula(graded, reason):
    path = graded.out / "adjustments.csv"
    path.write_bytes("id;reason\ns1;Très bien écrit\n".encode("cp1252"))
    add_row(open_class(graded.out), ROW | {"reason": reason})
    assert [row["reason"] for row in read_rows(path).values()] == ["Très bien écrit", reason]
    assert b";=" not in path.read_bytes()


def test_a_bad_row_or_a_row_of_staffs_changes_nothing(graded):
    path, folder = graded.out / "adjustments.csv", open_class(graded.out)
    path.write_text(typed := "id,extension_days,notes\ns2,1,Mine\n")
    with pytest.raises(CourseError, match=r"adjustments\.csv, row 3: it disagrees with row 2"):
        add_row(folder, ROW)
    with pytest.raises(CourseError, match="no longer in"):
        remove_row(folder, "Mine")
    assert path.read_text() == typed
