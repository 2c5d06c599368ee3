"""A grade is right, or the command stops, or the grade is held. All of the people are made up."""

import csv
import json
import os
import zipfile

import pytest

from helpers import ANSWERS, add_questions, edit, write_files
from tensormark import CourseError
from tensormark._protocol.guards import Guard
from tensormark_tools._classroom.outputs.publishing import update_class
from tensormark_tools._classroom.running import guarding
from tensormark_tools._course.questions import without_answers

STARTER = without_answers(ANSWERS.split("\n"), "")[1]
ANSWERED = STARTER.replace("*Your answer here.*", "Outliers.")
LATE = "[late]\npercent_per_day = 10\n"
DUE = LATE + "due = 2026-03-02T23:59:00\n"
ANN, BO = "ann_101_501_", "bo_102_502_"
SEVEN_ZIP = b"7z\xbc\xaf\x27\x1c" + bytes(200)


class Class:
    """A copy of the course, with one download and its results."""

    def __init__(self, course, folder):
        self.course, self.folder, self.out = course.copy(folder / "course"), folder, folder / "out"
        self.right, self.half = course.right, course.halved
        self.config = self.course.folder / "assignments/hw/assignment.toml"

    def set(self, table):
        self.config.write_text(f"{self.config.read_text()}\n{table}")

    def arguments(self, files, sheet, options):
        if sheet:
            write_files(self.folder, {"sheet.csv": sheet})
            options = (*options, "--gradebook", self.folder / "sheet.csv")
        return write_files(self.folder / "in", files), self.out, *options

    def grade(self, files, *options, sheet=""):
        self.printed = self.course.grade_class(*self.arguments(files, sheet, options))
        return self.grades()

    def refusal(self, files, *options, sheet=""):
        return self.course.refusal(*self.arguments(files, sheet, options))

    def adjust(self, text):
        write_files(self.out, {"adjustments.csv": text})

    def settle(self, text):
        self.adjust(text)
        update_class(self.out)
        return self.grades()

    def grades(self):
        """Each score, or else the kind of its first hold."""
        rows = self.course.grades(self.out).items()
        assert all(bool(row["score"]) != bool(row["held"]) for _, row in rows)
        return {i: float(r["score"]) if r["score"] else r["held"].split(":")[0] for i, r in rows}

    def upload(self):
        return list(csv.reader((self.out / "gradebook.csv").read_text("utf-8-sig").splitlines()))

    def page(self, id_):
        return (self.out / f"students/{id_}/feedback.html").read_text()

    def returned(self):
        with zipfile.ZipFile(self.out / "feedback.zip") as archive:
            return {name: archive.read(name) for name in archive.namelist()}


@pytest.fixture
def one(class_course, tmp_path):
    return Class(class_course, tmp_path)


def canvas(ann="", bo="", maximum=100):
    return (
        f"Student,ID,Section,Midterm (6),hw (7)\nPoints Possible,,,80,{maximum}\n"
        f"Ann,101,A,41,{ann}\nBo,102,A,,{bo}\nCy,103,A,70,\n"
    )


def worksheet(*rows, columns="Identifier,Full name,Status,Grade,Maximum Grade"):
    head = f"{columns},Last modified (submission),Last modified (grade),Feedback comments\n"
    return head + "".join(f'Participant {n},{who},,100.00,"{at}",-,\n' for n, who, at in rows)


def test_an_ordinary_class_has_no_holds_but_its_unmarked_answers(one):
    add_questions(one.course.folder, "hw", DUE)
    work = {
        ("prompt", 2, "losses.py"): one.right,
        ("prompt", 2, "answers.md"): ANSWERED,
        ("late", 4, "losses.py"): one.right,
        ("broken", 2, "losses.py"): "def squared_error(p, t:\n",
        ("misnamed", 2, "my homework.py"): one.right,
        ("again", 1, "losses.py"): one.half,
        ("again", 2, "losses (1).py"): one.right,
        ("same", 2, "losses.py"): one.right,
        ("same", 9, "losses.py"): one.right,
        ("empty", 2, "notes.txt"): "Sorry.",
    }
    files = {f"HW_{u}_attempt_2026-03-0{d}-09-30-00_{n}": text for (u, d, n), text in work.items()}
    expected = {"prompt": "unmarked", "late": 80, "broken": 0, "empty": 0}
    expected |= dict.fromkeys(("misnamed", "again", "same"), 100)
    sheet = "Username,hw\n" + "".join(f"{user},\n" for user in (*expected, "absent"))
    assert one.grade(files, sheet=sheet) == expected
    assert "Grades: 6 ready, 1 held." in one.printed and "Next: tensormark mark" in one.printed
    assert len(one.printed[one.printed.index("Layout") :].splitlines()) <= 12


