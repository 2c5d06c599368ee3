"""`build` ships only what is listed, the same way each time, and fails closed."""

import shutil
import zipfile

import pytest

from helpers import edit, tensormark, write_files
from tensormark._support.errors import CourseError
from tensormark_tools._build.leaks import find_solutions
from tensormark_tools._build.release import make_release, write_release
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.source import read_source

SOLUTION_LINE = "return float(np.mean((predictions - targets) ** 2))"
CONFIG, HANDOUT = "assignments/demo/assignment.toml", "assignments/demo/README.md"


def build(course):
    return write_release(make_release(Layout(course, "demo")), course / "dist")


def contents(archive):
    with zipfile.ZipFile(archive) as opened:
        return {name: opened.read(name) for name in opened.namelist()}


def test_zips_are_the_same_from_another_folder_with_crlf_and_stray_files(course, tmp_path):
    other = shutil.copytree(course, tmp_path / "DL (Fall) [v2]" / "Zoë O'Test")
    for path in (path for path in other.rglob("*") if path.is_file()):
        path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    strays = ["solutions/demo/losses.py~", "solutions/demo/scratch.py", "assignments/demo/a.ipynb"]
    strays += ["assignments/demo/tests/test_losses.py.bak", "assignments/demo/data/notes.txt"]
    strays += ["assignments/demo/tests/__pycache__/losses.pyc", "assignments/demo/tests/a copy.py"]
    write_files(other, dict.fromkeys(strays, SOLUTION_LINE))
    assert [path.read_bytes() for path in build(course)] == [p.read_bytes() for p in build(other)]


def test_students_get_nothing_of_the_hidden_tests(course):
    student, autograder = map(contents, build(course))
    assert "tests/hidden/test_other_batches.py" in autograder
    for secret in (b"test_other_batches", b"test_loss_sizes", b"any batch size"):
        assert any(secret in content for content in autograder.values())
        assert not any(secret in content for content in student.values())


def test_a_failed_build_leaves_the_previous_release(course):
    before = [path.read_bytes() for path in (*build(course), course / "starter/demo/losses.py")]
    edit(course / "solutions/demo/losses.py", "# BEGIN SOLUTION", "# BEGIN SOLUTOIN")
    result = tensormark("build", "--course", course)
    assert result.returncode == 2
    assert "losses.py, line 8" in result.stderr
    names = ("dist/demo/student.zip", "dist/demo/autograder.zip", "starter/demo/losses.py")
    assert [(course / name).read_bytes() for name in names] == before


@pytest.mark.parametrize(
    ("file", "old", "new", "message"),
    [
        (HANDOUT, "Fill in", f"`{SOLUTION_LINE.replace(' ', '  ')}`", "README.md, line 3, repeats"),
        (HANDOUT, "Fill in", "# BEGIN SOLUTION", "has a solution marker"),
        ("solutions/demo/losses.py", "return 2 *", "return 3 *", "does not get full marks"),
        (
            "solutions/demo/losses.py",
            "import numpy as np",
            "import numpy as np, nope",
            "import cleanly",
        ),
        (
            "solutions/demo/mistakes/sum_for_mean.py",
            "def squared_error",
            "def other",
            "replaces nothing",
        ),
        (CONFIG, "title =", "titel =", 'titel: unknown key .did you mean "title"'),
        (CONFIG, "points = 50", 'points = "50"', r"problems\[1\].points: should be a valid number"),
        (CONFIG, "points = 50", "points = 0.005", "at most two decimals"),
        (CONFIG, "points = 50", "points = 50\nfiles = []", "belongs elsewhere"),
        (CONFIG, "format = 1", "format = 2", "format: this tensormark reads format 1, not 2"),
        (CONFIG, "format = 1", "format =", "not valid TOML.*line 1"),
        (CONFIG, '"losses.py"', '"loses.py"', "files: there is no file"),
        (CONFIG, '"losses.py"', '"random.py"', "Python itself uses"),
        (CONFIG, 'needs = ["loss"]', 'needs = ["los"]', 'needs: "los" is not an earlier problem'),
        (CONFIG, 'id = "gradient"', 'id = "loss"', "is used twice"),
        (CONFIG, '"losses.squared_error"', '"losses.error"', "covers: .* has no solution region"),
        (CONFIG, "files =", 'supplied = ["losses.py"]\nfiles =', "would ship solved"),
        (
            CONFIG,
            "files =",
            'data = ["../../../solutions/*"]\nfiles =',
            "should be a relative path",
        ),
        (CONFIG, "files =", 'data = ["*.txt"]\nfiles =', "matches no file"),
        (CONFIG, "files =", 'preload = ["nope"]\nfiles =', "needs nope, which cannot be imported"),
        (
            CONFIG,
            "[[problems]]",
            "[limits]\ncpu_secs = 1\n[[problems]]",
            'did you mean "cpu_seconds"',
        ),
    ],
)
def test_a_slip_stops_the_build_with_its_cause(course, file, old, new, message):
    edit(course / file, old, new)
    with pytest.raises(CourseError, match=message):
        build(course)
    assert not (course / "dist").exists()
    assert not (course / "starter").exists()


