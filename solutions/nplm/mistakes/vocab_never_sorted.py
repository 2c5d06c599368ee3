"""Words are numbered as they first appear. What should decide their order?"""


class Vocabulary:
    def __init__(
        self, sentences: list[list[str]], max_size: int | None = None, min_count: int = 1
    ) -> None:
        counts = Counter(token for sentence in sentences for token in sentence)
        words = [word for word in counts if word not in SPECIALS and counts[word] >= min_count]
        self.tokens = [*SPECIALS, *words][:max_size]
        self.ids = {token: index for index, token in enumerate(self.tokens)}
