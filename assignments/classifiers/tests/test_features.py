def sorted_ngrams(student, expect, text, max_n):
    return sorted(map(str, expect.items(student.classifiers.ngrams(text.split(), max_n))))


def test_bigrams(student, expect):
    """ngrams gives the words and the pairs of neighbours."""
    found = sorted_ngrams(student, expect, "not very good", 2)
    expect.close(
        found, ["good", "not", "not very", "very", "very good"], "the sorted list of n-grams"
    )


def test_repeats(student, expect):
    """An n-gram that occurs twice is listed twice."""
    found = sorted_ngrams(student, expect, "so so so bad", 3)
    expect.like_reference(found, "the sorted list of the n-grams of 'so so so bad' up to n = 3")


def test_hash(student, expect):
    """hash_features gives each feature its id, in order."""
    features = ["not", "good", "not good", "good", "a", "dull", "film", "a dull"]
    expect.like_reference(student.classifiers.hash_features(features, 1000), "the list of ids")


def test_text_as_written(student, expect):
    """Capitals and accents stay as they are."""
    found = sorted_ngrams(student, expect, "Bad bad", 1)
    expect.close(found, ["Bad", "bad"], "the sorted list of n-grams")
    found = student.classifiers.hash_features(["cliché", "naïve"], 1000)
    expect.like_reference(found, "the list of ids for 'cliché' and 'naïve'")
