"""The audit passes a sound assignment, and fails each kind of unsound one."""

import re

import pytest

from helpers import edit, small_course, tensormark, write_files
from tensormark_tools import Course
from tensormark_tools._audit.audit import audit_assignment
from tensormark_tools._audit.mutants import generate_mutants
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.source import read_source

pytestmark = pytest.mark.slow

SOLUTION = "def scale(x):\n    # BEGIN SOLUTION\n    return 3 * x\n    # END SOLUTION\n"
SOUND = (
    "def test_a(student, rng, expect):\n    expect.like_reference(student.work.scale(rng.rand()))\n"
)
RANDOM = """import numpy as np
def scale(x):
    # BEGIN SOLUTION
    np.random.seed(x)
    return np.random.rand()
    # END SOLUTION
"""


def failures(course, seeds=0):
    audit = audit_assignment(Layout(course, "small"), seeds, "cpu", lambda *_: None)
    found = "\n".join(f"{claim.text}: {one}" for claim in audit.claims for one in claim.failures)
    assert audit.passed == (not found)
    return found


def test_a_new_assignment_passes_until_a_test_is_weakened(course):
    result = tensormark("audit", cwd=course)
    assert result.returncode == 0
    assert "15 generated, 15 caught, 0 waived" in result.stdout
    assert "test_losses.py::test_loss" in result.stdout
    tests = course / "assignments/demo/tests"
    (tests / "hidden/test_other_batches.py").unlink()
    edit(tests / "test_losses.py", "batch_size=5", "atol=1e3")
    result = tensormark("audit", cwd=course)
    assert result.returncode == 1
    assert "+    return 3 * (predictions - targets) / len(targets)" in result.stdout


def test_a_waiver_excuses_one_mutant(tmp_path):
    solution = SOLUTION.replace("3 * x", "x if x > 0 else -x")
    tests = """
        def test_a(student, expect):
            expect.like_reference([student.work.scale(x) for x in (-0.5, 0.5)])
    """
    course = small_course(tmp_path, solution, tests)
    survivor = re.escape("work.scale: x > 0 -> x >= 0 gets full marks.")
    assert re.search(rf"Every mutant \(\d+\) loses points: {survivor}\Z", failures(course))
    waiver = (
        'format = 1\n[[waivers]]\nfunction = "work.scale"\nchange = "x > 0 -> x >= 0"\nreason = "0"'
    )
    assert failures(write_files(course, {"solutions/small/waivers.toml": waiver})) == ""


def test_only_what_changed_is_run_again(tmp_path):
    log = tmp_path / "log"
    tests = f"{SOUND}    open({str(log)!r}, 'a').write('x')\n"
    course = small_course(tmp_path / "course", SOLUTION, tests)
    assert failures(course) == ""
    before = len(log.read_text())
    write_files(course, {"solutions/small/alternatives/sum.py": "def scale(x): return x + x + x"})
    assert failures(course) == ""
    assert len(log.read_text()) == before + 1


@pytest.mark.parametrize(
    ("files", "finding"),
    [
        (
            {"solutions/small/alternatives/a.py": "def scale(x): return 4 * x"},
            "full marks: a fails",
        ),
        (
            {"solutions/small/mistakes/m.py": "'Hint.'\ndef scale(x): return x * 3"},
            "m gets full marks",
        ),
        (
            {"assignments/small/tests/test_work.py": f"{SOUND}def test_free(): assert 1"},
            "The starter gets none: It earns points in tests/test_work.py::test_free",
        ),
        (
            {"assignments/small/tests/test_work.py": f"{SOUND}    assert False"},
            "The reference gets full marks",
        ),
        (
            {
                "assignments/small/tests/test_work.py": SOUND.replace(
                    "rng.rand()", "student.work.scale(1)"
                )
            },
            "or takes its inputs from it",
        ),
        (
            {
                "assignments/small/tests/test_work.py": SOUND.replace(
                    "    expect", "    student.work.scale(1) == 3 or misspelt\n    expect"
                )
            },
            "the test itself raised NameError",
        ),
        (
            {
                "solutions/small/work.py": RANDOM,
                "assignments/small/tests/test_work.py": SOUND.replace("rng.rand()", "5"),
            },
            "No check depends on the reference's random stream",
        ),
        (
            {
                "solutions/small/work.py": SOLUTION.replace("(x)", "(x=2)"),
                "assignments/small/tests/test_work.py": SOUND.replace("rng.rand()", ""),
            },
            "the key would hold the answer itself",
        ),
        (
            {
                "solutions/small/work.py": SOLUTION.replace("3 * x", "float(3.0 * x)"),
                "assignments/small/README.md": "Try `return float(3.0 * x)`.",
            },
            "Neither zip leaks: README.md, line 1, repeats",
        ),
    ],
)
def test_an_unsound_assignment_fails(tmp_path, files, finding):
    assert finding in failures(write_files(small_course(tmp_path, SOLUTION, SOUND), files))


