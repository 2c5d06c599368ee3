"""Only the grades change, however the file was saved. All of the people are made up."""

import pytest

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.gradebook import read_gradebook
from tensormark_tools._classroom.roster import Handin, Roster, Student

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),HW 2: mlp (8),Final Score\n"
    "    Points Possible,,,,,10.00,100.00,(read only)\n"
    '"Müller, Zoë",11,0012,zoe@example.edu,"A\nB",9.50,{},  x\n'
    '"O""Neil, Al",12,0011,al@example.edu,A,,{},\n'
    "Away,13,0013,away@example.edu,A,,EX,\n"
    "Failed,14,0014,failed@example.edu,A,,55.00,\n"
)


@pytest.fixture
def fill(tmp_path):
    def run(content, platform, scores, column=None):
        """`scores` holds cents, or None, by id or by Student."""
        students = [one if isinstance(one, Student) else Student(one) for one in scores]
        roster = Roster(platform, [Handin([student]) for student in students], [])
        path = tmp_path / "book.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        pairs = zip(students, scores.values(), strict=True)
        cents = {student.id: score for student, score in pairs if score is not None}
        return read_gradebook(path, column, ["mlp", "Perceptrons"], roster).fill(cents, 10_000)

    return run


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "cp1252", "mac_roman", "utf-16", "utf-16-be"]
)
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\r\n").replace(",", "\t"),
        lambda text: text.replace("\n", "\r").rstrip(),
        lambda text: "sep=;\nGrades;;\n\n" + text.replace(",", ";").replace(".", ","),
    ],
)
def test_canvas(fill, save, encoding):
    scores = {"11": 8725, "12": 0, "13": 100, "14": None, "99": 100}
    filled = fill(save(CANVAS.format("", '"3"')).encode(encoding), "Canvas", scores)
    assert filled.content == save(CANVAS.format("87.25", '"0"')).encode(encoding)
    assert (filled.column, filled.count, filled.rows) == ("HW 2: mlp (8)", 2, 4)
    assert (filled.unmatched, filled.warnings) == (["99"], ["13 is excused, and stays so."])


@pytest.mark.parametrize("text", [CANVAS, CANVAS.replace(",00", ",")])
def test_school_ids_are_not_taken_for_canvas_ids(fill, text):
    scores = {"0012": 100, Student("x", email="AL@example.edu"): 200}
    assert fill(text.format("", ""), "Gradescope", scores).content == text.format(1, 2).encode()


@pytest.mark.parametrize(
    ("text", "column", "grade"),
    [
        ("Identifier,Name,Grade,Maximum Grade\nParticipant 31,Z,{},100.00\n", None, "87.5"),
        ('ID,Name,Bewertung,Bestwertung\nTeilnehmer/in31,Z,{},"100,00"\n', None, '"87,5"'),
        ("Tunniste;Nimi;Arvosana\nOsallistuja 31;Z;{}\n", "arvosana", "87,5"),
        ("First name,Last name,Email address,Assignment: mlp (Real)\nZoë,M,z@x,{}", None, "87.5"),
    ],
)
def test_moodle(fill, text, column, grade):
    filled = fill(text.format(""), "Moodle", {Student("31", "Zoë M"): 8750}, column)
    assert filled.content == text.format(grade).encode()


def test_namesakes_are_not_guessed(fill):
    text = "First name,Last name,Email address,Assignment: mlp (Real)\nA,B,1,\nA,B,2,\nC,D,3,\n"
    filled = fill(text, "Moodle", {Student("1", "A B"): 100, Student("2", "C D"): 200})
    assert (filled.content, filled.unmatched) == (text.replace("3,", "3,2").encode(), ["1"])


def test_a_short_row_and_another_maximum(fill):
    text = "Student,ID,Section,Lab (3)\nPoints Possible,,,20\nZ,11{}\n"
    filled = fill(text.format(""), "Canvas", {"11": 100})
    assert filled.content == text.format(",,1").encode()
    assert "out of 20, but the scores are out of 100" in filled.warnings[0]


def test_a_column_is_chosen_by_its_title(fill):
    filled = fill(CANVAS.format("", ""), "Canvas", {"11": 100}, "quiz")
    assert filled.content == CANVAS.format("", "").replace("9.50", "1").encode()


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        (CANVAS.replace("mlp", "nets"), None, r"--column with one of:\n  Quiz \(7\)\n  HW 2"),
        (CANVAS, "Exam", 'no single column "Exam"'),
        (CANVAS.replace(",11,", ",21,"), None, "None of the download's students"),
        ("a,b\n1,2\n", None, "no column that identifies students"),
        ("", None, "no column that identifies students"),
        (b"PK\x03\x04", None, "Save it as CSV"),
    ],
)
def test_refusals(fill, content, column, message):
    with pytest.raises(CourseError, match=message):
        fill(content, "Canvas", {"11": 100}, column)
