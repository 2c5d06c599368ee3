"""Only the right grades change, however the file was saved. All of the people are made up."""

import csv
import io
from types import SimpleNamespace

import pytest

from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import Download, Handin, Person
from tensormark_tools._classroom.gradebook.columns import find_target
from tensormark_tools._classroom.outputs.upload import make_upload
from tensormark_tools._classroom.people.directory import Directory
from tensormark_tools._classroom.people.matching import read_gradebook

CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (7),mlp (8),Final Score\n"
    "    Points Possible,,,,,10.00,100.00,(read only)\n"
    '"Müller, Zoë",11,0012,zoe@example.edu,"A\nB",9.50,{},  x\n'
    '"O""Neil, Al",12,0011,al@example.edu,A,,{},\n'
    "Away,13,0013,away@example.edu,A,,EX,\n"
    "Failed,14,0014,failed@example.edu,A,,55.00,\n"
)
ZOE, AL = "Müller, Zoë", 'O"Neil, Al'
BLANK_CANVAS = CANVAS.format("", "")


@pytest.fixture
def fill(tmp_path):
    def run(content, platform, scores, column=None, points=None, **more):
        """`scores` holds cents, or None, by id or by Person. `cells` has each row's grade."""
        students = [one if isinstance(one, Person) else Person(one) for one in scores]
        handins = [Handin([student], []) for student in students]
        download = Download(platform=platform, handins=handins, **more)
        path = tmp_path / "book.csv"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        gradebook = read_gradebook(path, download)
        directory = Directory(download, gradebook)
        target = find_target(gradebook, column, ["mlp", "Perceptrons"], 10_000, points)
        pairs = zip(students, scores.values(), strict=True)
        cents = {r: c for one, c in pairs if c is not None for r in directory.rows.get(one.id, ())}
        upload, (count, *notices) = make_upload(target, cents)
        sheet = gradebook.sheet
        lines = io.StringIO(upload.decode(sheet.encoding), newline="")
        rows = list(csv.DictReader(lines, delimiter=sheet.delimiter))
        assert f"filled {len(rows)} of" in count.heading
        said = [*(one.text() for one in notices), *directory.doubts]
        said += [f"{id_}: {why}" for id_, why in directory.obstacles.items()]
        cells = {next(iter(row.values())): row[target.column.heading] for row in rows}
        return SimpleNamespace(content=upload, cells=cells, said="\n".join(said))

    return run


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp1252", "utf-16", "utf-16-be"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: text.replace("\n", "\r\n").replace(",", "\t"),
        lambda text: text.replace("\n", "\r"),
        lambda text: (
            ("sep=;\nGrades;;\n\n" if "Quiz" in text else "")
            + text.replace(",", ";").replace(".", ",")
        ),
    ],
)
def test_canvas(fill, save, encoding):
    scores = {Person("11", "müllerzoë"): 8725, "12": 0, "13": 100, "14": None, "99": 100}
    filled = fill(save(CANVAS.format("", '"3"')).encode(encoding), "Canvas", scores)
    ours = (
        "Student,ID,SIS User ID,SIS Login ID,Section,mlp (8)\n"
        '"Müller, Zoë",11,0012,zoe@example.edu,"A|B",87.25\n'
        '"O""Neil, Al",12,0011,al@example.edu,A,0\n'
    )
    assert filled.content == save(ours).replace("|", "\n").encode(encoding)
    assert "Al (12): 3 -> 0" in filled.said and "platform (1):\n  Away (13)" in filled.said


@pytest.mark.parametrize("text", [CANVAS, CANVAS.replace(",00", ",")])
def test_school_ids_are_not_taken_for_canvas_ids(fill, text):
    scores = {"0012": 100, Person("x", email="AL@example.edu"): 200}
    assert fill(text.format("", ""), "Gradescope", scores).cells == {ZOE: "1", AL: "2"}


def test_a_mistyped_id_does_not_reach_its_owner(fill):
    by_email = Person("0011", "Zoe Muller", "zoe@example.edu")
    filled = fill(BLANK_CANVAS, "Gradescope", {by_email: 100, Person("0013", "Al O'Neil"): 200})
    assert filled.cells == {ZOE: "1"}
    assert "0013: that id is Away (13)'s" in filled.said


