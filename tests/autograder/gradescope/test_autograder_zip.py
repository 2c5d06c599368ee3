"""The real zip's own scripts."""

import io
import json
import os
import shutil
import sys
import zipfile
from pathlib import Path

import pytest

from helpers import REPOSITORY, edit, run, tensormark, unzip, valid_results, write_files
from tensormark._gradescope.run import results_for, seconds_for
from tensormark._model.report import Report
from tensormark._render.results import to_results
from tensormark_tools._build.contents import gradescope_scripts
from tensormark_tools._build.release import make_release
from tensormark_tools._course.config import read_config
from tensormark_tools._course.layout import Layout, write_tree
from tensormark_tools._course.scaffold import new_assignment

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name != "posix", reason="Gradescope's scripts need bash"),
]

POLICIES = """
[late]
percent_per_day = 10
extension_hours = { "extended@example.edu" = 24 }
[attempts]
limit = 1
[manual]
points = 15
"""


def python_3_10():
    pyenv = Path(os.environ.get("PYENV_ROOT", Path.home() / ".pyenv"))
    for found in (shutil.which("python3.10"), *pyenv.glob("versions/3.10*/bin/python3.10")):
        if found and run(found, "-c", "import ensurepip").returncode == 0:
            return Path(run(found, "-c", "import sys; print(sys.executable)").stdout.strip())
    pytest.skip("There is no Python 3.10 on PATH or in pyenv.")


def unpack(release, root):
    unzip(io.BytesIO(release.autograder_zip), root / "source")
    shutil.copy(root / "source/run_autograder", root)
    return root


def run_autograder(root, **env):
    finished = run("bash", root / "run_autograder", env={"AUTOGRADER_ROOT": str(root), **env})
    return valid_results(root / "results/results.json"), finished.stdout + finished.stderr


def script(path, body):
    write_files(path.parent, {path.name: f"#!/bin/sh\n{body}\n"})
    path.chmod(0o755)


def scores(results):
    return [(t["name"], t["score"], t["status"], t.get("extra_data")) for t in results["tests"]]


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    layout = Layout(tmp_path_factory.mktemp("course"), "demo")
    new_assignment(layout.course, "demo")
    edit(layout.config, "[[problems]]", f"{POLICIES}\n[[problems]]")
    return make_release(layout)


@pytest.fixture
def root(demo, tmp_path):
    """A container with the reference handed in, where this Python stands in for setup.sh's."""
    script(tmp_path / "venv/bin/python", f'exec "{sys.executable}" "$@"')
    (tmp_path / "submission").mkdir()
    shutil.copy(demo.layout.solution / "losses.py", tmp_path / "submission")
    return unpack(demo, tmp_path)


def test_setup_and_grading_on_python_3_10_give_the_scores_of_this_python(mlp, tmp_path):
    root = unpack(make_release(mlp.layout), tmp_path / "autograder")
    path = f"{python_3_10().parent}{os.pathsep}{os.environ['PATH']}"
    environment = {"AUTOGRADER_ROOT": str(root), "PATH": path, "PIP_COMPILE": "0"}
    setup = run("bash", root / "source/setup.sh", env=environment)
    assert setup.returncode == 0, setup.stdout + setup.stderr
    assert "Self-test passed on Python 3.10." in setup.stdout
    assert "the starter gets 0 / 100" in setup.stdout
    assert not list(root.glob("venv/lib/*/site-packages/torch"))

    mistake = next(one for one in mlp.source.mistakes() if one.name == "adagrad_forgets")
    for sources, full_marks in ((mlp.reference, True), (mistake.sources, False)):
        (root / "submission").mkdir(exist_ok=True)
        results, _ = run_autograder(write_tree(root / "submission", sources).parent)
        assert scores(results) == scores(to_results(mlp.grade(sources)))
        assert (results["score"] == 100) == full_marks


