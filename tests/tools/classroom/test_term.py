"""A term of made-up students: its roster, late days and totals."""

import csv
import math
import random
import re
import shutil
from fractions import Fraction

import pytest

from helpers import edit, guide_blocks, run, run_script, write_files
from tensormark import CourseError
from tensormark_tools._classroom.outputs.publishing import update_class
from tensormark_tools._classroom.people.term import read_term
from tensormark_tools._term.updating import update_term

ROSTER = "id,name,email,username,github\n" + "".join(
    f"{n},{user.title()} X,{user}@x.edu,{user},{user}-gh\n"
    for n, user in enumerate(["ann", "bo", "cy", "di"], 1001)
)
IDS = {"ann": "1001", "bo": "1002", "cy": "1003", "di": "1004"}
NAMES = ["a", "b", "c"]
LATE = "\n[late]\npercent_per_day = 10\n"


def term_file(top="", weights=(1, 1, 1), students=""):
    tables = (
        f'[[assignments]]\nname = "{n}"\nweight = {w}\n'
        for n, w in zip(NAMES, weights, strict=True)
    )
    return f"format = 1\n{top}\n{''.join(tables)}{students}"


def totals(term, **options):
    update_term(term, **options)
    with (term / "grades.csv").open(encoding="utf-8-sig", newline="") as stream:
        return {row["id"]: row for row in csv.DictReader(stream)}


@pytest.fixture(scope="module")
def course(class_course, tmp_path_factory):
    course = class_course.copy(tmp_path_factory.mktemp("late") / "course")
    config = course.folder / "assignments/hw/assignment.toml"
    config.write_text(config.read_text() + LATE)
    return course


@pytest.fixture(scope="module")
def graded(course, tmp_path_factory):
    """A class with no term. Ann has 100, Bo 50 and Cy 100, and Di handed in nothing."""
    top = tmp_path_factory.mktemp("graded")
    work = {"ann.py": course.right, "bo.py": course.halved, "cy.py": course.right}
    course.grade_class(write_files(top / "in", work), top / "out")
    return top / "out"


@pytest.fixture
def term(tmp_path):
    return write_files(tmp_path / "term", {"roster.csv": ROSTER, "term.toml": term_file()})


def expected_totals(case, graded_names):
    """The rules of docs/reference/terms.md, written again from that page alone."""
    found = {}
    for user, id_ in IDS.items():
        left, used, shares = case["budget"] + case["extra"].get(user, 0), 0, []
        for name, weight in zip(NAMES, case["weights"], strict=True):
            if name not in graded_names or (user, name) in case["excused"]:
                continue
            owner = "bo" if user == "di" and name in case["partnered"] else user
            score = Fraction({"ann": 100, "bo": 50, "cy": 100, "di": 0}[owner])
            sharers = ("bo", "di") if owner == "bo" and name in case["partnered"] else (user,)
            granted = max(case["extensions"].get((one, name), 0) for one in sharers)
            days = max(case["days"].get((owner, name), 0) - granted, 0)
            spent = min(days, case["cap"], left) if score else 0
            left, used = left - spent, used + spent
            shares.append((score * (10 - (days - spent)) / 10, -weight))
        kept = sorted(shares)[min(case["drop"], max(len(shares) - 1, 0)) :]
        total = sum(s * w for s, w in kept) / sum(w for _, w in kept) if kept else None
        found[id_] = used, total and math.floor(total * 100 + Fraction(1, 2)) / 100
    return found


