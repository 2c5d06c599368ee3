import numpy as np
from classifiers_helpers import (
    FLOAT32,
    LEFT_ON_CPU,
    OUTPUT,
    floats,
    ids,
    nearest,
    random_ids,
    random_weights,
)
from gradescope_utils.autograder_utils.decorators import tags

DESIGN = ("DAN", 9, 5, [12], 2)


@tags("dan")
def test_any_depth(student, rng, expect, device):
    """DAN works with no hidden layer, with one, and with three of one size."""
    for hidden_sizes, batch in ([], ids([0, 4, 8])), ([6], ids([0], [2])), ([5] * 3, ids([1, 7])):
        design = ("DAN", 9, 5, hidden_sizes, 4)
        scores = student.adapters.forward(design, random_weights(rng, design), [batch], device)
        expect.like_reference(scores, f"{OUTPUT} for hidden sizes {hidden_sizes}", **FLOAT32)
    expect.that(student.adapters.forward_stays_on_gpu((*design, 0.3), [batch]), LEFT_ON_CPU)
    expect.unchanged_inputs()


@tags("dan")
def test_gradients(student, rng, expect, device):
    """The right gradient reaches every layer."""
    design = ("DAN", 9, 5, [8, 7], 3)
    weights, batch = random_weights(rng, design), random_ids(rng, 6, 4, 9)
    found = student.adapters.gradients(design, weights, [batch], floats(rng, 6, 3), device)
    expect.like_reference(found, "grad", **FLOAT32)


@tags("dan")
def test_dropped_words(student, rng, expect):
    """In training, each word is left out of the average with probability p."""
    design = ("DAN", 9, 5, [12], 4)
    weights = random_weights(rng, design)
    subsets = student.adapters.forward(design, weights, [ids([3, 7], [3, 0], [0, 7], [0, 0])])
    subsets = expect.array(subsets, (4, 4), OUTPUT)
    batch = np.tile(ids([3, 7]), (4000, 1))
    found = student.adapters.forward_in_turn((*design, 0.3), weights, [batch], [False, True])
    scores = expect.array(found[1], (4000, 4), OUTPUT)
    hint = "It should be the output for some of the sentence's words, averaged as if alone."
    kept = nearest(expect, scores, subsets, "The output for a sentence of two words", hint)
    if kept is not None:
        label = "the words kept: both (0), the first (1), the second (2) or none (3)"
        expect.frequencies(kept, [0.49, 0.21, 0.21, 0.09], label)


@tags("dan")
def test_freeze(student, rng, expect):
    """freeze keeps the embeddings as they are, given or not, while the layers learn."""
    layers = random_weights(rng, DESIGN)
    vectors = layers.pop("embedding.weight")
    args = DESIGN, layers, random_ids(rng, 6, 4, 9), floats(rng, 6, 2)
    given = student.adapters.train_from_vectors(*args, vectors=vectors, freeze=True)
    expect.close(given["start"][1:], vectors[1:], "embedding.weight[1:] at the start")
    for found in given, student.adapters.train_from_vectors(*args, freeze=True):
        moved = ", ".join(found["moved"])
        expect.close(moved, ", ".join(sorted(layers)), "the list of parameters that learn")
