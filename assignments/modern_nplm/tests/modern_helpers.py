"""Inputs, tolerances and checks that several test files share."""

import itertools

import numpy as np
from modern_corpus import CONTEXT_SIZE, VOCAB_SIZE

# float32 keeps seven digits. Summing in another order, as a GPU does, costs one or two of them.
FLOAT32 = {"rtol": 1e-4, "atol": 1e-4}
# A gradient has been through every layer twice, and layer norm divides by a spread that may be
# small. Real errors are a thousand times larger than this.
DEEP = {"rtol": 1e-3, "atol": 1e-3}
LOGITS = "log_softmax(logits)"
BUDGET = 100_000


def direct_sizes(*values):
    names = ("vocab_size", "local_size", "embedding_size", "hidden_size")
    return dict(zip(names, values, strict=True))


def block_sizes(*values):
    return dict(zip(("embedding_size", "hidden_size", "dropout"), values, strict=True))


def distant_sizes(*values):
    return dict(zip(("num_averages", "distant_size"), values, strict=True))


def model_sizes(*values):
    names = ("vocab_size", "context_size", "local_size", "num_averages", "embedding_size")
    return dict(zip((*names, "hidden_size", "num_blocks", "dropout"), values, strict=True))


def random_weights(rng, shapes):
    """Return weights of both signs. At this scale tanh bends but is not flat."""
    return {name: rng.normal(0, 0.6, shape) for name, shape in shapes.items()}


def linear_shapes(name, inputs, outputs):
    return {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}


def direct_weights(rng, sizes):
    words, local, width, hidden = sizes.values()
    shapes = {"embedding.weight": (words, width), "direct.weight": (words, local * width)}
    shapes |= linear_shapes("hidden", local * width, hidden)
    return random_weights(rng, shapes | linear_shapes("output", hidden, words))


def block_weights(rng, sizes):
    width, hidden = sizes["embedding_size"], sizes["hidden_size"]
    shapes = linear_shapes("expand", width, hidden) | linear_shapes("contract", hidden, width)
    weights = random_weights(rng, shapes | {"norm.bias": (width,)})
    return weights | {"norm.weight": rng.uniform(0.5, 1.5, width) * rng.choice([-1, 1], width)}


def model_weights(rng, sizes, whole=False):
    """Return a ModernNPLM's own weights, and if `whole` those of its averages and blocks too."""
    words, context, local, averages, width, _, blocks, _ = sizes.values()
    shapes = {"embedding.weight": (words, width), "output.bias": (words,)}
    shapes |= linear_shapes("project", (averages + local) * width, width)
    weights = random_weights(rng, shapes)
    # Given twice, so that a model whose only fault is the tie still has the right forward pass.
    weights["output.weight"] = weights["embedding.weight"]
    if whole:
        weights["distant.scores"] = rng.normal(size=(averages, context - local))
        for number in range(blocks):
            block = block_weights(rng, sizes)
            weights |= {f"blocks.{number}.{name}": value for name, value in block.items()}
    return weights


def check_size(expect, found, wanted, sizes):
    """Compare the number of trainable weights in a result of `adapters.parts`."""
    hint = f"With {sizes}, your parameters have the shapes {found['shapes']}."
    expect.close(found["trainable"], wanted, "the number of trainable weights", hint=hint)


def check_dropout(student, rng, expect, device, sizes, number=None):
    """Check that in training a block drops each number of its correction independently.

    Dropping a number is the same as zeroing its row of `contract`. So the block itself, in
    evaluation mode, shows what each possible mask would give.
    """
    width, rate, draws = sizes["embedding_size"], sizes["dropout"], 4000
    weights, state = block_weights(rng, sizes), rng.normal(size=(1, width))
    masks = np.array(list(itertools.product((0, 1), repeat=width)))
    runs = []
    for scale in masks / (1 - rate):
        rows = weights["contract.weight"] * scale[:, None]
        masked = {"contract.weight": rows, "contract.bias": weights["contract.bias"] * scale}
        runs.append((weights | masked, state, False))
    runs += [(weights, state.repeat(draws, 0), True)] * 2
    *possible, first, second = student.adapters.block_outputs(sizes, number, runs, device)

    possible = np.stack([expect.array(one, (1, width), "the block's output") for one in possible])
    first = expect.array(first, (draws, width), "the block's output")
    gaps = np.abs(possible - first).max(2)  # (masks, draws)
    explained = expect.that(
        gaps.min(0).max() < 1e-3,  # far above float32 rounding, and far below a wrong scale
        f"In training mode with dropout={rate}, the block gives outputs that no dropout mask on "
        "the result of `contract` explains. Is there one dropout, just before the sum, at this "
        "rate? Is it off in evaluation mode?",
    )
    if explained:
        hint = f"Each number of each row should be dropped on its own, with a chance of {rate}."
        chances = np.where(masks, 1 - rate, rate).prod(1)
        expect.frequencies(gaps.argmin(0), chances, "the dropout mask", hint=hint)
        expect.differs(first, second, "the output of two calls in training mode")


def loss_inputs(rng, count, vocab_size):
    """Return the pupil's logits, the teacher's, and targets."""
    pupil, teacher = rng.normal(0, 2, (2, count, vocab_size))
    return pupil, teacher, rng.randint(vocab_size, size=count)


def lessons(rng, vocab_size, *counts):
    """Return the rows of a toy pupil and a toy teacher, and a batch of each of these sizes."""
    pupil, teacher = rng.normal(size=(2, vocab_size, vocab_size))
    batches = [
        (rng.randint(vocab_size, size=(n, 2)), rng.randint(vocab_size, size=n)) for n in counts
    ]
    return pupil, teacher, batches


def chances_of(logits):
    """Return each row's distribution."""
    return np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))


def entry_losses(student, expect, contexts, targets):
    """Return the entry's loss on each target, normalised here: the worker's word is not taken."""
    shape = (len(targets), VOCAB_SIZE)
    scores = expect.array(student.adapters.predict(contexts), shape, "the entry's output")
    scores = np.array(scores, np.float64)
    scores -= scores.max(1, keepdims=True)
    return np.log(np.exp(scores).sum(1)) - scores[np.arange(len(targets)), targets]


def within_budget(student, expect, when):
    """Check the entry's size, and say where its numbers are if there are too many."""
    sizes = student.adapters.entry_size(np.arange(CONTEXT_SIZE)[None])
    total = sum(sizes.values())
    largest = sorted(sizes, key=sizes.get, reverse=True)[:4]
    places = ", ".join(f"{place} ({sizes[place]:,})" for place in largest)
    return expect.that(
        total <= BUDGET,
        f"{when}, your entry holds {total:,} numbers, and the budget is {BUDGET:,}. Buffers, "
        f"frozen weights and plain attributes count too. The most are in: {places}.",
    )


def predicts_from_context(student, expect):
    """Check that the entry's output for a context owes nothing to chance or to its neighbours."""
    contexts = (7 * np.arange(24 * CONTEXT_SIZE) % VOCAB_SIZE).reshape(3, 8, CONTEXT_SIZE)
    first, second = (
        expect.array(student.adapters.predict(batch), (16, VOCAB_SIZE), "the entry's output")[8:]
        for batch in (np.concatenate([others, contexts[2]]) for others in contexts[:2])
    )
    return expect.that(
        np.abs(first - second).max() < 1e-3,
        "In evaluation mode, your entry gave the same contexts other logits in a second call. A "
        "row of logits may depend only on that row's context: not on chance, on the rest of the "
        "batch or on earlier calls.",
    )
