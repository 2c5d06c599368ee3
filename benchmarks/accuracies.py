"""Measure the classifiers assignment's baselines and reference models on its held-out data."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from types import ModuleType
from typing import Any

import numpy as np
import torch

from tensormark._intake.notebook.cells import join_cells
from tensormark._intake.notebook.reading import read_cells

_ROOT = Path(__file__).resolve().parent.parent
_SOLUTION = _ROOT / "solutions/classifiers"
_PUBLIC = _ROOT / "assignments/classifiers/data"
_HELD_OUT = _ROOT / "assignments/classifiers/tests/hidden/data"
_CORPORA = {"polarity": "Polarity", "snli": "SNLI"}
_MODELS = {
    "LogisticRegression": "Logistic regression",
    "FastText": "fastText",
    "DAN": "Deep averaging network",
    "EntailmentModel": "Entailment model",
}


def _load(file: str) -> ModuleType:
    """Run one of the solution's files as a module that `sys.modules` does not know of."""
    path = _SOLUTION / file
    text = path.read_text(encoding="utf-8")
    if path.suffix == ".ipynb":
        cells = read_cells(text)
        text = join_cells([c for c in cells if not c.source.startswith("# NOT GRADED")]).text
    module = ModuleType(path.stem)
    vars(module)["check"] = lambda *_: None
    exec(compile(text, path, "exec", dont_inherit=True), vars(module))
    return module


class _Bench:
    """One corpus, and the code that the grader runs on it."""

    def __init__(self, corpus: str) -> None:
        self.corpus = corpus
        self.reference = _load("classifiers.ipynb")
        self.baselines, self.corpora = _load("baselines.py"), _load("corpora.py")
        self.fitting, self.recipes = _load("fitting.py"), _load("recipes.py")
        self.train = self.corpora.read_split(_PUBLIC, corpus, "train")
        self.held_out = self.corpora.read_split(_HELD_OUT, corpus, "held_out")

    def counted(self) -> Iterator[tuple[str, list[float]]]:
        sentences, labels = self.train.columns[-1], self.train.labels
        queries = self.held_out.columns[-1]
        bayes, few = self.baselines.naive_bayes, self.recipes.SMALL_SAMPLE
        answers = {"Majority": self.baselines.majority(labels, queries)}
        if self.corpus == "polarity":
            answers[f"Naive Bayes, {few:,} reviews"] = bayes(sentences[:few], labels[:few], queries)
            answers["Naive Bayes"] = bayes(sentences, labels, queries)
        else:
            answers["Naive Bayes"] = bayes(_joined(self.train), labels, _joined(self.held_out))
            answers["Naive Bayes, hypothesis only"] = bayes(sentences, labels, queries)
        for name, found in answers.items():
            yield name, [self._accuracy(found)]

    def trained(self, seeds: int, device: str) -> Iterator[tuple[str, list[float]]]:
        for name, (corpus, sizes, schedule) in self.recipes.RECIPES.items():
            if corpus != self.corpus:
                continue
            size, tables = self._encoded(name, self.train)
            _, queries = self._encoded(name, self.held_out)
            found = []
            for seed in range(seeds):
                torch.manual_seed(seed)
                np.random.seed(seed)
                model = getattr(self.reference, name)(size, *sizes)
                self.fitting.fit(model, tables, self.train.labels, **schedule, device=device)
                chances = self.fitting.probabilities(model, queries, device)
                found.append(self._accuracy(chances.argmax(1).tolist()))
            yield _MODELS[name], found

    def _encoded(self, model: str, split: Any) -> tuple[int, list[Any]]:
        """Return the number of ids, and a padded table of them for each column of the split."""
        if model != "FastText":
            words = self.corpora.repeated_words(self.train.columns)
            return len(words), [self.corpora.word_ids(column, words) for column in split.columns]
        size = self.recipes.NUM_BUCKETS
        grams = (self.reference.ngrams(line, self.recipes.MAX_N) for line in split.columns[0])
        return size, [self.corpora.pad(self.reference.hash_features(row, size) for row in grams)]

    def _accuracy(self, answers: list[int]) -> float:
        return float(self.baselines.accuracy(answers, self.held_out.labels))


def _joined(pairs: Any) -> list[list[str]]:
    """Make one bag of each pair, in which a premise's words differ from a hypothesis's."""
    return [
        [*(f"premise {word}" for word in premise), *hypothesis]
        for premise, hypothesis in zip(*pairs.columns, strict=True)
    ]


def accuracies(seeds: int, device: str) -> Iterator[tuple[str, str, list[float]]]:
    """Yield a data set, a model, and its accuracy in percent: once if it counts, else by seed."""
    for corpus, title in _CORPORA.items():
        bench = _Bench(corpus)
        for rows in bench.counted(), bench.trained(seeds, device):
            for model, found in rows:
                yield title, model, found
