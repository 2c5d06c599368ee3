"""Mistakes are still named when they are written another way, in a solution of another style.

The first 17 are the kinds often seen in public student code, whether or not they can be named.
The rest add one or two for other parts of the assignment.
"""

from typing import NamedTuple

import pytest

from helpers import bench, named_mistakes

pytestmark = pytest.mark.slow


class Rewrite(NamedTuple):
    problem: str
    alternative: str
    source: str


REWRITES = {
    "adagrad_forgets": Rewrite(
        "adagrad",
        "torch_conventions",
        """
        class Adagrad:
            def step(self, params, grads):
                for key in params:
                    self.squares[key] = np.square(grads[key])
                    params[key] -= self.lr * grads[key] / (self.squares[key] ** 0.5 + self.eps)
        """,
    ),
    "adagrad_squares_parameters": Rewrite(
        "adagrad",
        "rebinding",
        """
        class Adagrad:
            def step(self, params, grads):
                for key, value in list(params.items()):
                    total = self.squares.setdefault(key, np.zeros_like(value))
                    total += value * value
                    params[key] = value - self.lr / (np.sqrt(total) + self.eps) * grads[key]
        """,
    ),
    "adagrad_squares_the_sum": Rewrite(
        "adagrad",
        "torch_conventions",
        """
        class Adagrad:
            def step(self, params, grads):
                for key in params:
                    self.squares.setdefault(key, []).append(grads[key].copy())
                    params[key] -= self.lr * grads[key] / (abs(sum(self.squares[key])) + self.eps)
        """,
    ),
    "adagrad_without_root": Rewrite(
        "adagrad",
        "rebinding",
        """
        class Adagrad:
            def step(self, params, grads):
                self.squares = {k: self.squares.get(k, self.eps) + g * g for k, g in grads.items()}
                params.update({k: params[k] - self.lr * grads[k] / self.squares[k] for k in grads})
        """,
    ),
    "softmax_unshifted": Rewrite(
        "softmax",
        "other_formulas",
        """
        def softmax(logits):
            return np.apply_along_axis(lambda row: np.exp(row) / sum(np.exp(row)), -1, logits)
        """,
    ),
    "softmax_over_batch": Rewrite(
        "softmax",
        "other_formulas",
        """
        def softmax(logits):
            return np.exp(logits - np.logaddexp.reduce(logits))
        """,
    ),
    "sigmoid_backward_negated": Rewrite(
        "sigmoid_backward",
        "other_formulas",
        """
        def sigmoid_backward(x, grad_output):
            return -grad_output / (2 + 2 * np.cosh(x))
        """,
    ),
    "binary_broadcasts": Rewrite(
        "binary_cross_entropy",
        "other_types",
        """
        def binary_cross_entropy(logits, targets):
            t = targets.reshape(-1, 1)
            terms = t * np.logaddexp(0, -logits) + (1 - t) * np.logaddexp(0, logits)
            return [terms.sum() / t.size, (sigmoid(logits) - targets) / t.size]
        """,
    ),
    "cross_entropy_gradient_of_sum": Rewrite(
        "cross_entropy",
        "loops",
        """
        def cross_entropy(logits, targets):
            loss, grad = 0.0, softmax(logits)
            for i, target in enumerate(targets):
                top = max(logits[i])
                loss += top + math.log(sum(np.exp(logits[i] - top))) - logits[i, target]
                grad[i, target] -= 1
            return loss / len(targets), grad
        """,
    ),
    "binary_gradient_of_sum": Rewrite(
        "binary_cross_entropy",
        "other_types",
        """
        def binary_cross_entropy(logits, targets):
            signs = 1 - 2 * targets
            losses = np.logaddexp(0, signs * logits)
            return [losses.mean(keepdims=True), signs * sigmoid(signs * logits)]
        """,
    ),
    "cross_entropy_log_of_probability": Rewrite(
        "cross_entropy",
        "loops",
        """
        def cross_entropy(logits, targets):
            grad = softmax(logits)
            loss = -sum(math.log(row[target]) for row, target in zip(grad, targets))
            grad[range(len(grad)), targets] -= 1
            return loss / len(grad), grad / len(grad)
        """,
    ),
    "binary_log_of_probability": Rewrite(
        "binary_cross_entropy",
        "other_formulas",
        """
        def binary_cross_entropy(logits, targets):
            p = sigmoid(logits)
            loss = -np.mean(targets * np.log(p) + (1 - targets) * np.log(1 - p))
            return loss, (p - targets) / len(p)
        """,
    ),
    "forward_transposed": Rewrite(
        "forward",
        "tape",
        """
        class MLP:
            def forward(self, x):
                columns = x.T
                for i in range(1, self.depth + 1):
                    columns = self.activate(columns) if i > 1 else columns
                    columns = self.params[f"W{i}"].T @ columns + self.params[f"b{i}"][:, None]
                return columns
        """,
    ),
    "relu_backward_overwrites_gradient": Rewrite(
        "relu_backward",
        "other_formulas",
        """
        def relu_backward(x, grad_output):
            return np.multiply(grad_output, x >= 0, out=grad_output)
        """,
    ),
    "backward_skips_activation": Rewrite(
        "backward",
        "tape",
        """
        class MLP:
            def backward(self, grad_logits):
                grads, delta = {}, grad_logits.T
                for layer, _, inputs, matrix in reversed(self.tape):
                    grads |= {f"b{layer}": delta.sum(1), f"W{layer}": inputs @ delta.T}
                    delta = matrix.T @ delta
                return grads
        """,
    ),
    # Another constant than the recorded mistake's, as another student would have.
    "cross_entropy_fixed_batch_size": Rewrite(
        "cross_entropy",
        "other_types",
        """
        def cross_entropy(logits, targets):
            log_probs = logits - np.logaddexp.reduce(logits, axis=1)[:, None]
            chosen = targets[:, None] == np.arange(logits.shape[1])
            return [-log_probs[chosen].sum() / 64, (np.exp(log_probs) - chosen) / 64]
        """,
    ),
    "minibatches_drop_last": Rewrite(
        "minibatches",
        "standard_library",
        """
        def minibatches(x, y, batch_size):
            shuffled = iter(random.sample(range(len(x)), len(x)))
            return [[x[list(rows)], y[list(rows)]] for rows in zip(*[shuffled] * batch_size)]
        """,
    ),
    "minibatches_same_order": Rewrite(
        "minibatches",
        "standard_library",
        """
        def minibatches(x, y, batch_size):
            random.seed(42)
            order = random.sample(range(len(x)), len(x))
            parts = [order[i : i + batch_size] for i in range(0, len(x), batch_size)]
            return [[x[rows], y[rows]] for rows in parts]
        """,
    ),
    "minibatches_labels_apart": Rewrite(
        "minibatches",
        "other_types",
        """
        def minibatches(x, y, batch_size):
            x, y = x.copy(), y.copy()
            np.random.shuffle(x)
            np.random.shuffle(y)
            return Batches(x, y, batch_size)
        """,
    ),
    "count_without_biases": Rewrite(
        "count_parameters",
        "other_types",
        """
        def count_parameters(sizes):
            return np.dot(sizes[:-1], sizes[1:])
        """,
    ),
    "backward_accumulates": Rewrite(
        "backward",
        "tape",
        """
        class MLP:
            def backward(self, grad_logits):
                if not hasattr(self, "grads"):
                    self.grads = {key: 0 * value for key, value in self.params.items()}
                delta = grad_logits.T
                for layer, columns, inputs, matrix in reversed(self.tape):
                    self.grads[f"W{layer}"] += inputs @ delta.T
                    self.grads[f"b{layer}"] += delta.sum(1)
                    delta = self.activate_backward(columns, matrix.T @ delta)
                return self.grads
        """,
    ),
    "train_unweighted_mean": Rewrite(
        "train",
        "derived_generators",
        """
        def train(model, optimizer, x, y, epochs, batch_size):
            def step(inputs, targets):
                loss, grad = cross_entropy(model.forward(inputs), targets)
                optimizer.step(model.params, model.backward(grad))
                return loss

            losses = [[step(*b) for b in minibatches(x, y, batch_size)] for _ in range(epochs)]
            return np.mean(losses, axis=1)
        """,
    ),
    "train_same_batches": Rewrite(
        "train",
        "own_batching",
        """
        def train(model, optimizer, x, y, epochs, batch_size):
            losses, order = np.zeros((epochs, len(x))), np.random.permutation(len(x))
            for row in losses:
                for first in range(0, len(x), batch_size):
                    rows = order[first : first + batch_size]
                    row[rows], grad = cross_entropy(model.forward(x[rows]), y[rows])
                    optimizer.step(model.params, model.backward(grad))
            return losses.mean(axis=1)
        """,
    ),
}


