from gradescope_utils.autograder_utils.decorators import weight
from modern_helpers import DEEP, FLOAT32, block_sizes, block_weights, check_dropout, check_size

SIZES = block_sizes(6, 9, 0.0)
LAYERS = {"expand": "Linear", "contract": "Linear", "norm": "LayerNorm"}


def test_layers(student, expect):
    """ResidualBlock has the three layers of the handout, and nothing else to train."""
    check_size(expect, student.adapters.parts("ResidualBlock", SIZES, LAYERS), 135, SIZES)


@weight(3)
def test_forward(student, rng, expect, device):
    """Without dropout, forward gives the right states for given weights."""
    weights, states = block_weights(rng, SIZES), rng.normal(size=(5, 6))
    (found,) = student.adapters.forward("ResidualBlock", SIZES, weights, [states], device)
    hint = "The only activation is a ReLU between the two linear layers. The norm comes last."
    expect.like_reference(found, "the block's output", hint=hint, **FLOAT32)


@weight(2)
def test_gradients(student, rng, expect, device):
    """The right gradient reaches every weight, and the input gets it along both paths."""
    weights, (states, upstream) = block_weights(rng, SIZES), rng.normal(size=(2, 5, 6))
    found = student.adapters.gradients("ResidualBlock", SIZES, weights, states, upstream, device)
    expect.like_reference(found, "grad", **DEEP)


@weight(3)
def test_dropout(student, rng, expect, device):
    """In training mode, dropout acts on the correction, at the given rate."""
    check_dropout(student, rng, expect, device, block_sizes(4, 7, 0.25))


def test_evaluation_repeats(student, rng, expect, device):
    """In evaluation mode nothing is dropped, so one input has one output."""
    sizes = block_sizes(6, 9, 0.4)
    weights, states = block_weights(rng, sizes), rng.normal(size=(20, 6))
    outputs = student.adapters.forward("ResidualBlock", sizes, weights, [states] * 3, device)
    first, *later = (expect.array(one, states.shape, "the block's output") for one in outputs)
    changed = sum(abs(output - first).max() > 1e-3 for output in later)
    expect.close(changed, 0, "the number of times that the output changed in evaluation mode")
