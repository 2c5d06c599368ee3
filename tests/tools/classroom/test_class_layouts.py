"""Each platform's names, as a zip and unpacked. All of the people are made up."""

import os

import pytest

from helpers import write_files
from tensormark._support.errors import CourseError
from tensormark_tools._classroom.downloads.handins import folder_names
from tensormark_tools._classroom.downloads.items import open_download
from tensormark_tools._classroom.downloads.layouts import read_download


@pytest.fixture(params=["zip", "folder"])
def read(request, tmp_path, write_zip):
    def read_files(files):
        files = files if isinstance(files, dict) else dict.fromkeys(files, "")
        if request.param == "zip":
            download = write_zip(tmp_path / "download.zip", files)
        else:
            download = write_files(tmp_path / "in", {k: v.encode() for k, v in files.items()})
        with open_download(download) as root:
            return read_download(root, ["mlp.py"], "mlp", "download")

    return read_files


def work(found):
    return {
        student.id: sorted(name or item.name for name, item in handin.attempts[0].items)
        for handin in found.handins
        for student in handin.students
    }


def times(found):
    return {one.students[0].id: [at.submitted for at in one.attempts] for one in found.handins}


def test_canvas(read):
    found = read(
        [
            "doejane_1001_50001_mlp.py",
            "doejane_1001_50009_mlp-1.py",
            "doejane_1001_50002_notes-1.txt",
            "doejane_LATE_1002_50003_2024_10_mlp.py",
            "team_7_1003_50004_hw.zip",
            "müllerzoë_LATE_1004_link.html",
            "LATE_anon_aB3x9_50005_mlp.py",
            "rubric.pdf",
            "__MACOSX/._rubric.pdf",
        ]
    )
    assert found.platform == "Canvas"
    assert work(found) == {
        "1001": ["mlp.py", "notes-1.txt"],
        "1002": ["2024_10_mlp.py"],
        "1003": ["hw.zip"],
        "1004": ["link.html"],
        "aB3x9": ["mlp.py"],
    }
    assert [one.students[0].id for one in found.handins if one.late] == ["1002", "1004", "aB3x9"]
    assert found.superseded == ["doejane_1001_50001_mlp.py"]
    assert found.unassigned == ["rubric.pdf"]


def test_moodle(read):
    found = read(
        [
            "hw/Zoë Müller_31_assignsubmission_file_/mlp.py",
            "hw/Zoë Müller_31_assignsubmission_onlinetext_/onlinetext.html",
            "hw/Al_Bo_32_assignsubmission_file/src/mlp.py",
            "hw/Participant_33_assignsubmission_file_1_2_mlp.py",
            "hw/stray.py",
            "readme.txt",
        ]
    )
    assert found.platform == "Moodle"
    assert [(one.id, one.name) for one in found.students] == [
        ("31", "Zoë Müller"),
        ("32", "Al_Bo"),
        ("33", "Participant"),
        ("stray.py", ""),
    ]
    assert len(work(found)["31"]) == 2 and work(found)["33"] == ["1_2_mlp.py"]
    assert found.unassigned == ["readme.txt"] and found.handins[3].doubts


@pytest.mark.parametrize("receipt", ["Name: Jane Doe (j_doe)\r\nAssignment: HW_1\r\n", ""])
def test_blackboard(read, receipt):
    found = read(
        {
            "HW_1 Nets_j_doe_attempt_2026-03-01-10-00-00_old.py": "",
            "HW_1 Nets_j_doe_attempt_2026-03-02-09-30-00_mlp.py": "",
            "HW_1 Nets_j_doe_attempt_2026-03-02-09-30-00.txt": receipt,
            "HW_1 Nets_j_doe_attempt_2026-03-03-08-00-00.txt": "",
            "HW_1 Nets_kim_poging_2026-03-01-11-00-00_my_mlp.py": "",
            "HW_1 Nets_lee_attempt_2026-03-01-12-00-00.txt": "",
        }
    )
    assert found.platform == "Blackboard"
    assert work(found) == {"j_doe": ["mlp.py"], "kim": ["my_mlp.py"], "lee": []}
    assert found.students[0].name == ("Jane Doe" if receipt else "")
    assert times(found)["j_doe"] == ["2026-03-02 09:30:00", "2026-03-01 10:00:00"]


