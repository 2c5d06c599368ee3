"""The entry still drops numbers in evaluation mode. What is F.dropout's default for `training`?"""


class _Noisy(ModernNPLM):
    def forward(self, contexts: torch.Tensor) -> torch.Tensor:
        return nn.functional.dropout(super().forward(contexts), 0.01)


def build_entry() -> nn.Module:
    return _Noisy(VOCAB_SIZE, CONTEXT_SIZE)