# The upload


def test_the_upload_has_only_our_cells_and_keeps_those_changed_on_the_platform(one):
    one.grade({ANN + "losses.py": one.right, BO + "losses.py": one.half}, sheet=canvas())
    header = ["Student", "ID", "Section", "hw (7)"]
    assert one.upload() == [header, ["Ann", "101", "A", "100"], ["Bo", "102", "A", "50"]]
    assert one.settle("id,problem,points\n101,loss,40\n")["101"] == 90
    assert one.grade({}, sheet=canvas(100, 85)) == {"101": 90, "102": "gradebook"}
    assert one.upload() == [header, ["Ann", "101", "A", "90"]]
    assert one.settle("id,problem,points\n102,total,85\n")["102"] == 85
    assert one.settle("id,stands\n102,gradebook\n")["102"] == 50
    assert one.grade({}, sheet=canvas(100, 70))["102"] == "gradebook"


def test_grades_that_were_there_first_are_replaced_only_on_request(one):
    files = {ANN + "losses.py": one.right, BO + "losses.py": one.half}
    assert one.grade(files, sheet=canvas(0, 85)) == {"101": 100, "102": "gradebook"}
    assert one.grade({}, "--column", "hw") == {"101": 100, "102": 50}


def test_another_maximum_is_asked_about_once(one):
    files = {ANN + "losses.py": one.right, BO + "losses.py": one.half}
    assert "--points scaled" in one.refusal(files, sheet=canvas(maximum=15))
    for options in ("--points", "scaled"), ():
        one.grade({}, *options, sheet=canvas(maximum=15))
        assert [row[-1] for row in one.upload()[1:]] == ["15", "7.5"]


def test_a_grade_waits_for_its_manual_points_from_the_start(one):
    one.set("[manual]\npoints = 10\n")
    files = {ANN + "losses.py": one.right, BO + "losses.py": one.half}
    assert one.grade(files) == {"101": "unmarked", "102": "unmarked"}
    assert "out of 100, and the scores are out of 110" in one.refusal({}, sheet=canvas())
    one.adjust("id,problem,points\n101,manual,4\n")
    assert one.grade({}, sheet=canvas(maximum=110)) == {"101": 104, "102": "unmarked"}
    assert one.course.grades(one.out)["101"]["max_score"] == "110"


def test_canvas_gets_feedback_of_the_kind_that_it_will_name_it(one):
    cell = {"cell_type": "code", "source": one.right}
    notebook = json.dumps({"nbformat": 4, "cells": [cell]})
    one.grade({"7_101_501_losses.py": one.half, BO + "losses.ipynb": notebook}, "--final")
    pages = one.returned()
    script = pages["student_101_501_feedback.py"].decode()
    assert "50 / 100" in script and compile(script, "feedback", "exec").co_names == ()
    assert "100 / 100" in json.loads(pages["bo_102_502_feedback.ipynb"])["cells"][0]["source"]


# Lateness


MONDAY, THURSDAY = "Monday, 2 March 2026, 9:30 PM", "Thursday, 5 March 2026, 2:59 AM"
LATE_BY = "Submitted for grading - 2 days 3 hours late"
EXTENDED = "Submitted for grading - Extension granted until: Wednesday, 4 March 2026, 11:59 PM"


