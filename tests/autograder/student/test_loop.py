"""A student's loop: naming what to check, watching for saves, progress, and packing."""

import re
import subprocess
import sys
from dataclasses import replace

import pytest

from helpers import add_questions, edit, run, unzip, write_files
from tensormark._model.assignment import Problem
from tensormark._model.key import load_release
from tensormark._student.names import problems_meant
from tensormark._student.watch import _stamps
from tensormark._support.errors import CourseError
from tensormark_tools import Course
from tensormark_tools._course.scaffold import new_assignment

LOSS = "return float(np.mean((predictions - targets) ** 2))"
GRADIENT = "return 2 * (predictions - targets) / len(targets)"
STUB = "raise NotImplementedError"


@pytest.fixture(scope="module")
def student_zip(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    new_assignment(course, "demo")
    add_questions(course, "demo")
    write_files(course / "solutions/demo", {"weights.txt": "1"})
    settings = """artifacts = ["weights.txt"]
student_requirements = ['rich; python_version >= "3.10"']
files ="""
    edit(course / "assignments/demo/assignment.toml", "\nfiles =", f"\n{settings}")
    return Course(course).build()[0].student_zip


@pytest.fixture
def folder(student_zip, tmp_path):
    return unzip(student_zip, tmp_path / "demo")


def check(folder, *arguments):
    return run(sys.executable, "check.py", *arguments, cwd=folder)


def solve(folder, *answers):
    text = (folder / "losses.py").read_text()
    for answer in answers:
        text = re.sub(rf"{STUB}.*", answer, text, count=1)
    (folder / "losses.py").write_text(text)


@pytest.mark.parametrize(
    ("name", "meant"),
    [
        ("model", ["model"]),  # An id outranks the module of that name.
        ("gpt/model.py", ["norm", "model"]),
        ("model.py", ["norm", "model"]),
        (r"C:\hw\gpt\model.py", ["norm", "model"]),
        ("./gpt/optim.py", ["step"]),
        ("optim", ["step"]),
        ("Norm", ["norm"]),
        ("Net.forward", ["model"]),
        ("forward", ["norm", "model"]),
        ("gpt.optim.train_step", ["step"]),
    ],
)
def test_a_name_may_be_a_functions_or_a_files(folder, name, meant):
    assignment, key = load_release(folder)
    covers = {"norm": "gpt.model.Norm", "model": "gpt.model.Net.forward", "step": "gpt.optim"}
    assignment = replace(
        assignment,
        stubs={"gpt/model.py": ["Norm.forward", "Net.forward"], "gpt/optim.py": ["train_step"]},
        problems=[Problem(id_, id_, 1, [name], []) for id_, name in covers.items()],
    )
    assert problems_meant([name], assignment, key) == meant


def test_a_wrong_name_gets_a_guess_only_if_one_is_close(folder):
    assignment, key = load_release(folder)
    assert problems_meant(["tests/test_losses.py"], assignment, key) == ["loss", "gradient"]
    with pytest.raises(CourseError, match='Did you mean "squared_error"'):
        problems_meant(["Sqared_Error"], assignment, key)
    for name in "zebra", "", "/":
        with pytest.raises(CourseError, match=r"to check\.\nThe problems are: loss, gradient"):
            problems_meant([name], assignment, key)


def test_each_run_ends_with_what_is_done_and_what_is_next(folder):
    def ending(*names):
        return check(folder, *names).stdout.splitlines()[-1]

    assert ending("gradient") == "Done: 0 of 2 problems. Next, work on loss: python check.py loss"
    (folder / "_grader/progress.json").write_text("{")
    solve(folder, LOSS)
    assert ending("loss").startswith("Done: 1 of 2 problems (1 not checked yet). Next, check grad")
    solve(folder, GRADIENT)
    assert ending() == "Done: 2 of 2 problems. Next, answer the written questions in answers.md."
    answers = folder / "answers.md"
    answers.write_text(answers.read_text().replace("*Your answer here.*", "Since it is smooth."))
    assert ending("loss") == "Done: 2 of 2 problems. Next, hand it in: python check.py --pack"


def test_a_run_of_one_problem_is_silent_on_what_the_rest_lacks(folder):
    one, everything = check(folder, "loss").stdout, check(folder).stdout
    for words in "weights.txt is missing", "Still unanswered", "by hand":
        assert words in everything and words not in one


def test_pack_scores_the_zip_and_not_the_folder(folder):
    solve(
        folder, LOSS, 'return float(open(".two").read()) * (predictions - targets) / len(targets)'
    )
    (folder / ".two").write_text("2")
    (folder / "tests/test_losses.py").write_text(
        (folder / "tests/test_losses.py").read_text() + "#"
    )
    result = check(folder, "--pack")
    assert result.returncode == 0
    assert "Score: " in result.stdout and "Done: 1 of 2 problems." in result.stdout
    assert "You changed tests/test_losses.py" in result.stdout
    assert "weights.txt is missing" in result.stdout
    assert result.stdout.endswith("submission.zip\n")


def test_watch_checks_again_after_each_save(folder):
    def next_run():
        lines = iter(process.stdout.readline, "")
        return next(line for line in lines if line.startswith("Done:"))

    command = [sys.executable, "check.py", "--watch"]
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        try:
            assert "0 of 2" in next_run()
            draft = folder / ".draft"
            draft.write_text(
                re.sub(rf"{STUB}.*", LOSS, (folder / "losses.py").read_text(), count=1)
            )
            draft.replace(folder / "losses.py")
            assert "1 of 2" in next_run()
        finally:
            (folder / "_grader/updating").touch()  # The next save then ends it.
            (folder / "helper.py").touch()
        assert process.wait(120) == 2


def test_watch_ignores_logs_and_environments(folder):
    assignment = load_release(folder)[0]
    before = _stamps(assignment)
    write_files(folder, {"loss.log": "", "venv/lib/a.py": "", ".updates/1/old/losses.py": ""})
    assert _stamps(assignment) == before
    for name in "weights.txt", "mine/helper.py", "answers.md":
        write_files(folder, {name: "new"})
        assert before != (before := _stamps(assignment))


def test_check_py_lists_its_requirements_for_uv(folder):
    tomllib = pytest.importorskip("tomllib")
    block = re.match(r"# /// script\n((?:#.*\n)+)# ///\n", (folder / "check.py").read_text())
    script = tomllib.loads(re.sub(r"(?m)^# ?", "", block[1]))
    requirements = (folder / "requirements.txt").read_text().replace('"', "'").splitlines()
    assert script == {"requires-python": ">=3.10", "dependencies": requirements}


def test_quitting_pytests_debugger_ends_cleanly(folder):
    command = [sys.executable, "-m", "pytest", "--pdb"]
    result = subprocess.run(command, cwd=folder, input="q\n", capture_output=True, text=True)
    assert "Quitting debugger" in result.stdout and result.stderr == ""
