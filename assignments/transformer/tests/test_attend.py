import numpy as np
from gpt_helpers import normal, real

from tensormark import tensor


def inputs(rng, new, total):
    return normal(rng, 2, 3, new, 4), normal(rng, 2, 3, total, 4), normal(rng, 2, 3, total, 4)


def test_values(student, rng, expect):
    """attend gives the right values, with no padding and no cache."""
    expect.like_reference(student.gpt.attention.attend(*inputs(rng, 5, 5)))


def test_causal(student, rng, expect):
    """No position sees a later one."""
    attend = student.gpt.attention.attend
    expect.causal(lambda x: attend(x, x, x), normal(rng, 2, 3, 5, 4), "attend's result", axis=2)


def test_fewer_queries(student, rng, expect):
    """With fewer queries than keys, the queries are the last positions."""
    expect.like_reference(student.gpt.attention.attend(*inputs(rng, 2, 6)))
    expect.like_reference(student.gpt.attention.attend(*inputs(rng, 1, 6)))


def test_padding(student, rng, expect):
    """Padding is seen by no position but itself."""
    result = student.gpt.attention.attend(*inputs(rng, 5, 5), real("..xxx", "xx.x."))
    has_nan = isinstance(result, np.ndarray) and np.isnan(result).any()
    expect.like_reference(
        result, hint="A row of scores may be all -inf. Padding sees itself." if has_nan else ""
    )
    expect.unchanged_inputs()


def test_large_scores(student, rng, expect):
    """Scores of minus a million give no weight to what is masked, and no NaN."""
    queries = tensor(np.full((1, 1, 3, 1), 1000), dtype="float32")
    keys = tensor(np.reshape([-1000, -1000, 1000], (1, 1, 3, 1)), dtype="float32")
    values = tensor(np.reshape([2, 4, 8], (1, 1, 3, 1)), dtype="float32")
    expected = np.reshape([2, 3, 8], (1, 1, 3, 1)).astype("float32")
    expect.close(student.gpt.attention.attend(queries, keys, values), expected)


def test_gradients(student, rng, expect):
    """Queries, keys and values get the right gradients, on whichever device they are."""
    arguments = (*inputs(rng, 3, 5), real("x.xxx", "...xx"))
    expect.like_reference(student.torch.gradients(student.gpt.attention.attend, *arguments))
    expect.stays_on_device(student.gpt.attention.attend, *arguments)
