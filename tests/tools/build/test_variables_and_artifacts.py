"""Answers that are variables, in several notebooks, and files that students make."""

import json
import shutil
import sys
import zipfile

import pytest

from helpers import bench, edit, feedback, named_mistakes, run, tensormark, unzip, write_files
from notebook_kernel import code, execute, printed, read_notebook, verdicts
from tensormark._model.shipment import STAMP_PATH
from tensormark._support.errors import CourseError
from tensormark_tools._build.leaks import find_leaks
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.markers import strip
from tensormark_tools._course.source import read_source
from tensormark_tools._course.variants import splice


def notebook(*cells):
    stored = [
        {"cell_type": "code", "metadata": {}, "source": text, "outputs": [], "execution_count": 1}
        for text in cells
    ]
    return json.dumps({"cells": stored, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


WEIGHTS = "weights/best.txt"
WORK = {
    "count.ipynb": notebook(
        "# BEGIN SOLUTION\ninputs = 784\nanswer = inputs * 10 + 10\n# END SOLUTION",
        "size = 4 * answer",
    ),
    "train.ipynb": notebook(
        f"def load():\n    return float(open('{WEIGHTS}').read())",
        "# BEGIN SOLUTION\nanswer = 'adam'\n# END SOLUTION",
    ),
    WEIGHTS: "0.98765",
}
COURSE = {
    **{f"solutions/v/{name}": text for name, text in WORK.items()},
    "solutions/v/mistakes/no_bias.py": '"Count the biases."\ncount.answer = 7840\n',
    f"solutions/v/alternatives/retrained/{WEIGHTS}": "0.95",
    "assignments/v/README.md": "# Variables",
    "assignments/v/assignment.toml": f"""format = 1
        title = "V"
        files = ["count.ipynb", "train.ipynb"]
        artifacts = ["{WEIGHTS}"]
        problems = [
            {{ id = "count", title = "Count", points = 1, covers = ["count.answer"] }},
            {{ id = "train", title = "Train", points = 2, covers = ["train.answer"] }},
        ]""",
    "assignments/v/tests/test_count.py": """
        def test_remainder(student, expect):
            "The count leaves the right remainder."
            expect.close(int(student.count.answer) % 100, 50)
        """,
    "assignments/v/tests/hidden/test_count.py": """
        def test_count(student, expect):
            "The count is right."
            expect.like_reference(student.count.answer)
        """,
    "assignments/v/tests/test_train.py": """
        def test_train(student):
            "The model is good."
            assert student.train.answer == "adam"
            assert student.train.load() > 0.9
        """,
}
MISSING = f"{WEIGHTS} is missing from the submission."


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = write_files(tmp_path_factory.mktemp("course"), COURSE)
    built = tensormark("build", cwd=folder)
    assert built.returncode == 0, built.stderr
    return folder


@pytest.fixture(scope="module")
def graded(course):
    with bench("v", course) as opened:
        yield opened


def test_a_stub_keeps_only_the_names_that_are_asked_for():
    solution = "# BEGIN SOLUTION\nh = 2\na, b = h, [n for n in (h,)]\n# END SOLUTION\n"
    solution += "class C:\n    # BEGIN SOLUTION\n    c = 3\n    # END SOLUTION\n"
    stripped = strip(solution, "work.py", asked={"a", "b", "n", "C.c"})
    assert stripped.stubs == ["a", "b", "C.c"]
    expected = "a = ...\nb = ...\nclass C:\n    c = ...\n"
    assert stripped.starter.replace("  # YOUR CODE HERE", "") == expected


@pytest.mark.parametrize("reference", ["n = 1", "n = 0\nfor _ in 'a':\n    n += 1", "m, n = 0, 1"])
@pytest.mark.parametrize("mistake", ["n = 5", "n = n + 4", "work.n = 5"])
def test_a_mistake_has_the_last_word_on_a_variable(reference, mistake):
    variant, names = splice(mistake, {"work.py": f"{reference}\ntwice = 2 * n"}, "m", "m"), {}
    exec(variant.sources["work.py"], names)
    assert (names["twice"], variant.replaced) == (10, ["work.n"])


def test_an_untouched_variable_is_not_implemented_yet(course, graded):
    report = graded.grade(course / "starter/v")
    assert report.cents == 0 and MISSING in report.notes
    assert "answer is not implemented yet (count.ipynb, cell 2, line 1)." in feedback(report)


def test_one_notebook_does_not_answer_for_another(course, graded, tmp_path):
    shutil.copytree(course / "starter/v", tmp_path, dirs_exist_ok=True)
    report = graded.grade(write_files(tmp_path, {"count.ipynb": WORK["count.ipynb"]}))
    assert report.cents == 100 and "implemented yet (train.ipynb" in feedback(report)


def test_a_wrong_variable_is_named(graded):
    assert named_mistakes(graded.grade(graded.source.mistakes()[0].sources)) == {"no_bias"}


def test_an_artifact_is_found_under_a_platforms_name(graded):
    work = {name: text for name, text in WORK.items() if name != WEIGHTS}
    report = graded.grade(work | {"best-1.txt": "0.1", "best-2.txt": "0.99"})
    (note,) = report.notes
    assert report.cents == 300
    assert note.startswith(f"best-2.txt was used as {WEIGHTS}, and not best-1.txt.")


def test_no_answer_or_artifact_ships(course, graded):
    for name in ("student", "autograder"):
        with zipfile.ZipFile(course / f"dist/v/{name}.zip") as archive:
            assert not any(b"0.98765" in archive.read(entry) for entry in archive.namelist())
    assert not any(one.values for one in graded.key.for_students().recordings.values())
    (leak,) = find_leaks(graded.source, graded.key.for_students(), {"data/w": b"0.98765"}, {})
    assert f"copy of the reference's {WEIGHTS}" in leak


def test_a_student_is_told_of_a_missing_artifact_and_packs_it(course, tmp_path):
    release = write_files(unzip(course / "dist/v/student.zip", tmp_path), WORK)
    done = run(sys.executable, "-m", "pytest", cwd=release)
    assert "2 passed" in done.stdout, done.stdout + done.stderr
    assert MISSING not in run(sys.executable, "check.py", "--pack", cwd=release).stdout
    assert set(zipfile.ZipFile(release / "submission.zip").namelist()) == {*WORK, STAMP_PATH}
    (release / WEIGHTS).unlink()
    for arguments in ([], ["--pack"]):
        assert MISSING in run(sys.executable, "check.py", *arguments, cwd=release).stdout


def test_the_starter_passes_gradescopes_self_test(course, tmp_path):
    runtime = unzip(course / "dist/v/autograder.zip", tmp_path / "source") / "_grader"
    script = "import pathlib, tensormark._gradescope.selftest as s; s.main(pathlib.Path.cwd())"
    done = run(sys.executable, "-c", script, cwd=tmp_path, env={"PYTHONPATH": str(runtime)})
    assert "Self-test passed" in done.stdout, done.stderr


def test_check_takes_this_notebook_live_and_the_other_as_saved(course, tmp_path):
    release = unzip(course / "dist/v/student.zip", tmp_path)
    write_files(release, {name: WORK[name] for name in ("count.ipynb", WEIGHTS)})
    opened = read_notebook((release / "train.ipynb").read_bytes())
    opened.cells += [code("answer = 'adam'"), code("check()")]
    shown = printed(execute(opened, release).cells[-1])
    assert [word for word, _ in verdicts(shown).values()] == ["PASS", "PASS"], shown


def test_a_notebook_may_hold_only_written_answers(tmp_path):
    text = "<!-- BEGIN SOLUTION -->\nBy recursion.\n<!-- END SOLUTION -->"
    essay = json.loads(notebook()) | {
        "cells": [{"cell_type": "markdown", "metadata": {}, "source": text}]
    }
    write_files(tmp_path, COURSE | {"solutions/v/essay.ipynb": json.dumps(essay)})
    edit(tmp_path / "assignments/v/assignment.toml", "files = [", 'files = ["essay.ipynb", ')
    assert read_source(Layout(tmp_path, "v")).assignment.hand_in["essay.ipynb"] == []


def test_the_audit_mutates_variables_and_follows_artifacts(course, tmp_path):
    course = shutil.copytree(course, tmp_path / "copy")
    done = tensormark("audit", cwd=course)
    assert done.returncode == 0 and "alternative (1)" in done.stdout, done.stdout + done.stderr
    write_files(course, {f"solutions/v/alternatives/retrained/{WEIGHTS}": "0.5"})
    assert "retrained fails" in tensormark("audit", cwd=course).stdout
    write_files(course, {f"solutions/v/{WEIGHTS}": "0.5"})
    assert "does not get full marks" in tensormark("build", cwd=course).stderr


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"count.answer"', '"count.answr"', 'did you mean "count.answer"'),
        ('"count.answer"', '"count"', "name each variable"),
        (WEIGHTS, "../w.txt", "relative path"),
        (WEIGHTS, "data/w.txt", "the release or Python itself uses"),
        (WEIGHTS, "absent.txt", "there is no file"),
        (WEIGHTS, "link.txt", "behind a link that leaves"),
    ],
)
def test_bad_names_are_refused(tmp_path, old, new, message):
    edit(write_files(tmp_path, COURSE) / "assignments/v/assignment.toml", old, new)
    (tmp_path / "solutions/v/link.txt").symlink_to(tmp_path / "assignments/v/README.md")
    with pytest.raises(CourseError, match=message):
        read_source(Layout(tmp_path, "v"))
