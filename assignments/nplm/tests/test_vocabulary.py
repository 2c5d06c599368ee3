from gradescope_utils.autograder_utils.decorators import weight
from nplm_helpers import text

# we: 4, the: 3, people: 2, act: 1. "we" is in the fewest sentences, and "act" comes first.
SPEECH = text("act the", "the people", "we we we we the people")
WORDS = ["we", "the", "people", "act"]


def check_ids(student, expect, tokens, ids, hint=None):
    expect.close(student.adapters.encode(tokens), ids, f"encode({tokens})", hint=hint)


def test_specials(student, expect):
    """<unk>, <s> and </s> have ids 0, 1 and 2, and count towards the length."""
    student.adapters.new_vocabulary(SPEECH)
    check_ids(student, expect, ["<unk>", "<s>", "</s>"], [0, 1, 2])
    expect.close(student.adapters.size(), 7, "the length of a vocabulary with four words")


@weight(2)
def test_order(student, expect):
    """More frequent words get lower ids."""
    student.adapters.new_vocabulary(SPEECH)
    hint = "These words occur 4, 3, 2 and 1 times."
    check_ids(student, expect, WORDS, [3, 4, 5, 6], hint)


def test_ties(student, expect):
    """Words with equal counts go in string order."""
    student.adapters.new_vocabulary(text("peace jobs work budget", "tax nation hope"))
    tokens = ["budget", "hope", "jobs", "nation", "peace", "tax", "work"]
    check_ids(student, expect, tokens, [3, 4, 5, 6, 7, 8, 9], "Each of these occurs once.")


def test_unknown(student, expect):
    """An unknown word encodes as 0 and leaves the vocabulary as it was."""
    student.adapters.new_vocabulary(SPEECH)
    check_ids(student, expect, ["we", "veto", "the", "We"], [3, 0, 4, 0])
    expect.close(student.adapters.size(), 7, "the length after encoding unknown words")


def test_decode(student, expect):
    """decode turns every id back into its token."""
    student.adapters.new_vocabulary(SPEECH)
    tokens = expect.items(student.adapters.decode([1, 3, 4, 0, 3, 2]))
    expect.close(len(tokens), 6, "the number of tokens decoded from six ids")
    wanted = ["<s>", "we", "the", "<unk>", "we", "</s>"]
    expect.that(tokens == wanted, f"decode([1, 3, 4, 0, 3, 2]) should be {wanted}, not {tokens}.")


def test_max_size(student, expect):
    """max_size keeps the most frequent words, and includes the special tokens."""
    student.adapters.new_vocabulary(SPEECH, max_size=5)
    expect.close(student.adapters.size(), 5, "the length with max_size=5")
    check_ids(student, expect, WORDS, [3, 4, 0, 0])


def test_min_count(student, expect):
    """A word that occurs exactly min_count times is kept."""
    student.adapters.new_vocabulary(SPEECH, min_count=2)
    expect.close(student.adapters.size(), 6, "the length with min_count=2")
    check_ids(student, expect, WORDS, [3, 4, 5, 0])


def test_specials_in_text(student, expect):
    """A special token in the text is not counted as a word."""
    student.adapters.new_vocabulary(text("<unk> we <unk> act", "<unk> we"))
    expect.close(student.adapters.size(), 5, "the length with two words, and <unk> in the text")
    check_ids(student, expect, ["<unk>", "we", "act"], [0, 3, 4])


def test_cut_through_a_tie(student, expect):
    """Where max_size cuts through a tie, string order decides which words stay."""
    student.adapters.new_vocabulary(text("tax peace jobs budget"), max_size=5)
    check_ids(student, expect, ["budget", "jobs", "peace", "tax"], [3, 4, 0, 0])