@pytest.mark.parametrize("due", ["2026-03-02T23:59:00", "2026-03-03T04:59:00Z"])
def test_moodles_worksheet_gives_lateness_extensions_and_drafts(one, due):
    one.set(f"{LATE}due = {due}\n")
    rows = {
        1: ("Submitted for grading", MONDAY, 100),
        2: (LATE_BY, THURSDAY, 70),
        3: (f'"{EXTENDED} - 3 hours late"', THURSDAY, 90),
        4: ("Submitted for grading", THURSDAY, 100),  # Moodle gave them another date.
        5: ("Draft (not submitted)", MONDAY, "draft"),
        6: ("Abgegeben - 2 Tage 3 Stunden zu spät", "Donnerstag, 5. März 2026, 02:59", 70),
        7: ("Palautettu - 2 päivää myöhässä", "torstai 5. maaliskuuta 2026, 02.59", "late"),
    }
    files = {f"S{n}_{n}_assignsubmission_file/losses.py": one.right for n in rows}
    assert "grading worksheet" in one.refusal(files)
    sheet = worksheet(*((n, f"S{n},{status}", at) for n, (status, at, _) in rows.items()))
    assert one.grade({}, sheet=sheet) == {str(n): row[2] for n, row in rows.items()}
    assert "Feedback comments" not in one.upload()[0]
    # The worksheet knows nothing of a later upload, and Moodle would skip a corrected grade.
    assert one.grade({"S1_1_assignsubmission_file/losses.py": one.half})["1"] == "late"
    one.settle("id,days_late\n1,0\n")
    assert [row[-1] == "-" for row in one.upload()[1:3]] == [False, True]


@pytest.mark.parametrize(
    ("due", "expected"),
    [
        ("2026-03-07T23:59:00", ["late", 80, 100]),  # North America's clocks go forward that night.
        ("2026-03-07T23:59:00-05:00", ["late", 80, 100]),
        ("2026-03-07T23:59:00+01:00", [80, 80, 100]),  # Europe's do three weeks later.
    ],
)
def test_lateness_is_held_where_a_change_of_the_clocks_decides_it(one, due, expected):
    one.set(f"{LATE}due = {due}\n")
    times = {"ann": "09-00-30", "bo": "09-12-00", "cy": "07-23-30"}
    files = {f"HW_{u}_attempt_2026-03-{at}-00_losses.py": one.right for u, at in times.items()}
    assert list(one.grade(files).values()) == expected
    assert one.settle("id,stands\nann,late\n")["ann"] == 80


def test_a_moodle_team_shares_its_lateness_and_keeps_a_members_reason_private(one):
    one.set(DUE)
    people = [(1, "Ann", "Red"), (2, "Bo", "Red"), (3, "Cy", "Default group")]
    rows = [(n, f"{name},{LATE_BY},{team}", THURSDAY) for n, name, team in people]
    sheet = worksheet(*rows, columns="Identifier,Full name,Status,Group,Grade,Maximum Grade")
    files = {
        f"{team}_assignsubmission_file/losses.py": one.right for team in ("Red_1", "Default group")
    }
    one.adjust("id,extension_days,problem,points,reason\nAnn,2,,,In hospital\nBo,,loss,0,\n")
    one.grade(files, "--final", sheet=sheet)
    assert [row[2] for row in one.upload()[1:]] == ["90", "45", "70"]
    assert "hospital" not in one.page("1")
    assert list(one.returned()) == ["Red_1_assignsubmission_file/feedback.html"]


def test_canvas_lateness_is_held_unless_the_same_work_came_in_time(one):
    one.set(DUE)
    late = "bo_LATE_102_502_losses.py"
    assert one.grade({ANN + "losses.py": one.right, late: one.right}) == {"101": 100, "102": "late"}
    (one.folder / f"in/{ANN}losses.py").rename(one.folder / "in/ann_LATE_101_509_losses.py")
    one.adjust("id,days_late\n102,1\n")
    assert one.grade({}) == {"101": 100, "102": 90}
    assert one.grade({late: one.half})["102"] == "changed"


