"""Source folders, a course's own markers, and notebooks that reuse their names."""

import json
import sys

import pytest

from helpers import bench, feedback, run, tensormark, unzip, write_files
from tensormark._source.places import place_of, with_latest_checks
from tensormark._support.errors import CourseError
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.markers import strip
from tensormark_tools._course.source import read_source

pytestmark = pytest.mark.slow


def course(folder, settings, solution, tests, covers=None):
    for name, covered in (covers or {}).items():
        settings += (
            f'\n[[problems]]\nid = "{name}"\ntitle = "T"\npoints = 1\ncovers = ["{covered}"]'
        )
    files = {"README.md": "# T", "assignment.toml": f'format = 1\ntitle = "T"\n{settings}'}
    write_files(folder / "assignments/hw", files | {f"tests/{n}": t for n, t in tests.items()})
    write_files(folder / "solutions/hw", solution)
    return folder


def notebook(*sources, kind="code"):
    cells = [{"cell_type": kind, "source": one, "metadata": {}} for one in sources]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def region(code):
    return f"# BEGIN SOLUTION\n{code}\n# END SOLUTION"


def test_a_tree_with_source_folders_and_its_own_markers(tmp_path):
    own = "def {}(x):\n    ### Start code here\n    return {}\n    ###END  CODE HERE\n"
    solution = {
        "src/lib/__init__.py": "from .data.ops import inc\n",
        "src/lib/data/ops.py": own.format("inc", "x + 1"),
        "data/run.py": "import lib\n" + own.format("twice", "lib.inc(lib.inc(x))"),
        "mistakes/two.py": '"""Two."""\n@replaces("lib.data.ops")\ndef inc(x):\n    return x + 2\n',
    }
    settings = """files = ["src/lib/data/ops.py", "data/run.py"]\nsupplied = ["src/lib/__init__.py"]
        pythonpath = [".", "./src/"]\nmarkers = ["# START CODE HERE", "# END CODE HERE"]"""
    tests = {
        "test_inc.py": "def test(student, expect):\n    expect.close(student.lib.inc(1), 2)",
        "test_twice.py": "def test(student):\n    assert student.data.run.twice(1) == 3",
    }
    course(tmp_path, settings, solution, tests, {"inc": "lib.data.ops.inc", "twice": "data.run"})
    built = tensormark("build", cwd=tmp_path)
    assert built.returncode == 0, built.stderr
    release = unzip(tmp_path / "dist/hw/student.zip", tmp_path / "release")
    assert "x + 1" not in (release / "src/lib/data/ops.py").read_text()
    write_files(release, {name: solution[name] for name in ("src/lib/data/ops.py", "data/run.py")})
    assert run(sys.executable, "check.py", "--pack", cwd=release).returncode == 0
    with bench("hw", tmp_path) as hw:
        report = hw.grade(release / "submission.zip")
    assert (report.score, report.notes) == (2, [])


@pytest.fixture(scope="module")
def reused(tmp_path_factory):
    cells, tests = [], {}
    for name, value in (("a", 11), ("b", 22), ("c", 33)):
        saved = f"open('{name}.txt', 'w').write('x')\nsize = lambda: len(open('{name}.txt').read())"
        cells += [region(f"model = {value}"), saved, f'check("{name}")']
        text = f"(student):\n    assert (student.work.model, student.work.size()) == ({value}, 1)"
        tests |= {
            f"test_{name}.py": f"def test{text}",
            f"hidden/test_{name}.py": f"def test_2{text}",
        }
    covers = dict.fromkeys("abc", "work.model")
    folder = tmp_path_factory.mktemp("reused")
    return course(folder, 'files = ["work.ipynb"]', {"work.ipynb": notebook(*cells)}, tests, covers)


@pytest.mark.parametrize("route", [None, "portable"])
def test_exercises_that_share_a_name_are_graded_apart(reused, route):
    with bench("hw", reused, route=route) as hw:
        report = hw.grade({"work.py": hw.reference["work.py"].replace("22", "0")})
    assert {result.case.problem for result in report.results if not result.passed} == {"b"}


