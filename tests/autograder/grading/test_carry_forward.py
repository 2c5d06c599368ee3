"""One bug is charged once, and nothing of the second run reaches a student early."""

import json
import sys
import textwrap
import zipfile
from dataclasses import replace

import pytest

from helpers import bench, edit, run, tensormark, unzip, valid_results, write_files
from tensormark._grading.carry import second_chances
from tensormark._grading.scoring import make_report, run_tests
from tensormark._intake.pipeline import read_submission
from tensormark._render.results import to_results

BASE = """
    import math

    SCALE = 2


    # BEGIN SOLUTION
    def _secret_rounding(x):
        return math.floor(x * SCALE + 0.25)
    # END SOLUTION


    def double(x):
        # BEGIN SOLUTION
        return _secret_rounding(x)
        # END SOLUTION


    TABLE = {"double": double}


    class Counter:
        def __init__(self):
            # BEGIN SOLUTION
            self.running_total = 0
            # END SOLUTION

        def add(self, x):
            # BEGIN SOLUTION
            self.running_total += TABLE["double"](x)
            return self.running_total
            # END SOLUTION
"""
LATER = """
    from base import Counter, double


    def tally(x):
        # BEGIN SOLUTION
        return Counter().add(x) + double(x) + 1
        # END SOLUTION
"""
TESTS = """
    from gradescope_utils.autograder_utils.decorators import leaderboard, tags

    @tags("double")
    def test_double(student, expect):
        expect.like_reference(student.base.double(3))

    @tags("start")
    def test_start(student, expect):
        expect.close(student.adapters.add(0), 0)

    @tags("add")
    def test_add(student, expect):
        expect.like_reference(student.adapters.add(4))

    @tags("tally")
    def test_tally(student, expect):
        expect.like_reference(student.later.tally(5))

    @tags("tally")
    @leaderboard("tally")
    def test_board(student, expect, set_leaderboard_value):
        set_leaderboard_value(expect.number(student.later.tally(1)))

    @tags("whole")
    def test_whole(student, expect):
        expect.like_reference(student.later.tally(6))
"""
PROBLEMS = [
    ("double", ["base.double"], []),
    ("start", ["base.Counter.__init__"], []),
    ("add", ["base.Counter.add"], ["start", "double"]),
    ("tally", ["later.tally"], ["add"]),
    ("whole", [], ["tally"]),
]
WRONG_DOUBLE = "def double(x): return 3 * x"


def write_course(folder, setting="carry_forward = true"):
    config = f'format = 1\ntitle = "Carry"\nfiles = ["base.py", "later.py"]\n{setting}\n'
    for name, covers, needs in PROBLEMS:
        config += f'[[problems]]\nid = "{name}"\ntitle = "{name}"\npoints = 10\n'
        config += f"covers = {covers}\nneeds = {needs}\n"
    files = {
        "assignments/carry/assignment.toml": config,
        "assignments/carry/README.md": "# Carry",
        "assignments/carry/adapters.py": "import base\ndef add(x): return base.Counter().add(x)",
        "assignments/carry/tests/test_all.py": TESTS,
        "solutions/carry/base.py": BASE,
        "solutions/carry/later.py": LATER,
        "solutions/carry/mistakes/no_one.py": (
            '"""Add one."""\ndef tally(x): return Counter().add(x) + double(x)'
        ),
    }
    return write_files(folder, files)


@pytest.fixture(scope="module")
def carry(tmp_path_factory):
    with bench("carry", write_course(tmp_path_factory.mktemp("course"))) as opened:
        yield opened


def losing(report):
    return {problem.id for problem in report.problems if problem.score < problem.max_score}


def visible(report):
    results = to_results(report)
    tests = [test for test in results["tests"] if test["visibility"] == "visible"]
    return results["output"], tests, results.get("leaderboard"), results["extra_data"]["status"]