@pytest.mark.parametrize(
    ("table", "name", "message"),
    [
        (DUE, "ann/losses.py", "nothing says when"),
        (DUE[:-1] + "Z", "1-9 - Ann - Mar 2, 2026 930 PM/losses.py", "no offset"),
        (LATE, "1-9 - Ann - Mar 2, 2026 930 PM/losses.py", "has no `due`"),
        (LATE + "extension_hours = { typo = 1 }", "ann/losses.py", 'no student has the id "typo"'),
    ],
)
def test_a_policy_that_cannot_be_applied_stops_the_command(one, table, name, message):
    one.set(table)
    assert message in one.refusal(
        {name: one.right, name.replace("nn", "l").replace("1-", "2-"): ""}
    )


@pytest.mark.parametrize(("deadline", "early"), [("2026-03-02T23:59:00+00:00", 100), ("", "late")])
def test_late_work_that_gradescope_did_not_count_is_held(one, deadline, early):
    one.set(LATE)
    counted = {"extra_data": {"late": {"days": 0, "deadline": deadline}}}
    records = {
        f"submission_{id_}": {
            ":submitters": [{":name": f"S{id_}", ":sid": str(id_)}],
            ":created_at": f"2026-03-0{day} 14:00:00 Z",
            ":results": results,
        }
        for id_, day, results in [(1, 1, counted), (2, 1, {}), (3, 4, {})]
    }
    files = {f"{name}/losses.py": one.right for name in records}
    files["submission_metadata.yml"] = json.dumps(records)
    assert one.grade(files) == {"1": 100, "2": early, "3": "late"}


def test_an_extension_takes_any_name_in_the_gradebook(one):
    one.set(DUE + 'extension_hours = { "ANN@x.edu" = 72, away = 1 }')
    sheet = (
        "Username,Last Name,First Name,Email,hw Points Grade,End-of-Line Indicator\n"
        "#ann,A,Ann,ann@x.edu,,#\n#away,B,Bo,bo@x.edu,,#\n"
    )
    files = {"1-9 - Ann A - Mar 4, 2026 930 PM/losses.py": one.right}
    assert one.grade(files, sheet=sheet) == {"1": 100}
    assert one.upload()[1] == ["#ann", "100", "#"]


def gradescope(sid="1", results=""):
    return (
        f"submission_1:\n  :submitters:\n  - :sid: '{sid}'\n    :email: ann@x.edu\n  :score: 50.0\n"
        f"  :created_at: 2026-03-04 10:00:00 Z\n  :results:\n    extra_data:\n{results}"
    )


def test_gradescopes_policies_hold_here_too(one):
    files = {"submission_1/losses.py": one.right}
    refused = gradescope(results="      attempts:\n        kept_from: x\n")
    assert one.grade(files | {"submission_metadata.yml": refused}, "--final") == {"1": 50}
    assert "mean over a batch" not in one.page("1")
    one.set(LATE + 'extension_hours = { "ann@x.edu" = 24 }')
    late = "      late:\n        deadline: '2026-03-02T12:00:00+00:00'\n        days: 2\n"
    assert one.grade({"submission_metadata.yml": gradescope(results=late)}) == {"1": 90}


# Work that may be there


def test_attempts_are_put_together_and_the_latest_file_that_counts_gives_the_time(one):
    add_questions(one.course.folder, "hw", DUE)
    work = {
        ("ann", 1, "helper.py"): one.right,
        ("ann", 2, "losses.py"): "from helper import *\n",
        ("ann", 9, "unused.png"): b"",
        ("bo", 1, "losses.py"): one.right,
        ("bo", 4, "answers.md"): ANSWERED,
    }
    one.adjust("id,problem,points\nbo,why,6\nbo,plot,4\n")
    files = {f"HW_{u}_attempt_2026-03-0{d}-09-30-00_{n}": text for (u, d, n), text in work.items()}
    assert one.grade(files) == {"ann": 100, "bo": 88}