@pytest.mark.parametrize("seed", range(12))
def test_totals_agree_with_a_model_in_whatever_order_assignments_are_graded(graded, term, seed):
    rng = random.Random(seed)
    pairs = [(user, name) for user in IDS for name in NAMES]
    case = {
        **{"budget": rng.randrange(5), "cap": rng.randrange(1, 4), "drop": rng.randrange(3)},
        "weights": [rng.randrange(1, 4) for _ in NAMES],
        "extra": {rng.choice(list(IDS)): 2},
        "excused": rng.sample(pairs, 2),
        "partnered": rng.sample(NAMES, 2),
        "days": {pair: rng.randrange(5) for pair in pairs if pair[0] != "di"},
        "extensions": {},
    }
    top = "drop_lowest = {drop}\n[late_days]\nbudget = {budget}\nper_assignment = {cap}".format(
        **case
    )
    students = "".join(
        f'[[students]]\nid = "{user}@x.edu"\nextra_late_days = {case["extra"].get(user, 0)}\n'
        f"excused = {[name for one, name in case['excused'] if one == user]}\n"
        for user in IDS
    )
    write_files(term, {"term.toml": term_file(top, case["weights"], students)})

    def adjust(name):
        rows = [f"{u},{days},," for (u, n), days in case["days"].items() if n == name]
        rows += [f"{IDS[u]},,{days}," for (u, n), days in case["extensions"].items() if n == name]
        rows += ["Di X,,,bo-gh"] if name in case["partnered"] else []
        text = "\n".join(["id,days_late,extension_days,partner_of", *rows])
        write_files(term / name, {"adjustments.csv": text})

    done = []
    for name in rng.sample(NAMES, 3):
        shutil.copytree(graded, term / name)
        adjust(name)
        done.append(name)
        if rng.random() < 0.5:
            update_class(term / name)
        case["extensions"][rng.choice(list(IDS)), earlier := rng.choice(done)] = rng.randrange(1, 3)
        adjust(earlier)
        rows = totals(term).items()
        found = {
            i: (int(r["late_days_used"]), float(r["total"]) if r["total"] else None)
            for i, r in rows
        }
        assert found == expected_totals(case, done)


def test_an_unknown_lateness_holds_only_what_depends_on_it(course, term, tmp_path):
    write_files(term, {"term.toml": term_file("[late_days]\nbudget = 2")})
    files = {f"{who}_losses.py": course.right for who in ("annx_LATE_7_71", "box_LATE_8_81")}
    for name in "ba":
        course.grade_class(write_files(tmp_path / "in", files), term / name, "--final")
    write_files(term, {"b/adjustments.csv": "id,days_late\nann,1\nbo,0\n"})
    ann, bo, cy, _ = totals(term).values()
    assert (ann["b"], bo["b"], bo["total"], cy["total"]) == ("", "100", "", "0")
    assert "b: late_days" in ann["held"]
    write_files(term, {"a/adjustments.csv": "id,days_late\nann,1\nbo,3\n"})
    update_class(term / "a")  # This alone brings the later assignment up to date.
    assert course.scores(term / "b") == {"7": "100", "8": "100"}
    assert [row["total"] for row in totals(term).values()] == ["100", "95", "0", "0"]


def test_a_stranger_is_held_and_so_is_whoever_it_could_be(graded, term):
    shutil.copytree(graded, term / "a")
    edit(term / "roster.csv", "cy@x.edu,cy,", "cy@x.edu,cyrus,")
    assert [row["total"] for row in totals(term).values()] == ["100", "50", "", ""]
    write_files(term, {"term.toml": term_file(students='[[students]]\nid = 1003\nnames = ["cy"]')})
    assert [row["total"] for row in totals(term).values()] == ["100", "50", "100", "0"]
    edit(term / "roster.csv", "di-gh", "ann")
    assert "it could be Ann X (1001) or Di X (1004)" in update_class(term / "a").students[0].held[0]


def test_a_download_that_lacks_an_earlier_hand_in_gives_nobody_0(course, graded, term, tmp_path):
    shutil.copytree(graded, term / "a")
    files = {"ann.py": course.right, "di.py": course.right}
    course.grade_class(write_files(tmp_path / "in", files), term / "a")
    write_files(term, {"a/adjustments.csv": "id,absent\ncy,yes\n"})
    assert [row["total"] for row in totals(term).values()] == ["100", "", "0", "100"]