def test_canvas_ids_are_checked_against_names(fill):
    scores = {Person("11", "oneilal"): 100, Person("12", "teamred"): 200}
    filled = fill(BLANK_CANVAS, "Canvas", scores)
    assert filled.cells == {AL: "2"}
    assert "11: that id is Müller" in filled.said
    assert 'teamred (12) is O"Neil, Al in the gradebook' in filled.said


@pytest.mark.parametrize(
    ("text", "column", "grade"),
    [
        (
            "Identifier,Full name,Grade,Maximum Grade\nParticipant 31,Zoë M,{},100.00\n",
            None,
            "87.5",
        ),
        ('ID,Name,Bewertung,Bestwertung\nTeilnehmer/in31,Zoë M,{},"100,00"\n', None, "87,5"),
        ("Tunniste;Nimi;Arvosana\nOsallistuja 31;M Zoë;{}\n", "arvosana", "87,5"),
        ("First name,Last name,Email address,Assignment: mlp (Real)\nZoë,M,z@x,{}\n", None, "87.5"),
    ],
)
def test_moodle(fill, text, column, grade):
    filled = fill(text.format(""), "Moodle", {Person("31", "Zoë M"): 8750}, column)
    assert list(filled.cells.values()) == [grade]


def test_blind_marking(fill):
    text = "ID,Status,Bewertung\nTeilnehmer/in31,Abgegeben,{}\n"
    filled = fill(text.format(5), "Moodle", {Person("31", "Teilnehmerin"): 100})
    assert filled.cells == {"Teilnehmer/in31": "1"}


TEAMS = {Person("2", "Red 1"): 100, Person("1", "Blue"): 200}


@pytest.mark.parametrize("header", ["Identifier,Full name,Group", "Tunniste,Nimi,Ryhmä"])
def test_each_member_of_a_moodle_team_gets_its_grade(fill, header):
    text = header + ",Grade\nP 1,Al,Red_1,{}\nP 2,Bo,Blue,{}\nP 3,Cy,Red_1,{}\nP 4,Di,Green,\n"
    filled = fill(text.format("", "", ""), "Moodle", TEAMS)
    assert filled.cells == {"P 1": "1", "P 2": "2", "P 3": "1"}


@pytest.mark.parametrize("scores", [TEAMS, {Person("1", "Bo"): 0, Person("2", "Al"): 0}])
def test_numbers_of_teams_or_of_another_assignment_match_no_participant(fill, scores):
    with pytest.raises(CourseError, match=r"that id is .* this very assignment's"):
        fill("Identifier,Full name,Grade\nP 1,Al,\nP 2,Bo,\n", "Moodle", scores)


@pytest.mark.parametrize(
    ("platform", "team"),
    [
        ("Canvas", Person("11", "teamred")),
        ("Brightspace", Person("12", "Team Red - Al")),
        ("folder per student", Person("team-red")),
    ],
)
def test_a_column_of_groups_names_the_members(fill, platform, team):
    text = (
        "Student,ID,Project Groups,mlp (3)\nAl,11,Team Red,{0}\nBo,12,Blue,\nCy,13,Team Red,{0}\n"
    )
    assert fill(text.format(""), platform, {team: 100}).cells == {"Al": "1", "Cy": "1"}


def test_brightspace_is_matched_by_name_and_namesakes_are_not_guessed(fill):
    text = (
        "OrgDefinedId,Last Name,First Name,mlp Points Grade <Numeric MaxPoints:100 Weight:5>,"
        "End-of-Line Indicator\n#1,Lee,Al,,#\n#2,Lee,Al,,#\n#3,Roe,Bo,{},#\n#4,Doe,Cy,{},#\n"
        "#5,Wu,Di,,#\n"
    )
    names = {"91": "Al Lee", "4": "Bo Roe", "93": "Cy Doe", "94": "Di Wu", "95": "Di Wu"}
    scores = {Person(*one): 100 * place for place, one in enumerate(names.items())}
    filled = fill(text.format("", ""), "Brightspace", scores)
    assert filled.cells == {"#3": "1", "#4": "2"}
    assert "91: it could be Al Lee (#1) or Al Lee (#2)" in filled.said
    assert "95: another hand-in also fits" in filled.said
    assert fill(text.format("", ""), "Gradescope", {"3": 100}).cells == {"#3": "1"}


