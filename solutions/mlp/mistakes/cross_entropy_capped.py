"""An epsilon or a clip puts a cap on each loss. Can you simplify log(softmax) instead?"""


def cross_entropy(logits: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    probs, one_hot = softmax(logits), np.eye(logits.shape[1])[targets]
    return float(-np.log(probs[one_hot == 1] + 1e-12).mean()), (probs - one_hot) / len(logits)