@pytest.fixture(scope="module")
def mlp():
    with bench("mlp") as warm:
        yield warm


def grade_rewrite(mlp, rewrite):
    sources = mlp.with_definitions(rewrite.source, mlp.alternative(rewrite.alternative))
    return mlp.grade(sources, public_only=True, problems=[rewrite.problem])


def test_three_in_four_rewritten_mistakes_are_named_and_none_wrongly(mlp):
    assert REWRITES.keys() <= {mistake.name for mistake in mlp.source.mistakes()}
    unnamed = []
    for name, rewrite in REWRITES.items():
        report = grade_rewrite(mlp, rewrite)
        assert report.status == "graded", name
        failing = [found.problem.id for found in report.problems if found.cents < found.max_cents]
        assert failing == [rewrite.problem], name
        assert named_mistakes(report) <= {name}, name
        if not named_mistakes(report):
            unnamed.append(name)
    assert len(unnamed) <= len(REWRITES) / 4, unnamed


def test_two_mistakes_in_one_function_get_neither_name(mlp):
    forgets_and_has_no_root = """
        class Adagrad:
            def step(self, params, grads):
                for key, grad in grads.items():
                    params[key] -= self.lr * grad / (grad**2 + self.eps)
    """
    report = grade_rewrite(mlp, Rewrite("adagrad", "rebinding", forgets_and_has_no_root))
    assert report.cents < report.max_cents
    assert not named_mistakes(report)