def test_blackboard(fill):
    text = (
        "Last Name\tFirst Name\tUsername\tTotal [Total Pts: up to 120 Score] |1\t"
        "mlp [Total Pts: 100 Score] |2\r\nDoe\tJane\tjdoe\t\t{}\r\n"
    )
    scores = {Person("jdoe", "Jane Doe"): 150}
    filled = fill(text.format("Needs Grading").encode("utf-16"), "Blackboard", scores)
    ours = "Last Name\tFirst Name\tUsername\tmlp [Total Pts: 100 Score] |2\r\n"
    ours += "Doe\tJane\tjdoe\t1.5\r\n"
    assert (filled.content, filled.said) == (ours.encode("utf-16"), "")


@pytest.mark.parametrize(
    ("text", "platform"),
    [
        ("Student,ID,Section,mlp (3)\nPoints Possible,,,20\nZ,11\n", "Canvas"),
        ("Kursteilnehmer;ID;mlp (3)\n;;Manuell\nMögliche Punkte;;20,00\nZ;11;\n", "Canvas"),
        ("ID;Name;Bewertung;Bestwertung\nTeilnehmer/in11;Z;;20,00\n", "Moodle"),
        ("Username,mlp [Total Pts: 20 Score] |7\n11,\n", "Blackboard"),
        ("Benutzername,mlp [Gesamtpunktzahl: 20 Punktzahl] |7\n11,\n", "Blackboard"),
        ("Username,mlp Points Grade <Numeric MaxPoints:20>\n#11,\n", "Brightspace"),
    ],
)
def test_another_maximum_needs_a_choice(fill, text, platform):
    scores = {Person("11", "Z"): 1000}
    with pytest.raises(CourseError, match="out of 20, and the scores are out of 100"):
        fill(text, platform, scores)
    for points, grade in ("scaled", "2"), ("raw", "10"):
        assert list(fill(text, platform, scores, points=points).cells.values()) == [grade]


def test_a_grade_that_moodle_would_skip_is_capped(fill):
    filled = fill("Identifier,Grade,Maximum Grade\nP 1,,100\n", "Moodle", {"1": 10_700})
    assert filled.cells == {"P 1": "100"} and "107 -> 100" in filled.said


def test_a_column_is_chosen_by_its_title(fill):
    assert fill(BLANK_CANVAS, "Canvas", {"11": 1000}, "quiz", "scaled").cells == {ZOE: "1"}


@pytest.mark.parametrize(
    ("content", "column", "message"),
    [
        (BLANK_CANVAS.replace("mlp", "nets"), None, r"one of:\n  Quiz \(7\)\n  nets"),
        (BLANK_CANVAS.replace("mlp", "mlp quiz"), None, "no clear column"),
        (CANVAS.format("B+", ""), None, 'not seem to hold points: it has "B\\+"'),
        ("ID,mlp [Total Pts: 9 Percentage] |1\n11,\n", None, "not seem to hold points"),
        (BLANK_CANVAS, "Exam", 'no single column "Exam"'),
        (BLANK_CANVAS, "SIS User ID", "no single column"),
        (BLANK_CANVAS.replace(",11,", ",21,"), None, "None of the download's students"),
        (BLANK_CANVAS.replace("Away", '"Away'), None, "row 5: its quotes"),
        (BLANK_CANVAS.replace("Failed", "Failed,Al,B"), None, "row 6: it has more cells"),
        ("a,b\n1,2\n", None, "None of the download's students"),
        ("", None, "no column that identifies students"),
        (b"PK\x03\x04", None, "Save it as CSV"),
    ],
)
def test_refusals(fill, content, column, message):
    with pytest.raises(CourseError, match=message):
        fill(content, "Canvas", {"11": 100}, column)


def test_an_id_that_two_columns_give_to_different_students_is_refused(fill):
    with pytest.raises(CourseError, match="11 is an id of"):
        fill(BLANK_CANVAS, "folder per student", {"11": 100})


def test_anonymous_ids_are_in_no_gradebook(fill):
    with pytest.raises(CourseError, match="is anonymous"):
        fill(BLANK_CANVAS, "Canvas", {"11": 100}, anonymous=True)
