"""Work in packages, from the author's markers to a class's grades."""

import json
import re
import sys
import zipfile

import pytest

from helpers import bench, edit, feedback, named_mistakes, run, tensormark, unzip, write_files
from tensormark._model.shipment import STAMP_PATH
from tensormark._support.errors import CourseError
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.source import read_source

pytestmark = pytest.mark.slow


def marked(header, body, imports=""):
    return f"{imports}\n\n{header}\n    # BEGIN SOLUTION\n    {body}\n    # END SOLUTION\n"


def problem(name, cover):
    return f'[[problems]]\nid = "{name}"\ntitle = "{name}"\npoints = 1\ncovers = ["{cover}"]\n'


WORK = {
    "pkg/ops.py": marked(
        "def add(a, b):", "return as_number(a) + as_number(b)", "from .util import as_number"
    ),
    "pkg/nn/__init__.py": marked(
        "def twice(a):", "return ops.scale(a, 1) + ops.scale(a, 1)", "from . import ops"
    ),
    "pkg/nn/ops.py": marked(
        "def scale(a, by):", "return add(a * by, 0 * a)", "from ..ops import add"
    ),
    "loose/ops.py": marked("def add(a, b):", "return sorted(a + b)"),
}
SUPPLIED = {
    "pkg/__init__.py": "from .ops import *\nfrom .util import EXAMPLE\nplus = add\n",
    "pkg/util.py": "EXAMPLE = 7\n\n\ndef as_number(a):\n    return float(a)\n",
}
COURSE = {
    **{f"solutions/p/{name}": text for name, text in (WORK | SUPPLIED).items()},
    "solutions/p/mistakes/subtracts.py": """
        "It subtracts."
        @replaces("pkg.ops")
        def add(a, b):
            return float(a - b)
        """,
    "solutions/p/alternatives/other/loose/ops.py": "def add(a, b):\n    return sorted([*b, *a])\n",
    "solutions/p/waivers.toml": """format = 1
        [[waivers]]
        function = "pkg.nn.ops.scale"
        reason = "It adds zero."
        """,
    "assignments/p/README.md": "# Packages",
    "assignments/p/assignment.toml": (
        f'format = 1\ntitle = "P"\nfiles = {list(WORK)}\nsupplied = {list(SUPPLIED)}\n'
        + problem("add", "pkg.ops.add")
        + problem("nn", "pkg.nn")
        + problem("loose", "loose.ops")
    ),
    "assignments/p/tests/test_add.py": """
        from pkg import EXAMPLE
        from pkg.util import as_number

        def test_add(student, expect):
            "It adds."
            expect.close(student.pkg.ops.add(EXAMPLE, 2), as_number(9))
        """,
    "assignments/p/tests/test_nn.py": """
        def test_nn(student):
            "It scales."
            assert student.pkg.nn.ops.scale(3, 5) == 15
            assert student.pkg.nn.twice(3) == 6
        """,
    "assignments/p/tests/test_loose.py": """
        def test_loose(student):
            "It merges."
            assert student.loose.ops.add([3], [1, 2]) == [1, 2, 3]
        """,
}


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("course"), COURSE)
    built = tensormark("build", cwd=folder)
    assert built.returncode == 0, built.stderr
    return folder


@pytest.fixture(scope="module")
def graded(course):
    with bench("p", course) as opened:
        yield opened


def test_the_starter_keeps_the_tree_and_earns_nothing(course, graded):
    report = graded.grade(course / "starter/p")
    assert (report.cents, report.notes) == (0, [])
    assert "not implemented" in feedback(report)


def test_a_student_checks_and_packs(course, graded, tmp_path):
    release = write_files(unzip(course / "dist/p/student.zip", tmp_path), WORK)
    for command in (["check.py"], ["-m", "pytest"], ["check.py", "--pack"]):
        done = run(sys.executable, *command, cwd=release)
        assert done.returncode == 0 and "Warning" not in done.stdout, done.stdout + done.stderr
    assert set(zipfile.ZipFile(release / "submission.zip").namelist()) == {*WORK, STAMP_PATH}
    report = graded.grade(release / "submission.zip")
    assert (report.cents, report.notes) == (300, [])


