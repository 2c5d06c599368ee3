"""The loss is B times too large, though its gradient is right. Is it a sum, or does an array of
shape (B,) meet one of shape (B, 1)?
"""


def cross_entropy(logits: np.ndarray, targets: np.ndarray) -> tuple[float, np.ndarray]:
    one_hot = np.eye(logits.shape[1])[targets]
    losses = np.logaddexp.reduce(logits, axis=1)[:, None] - logits[one_hot == 1]
    return float(losses.sum() / len(logits)), (softmax(logits) - one_hot) / len(logits)
