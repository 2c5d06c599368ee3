"""The audit finds a test that passes only through state that a snapshot cannot see."""

import sys

import pytest

from helpers import small_course, write_files
from tensormark_tools import Course

WORK = """
def first(x):
    # BEGIN SOLUTION
    return x
    # END SOLUTION

def second(x):
    # BEGIN SOLUTION
    return x
    # END SOLUTION
"""
MISTAKE = '''
"""Each function must work alone."""
import sys

def first(x):
    sys.setswitchinterval(1)
    return x if x < 3 else 1.2345678 * x

def second(x):
    return x if sys.getswitchinterval() == 1 else 1.2345678 * x
'''
TESTS = """
def test_first(student, expect):
    expect.close(student.work.first(2.0), 2.0)

def test_second(student, expect):
    expect.close(student.work.second(2.0), 2.0)

def test_that_gives_the_mistake_a_signature(student, expect):
    expect.close(student.work.first(3.0), 3.0)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks a process for a test.")
def test_a_pass_that_needs_an_earlier_test_breaks_the_claim(tmp_path):
    small_course(tmp_path, WORK, TESTS)
    write_files(tmp_path, {"solutions/small/mistakes/leans_on_first.py": MISTAKE})
    (claim,) = (one for one in Course(tmp_path).audit("small").claims if "reused" in one.text)
    (failure,) = claim.failures
    assert "test_second earns 100% after other tests, and 0% in a new process" in failure