def test_a_solution_in_a_supplied_file_ships_only_if_declared_no_secret(course):
    helper = f"def again(np, predictions, targets):\n    {SOLUTION_LINE}"
    write_files(course, {"solutions/demo/extra.py": helper})
    edit(course / CONFIG, "files =", 'supplied = ["extra.py"]\nfiles =')
    with pytest.raises(CourseError, match=r"extra\.py, line 2, repeats the solution in losses\.py"):
        build(course)
    edit(course / CONFIG, "files =", f'not_secret = ["{SOLUTION_LINE}"]\nfiles =')
    assert "extra.py" in contents(build(course)[0])


def test_a_hidden_test_copied_into_the_public_folder_stops_the_build(course):
    tests = course / "assignments/demo/tests"
    shutil.copy(tests / "hidden/test_other_batches.py", tests / "test_copy.py")
    with pytest.raises(CourseError, match="test_loss_sizes in tests/hidden/"):
        build(course)


def test_several_assignments_are_built_all_or_none(course):
    tensormark("new", "second", cwd=course)
    edit(course / "assignments/second/assignment.toml", "format = 1", "format = 9")
    failed = tensormark("build", cwd=course)
    assert (failed.returncode, failed.stderr.count("\n")) == (2, 1)
    assert not (course / "dist").exists()
    edit(course / "assignments/second/assignment.toml", "format = 9", "format = 1")
    assert tensormark("build", cwd=course).returncode == 0
    together = [path.read_bytes() for path in sorted((course / "dist/demo").iterdir())]
    assert together == [path.read_bytes() for path in sorted(build(course))]
    assert (course / "dist/second/student.zip").is_file()


@pytest.mark.parametrize(
    ("marker", "encoding"),
    [
        ("<!-- BEGIN SOLUTION -->", "utf-8"),
        ("Why? <!-- begin solution --> Because.", "utf-8"),
        ("[//]: # (Begin Solution)", "utf-16"),
        ("% BEGN SOLUTION", "cp1252"),
        ("\\begin{solution}", "utf-8"),
        ("/* solution start */", "utf-16-be"),
        ("-- Start of answer", "utf-32"),
        ("REM BEGIN_SOLUTION", "utf-8-sig"),
    ],
)
def test_a_marker_in_any_shipped_file_is_a_leak(course, marker, encoding):
    files = {"data/notes.txt": f"Café\r\n{marker}\r\n".encode(encoding)}
    leaks = find_solutions(read_source(Layout(course, "demo")), files)
    assert leaks == [
        "data/notes.txt, line 2, has a solution marker, but only `files` are stripped."
    ]


def test_prose_is_not_taken_for_a_marker(course):
    prose = "# Starting your solution\n## The answer\nwe end solutions\n-- in the end , an answer\n"
    assert find_solutions(read_source(Layout(course, "demo")), {"README.md": prose.encode()}) == []


def test_an_answer_in_the_handout_stops_the_build(course):
    edit(course / HANDOUT, "Fill in", "<!-- BEGIN SOLUTION -->\nBecause.\n<!-- END SOLUTION -->\n")
    with pytest.raises(CourseError, match=r"README\.md, line 3, has a solution marker"):
        build(course)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_settings_read_the_same_however_windows_saved_them(course, encoding):
    text = (course / CONFIG).read_text().replace('title = "', 'title = "Größe, café: ', 1)
    (course / CONFIG).write_bytes(text.encode())
    clean = read_source(Layout(course, "demo")).config
    (course / CONFIG).write_bytes(text.replace("\n", "\r\n").encode(encoding))
    source = read_source(Layout(course, "demo"))
    assert (source.config.title[:11], source.config) == ("Größe, café", clean)
