"""These are the weights with no clipping. Clip after backward, and before the step."""


def train_step(model: nn.Module, optimizer: AdamW, windows: Tensor, max_norm: float) -> float:
    model.train()
    predictions = model(windows[:, :-1])
    surprise = nn.functional.cross_entropy(predictions.flatten(end_dim=1), windows[:, 1:].flatten())
    optimizer.zero_grad()
    surprise.backward()
    optimizer.step()
    clip_gradients(model.parameters(), max_norm)
    return surprise.item()