def test_brightspace(read):
    found = read(
        [
            "7-90 - Jo Ann-Lee - Mar 9, 2026 1205 AM/mlp.py",
            "7-90 - Jo Ann-Lee - Mar 9, 2026 1205 PM/mlp.py",
            "7-90 - Jo Ann-Lee - Mar 9, 2026 9:30 AM/mlp.py",
            "7-90 - Jo Ann-Lee - Feb 28, 2026 1130 PM/mlp.py",
            "8-90 - Al - Dec 31, 2025 610 PM - mlp.py",
            "8-90 - Al - Jan 1, 2026 6_10 PM - mlp - Mar 2, 2026 - final.py",
            "8-90 - Al - Jan 1, 2026 6_10 PM - util.py",
            "9-90 - Group 2026 - Bo Roe - 2 mars 2026 21h30 - mlp.py",
            "index.html",
        ]
    )
    assert (found.platform, found.unassigned) == ("Brightspace", [])
    assert [one.name for one in found.students] == ["Jo Ann-Lee", "Al", "Group 2026 - Bo Roe"]
    assert work(found)["8"] == ["mlp - Mar 2, 2026 - final.py", "util.py"]
    assert times(found)["7"] == [
        "2026-03-09 12:05",
        "2026-03-09 09:30",
        "2026-03-09 00:05",
        "2026-02-28 23:30",
    ]


@pytest.mark.parametrize(
    "name",
    [
        "परीक्षा_12_50001_mlp.py",
        "rene\u0301e_12_50001_mlp.py",
        "roe_12_50001_mlp.py~",
        ". Lee_12_assignsubmission_file/mlp.py",
    ],
)
def test_odd_names_keep_their_student(read, name):
    assert list(work(read([name, f"._{name}"]))) == ["12"]


def test_anonymous_canvas(read):
    assert read(["anon_aB3x9_50005_mlp.py", "LATE_anon_77123_50006_mlp.py"]).anonymous
    assert not read(["doe_1001_50005_mlp.py"]).anonymous


METADATA = """\
---
submission_1:
  :submitters:
  - :name: Zoë Müller
    :sid: 00123
    :email: zoe@example.edu
  - :name: No
    :sid:
    :email: no@example.edu
  :created_at: &1 2026-12-05 12:00:00.000000000 -08:00
  :results:
    output: |+
      \x1b[31m: not [yaml
      ...

    tests:
    - name: One
      extra_data:
        late:
          percent: 99
    extra_data:
      faults: *2
      late:
        days: 1
        percent: 12.5
...
submission_2:
  :results: !ruby/hash:Results
    extra_data:
      attempts:
        free:
        - '2026-12-05T12:00:00+00:00'
        kept_from: '2026-12-04T12:00:00+00:00'
  :history:
  - :created_at: *1
    :submitters: []
  :submitters:
  - {":name": Typo, ":sid": '7', ":email": a@example.edu}
submission_3:
  :submitters:
  - {":name": Other, ":sid": 7, ":email": b@example.edu}
submission_5:
  :submitters:
  - {":name": Zoë Müller, ":sid": '00123', ":email": zoe@example.edu}
  :created_at: 2026-12-05 19:00:00.000000000 Z
"""


def test_gradescope(read):
    files = {f"assignment_9_export/submission_{number}/mlp.py": "" for number in (1, 2, 4, 5)}
    found = read(files | {"assignment_9_export/submission_metadata.yml": METADATA})
    assert found.platform == "Gradescope"
    assert work(found) == {
        "00123": ["submission_1"],
        "no@example.edu": ["submission_1"],
        "a@example.edu": ["submission_2"],
        "b@example.edu": [],
        "submission_4": ["submission_4"],
    }
    group = found.handins[0]
    assert [one.name for one in group.students] == ["Zoë Müller", "No"]
    assert (group.group, times(found)["00123"]) == ("submission_1", ["2026-12-05 12:00:00-08:00"])
    assert [one.late_percent for one in found.handins] == [12.5, 0, 0, 0]
    assert [one.id for one in found.handins if one.is_refused] == ["a@example.edu"]
    assert [one.id for one in found.handins if one.doubts] == ["submission_4"]
    assert found.superseded == ["assignment_9_export/submission_5"]