def test_staff_add_what_could_not_be_read_or_came_by_email(one):
    one.set(LATE)
    files = {ANN + "work.7z": SEVEN_ZIP, BO + "code.pdf": "%PDF", "stray.py": one.half}
    held = {"101": "unreadable", "102": "unreadable", "stray.py": "unclear"}
    assert one.grade(files, sheet=canvas()) == held
    write_files(one.out, {"mail/ann/losses.py": one.right})
    rows = (
        "id,handin,days_late,stands,same_as\nAnn,mail/ann,{},,\n102,,,unreadable,\nstray.py,,,,Cy\n"
    )
    assert one.settle(rows.format(""))["101"] == "ungraded"
    assert one.grade({}) == {"101": "late", "102": 0, "stray.py": 50}
    assert one.settle(rows.format(1))["101"] == 90
    assert [row[-1] for row in one.upload()[1:]] == ["90", "0", "50"]
    (one.folder / "in/stray.py").unlink()
    one.adjust("id,handin,days_late\n103,mail/ann/losses.py,0\n")
    assert one.grade({})["103"] == 100
    assert one.grade({"cy_103_503_losses.py": one.half})["103"] == "changed"


def test_staff_are_told_who_gets_no_grade_or_no_page(one):
    one.grade({ANN + "losses.py": one.right, BO + "work.7z": SEVEN_ZIP}, "--final", sheet=canvas())
    assert "no place for the pages of Bo (102)" in (one.out / "report.html").read_text()
    assert one.settle("id,problem,points\nCy,total,0\n")["103"] == 0
    assert one.upload()[-1] == ["Cy", "103", "A", "0"]


def test_a_hand_in_that_the_gradebook_lacks_is_held(one):
    sheet = "Matrikel,hw\nA101,\nA102,\nA103,\n"
    files = {f"{id_}/losses.py": one.right for id_ in ("A101", "A102", "cy")}
    assert one.grade(files, sheet=sheet) == {"A101": 100, "A102": 100, "cy": "unmatched"}
    assert one.settle("id,same_as\ncy,A103\n")["cy"] == 100
    assert one.upload()[-1] == ["A103", "100"]


def test_an_answer_that_a_resubmission_leaves_out_goes_to_a_marker(one):
    add_questions(one.course.folder, "hw")
    one.grade({"ann/losses.py": one.right, "ann/answers.md": ANSWERED, "bo/losses.py": ""})
    assert one.grade({"ann/answers.md": STARTER})["ann"] == "unmarked"


# What staff decided


def test_points_do_not_outlive_the_work_or_undercut_a_voided_test(one):
    one.adjust(rows := "id,problem,points,stands,void\nann,gradient,5,,\nbo,gradient,5,,\n")
    assert one.grade({"ann.py": one.half, "bo.py": one.half}) == {"ann": 55, "bo": 55}
    assert one.grade({"ann.py": one.right}) == {"ann": "changed", "bo": 55}
    assert one.settle(rows := rows + "ann,,,changed,\n") == {"ann": 55, "bo": 55}
    assert one.grade({"ann.py": one.right + "# Again.\n"})["ann"] == "changed"
    assert one.settle(rows := rows + "ann,,,changed,\n")["ann"] == 55
    key = json.loads((one.out / "_grader/key.json").read_text())
    test = next(case["id"] for case in key["cases"] if case["problem"] == "gradient")
    assert one.settle(f"{rows},,,,{test}\n") == {"ann": 55, "bo": "changed"}


def test_an_override_follows_an_id_that_changes(one, decide):
    one.grade({"submission_1/losses.py": one.half, "submission_metadata.yml": gradescope("")})
    decide(one.out, ("override", "ann@x.edu", "gradient"), {"points": 40, "reason": "Nearly"})
    assert one.grade({"submission_metadata.yml": gradescope("7")}) == {"7": 90}


def test_an_override_that_has_lost_its_student_or_problem_holds_the_grade(one, decide):
    one.grade({"ann.py": one.half, "bo.py": one.right})
    decide(one.out, ("override", "ann", "gradient"), {"points": 40, "reason": "Nearly"})
    (one.folder / "in/ann.py").rename(one.folder / "in/7.py")
    assert one.grade({}) == {"7": "changed", "bo": 100}
    assert one.settle("id,same_as\nann,7\n") == {"7": 90, "bo": 100}
    for path in [one.config, *one.config.parent.rglob("test_*.py")]:
        path.write_text(path.read_text().replace('"gradient"', '"slope"'))
    assert one.grade({})["7"] == "changed"