def test_students_join_and_leave_and_an_accommodation_holds_all_term(graded, term):
    students = (
        '[[students]]\nid = "cy"\nleft = true\n[[students]]\nid = "di"\njoined = "b"\n'
        '[[students]]\nid = "Ann X"\nextension_hours = 24\n'
    )
    roster = re.sub("1003.*\n", "", ROSTER)
    write_files(term, {"term.toml": term_file(students=students), "roster.csv": roster})
    for name in "ab":
        shutil.copytree(graded, term / name)
        write_files(term / name, {"adjustments.csv": "id,days_late\nann,2\n"})
    found = {id_: [row[name] for name in ("a", "b", "total")] for id_, row in totals(term).items()}
    assert found == {"1001": ["90"] * 3, "1002": ["50"] * 3, "1004": ["EX", "0", "0"]}
    report = (term / "report.html").read_text()
    assert "left out of the totals: c." in report and "handed in nothing for b" in report


def test_a_platforms_numbers_are_nobodys_ids_and_a_team_has_its_members(course, term, tmp_path):
    roster = "id,name,group\n1,Ann X,\n2,Bo X,Red\n3,Cy X,Red\n"
    work = {"Ann X_2": course.halved, "Red_1": course.right}
    files = {f"{who}_assignsubmission_file/losses.py": text for who, text in work.items()}
    write_files(term, {"roster.csv": roster})
    course.grade_class(write_files(tmp_path / "in", files), term / "a")
    assert [row["total"] for row in totals(term).values()] == ["50", "100", "100"]


def test_the_totals_go_to_a_gradebook_that_keeps_what_staff_typed(graded, term, tmp_path):
    shutil.copytree(graded, term / "a")
    sheet = "Student,ID,SIS Login ID,Section,a (1),Term total (2)\nPoints Possible,,,,9,10\n"
    sheet += '"X, Ann",7,ann@x.edu,A,3,\n"X, Bo",8,bo@x.edu,A,3,8\n'
    export = write_files(tmp_path, {"export.csv": sheet}) / "export.csv"
    with pytest.raises(CourseError, match="--points scaled"):
        update_term(term, export)
    assert "Bo X (1002): 8, and 5 here" in update_term(term, export, points="scaled")
    upload = 'Student,ID,SIS Login ID,Section,Term total (2)\n"X, Ann",7,ann@x.edu,A,10\n'
    assert (term / "gradebook.csv").read_text() == upload
    write_files(term, {"roster.csv": sheet})  # The export serves as a roster too.
    assert list(read_term(term).roster.people) == ["7", "8"]


@pytest.mark.parametrize(
    ("cells", "is_filled"),
    [(["0"], True), (["0", "0"], True), (["", "0"], False), (["0", "100", "0"], False)],
)
def test_a_total_of_0_is_kept_if_staff_typed_it_after_an_upload(
    graded, term, tmp_path, cells, is_filled
):
    def upload(heading, cell, **options):
        sheet = f"Student,ID,SIS Login ID,{heading}\nAnn X,7,ann@x.edu,{cell}\nNew X,9,,\n"
        update_term(term, write_files(tmp_path, {"export.csv": sheet}) / "export.csv", **options)
        return (term / "gradebook.csv").read_text().splitlines()[1:]

    shutil.copytree(graded, term / "a")
    filled = ["Ann X,7,ann@x.edu,100"]
    uploads = [upload("Term total (2)", cell) for cell in cells]
    assert uploads[-1] == (filled if is_filled else [])
    assert upload("Course (3)", "0", column="Course") == filled


