import numpy as np
from gradescope_utils.autograder_utils.decorators import weight


@weight(2)
def test_rows(student, rng, expect):
    """softmax turns each row of a matrix into probabilities."""
    expect.like_reference(student.mlp.softmax(rng.normal(size=(4, 4))), "softmax of 4 by 4 logits")
    expect.like_reference(student.mlp.softmax(rng.normal(size=(3, 5))), "softmax of 3 by 5 logits")
    expect.unchanged_inputs()


def test_last_axis(student, rng, expect):
    """With three axes, softmax still normalises the last one."""
    expect.like_reference(student.mlp.softmax(rng.normal(size=(2, 3, 4))))


def test_large_logits(student, rng, expect):
    """softmax stays right when the logits are large."""
    hint = "exp overflows just above 709. What can you do to a row without changing its softmax?"
    if not expect.like_reference(student.mlp.softmax(np.eye(2, 5)), "softmax of small logits"):
        hint = ""
    # In the second row each exponential still fits in a float64, but their sum does not.
    logits = np.array([[0.0], [709.0]]) + rng.uniform(0, 0.7, size=(2, 5))
    expect.like_reference(student.mlp.softmax(logits), "softmax of a row near 709", hint=hint)
    logits = 1000 + rng.normal(size=(3, 5))
    expect.like_reference(student.mlp.softmax(logits), "softmax of rows near 1000", hint=hint)


def test_rows_far_apart(student, rng, expect):
    """softmax is right for each row when one lies far below another."""
    logits = np.array([[-900.0], [0.0]]) + rng.normal(size=(2, 3))
    expect.like_reference(student.mlp.softmax(logits), "softmax of rows near -900 and near 0")
