import numpy as np
from regularization_uncertainty import check_uncertainty


def test_mean(student, rng, expect):
    """mc_dropout averages the probabilities of several passes with dropout on."""
    check_uncertainty(student, rng, expect, rng.dirichlet(np.ones(3), size=(5, 4)), ["mean"])
    expect.unchanged_inputs()


def test_uncertainty(student, rng, expect):
    """mc_dropout measures how unsure the mean is, and how much the passes disagree."""
    answers = rng.dirichlet(np.ones(3), size=(6, 4))
    check_uncertainty(student, rng, expect, answers, ["entropy", "disagreement"])


def test_certain_passes(student, rng, expect):
    """Passes that are each certain give finite results, whether or not they agree."""
    answers = np.eye(2)[[[0, 0, 1], [0, 1, 1], [0, 0, 1], [0, 1, 0]]]
    hint = "Some of these probabilities are exactly 0, and 0 log 0 counts as 0."
    check_uncertainty(student, rng, expect, answers, ["entropy", "disagreement"], hint)
