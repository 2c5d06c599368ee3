"""Calling a plain test directly must skip nothing that a course has asked pytest to do."""

import pytest

from helpers import bench, small_course

WORK = "def act(x):\n    # BEGIN SOLUTION\n    return x\n    # END SOLUTION\n"
TESTS = """
import os
import pytest

@pytest.fixture
def doubled(request):
    return 2 * request.param

def under_pytest():
    return "PYTEST_CURRENT_TEST" in os.environ

@pytest.mark.parametrize("x", [1, 2])
def test_plain(student, expect, rng, data, x):
    expect.close((student.work.act(x), under_pytest()), (x, HAS_STEPS))

@pytest.mark.parametrize("doubled", [1], indirect=True)
def test_indirect(student, expect, doubled):
    expect.close((student.work.act(doubled), under_pytest()), (2, True))

def test_request(student, expect, request):
    expect.close((student.work.act(1), request.node.name), (1, "test_request"))

class TestMethods:
    def setup_method(self):
        self.x = 1

    def test_method(self, student, expect):
        expect.close(student.work.act(self.x), 1)
"""


@pytest.mark.parametrize(
    "conftest",
    [
        "",
        "def pytest_runtest_setup(item):\n    pass",
        "import pytest\n@pytest.fixture(autouse=True)\ndef always():\n    pass",
        "import pytest\n@pytest.fixture\ndef rng():\n    pass",
    ],
)
def test_only_a_test_that_needs_none_of_pytests_steps_goes_without(tmp_path, conftest):
    tests = TESTS.replace("HAS_STEPS", str(bool(conftest)))
    small_course(tmp_path, WORK, tests, **{"tests/conftest.py": conftest})
    with bench("small", tmp_path) as opened:
        assert opened.grade(opened.reference).cents == 1000
        wrong = opened.grade({"work.py": "def act(x):\n    return -x"})
    assert (wrong.status, wrong.cents) == ("graded", 0)
