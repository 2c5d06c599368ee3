from gpt_helpers import parameters_with_gradients


def test_large(student, rng, expect):
    """Large gradients are scaled together, and their norm from before is returned."""
    *weights, unused = parameters_with_gradients(student, rng, (3, 4), (5,), (2,))
    unused.grad = None
    with expect.frozen(weights, "the parameters"):
        expect.like_reference(student.gpt.optim.clip_gradients([*weights, unused], 1.5))
    expect.like_reference([weight.grad for weight in weights], "the gradients")


def test_small(student, rng, expect):
    """Gradients within the limit stay, and a parameter without one is skipped."""
    unused, weight = parameters_with_gradients(student, rng, (2,), (3, 4))
    unused.grad = None
    before = student.worker.snapshot(weight.grad)
    expect.like_reference(student.gpt.optim.clip_gradients([unused, weight], 50.0))
    expect.close(weight.grad, before)


def test_generator(student, rng, expect):
    """The parameters may come from a generator, which can be read only once."""
    weights = parameters_with_gradients(student, rng, (3, 4), (5,))
    student.gpt.optim.clip_gradients(student.worker.lazy(student.adapters.once)(weights), 0.5)
    expect.like_reference([weight.grad for weight in weights], "the gradients")