def test_a_check_on_torchs_own_draws_fails(tmp_path):
    solution = "import torch\n" + SOLUTION.replace("3 * x", "torch.randn(x)")
    tests = SOUND.replace("rng.rand()", "3")
    course = small_course(tmp_path, solution, tests, 'preload = ["torch"]')
    assert failures(course).startswith("No check depends on the reference's random stream")


def test_an_assert_in_an_adapter_is_reported_as_less_protected(tmp_path):
    adapters = {"adapters.py": "def check(x):\n    assert x\n"}
    audit = Course(small_course(tmp_path, SOLUTION, SOUND, **adapters)).audit("small")
    assert audit.passed
    assert [remark.partition("verdict is ")[2] for remark in audit.remarks] == [
        "less protected: line 2."
    ]


def test_a_suite_that_asks_for_a_report_catches_no_mutant_by_that(tmp_path):
    suite = """
        import unittest
        from gradescope_utils.autograder_utils.decorators import weight
        from gradescope_utils.autograder_utils.files import check_submitted_files
        import work
        class TestWork(unittest.TestCase):
            @weight(10)
            def test_it(self):
                self.assertEqual(check_submitted_files(["report.pdf"]), [])
                self.assertEqual(work.scale(0), 0)
    """
    found = failures(small_course(tmp_path, SOLUTION, suite)).splitlines()
    assert found
    assert all("Every mutant" in line for line in found)


def test_an_uncovered_stub_fails(tmp_path):
    course = small_course(tmp_path, SOLUTION + SOLUTION.replace("scale", "other"), SOUND)
    edit(course / "assignments/small/assignment.toml", '["work"]', '["work.scale"]')
    assert "No problem covers work.other." in failures(course)


def test_a_mistake_named_as_another_fails(course):
    edit(course / "assignments/demo/assignment.toml", 'needs = ["loss"]', "")
    halved = "'Hint.'\ndef {}(p, t): return (p - t) / len(t)"
    edit(
        course / "solutions/demo/losses.py",
        "2 * (predictions - targets) / len(targets)",
        "slope(predictions, targets)",
    )
    with (course / "solutions/demo/losses.py").open("a") as reference:
        reference.write("def slope(p, t): return 2 * (p - t) / len(t)\n")
    mistakes = {
        "halved.py": halved.format("squared_error_gradient"),
        "helper_halved.py": halved.format("slope"),
    }
    write_files(course / "solutions/demo/mistakes", mistakes)
    result = tensormark("audit", cwd=course)
    assert result.returncode == 1
    assert "helper_halved is named as halved" in result.stdout


def test_a_flaky_threshold_fails_over_seeds_and_shows_its_margin(tmp_path):
    flaky = f"{SOUND}    expect.at_most(student.work.scale(rng.rand()), BOUND, 'the draw')\n"
    seeds = ["audit", "--seeds", "8"]
    steady = tensormark(*seeds, cwd=small_course(tmp_path, SOLUTION, f"BOUND = 3\n{flaky}"))
    assert steady.returncode == 0
    assert "test_a: the draw" in steady.stdout
    assert "<= 3" in steady.stdout
    edit(tmp_path / "assignments/small/tests/test_work.py", "BOUND = 3", "BOUND = 1.5")
    assert failures(tmp_path) == ""
    assert "hold on 8 seeds: the reference, seed" in failures(tmp_path, seeds=8)


def test_operators_suit_tensor_code(tmp_path):
    solution = """
        import torch
        class Net:
            def forward(self, x, n):
                # BEGIN SOLUTION
                h = torch.tanh(x @ self.w.T - n)[:n]
                return -h.mean(dim=-1, keepdim=True)
                # END SOLUTION
    """
    mutants = generate_mutants(
        read_source(Layout(small_course(tmp_path, solution, SOUND), "small"))
    )
    changed = "\n".join(mutant.diff for mutant in mutants)
    for line in [
        "h = torch.tanh(x @ self.w - n)[:n]",
        "h = torch.tanh(x @ self.w.T)[:n]",
        "h = (x @ self.w.T - n)[:n]",
        "h = torch.tanh(x @ self.w.T - n)[:n - 1]",
        "h = torch.tanh(x @ self.w.T - n)[:n].detach()",
        "return h.mean(dim=-1, keepdim=True)",
        "return -h.sum(dim=-1, keepdim=True)",
        "return -h.mean(dim=0, keepdim=True)",
        "return -h.mean(dim=-1)",
    ]:
        assert f"+        {line}\n" in changed + "\n"
