"""The mask always has two axes. How many can x have?"""


class Dropout:
    def forward(self, x: np.ndarray, training: bool) -> np.ndarray:
        kept = np.random.rand(x.shape[0], x.shape[1]) >= self.p
        self.factors = kept / (1 - self.p) if training else np.ones_like(x)
        return x * self.factors
