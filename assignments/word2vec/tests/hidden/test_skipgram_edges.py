"""Right code fails each check of frequencies with a chance below one in a billion."""

import numpy as np
from gradescope_utils.autograder_utils.decorators import tags
from word2vec_testing import check_pairs, kept_places, negatives


@tags("subsample")
def test_occurrences_are_independent(student, expect):
    """Each occurrence has a draw of its own, even of one word in one sentence."""
    # Word 1 has a share of 0.5 and so a chance of 0.3. Word 2 is always kept, and marks the places.
    kept = kept_places(student, expect, [[1, 2, 1]] * 3000, [0, 500, 10, 490], 0.045)
    chances = np.outer([0.7, 0.3], [0.7, 0.3]).ravel()
    label = "the fates of two occurrences (0 is neither kept, 3 is both)"
    expect.frequencies(2 * kept[:, 0] + kept[:, 2], chances, label)


@tags("subsample")
def test_short_sentences(student, expect):
    """A sentence that loses its only word stays, as an empty list, at a low threshold too."""
    kept = kept_places(student, expect, [[0], [1]] * 2000, [9_000_000, 900, 999_100], 1e-5)
    for word, chance in enumerate([1 / 300, 1 / 3]):
        label = f"the fates of word {word} (1 is kept, 0 is left out)"
        expect.frequencies(kept[word::2], [1 - chance, chance], label)


@tags("pairs")
def test_random_sentences(student, rng, expect):
    """Pairs are right for windows both narrower and wider than the sentences."""
    sentences = [rng.randint(9, size=length).tolist() for length in (7, 0, 1, 14, 2, 4)]
    for window in (1, 3, 5, 20):
        check_pairs(student, expect, sentences, window, f" for a window of {window}")


@tags("pairs")
def test_no_pairs(student, expect):
    """Text without a pair gives two empty arrays of integers."""
    check_pairs(student, expect, [[2], [], [1]], 2)


@tags("noise")
def test_zero_counts(student, expect):
    """A word that never occurs is never noise, and counts may be large."""
    result = student.skipgram.noise_distribution(np.array([0, 3_000_000, 1, 0, 52]))
    expect.like_reference(result, atol=1e-13)


@tags("noise")
def test_whole_powers(student, expect):
    """The power may be 1, or more."""
    for power in (1.0, 2.0):
        result = student.skipgram.noise_distribution(np.array([5, 1, 14]), power)
        expect.like_reference(result, f"the distribution for a power of {power}")
    expect.unchanged_inputs()


@tags("negatives")
def test_zeros_and_changes(student, expect):
    """A word of probability 0 is never drawn, and each call follows its own distribution."""
    for noise in ([0.0, 0.7, 0.0, 0.3, 0.0], [0.15, 0.0, 0.05, 0.0, 0.8]):
        expect.frequencies(
            negatives(student, expect, noise, 150, 12), noise, "the array of negatives"
        )
    for shape in ((1, 1), (1, 3), (3, 1)):
        draws = negatives(student, expect, [0.0, 0.0, 1.0], *shape)
        expect.close(draws, np.full(shape, 2), "the result, when only word 2 is possible,")


@tags("negatives")
def test_long_tail(student, expect):
    """Rare words get their share of the draws, and neighbouring rows are independent."""
    noise = np.concatenate([[0.7], np.full(3000, 1e-4)])
    is_rare = (negatives(student, expect, noise, 1200, 2) > 0).astype(int)
    chances = np.outer([0.7, 0.3], [0.7, 0.3]).ravel()
    label = "the draws of neighbouring rows (0 is neither rare, 3 is both)"
    expect.frequencies(2 * is_rare[::2] + is_rare[1::2], chances, label)