@pytest.mark.parametrize(
    ("files", "ids", "unassigned"),
    [
        (["a/mlp.py", "b.zip", "c.ipynb", "x.csv", "mlp.py"], ["a", "b", "c"], ["mlp.py", "x.csv"]),
        (["a.py", "a.pdf", "b.7z", "c.docx", "README.md"], ["a", "b", "c"], ["README.md"]),
        (["a/mlp.py", "b/mlp.py", "c.rar", "b.pdf", "rubric.pdf"], ["a", "b", "c"], ["rubric.pdf"]),
        ([f"{id_}/{name}.zip" for id_ in "ab" for name in ("code", "data")], ["a", "b"], []),
        (["all/hw/a/mlp.py", "all/hw/b/src/mlp.py", "x.txt"], ["a", "b"], ["x.txt"]),
        ([f"{id_}/hw_{id_}{end}" for id_ in "ab" for end in (".zip", "/mlp.py")], ["a", "b"], []),
        (["a/mlp.py", "a/run_10_32_x.png", "a/run_20_32_x.png", "b/mlp.py"], ["a", "b"], []),
        (["all/a.zip", "all/b.tar.gz"], ["a", "b"], []),
        (["a/mlp.py", "a/util.py", "a/plot.py"], ["a"], []),
        (["a/src/mlp.py", "a/tests/test_it.py"], ["a"], []),
        (["a/mlp.py", "b/mlp.py", "run_2026_10_log.txt"], ["a", "b"], ["run_2026_10_log.txt"]),
        (["a_2026_10_hw.zip", "b_2026_10_hw.zip"], ["a_2026_10_hw", "b_2026_10_hw"], []),
        (["a/doe_1001_50001_mlp.py", "b/mlp.py"], ["a", "b"], []),
    ],
)
def test_folder_per_student(read, files, ids, unassigned):
    found = read(files)
    assert (list(work(found)), found.unassigned) == (ids, unassigned)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (["mlp.py", "util.py", "tests/test_mlp.py"], "looks like one submission"),
        (["syllabus.pdf"], "holds no submissions"),
        ({"submission_metadata.yml": "a: [", "submission_1/mlp.py": ""}, "is damaged"),
        (["a_mlp.py", "a_util.py", "b_mlp.py"], "seem to be one student's"),
        (["am/a/mlp.py", "am/b/mlp.py", "pm/c.zip", "pm/d.zip"], "am holds a and b"),
        (["am/a_11_501_mlp.py", "am/b_12_502_mlp.py", "pm/x"], "am is a download from Canvas"),
        ([f"{n}_3_assignsubmission_file/mlp.py" for n in "AB"], "both have the number 3"),
        (["7-90 - A - May 2, 2026 930 PM/x", "7-91 - A - May 2, 2026 930 PM/x"], "90 and 91"),
        ([f"7-90 - A - 2 {month} 2026 21h30/x" for month in ("mai", "août")], "not understood"),
    ],
)
def test_what_is_no_class(read, files, message):
    with pytest.raises(CourseError, match=message):
        read(files)


def test_other_assignments_folders_are_not_graded(read):
    folders = ["a/mlp", "a/warmup", "b/warmup", "c/mlp-main"]
    found = read([f"submitted/{folder}/mlp.py" for folder in folders])
    assert work(found) == {"a": ["mlp"], "b": [], "c": ["c"]}


def test_students_who_may_have_merged_or_split_are_named(read):
    found = read(["a.zip", "a (1).zip", "b/x/mlp.py", "b/y/mlp.py"])
    alike = ["a (1) and a may be one student"]
    assert [one.doubts for one in found.handins] == [alike, alike, ["b holds x and y"]]


def test_folder_names_are_safe_and_distinct():
    plain = ["1001", "a@example.edu", "José García"]
    odd = ["ann", "Ann", "../x", "..", "a/b", "a_b", "a\\b", "NUL", "con.txt", "x.", "é" * 300]
    names = folder_names([*plain, *odd, "\u00e9", "e\u0301"])
    assert [names[id_] for id_ in plain] == plain
    assert len({name.casefold() for name in names.values()}) == len(names)
    for name in names.values():
        assert os.path.basename(name) == name.strip(". ") and len(name.encode()) < 255
        assert "\\" not in name and name.partition(".")[0].lower() not in ("nul", "con")
