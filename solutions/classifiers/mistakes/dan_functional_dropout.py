"""F.dropout drops single numbers, not words, and stays on unless it is told `training`."""


class DAN:
    def forward(self, ids: Tensor) -> Tensor:
        embedded = nn.functional.dropout(self.embedding(ids), self.p)
        features = masked_mean(embedded, ids != PAD)
        for layer in self.hidden:
            features = torch.relu(layer(features))
        return self.output(features)