def test_marks_follow_a_renamed_question_and_are_missed_when_they_go(one, decide):
    add_questions(one.course.folder, "hw")
    one.grade({"ann/losses.py": one.right, "ann/answers.md": ANSWERED, "bo/losses.py": ""})
    answers = json.loads((one.out / "students/ann/answers.json").read_text())["answers"]
    for question, answer in answers.items():
        decide(one.out, ("mark", question, answer["hash"]), {"award": "full"})
    edit(one.config, 'id = "why"', 'id = "reason"')
    edit(one.course.folder / "solutions/hw/answers.md", "QUESTION why", "QUESTION reason")
    (one.out / "marks").rename(one.out / "marks (1)")
    assert one.grade({})["ann"] == 110
    (one.out / "marks (1)").rename(one.folder / "elsewhere")
    assert "are gone" in one.refusal({})


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"adjustments.csv": "id,extension\nann,3\n"}, 'the column "extension" would not be read'),
        ({"adjustments (1).csv": ""}, "looks like adjustments"),
        ({"Adjustments.xlsx": ""}, "looks like adjustments"),
        ({"adjustments.csv": "id,stands\nann,yes\n"}, "takes the kind of a hold"),
        ({"students/list.txt": "Ours."}, "is not tensormark's"),
    ],
)
def test_what_staff_wrote_is_never_passed_over(one, files, message):
    write_files(one.out, files)
    assert message in one.refusal({"ann.py": one.right, "bo.py": one.right})


def test_staffs_own_files_are_moved_aside_and_a_shared_folder_stays_shared(one):
    write_files(one.out, {"grades.csv": "Ours."}).chmod(0o770)
    one.grade({"ann.py": one.right, "bo.py": one.right})
    (one.out / "grades.csv").write_text("Edited.")
    one.grade({})
    one.grade({})
    kept = sorted((one.out / "replaced").iterdir())
    assert [path.read_text() for path in kept] == ["Ours.", "Edited."]
    assert os.name != "posix" or all(path.stat().st_mode & 0o020 for path in one.out.rglob("*"))


# Secrets


def test_a_reason_is_shown_only_to_its_student(one):
    rows = "ann,,1,,,In hospital\nann,,,loss,5,Migraine\ncy,ann,,,,\nann,,,loss,,Try it again\n"
    one.adjust(f"id,partner_of,extension_days,problem,points,reason\n{rows}")
    assert one.grade({"ann.py": one.right, "bo.py": one.right}, "--final")["cy"] == 55
    for reason in ("In hospital", "Migraine", "Try it again"):
        assert reason in one.page("ann") and reason not in one.page("cy")


def test_without_guards_the_command_stops_until_staff_say_otherwise(one, monkeypatch):
    monkeypatch.delattr(os, "fork")
    files = {"ann.py": f"open({str(one.folder / 'ran')!r}, 'w')\n{one.right}", "bo.py": one.right}
    assert "--unguarded" in one.refusal(files) and not (one.folder / "ran").exists()
    assert one.grade({}, "--unguarded") == one.grade({}, "--regrade") == {"ann": 100, "bo": 100}


def test_a_user_of_its_own_is_guard_enough_only_for_private_folders(tmp_path):
    class Plain:
        carry_forward = False

    tmp_path.chmod(0o700)
    assert (Guard.USER,) in guarding.sufficient_guards(Plain, [tmp_path / "course"])
    assert guarding.sufficient_guards(Plain, [tmp_path.parents[-1]]) == [(Guard.FILES,)]


def test_a_scheduler_beyond_this_machine_needs_tls():
    """This only reads the addresses. It connects to nothing."""
    for address in ("tcp://127.0.0.1:1", "localhost:1", "tls://cluster.invalid:1"):
        guarding.require_private_scheduler(address)
    with pytest.raises(CourseError, match="tls://"):
        guarding.require_private_scheduler("tcp://cluster.invalid:1")
