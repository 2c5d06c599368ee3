"""exp overflows on large logits. What does torch.softmax do to them first?"""


@torch.no_grad()
def generate(
    model: LanguageModel, context_size: int, max_length: int, temperature: float = 1.0
) -> list[int]:
    parameter = next(model.parameters(), None) if isinstance(model, nn.Module) else None
    device = "cpu" if parameter is None else parameter.device
    window = [BOS] * context_size
    sentence: list[int] = []
    for _ in range(max_length):
        (logits,) = model(torch.tensor([window], device=device))
        scores = (logits.double() / temperature).exp()
        word = int(torch.multinomial(scores / scores.sum(), num_samples=1))
        if word == EOS:
            break
        sentence.append(word)
        window = [*window[1:], word]
    return sentence
