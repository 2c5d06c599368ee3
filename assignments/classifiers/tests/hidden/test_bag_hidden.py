import numpy as np
from classifiers_helpers import FLOAT32, ids, random_ids
from gradescope_utils.autograder_utils.decorators import tags


@tags("bag")
def test_large_vocabulary(student, rng, expect):
    """bag_of_words handles a realistic batch, and does not change it."""
    batch = random_ids(rng, 30, 40, 300)
    batch[0] = 299
    counts = student.adapters.call("bag_of_words", batch, 300)
    expect.like_reference(counts, "the table of counts", **FLOAT32)
    expect.unchanged_inputs()


@tags("bag")
def test_small_batches(student, expect, device):
    """One word, or nothing but padding, still gives a (B, V) result."""
    one = student.adapters.call("bag_of_words", ids([2]), 4, device=device)
    expect.close(one, [[0, 0, 1, 0]], "the bag of [[2]]", **FLOAT32)
    none = student.adapters.call("bag_of_words", ids([0, 0], [0, 0]), 3, device=device)
    expect.close(none, np.zeros((2, 3)), "the bag of padding alone", **FLOAT32)
