from gradescope_utils.autograder_utils.decorators import tags, weight


def check_penalty(expect, result, hint=""):
    penalty, grads = expect.items(result, 2, "the pair (penalty, grads)")
    expect.like_reference(penalty, "the penalty", hint=hint)
    expect.like_reference(grads, "grads", hint=hint)


def weights(rng):
    return {"W1": rng.normal(size=(4, 3)), "W2": rng.normal(size=(3, 2))}


def weights_and_others(rng):
    return {**weights(rng), "b1": rng.normal(size=3), "gamma": rng.normal(size=3)}


ONLY_WEIGHTS = 'Only names that start with "W" are penalised. The others get arrays of zeros.'


@tags("l2")
@weight(2)
def test_l2(student, rng, expect):
    """l2_penalty gives the penalty on two weight matrices, and its gradients."""
    check_penalty(expect, student.penalties.l2_penalty(weights(rng), 0.3))
    expect.unchanged_inputs()


@tags("l2")
def test_l2_spares_the_rest(student, rng, expect):
    """l2_penalty leaves biases and gains alone."""
    check_penalty(expect, student.penalties.l2_penalty(weights_and_others(rng), 0.7), ONLY_WEIGHTS)


@tags("l2")
def test_l2_goes_by_name(student, rng, expect):
    """The name decides what is penalised, whatever the shape."""
    params = {"W_out": rng.normal(size=4), "bias": rng.normal(size=(1, 4))}
    check_penalty(expect, student.penalties.l2_penalty(params, 0.7), ONLY_WEIGHTS)


@tags("l1")
@weight(2)
def test_l1(student, rng, expect):
    """l1_penalty gives the penalty on two weight matrices, and its gradients."""
    check_penalty(expect, student.penalties.l1_penalty(weights(rng), 0.3))
    expect.unchanged_inputs()


@tags("l1")
def test_l1_spares_the_rest(student, rng, expect):
    """l1_penalty leaves biases and gains alone."""
    check_penalty(expect, student.penalties.l1_penalty(weights_and_others(rng), 0.7), ONLY_WEIGHTS)


@tags("l1")
def test_l1_at_zero(student, rng, expect):
    """A weight of exactly zero has a gradient of zero."""
    params = weights(rng)
    params["W1"][0] = 0
    check_penalty(expect, student.penalties.l1_penalty(params, 0.3))