@pytest.mark.parametrize(
    ("bug", "charged"),
    [
        (WRONG_DOUBLE, {"double", "whole"}),
        ("def double(x): raise NotImplementedError", {"double", "start", "whole"}),
        (
            "class Counter:\n    def __init__(self): self.running_total = 1",
            {"start", "add", "whole"},
        ),
        (f"{WRONG_DOUBLE}\ndef tally(x): return 0", {"double", "tally", "whole"}),
    ],
)
def test_a_bug_costs_its_own_problem_its_class_and_the_whole(carry, bug, charged):
    report = carry.grade(carry.with_definitions(bug))
    assert losing(report) == charged
    results = to_results(report)
    assert sum(test["score"] for test in results["tests"]) == results["score"]
    assert results["score"] == 50 - 10 * len(charged)
    assert sum(test["max_score"] for test in results["tests"]) == 50


def test_the_starter_gets_nothing_and_right_work_no_second_run(carry):
    assert carry.grade(carry.starter).score == 0
    assert not any(problem.carried for problem in carry.grade(carry.reference).problems)


def test_definitions_bring_their_helpers_and_use_the_students_given_names(carry):
    own = textwrap.dedent(BASE).replace("import math", "").replace("_secret_rounding", "mine")
    assert losing(carry.grade({**carry.reference, "base.py": own})) == {"double", "start", "whole"}
    rescaled = own.replace("SCALE = 2", "SCALE = 5")
    assert "tally" in losing(carry.grade({**carry.reference, "base.py": rescaled}))


def test_a_deleted_definition_is_carried_too(carry):
    sources = {"later.py": "import base\ndef tally(x): return 2 * base.double(x) + 1"}
    assert "tally" not in losing(carry.grade({**sources, "base.py": "SCALE = 2"}))


def test_the_credit_and_its_diagnosis_wait_for_published_grades(carry):
    bugs = f"{WRONG_DOUBLE}\ndef tally(x): return Counter().add(x) + double(x)"
    entries = to_results(carry.grade(carry.with_definitions(bugs)))["tests"]
    add, tally = (entry for entry in entries if entry["visibility"] != "visible")
    assert (add["tags"], add["score"], add["max_score"]) == (["add"], 10, 0)
    assert (tally["score"], tally["extra_data"]) == (0, {"mistake": "no_one"})
    assert add["visibility"] == tally["visibility"] == "after_published"
    assert "no_one" not in json.dumps([one for one in entries if one["visibility"] == "visible"])


@pytest.mark.parametrize(
    "action", ["print('LEAK')", "raise ValueError('LEAK')", "__import__('os').abort()", "return 77"]
)
def test_what_code_does_in_the_second_run_shows_nowhere_before_then(carry, action):
    def acting(statement):
        tally = f"""
            def tally(x):
                if double(1) == 2:
                    {statement}
                return Counter().add(x) + double(x) + 1
        """
        return carry.grade(carry.with_definitions(f"{WRONG_DOUBLE}\n{textwrap.dedent(tally)}"))

    assert visible(acting(action)) == visible(acting("pass"))


