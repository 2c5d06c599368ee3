import numpy as np
from gradescope_utils.autograder_utils.decorators import tags, weight

SHAPES = {"left": (2, 3), "right": (2, 3), "offset": (4,)}
IN_PLACE = "step must change the dict that it is given. What it returns is not used."


def start_and_gradients(rng):
    """Return parameters, and three steps' gradients that change sign.

    All of them, and the gradients' running sums, lie 0.5 or more from zero, so that it makes no
    difference where Adagrad puts its tiny eps.
    """
    start = {name: rng.choice([-1, 1], n) * rng.uniform(1, 2, n) for name, n in SHAPES.items()}
    signs = {name: rng.choice([-1, 1], size=shape) for name, shape in SHAPES.items()}
    gradients = [
        {name: sign * rng.uniform(low, low + 0.5, size=sign.shape) for name, sign in signs.items()}
        for low in [2.0, -1.5, 0.8]
    ]
    return start, gradients


def check_path(expect, path, start, optimizer):
    moved = any(not np.array_equal(path[0].get(name), start[name]) for name in start)
    for number, params in enumerate(path, start=1):
        label = f"After step {number} of {optimizer}, params"
        expect.like_reference(params, label, hint="" if moved else IN_PLACE)


@tags("sgd")
@weight(2)
def test_sgd(student, rng, expect):
    """SGD moves each parameter against its gradient, scaled by the learning rate."""
    start, gradients = start_and_gradients(rng)
    path = student.adapters.optimise("SGD", {"lr": 0.3}, start, gradients)
    check_path(expect, path, start, "SGD(lr=0.3)")
    expect.unchanged_inputs()


@tags("adagrad")
@weight(3)
def test_adagrad(student, rng, expect):
    """Adagrad scales each entry's step by the history of that entry's gradients."""
    start, gradients = start_and_gradients(rng)
    path = student.adapters.optimise("Adagrad", {"lr": 0.3}, start, gradients)
    check_path(expect, path, start, "Adagrad(lr=0.3)")
    expect.unchanged_inputs()


@tags("adagrad")
def test_two_adagrads(student, rng, expect):
    """Two Adagrad optimisers share nothing, and one made without arguments has lr = 0.01."""
    start, gradients = start_and_gradients(rng)
    paths = student.adapters.optimise_side_by_side("Adagrad", [[0.2], []], start, gradients[:1])
    check_path(expect, paths[0], start, "Adagrad(0.2)")
    check_path(expect, paths[1], start, "Adagrad()")


@tags("adagrad")
def test_given_eps(student, expect):
    """Adagrad uses the eps that it is given."""
    # At these sizes the divisor is 0.75, with eps inside the root or outside it.
    start, gradients = {"theta": np.array([0.25, -0.25])}, [{"theta": np.array([0.25, 0.25])}]
    path = student.adapters.optimise("Adagrad", {"lr": 0.3, "eps": 0.5}, start, gradients)
    check_path(expect, path, start, "Adagrad(lr=0.3, eps=0.5)")


@tags("adagrad")
def test_eps_stays_put(student, expect):
    """eps is inside the root at every step, or outside it at every step."""
    gradients = [{"theta": np.array([-4.0])}, {"theta": np.array([-3.0])}]
    settings = {"lr": 1.0, "eps": 9.0}
    path = student.adapters.optimise("Adagrad", settings, {"theta": np.zeros(1)}, gradients)
    end = expect.number(path[-1].get("theta"), "theta")
    inside, outside = 4 / 5 + 3 / 34**0.5, 4 / 13 + 3 / 14
    expect.that(
        min(abs(end - inside), abs(end - outside)) < 1e-6,
        f"With lr=1, eps=9 and the gradients -4 and -3, theta should go from 0 to {inside:.4f} "
        f"(eps inside the root) or {outside:.4f} (outside it), but went to {end:.4f}.",
    )