def test_plain_pytest_stops_at_the_same_places(reused):
    assert "6 passed" in tensormark("test", "hw", cwd=reused).stdout


def test_a_deleted_check_cell_is_pointed_out(reused, tmp_path):
    text = (reused / "solutions/hw/work.ipynb").read_text().replace('check(\\"a\\")', "")
    with bench("hw", reused) as hw:
        report = hw.grade(write_files(tmp_path, {"work.ipynb": text}))
    assert report.score == 2 and report.doubts
    assert 'work.ipynb has no cell with check("a")' in feedback(report)


def test_which_of_several_checks_counts():
    module = "\n".join(f'"checked here: {name}"' for name in "aaba")
    assert [place_of(name, module) for name in "abc"] == [2, 3, None]
    history = ['check("a", "b")', 'x = 1\ncheck("a")']
    assert with_latest_checks(history) == ["check('b')", "x = 1\ncheck('a')"]


def test_at_check_needs_its_cell(tmp_path):
    tests = {"test_a.py": "def test(student): pass"}
    solution = {"work.ipynb": notebook(region("x = 1"))}
    course(tmp_path, 'files = ["work.ipynb"]', solution, tests, {"a": "work.x"})
    with (tmp_path / "assignments/hw/assignment.toml").open("a") as config:
        config.write("\nat_check = true")
    with pytest.raises(CourseError, match=r'no notebook has a cell with check\("a"\)'):
        read_source(Layout(tmp_path, "hw"))


def test_a_statement_leaves_a_prompt_and_a_helper_does_not():
    assert strip(region("model.fit(x)"), "work.py").starter == "# YOUR CODE HERE\n"
    assert strip(region("helper = 1"), "work.py").starter == "\n"


def test_an_assignment_of_questions_alone(tmp_path):
    asked = "<!-- QUESTION why -->\nWhy?\n<!-- BEGIN SOLUTION -->\nSo.\n<!-- END SOLUTION -->"
    settings = 'files = ["work.ipynb"]\n[[written]]\nid = "why"\ntitle = "Why"\npoints = 2'
    course(tmp_path, settings, {"work.ipynb": notebook(asked, kind="markdown")}, {})
    built = tensormark("build", cwd=tmp_path)
    assert "Staff grade 2 more points" in built.stdout, built.stderr
    write_files(
        tmp_path,
        {"class/ann/work.ipynb": notebook("<!-- QUESTION why -->\nWhy?\nMine.", kind="markdown")},
    )
    graded = tensormark("grade-class", "hw", "class", "--out", "out", cwd=tmp_path)
    assert "ann" in (tmp_path / "out/grades.csv").read_text(), graded.stderr


@pytest.mark.parametrize(("body", "passes"), [("x", True), ("x + 0 * np.random.rand()", False)])
def test_a_suite_may_seed_its_inputs_unless_the_work_draws_too(tmp_path, body, passes):
    work = "import numpy as np\ndef same(x):\n" + region(f"    return {body}")
    suite = """import numpy as np\nfrom work import same\ndef test_it():\n    np.random.seed(0)
    assert [round(same(np.random.rand()), 2) for _ in "ab"] == """
    suite += "[0.55, 0.72]" if passes else "[0.55, 0.6]"
    course(tmp_path, 'files = ["work.py"]', {"work.py": work}, {"test_work.py": suite})
    audit = tensormark("audit", cwd=tmp_path)
    assert "Auditing hw" in audit.stderr
    assert ("with other random numbers" not in audit.stdout) == passes, audit.stdout


def test_a_missing_requirement_is_named(tmp_path):
    solution = {"work.py": "import not_here\n" + region("x = 1")}
    tests = {"test_a.py": "def test(student): pass"}
    course(
        tmp_path,
        'files = ["work.py"]\nrequirements = ["not-here"]',
        solution,
        tests,
        {"a": "work.x"},
    )
    assert "-m pip install not-here" in tensormark("build", cwd=tmp_path).stderr
