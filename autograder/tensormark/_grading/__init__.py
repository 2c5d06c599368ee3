"""Grade a submission: run the tests on it, score the outcomes, and name known mistakes."""

from tensormark._grading.carry import run_again
from tensormark._grading.diagnosis import diagnose, failures_in, is_telling, same_observations
from tensormark._grading.grader import DEVICES, Grader, make_workspace
from tensormark._grading.scoring import grade, make_report, run_tests
from tensormark._grading.starter import complaints_about_starter

__all__ = [
    "DEVICES",
    "Grader",
    "complaints_about_starter",
    "diagnose",
    "failures_in",
    "grade",
    "is_telling",
    "make_report",
    "make_workspace",
    "run_again",
    "run_tests",
    "same_observations",
]