def test_without_policies_the_results_are_those_of_grade(course, root):
    unpack(make_release(Layout(course, "demo")), root)
    edit(root / "submission/losses.py", "return float", "print('<unk> <b>'); return 1 + float")
    tensormark("grade", "demo", root / "submission", "--json", root / "graded.json", cwd=course)
    results, staff = run_autograder(root)
    graded = valid_results(root / "graded.json")
    assert results | {"execution_time": 0} == graded | {"execution_time": 0}
    assert "<unk> <b>" in results["tests"][0]["output"]
    assert results["test_output_format"] == "text"
    assert "[hidden]" in staff and "\x1b" not in staff


def test_policies_apply_from_the_metadata_and_spare_a_run_without_it(root):
    unknown, _ = run_autograder(root)
    assert unknown["score"] == 100
    assert "Staff grade 15 more points by hand." in unknown["output"]

    metadata = {
        "created_at": "2026-01-03T12:00:00.000000-08:00",
        "assignment": {"due_date": "2026-01-01T12:00:00.000000-08:00", "total_points": "100.0"},
        "users": [{"email": "extended@example.edu"}],
    }
    (root / "submission_metadata.json").write_text(json.dumps(metadata))
    late, staff = run_autograder(root)
    assert late["score"] == 90
    assert "attempt 1 of 1" in late["output"]
    assert "Gradescope has 100 points in all, but the assignment has 115." in staff
    private = ("source", "results", "submission", "submission_metadata.json")
    assert [(root / name).stat().st_mode & 0o077 for name in private] == [0] * 4

    previous = [{"submission_time": metadata["created_at"], "score": "90.0", "results": late}]
    metadata |= {"created_at": "2026-01-09T12:00:00Z", "previous_submissions": previous}
    (root / "submission_metadata.json").write_text(json.dumps(metadata))
    refused, _ = run_autograder(root)
    assert (refused["score"], scores(refused)) == (90, scores(late))
    assert "was not graded" in refused["output"]
    assert "90" not in refused["output"]


def test_a_refusal_measures_a_leaderboard_entry_that_the_platform_lost(root, monkeypatch):
    previous = [
        {"submission_time": "2026-01-01T12:00:00Z", "score": "40.0"},
        {"submission_time": "2026-01-02T12:00:00Z", "score": "0.0", "autograder_error": True},
    ]
    metadata = {"created_at": "2026-01-03T12:00:00Z", "previous_submissions": previous}
    (root / "submission_metadata.json").write_text(json.dumps(metadata))
    report = Report("demo", "graded", [], [], "cpu", [], 0, leaderboard=[("Loss", 0.5, "asc")])
    monkeypatch.setattr("tensormark._gradescope.run.grade_under", lambda *_: report)
    results = results_for(root)
    assert results["score"] == 40 and "measured again" in results["output"]
    assert results["leaderboard"] == [{"name": "Loss", "value": 0.5, "order": "asc"}]


def test_when_every_function_hangs_the_graders_own_deadline_ends_the_run(root):
    # Asleep, since a loop that a busy machine starves would rightly be that machine's fault.
    hangs = "import time\ndef squared_error(p, t): time.sleep(3600)\n"
    hangs += "squared_error_gradient = squared_error"
    (root / "submission/losses.py").write_text(hangs)
    results, _ = run_autograder(root, TIMEOUT_SECONDS="20")
    assert (results["score"], results["extra_data"]["status"]) == (0, "graded")
    assert len(results["tests"]) == 6
    assert sum(test["max_score"] for test in results["tests"]) == pytest.approx(100)
    assert "earlier tests used up the time" in results["tests"][-1]["output"]


@pytest.mark.parametrize(
    ("hint", "seconds"),
    [(None, 540), ("600", 540), ("2400", 540), ("300", 270), ("60", 45), ("8", 2), ("soon", 540)],
)
def test_the_timeout_is_a_hint_that_only_shortens_the_run(hint, seconds):
    assert seconds_for(540, hint) == seconds


@pytest.mark.parametrize(
    ("broken", "detail"),
    [
        ("venv/bin/python", "did not start"),
        ("source/_grader/tensormark/_grading/scoring.py", "did not start"),
        ("source/_grader/key.json", "key.json is missing or damaged"),
        ("source/tests/hidden/test_other_batches.py", "test_other_batches.py does not load"),
    ],
)
def test_a_broken_grader_leaves_results_that_say_so(root, broken, detail):
    (root / broken).write_text("(")
    results, staff = run_autograder(root)
    assert results["extra_data"]["status"] == "grader_error"
    assert "through no fault of yours" in results["output"]
    assert detail in results["extra_data"]["faults"][0]
    assert staff
    assert detail not in json.dumps([results["output"], results["tests"]])