def test_lateness_by_the_hour_is_left_to_the_term_and_charged_once(class_course, term, tmp_path):
    course = class_course.copy(tmp_path / "course")
    config = course.folder / "assignments/hw/assignment.toml"
    config.write_text(config.read_text() + "\n[late]\npercent_per_hour = 2\nleft_to_term = true\n")
    metadata = (
        "submission_1:\n  :submitters:\n  - :email: ann@x.edu\n"
        "  :created_at: 2026-03-03 16:30:00 Z\n"
        "  :results:\n    extra_data:\n      late:\n        deadline: '2026-03-02T12:00:00+00:00'\n"
        "        days: 2\n        percent: 0\n"
    )
    files = {"submission_metadata.yml": metadata, "submission_1/losses.py": course.right}
    write_files(term, {"term.toml": term_file("[late_days]\nbudget = 1")})
    course.grade_class(write_files(tmp_path / "in", files), term / "a")
    assert totals(term)["1001"]["a"] == "90"


def test_clones_are_matched_and_timed_without_their_hooks_or_settings(class_course, term, tmp_path):
    course, ran = class_course.copy(tmp_path / "course"), tmp_path / "ran"
    config = course.folder / "assignments/hw/assignment.toml"
    config.write_text(f"{config.read_text()}{LATE}due = 2026-03-02T12:00:00-05:00\n")
    for user, day in ("ann", 2), ("bo", 4), ("cy", 2), ("not-di", 2):
        clone = write_files(tmp_path / f"in/nn-hw-{user}-gh", {"losses.py": course.right})
        who = "-c", "user.name=A", "-c", "user.email=a@example.edu"
        for command in ["init"], ["add", "."], [*who, "commit", "-m", "Done"], ["gc"]:
            date = {"GIT_COMMITTER_DATE": f"2026-03-0{day}T17:30:00+01:00"}
            assert run("git", *command, cwd=clone, env=date).returncode == 0
        with (clone / ".git/config").open("a") as settings:
            settings.write(f"[core]\nfsmonitor = touch {ran}\npager = touch {ran}\n[broken\n")
    (tmp_path / "in/nn-hw-cy-gh/.git/HEAD").write_text("ref: refs/../../x")
    course.grade_class(tmp_path / "in", term / "a")
    ann, bo, cy, other = course.grades(term / "a").values()
    assert (ann["name"], ann["score"], bo["score"], len(bo["commit"])) == ("Ann X", "100", "80", 40)
    assert "which claims 2026-03-04 17:30:00+01:00" in bo["adjustments"]
    assert cy["held"].startswith("late") and other["held"].startswith("unmatched")
    assert not ran.exists()


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        ("term.toml", 'name = "b"\nweight = 1', 'name = "b"\nweight = -1', "line 8: weight should"),
        ("term.toml", 'name = "c"', 'nam = "c"', "line 10: nam is no key"),
        ("term.toml", 'name = "c"', 'name = "A"', 'line 10: "A" is listed twice'),
        ("term.toml", 'name = "a"', 'name = "z"', 'has no assignment "a"'),
        ("term.toml", "format = 1", "format = 2", "line 1: format should be 1"),
        ("term.toml", 'name = "b"', "name = b", "line 7"),
        ("term.toml", "\n\n", '\nstudents = [{ id = "zed" }]\n', 'line 2: "zed" is not on the'),
        ("roster.csv", "1002", "01001", 'line 3: "01001" is on line 2 too'),
        ("roster.csv", "1001", "", 'line 2: its "id" is empty'),
        ("roster.csv", "di-gh", "di-gh\n4 students", 'line 6: "4 students" is no student'),
        ("roster.csv", "1002", "1.2E+11", "line 3: a spreadsheet rounded"),
    ],
)
def test_a_fault_is_named_by_its_line_and_nothing_is_written(graded, term, file, old, new, message):
    shutil.copytree(graded, term / "a")
    edit(term / file, old, new)
    with pytest.raises(CourseError, match=message):
        update_term(term)
    assert not (term / "grades.csv").exists()


@pytest.mark.slow
def test_the_guides_term_runs(tmp_path):
    result = run_script("".join(guide_blocks("a-whole-term.md", "sh")), tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    for shown in guide_blocks("a-whole-term.md", "text"):
        assert shown in result.stdout
    assert "keep your earlier, better score" in (tmp_path / "term/hw3/grades.csv").read_text()
