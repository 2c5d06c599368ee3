import numpy as np
from gradescope_utils.autograder_utils.decorators import weight
from nplm_helpers import FLOAT32, random_examples


@weight(2)
def test_handout_example(student, expect):
    """The bigram model of the handout gives the handout's probabilities."""
    contexts = np.array([[1], [3], [4], [1], [3], [5], [1], [3], [4]])
    student.adapters.fit_ngram(6, 0.5, contexts, np.array([3, 4, 2, 3, 5, 2, 3, 4, 2]))
    wanted = np.log([[1, 1, 1, 1, 5, 3]]) - np.log(12)
    scores = student.adapters.ngram_scores(np.array([[3]]))
    expect.close(scores, wanted, "log_probs", **FLOAT32)


@weight(2)
def test_trigram(student, rng, expect):
    """With two words of context, both words and their order matter."""
    contexts, targets = random_examples(rng, 120, 2, 5)
    student.adapters.fit_ngram(5, 0.2, contexts, targets)
    scores = student.adapters.ngram_scores(contexts[:7])
    expect.like_reference(scores, "log_probs", **FLOAT32)


def test_unseen(student, expect):
    """After a context that was never seen, all words are equally likely."""
    student.adapters.fit_ngram(7, 0.3, np.array([[1, 3], [3, 4], [3, 4]]), np.array([4, 2, 5]))
    scores = student.adapters.ngram_scores(np.array([[5, 4], [6, 6]]))
    expect.close(scores, np.full((2, 7), -np.log(7)), "log_probs", **FLOAT32)


def test_two_models(student, rng, expect):
    """Two models keep their counts apart."""
    for k in (1.0, 0.1):
        student.adapters.fit_ngram(4, k, *random_examples(rng, 30, 1, 4))
    for which, name in enumerate(("first", "second")):
        scores = student.adapters.ngram_scores(np.array([[0], [3], [1]]), which)
        expect.like_reference(scores, f"the {name} model's log_probs", **FLOAT32)


def test_similar_contexts(student, expect):
    """The contexts (1, 11) and (11, 1) have counts of their own."""
    contexts = np.array([[1, 11], [11, 1]])
    student.adapters.fit_ngram(12, 0.5, contexts, np.array([4, 7]))
    expect.like_reference(student.adapters.ngram_scores(contexts), "log_probs", **FLOAT32)