@pytest.fixture
def pip_calls(root):
    """Run setup.sh with a pip that logs its arguments, and fails on those that match."""

    def set_up(failing="never", *flags):
        logging = f"""if [ "$2" != pip ]; then exec "{sys.executable}" "$@"; fi
            echo "$*" >> "{root}/pip.log"; ! echo "$*" | grep -qE '{failing}'"""
        script(root / "venv/bin/python", logging)
        script(root / "bin/python3", "exit 0")
        environment = {"AUTOGRADER_ROOT": str(root), "PATH": f"{root}/bin:{os.environ['PATH']}"}
        finished = run("bash", root / "source/setup.sh", *flags, env=environment)
        calls = (root / "pip.log").read_text().splitlines()
        return finished, [("/whl/cpu" in call, call.split()[-1]) for call in calls]

    return set_up


@pytest.mark.parametrize(
    ("failing", "flags", "tried"),
    [
        ("never", [], [(True, "torch==2.9")]),
        ("==", [], [(True, "torch==2.9"), (True, "torch<3,>=2.2")]),
        ("whl/cpu", [], [(True, "torch==2.9"), (True, "torch<3,>=2.2"), (False, "torch==2.9")]),
        ("==", ["--gpu"], [(False, "torch==2.9"), (False, "torch<3,>=2.2")]),
    ],
)
def test_torch_is_the_recorded_cpu_build_if_that_can_be_had(
    root, pip_calls, monkeypatch, failing, flags, tried
):
    monkeypatch.setattr("importlib.metadata.version", lambda _: "2.9+cpu")
    config = read_config(Layout(REPOSITORY, "nplm").config)
    write_files(root / "source", gradescope_scripts(config))
    finished, calls = pip_calls(failing, *flags)
    assert finished.returncode == 0, finished.stderr
    assert calls[1:-1] == tried  # pip itself comes before, and requirements.txt after.


def test_setup_fails_loudly_when_pip_does(pip_calls):
    finished, _ = pip_calls("requirements")
    assert finished.returncode != 0
    assert "setup.sh FAILED" in finished.stderr


def test_setup_fails_when_the_starter_earns_points(root, pip_calls):
    shutil.copy(root / "submission/losses.py", root / "source/starter")
    finished, _ = pip_calls()
    assert finished.returncode != 0
    assert "The starter earns points" in finished.stderr


def test_setup_fails_when_an_existing_suite_needs_a_package_that_is_not_there(
    course, root, pip_calls
):
    suite = "import unittest, yaml\nclass Test(unittest.TestCase):\n    def test_it(self): pass"
    write_files(course, {"assignments/demo/tests/test_old.py": suite})
    edit(
        course / "assignments/demo/assignment.toml", "files =", 'requirements = ["pyyaml"]\nfiles ='
    )
    unpack(make_release(Layout(course, "demo")), root)
    edit(root / "source/tests/test_old.py", "yaml", "not_installed")
    finished, _ = pip_calls()
    assert finished.returncode != 0
    assert "'not_installed'\n  Add its package to `requirements`." in finished.stderr


def test_the_scripts_are_on_top_and_students_get_nothing_of_them(demo):
    with zipfile.ZipFile(io.BytesIO(demo.autograder_zip)) as archive:
        for name in ("setup.sh", "run_autograder"):
            assert archive.getinfo(name).external_attr >> 16 & 0o777 == 0o755
            assert b"\r" not in archive.read(name)
        assert b"FROM gradescope/autograder-base" in archive.read("Dockerfile")
    with zipfile.ZipFile(io.BytesIO(demo.student_zip)) as archive:
        assert not [name for name in archive.namelist() if "_gradescope" in name]
        assert not [name for name in archive.namelist() if b"extended@" in archive.read(name)]
