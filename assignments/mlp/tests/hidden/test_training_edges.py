import numpy as np
from gradescope_utils.autograder_utils.decorators import tags, weight
from mlp_precision import EXACT
from mlp_testing import epoch_losses, examples_in_steps, random_net


@tags("train")
def test_mean_of_unlike_examples(student, rng, expect):
    """While the model stands still, every epoch's loss is the mean over all examples."""
    # Many epochs without progress also show a loop that stops early.
    for count, size, epochs in [
        (13, 5, 30),
        (9, 4, 2),
        (6, 1, 2),
        (5, 64, 2),
        (1, 3, 1),
    ]:
        x, y = 10 * rng.normal(size=(count, 2)), rng.randint(4, size=count)
        run = student.adapters.watch_training(random_net(rng, [2, 4]), 0.0, x, y, epochs, size)
        case = f"{epochs} epochs of {count} examples, {size} at a time"
        losses = epoch_losses(expect, run["losses"], epochs)
        expect.like_reference(losses, f"For {case}, train's result", **EXACT)
        expect.like_reference(len(run["grads"]), f"the number of steps in {case}")
    expect.unchanged_inputs()


@tags("train")
def test_each_step_gets_its_own_gradient(student, rng, expect):
    """Each step gets its batch's gradients as they are, however large or small the loss."""
    # Copies of one example, so that the shuffle does not matter.
    x, y = np.tile([300.0, -200.0], (10, 1)), np.zeros(10, dtype=int)
    params = {"W1": 0.002 * rng.normal(size=(2, 3)), "b1": np.zeros(3)}
    for trend, push in [("falls to nothing", 2.0), ("climbs to hundreds", -60.0)]:
        net, drift = {"sizes": [2, 3], "params": params}, np.array([push, 0.0, 0.3])
        run = student.adapters.watch_training(net, drift, x, y, 5, 4)
        expect.items(run["grads"], 15, "the list of steps in 5 epochs of 3 batches")
        expect.like_reference(run["grads"], f"While the loss {trend}, grads")
        expect.like_reference(run["params"], f"After the loss {trend}, params")
        losses = epoch_losses(expect, run["losses"], 5)
        expect.like_reference(losses, f"While the loss {trend}, train's result")


@tags("train")
def test_batches_are_dealt_anew(student, rng, expect):
    """Examples meet new neighbours in every epoch, also in a second call of train."""
    net, x, y = random_net(rng, [60, 2]), np.eye(60), rng.randint(2, size=60)
    steps = []
    for _ in range(2):
        run = student.adapters.watch_training(net, 0.0, x, y, 4, 20)
        steps += examples_in_steps(expect, run, (60, 2))
    # There are 4e15 sets of 20 examples, so two of 24 coincide with a chance below 1e-13.
    expect.that(
        len(set(steps)) == len(steps) == 24,
        f"8 epochs of 3 batches should give 24 different batches, but gave {len(set(steps))}.",
        hint="Shuffle the examples in every epoch, and leave seeding to set_seed.",
    )


@tags("learning")
@weight(2)
def test_training_resumes(student, rng, expect):
    """From given weights, training follows the exact path, also when split over two calls."""
    data = rng.normal(size=(9, 3)), rng.randint(4, size=9)
    net = random_net(rng, [3, 6, 5, 4], "sigmoid")

    def fit(optimizer, calls):
        # One batch holds everything, so the shuffle does not matter.
        run = student.adapters.fit(net, optimizer, data, calls, 9, data[0])
        parts = zip(run["losses"], calls, strict=True)
        losses = [loss for part, epochs in parts for loss in epoch_losses(expect, part, epochs)]
        return losses, run["logits"]

    losses, logits = fit(("SGD", {"lr": 0.2}), [3, 2])
    expect.like_reference(losses, "With SGD, the list of losses")
    expect.like_reference(logits, "the output after training with SGD")
    # Adagrad is held against itself, since its own problem charges for a slip in its formula.
    split, whole = (fit(("Adagrad", {"lr": 0.1}), calls) for calls in ([3, 2], [5]))
    expect.close(split[0], whole[0], "With Adagrad over two calls, the list of losses")
    expect.close(split[1], whole[1], "With Adagrad over two calls, the output")


@tags("determinism")
def test_fresh_processes_agree(rng, expect):
    """Two new Python processes with one seed give the same weights, shuffles and training."""
    net, x, y = random_net(rng, [3, 5, 4, 6, 2]), rng.normal(size=(32, 3)), rng.randint(2, size=32)
    expect.repeatable(
        lambda student: student.adapters.seeded_run(2024, net, x, y),
        "a run after set_seed(2024)",
        hint="The order of a set of strings, hash() and the clock all differ between processes.",
    )
