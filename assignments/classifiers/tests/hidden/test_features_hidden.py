from gradescope_utils.autograder_utils.decorators import tags


@tags("features")
def test_any_length(student, expect):
    """ngrams handles any max_n, and sentences that are shorter than it."""
    cases = [("", 2), ("wow", 3), ("to be or not to be", 1), ("It 's no Citizen Kane , no", 4)]
    for text, max_n in cases:
        found = sorted(map(str, expect.items(student.classifiers.ngrams(text.split(), max_n))))
        expect.like_reference(found, f"the n-grams of {text!r} up to n = {max_n}, sorted")
    expect.unchanged_inputs()


@tags("features")
def test_any_table(student, expect):
    """hash_features handles any number of buckets and any text, and never gives PAD."""
    features = ["cliché", "Cliché", "déjà vu", "映画", *(f"take {number}" for number in range(30))]
    for num_buckets in (2, 5, 2**21):
        found = student.classifiers.hash_features(features, num_buckets)
        expect.like_reference(found, f"the list of ids for {num_buckets} buckets")
    expect.close(student.classifiers.hash_features([], 7), [], "the list of ids for no features")
    expect.unchanged_inputs()
