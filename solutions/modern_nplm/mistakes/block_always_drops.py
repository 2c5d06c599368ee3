"""Dropout stays on in evaluation mode. F.dropout has to be told `training`, and an nn.Dropout
that is made inside forward never hears of eval().
"""


class ResidualBlock(nn.Module):
    def forward(self, states: torch.Tensor) -> torch.Tensor:
        features = torch.relu(self.expand(states))
        correction = nn.functional.dropout(self.contract(features), self.dropout.p)
        return self.norm(states + correction)