def test_four_in_five_mistakes_can_be_named(mlp):
    nameable = {signature.mistake for signature in mlp.key.signatures}
    assert len(nameable) >= 0.8 * len(mlp.source.mistakes())


@pytest.mark.parametrize("floor", ["1e-9", "1e-20"])
def test_a_capped_loss_is_named_whatever_the_cap(mlp, floor):
    clipped = f"""
        def cross_entropy(logits, targets):
            grad = softmax(logits)
            loss = -np.log(grad[range(len(grad)), targets].clip({floor})).mean()
            grad[range(len(grad)), targets] -= 1
            return loss, grad / len(grad)
    """
    report = grade_rewrite(mlp, Rewrite("cross_entropy", "loops", clipped))
    assert named_mistakes(report) == {"cross_entropy_capped"}


def test_a_loss_that_is_wrong_everywhere_gets_no_hint_about_rounding(mlp):
    wrong = next(one for one in mlp.source.mistakes() if one.name == "cross_entropy_summed")
    report = mlp.grade(wrong.sources, public_only=True, problems=["cross_entropy"])
    messages = [result.message for result in report.results if not result.passed]
    assert len(messages) == 2
    assert not any("rounds towards" in message for message in messages)


def test_a_fixed_eps_shows_in_a_public_test_and_is_charged_once(mlp):
    fixed = """
        class Adagrad:
            def __init__(self, lr=0.01, eps=1e-8):
                self.lr, self.eps, self.squares = lr, 1e-6, {}
    """
    report = mlp.grade(mlp.with_definitions(fixed), problems=["learning"])
    failed = [result.case for result in report.results if not result.passed]
    assert {case.problem for case in failed} == {"adagrad"}
    assert any(case.public for case in failed)