def test_a_mistake_is_named(graded):
    assert named_mistakes(graded.grade(graded.source.mistakes()[0].sources)) == {"subtracts"}


def test_an_error_is_placed_by_its_whole_path(graded):
    broken = WORK | {"pkg/nn/ops.py": "def scale(a, by):\n    return a / 0\n"}
    assert "pkg/nn/ops.py:2" in feedback(graded.grade(broken))


@pytest.mark.parametrize("absent", ["loose/ops.py", "pkg/nn/__init__.py", "pkg/nn/ops.py"])
def test_no_namesake_stands_in_for_a_file_that_is_missing_or_untouched(graded, absent):
    others = {name: text for name, text in (WORK | SUPPLIED).items() if name != absent}
    report = graded.grade(others)
    assert (report.cents, report.notes) == (200, [f"{absent} is missing from the submission."])
    report = graded.grade(others | {absent: graded.starter[absent]})
    assert (report.cents, report.notes) == (200, [])


def test_a_platform_may_drop_the_folders(graded):
    flat = {
        "ops.py": WORK["pkg/nn/ops.py"],
        "ops-1.py": WORK["pkg/ops.py"],
        "__init__.py": SUPPLIED["pkg/__init__.py"],
        "__init__-1.py": WORK["pkg/nn/__init__.py"],
        "util.py": SUPPLIED["pkg/util.py"],
        "loose/ops.py": WORK["loose/ops.py"],
    }
    report = graded.grade(flat)
    assert report.cents == 300, feedback(report)
    assert "Your own" not in feedback(report) and not report.doubts
    del flat["loose/ops.py"]  # Its stub has the name of pkg/ops.py's.
    assert "ops-1.py was graded as pkg/ops.py" in graded.grade(flat).doubts[0]


@pytest.mark.parametrize("platform", ["folders", "Canvas"])
def test_a_class_keeps_namesakes_apart(course, tmp_path, platform):
    uploads = {
        "ops.py": "pkg/nn/ops.py",
        "ops-1.py": "pkg/ops.py",
        "__init__.py": "pkg/nn/__init__.py",
    }
    files = {f"{who}/{name}": text for who in ("ann", "bo") for name, text in WORK.items()}
    if platform == "Canvas":
        files = {
            f"{who}_{number}{index}_{name}": WORK[path]
            for who, number in (("ann_101", 500), ("bo_102", 600))
            for index, (name, path) in enumerate(uploads.items())
        }
    download = write_files(tmp_path / "download", files)
    done = tensormark("grade-class", "p", download, "--out", tmp_path / "out", cwd=course)
    assert done.returncode == 0, done.stderr
    results = (
        json.loads(path.read_bytes()) for path in tmp_path.glob("out/students/*/results.json")
    )
    assert [one["score"] for one in results] == [2 if platform == "Canvas" else 3] * 2


def test_the_author_runs_the_tests_with_coverage(course):
    done = tensormark("test", "p", "--cov", cwd=course)
    assert "3 passed" in done.stdout, done.stdout + done.stderr
    assert re.search(r"solutions/p/pkg/nn/ops.py .* 100%", done.stdout), done.stdout


def test_the_audit_passes(course):
    done = tensormark("audit", "--seeds", "0", cwd=course)
    assert done.returncode == 0 and "matches no mutant" not in done.stdout, (
        done.stdout + done.stderr
    )


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pkg.ops.add", "pkg.op.add", 'did you mean "pkg.ops.add"'),
        ("'loose/ops.py'", "'../loose/ops.py'", "relative path"),
        ("'loose/ops.py'", "'check/ops.py'", "the release or Python itself uses"),
        ("'pkg/util.py'", "'pkg.py'", "has the name of the package"),
    ],
)
def test_bad_names_are_refused(tmp_path, old, new, message):
    edit(write_files(tmp_path, COURSE) / "assignments/p/assignment.toml", old, new)
    with pytest.raises(CourseError, match=message):
        read_source(Layout(tmp_path, "p"))