def test_every_route_gives_the_same_score_and_only_one_folder_holds_solutions(carry, tmp_path):
    course, sources = carry.layout.course, carry.with_definitions(WRONG_DOUBLE)
    assert tensormark("build", cwd=course).returncode == 0
    for name, holders in ("student", []), ("autograder", ["_grader/carry/definitions.json"]):
        with zipfile.ZipFile(course / f"dist/carry/{name}.zip") as archive:
            texts = {entry: archive.read(entry) for entry in archive.namelist()}
        assert [entry for entry in texts if b"_secret_rounding" in texts[entry]] == holders
        assert not any(b"double(x) + 1" in text for text in texts.values())

    release = write_files(unzip(course / "dist/carry/student.zip", tmp_path / "release"), sources)
    shown = run(sys.executable, "check.py", cwd=release).stdout
    assert "Score: 10 / 50" in shown
    assert "may give back points" in " ".join(shown.split())

    root = tmp_path / "autograder"
    unzip(course / "dist/carry/autograder.zip", root / "source")
    write_files(root / "submission", sources)
    (root / "venv").symlink_to(sys.prefix)
    run("bash", root / "source/run_autograder", env={"AUTOGRADER_ROOT": str(root)})
    assert valid_results(root / "results/results.json")["score"] == 30

    write_files(tmp_path / "download/ann", sources), write_files(tmp_path / "download/bo", sources)
    for _ in ("graded", "read back"):
        tensormark(
            "grade-class", "carry", tmp_path / "download", "--out", tmp_path / "out", cwd=course
        )
        assert valid_results(tmp_path / "out/students/ann/results.json")["score"] == 30
    assert "earlier error" not in (tmp_path / "out/students/ann/feedback.html").read_text()


def test_without_the_setting_nothing_ships_and_nothing_is_carried(tmp_path):
    course = write_course(tmp_path, "")
    with bench("carry", course) as plain:
        assert plain.grade(plain.with_definitions(WRONG_DOUBLE)).score == 10
    assert tensormark("build", cwd=course).returncode == 0
    with zipfile.ZipFile(course / "dist/carry/autograder.zip") as archive:
        assert not any(b"_secret_rounding" in archive.read(name) for name in archive.namelist())
    edit(course / "assignments/carry/assignment.toml", "files =", "carry_forward = true\nfiles =")
    with bench("carry", course, route="portable") as unguarded:
        report = unguarded.grade(unguarded.with_definitions(WRONG_DOUBLE))
    assert report.score == 30
    assert "could have copied them out" in report.doubts[0]


def test_no_text_of_the_second_run_is_kept(carry, tmp_path):
    bugs = f"{WRONG_DOUBLE}\ndef tally(x): raise ValueError(double.__code__.co_names)"
    folder = write_files(tmp_path, carry.with_definitions(bugs))
    with read_submission(carry.grader.assignment, folder) as submission:
        second = run_tests(carry.grader, carry.key, submission)
    assert second.carried and "_secret_rounding" not in repr(second)
    report = make_report(carry.source.assignment, carry.key, second)
    assert "Still fails" in report.problems[3].carried.explanation


@pytest.mark.parametrize(
    "tally",
    [
        "def tally(x): return 2 * twice(x) + 1",
        "def tally(x, f=twice): return 2 * f(x) + 1",
        "STEPS = [twice]\ndef tally(x): return 2 * STEPS[0](x) + 1",
        "class Mine(Counter): pass\ndef tally(x): return 2 * Mine().add(x) + 1",
    ],
)
def test_code_in_a_helper_module_is_swapped_and_deleted_given_names_come_back(carry, tally):
    sources = {
        "mine.py": f"def twice(x): return 3 * x\nclass Counter: pass\n{tally}",
        "base.py": "from mine import Counter, twice as double",  # SCALE and TABLE are gone.
        "later.py": "from mine import tally",
    }
    assert "tally" not in losing(carry.grade(sources))


def test_a_helpers_namesake_is_left_alone(carry):
    sources = {
        "mine.py": "def double(x, y): return 2 * (x + y)",
        "base.py": f"import mine\n{WRONG_DOUBLE}",
        "later.py": "import base, mine\ndef tally(x): return base.double(x) + mine.double(x, 0.5)",
    }
    assert "tally" not in losing(carry.grade(sources))


def test_a_problem_of_no_points_has_its_second_run_in_case_they_are_raised(carry):
    assignment = carry.source.assignment
    assignment = replace(assignment, problems=[replace(p, points=0) for p in assignment.problems])
    key = replace(carry.key, cases=[replace(case, points=0) for case in carry.key.cases])
    assert "tally" in [chance.problem.id for chance in second_chances(assignment, key, {})]
