"""What counts as shared code, and what does not."""

import random
from array import array

import pytest

from helpers import REPOSITORY
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.source import read_source
from tensormark_tools._similarity.comparison import read_starter
from tensormark_tools._similarity.fragments import MAX_LINES, Starter
from tensormark_tools._similarity.ranking import MATCHES, Ranking
from tensormark_tools._similarity.sides import Side, rows

STUB = '''import numpy as np


def step(w, x, y, rate):
    """One step of descent.

Not indented, and it mentions "quotes" and # signs.
    """
    x = np.asarray(x, dtype=float).reshape(len(y), -1)
{}
    return np.round(w, 6) * np.sign(rate)
'''
BODY = """    scores = np.exp(x @ w - np.max(x @ w))
    error = scores / scores.sum(axis=1, keepdims=True) - y
    size = np.linalg.norm(error) + 1e-9
    if size > 5:
        error = error * 5 / size
    w -= rate * x.T.dot(error)"""
ORIGINAL = STUB.format(BODY)
STARTER = Starter({"work.py": STUB.format("    raise NotImplementedError")})


def fragments(text, **others):
    return set(STARTER.fragments({"work.py": text, **others}).hashes)


@pytest.mark.parametrize(
    "old, new",
    [
        ("error", "delta"),
        ("np", "numerics"),
        ("size > 5", "5 < size"),
        ("w -= rate * x.T.dot(error)", "w = w - x.T.dot(error) * rate"),
        ("axis=1, keepdims=True", "keepdims=True, axis=1"),
        ("size = np.linalg.norm(error) + 1e-9", "t = np.linalg.norm(error); t += 1e-9; size = t"),
        ("w -= rate * x.T.dot(error)", "a, b = x.T, rate; c = a.dot; w -= b * c(error)"),
        ("size = np.linalg.norm(", "from numpy.linalg import norm as n; size: float = n("),
        ("    if size", "    spare = np.tanh(error) * size; spare = spare ** 2\n    if size"),
        (
            "    if size",
            "    log = []\n    for e in error:\n        log.append(e + 1)\n    if size",
        ),
        ("    if size", "    if False:\n        error = error[::-1]\n    if size"),
        ("    if size", "    error = error * 1 + 0  # A remark.\n    'Another.'\n    if size"),
        ("np.sign(rate)\n", "np.sign(rate)\n    print(w.cumsum() / 3)\n"),
    ],
)
def test_a_disguise_changes_nothing(old, new):
    assert old in ORIGINAL and len(fragments(ORIGINAL)) > 20
    disguised = ORIGINAL.replace(old, new)
    # A starter's line that is rewritten is the student's own.
    assert fragments(disguised) >= fragments(ORIGINAL)
    assert old == "np" or fragments(disguised) == fragments(ORIGINAL)


@pytest.mark.parametrize(
    "body",
    [
        "    for row in w:\n        row -= rate * np.tanh(row)",
        "    view = w[0]\n    view[1:] = rate * np.tanh(y)",
        "    loss = np.tanh(y) * rate\n    loss.backward()",
        "    last = 0\n    for row in x:\n        w = w + last\n        last = rate * np.tanh(row)",
    ],
)
def test_code_that_works_by_its_effects_is_not_dead(body):
    assert fragments(STUB.format(body)) != fragments(STUB.format(body.replace("tanh", "sin")))


@pytest.mark.parametrize("body", ["    raise NotImplementedError", "    pass", ""])
def test_the_starter_counts_for_nothing_even_when_renamed(body):
    assert fragments(STUB.format(body)) == set()
    assert fragments(STUB.format(body).replace("rate", "speed")) == set()


def test_what_a_library_function_is_given_counts_under_a_method_call():
    bodies = (f"    w = np.exp({inner}).sum()" for inner in ("x + y", "x - y"))
    one, other = (fragments(STUB.format(body)) for body in bodies)
    assert len(one - other) >= 3


def test_code_counts_in_a_helper_as_in_a_module():
    assert fragments("", **{"lib/mine.py": ORIGINAL}) == fragments(ORIGINAL)


@pytest.mark.parametrize(
    "broken",
    [
        ORIGINAL + "\ndef other(:\n    return (",
        "<<<<<<< HEAD\n" + ORIGINAL,
        ORIGINAL.replace("    if size", "    print 'it is big\n    if size"),
        ORIGINAL.replace("rate):", "rate)"),
        ORIGINAL.replace("    size =", "    \0\n    size ="),
        "def other():\n    pass\n" * 2000 + ORIGINAL,  # Too long to parse in one piece.
        f"TABLE = {[0] * 300_000}\n"[-900_000:] + ORIGINAL,
    ],
    ids=range(7),
)
def test_the_rest_of_a_damaged_or_long_file_counts(broken):
    assert fragments(broken) == fragments(ORIGINAL)


@pytest.mark.parametrize(
    "text",
    [
        "x = (1\n" + "+1\n" * 6000 + ")",
        "x = (f\n" + "(1)\n" * 4000 + ")",
        "x = " + "[\n" * 5000,
        "x = (\n" + "-\n" * 9000 + "1)",
        "if a:\n b = 1\n" + "elif a:\n b = b + 1\n" * 900,
        "".join(" " * depth + "if a:\n" for depth in range(1500)),
        "x = x + x\n" * 1500,
        "x = x.f(x, x)\nx = x(x)\n" * 500,
        "x = 0x" + "f" * 1900,
        "x = '\\ud800' + y\n" + '\\"""' * 100_000,
    ],
    ids=range(10),
)
def test_extreme_code_costs_only_itself(text):
    files = {"work.py": ORIGINAL, "odd.py": text}
    hashes = set(STARTER.fragments(files).hashes)
    assert hashes >= fragments(ORIGINAL)
    side = Side(STARTER, files)
    assert 1 <= len(rows(side, side, dict.fromkeys(hashes, 1))) <= 2


def test_code_past_a_limit_is_reported():
    assert STARTER.fragments({"work.py": ORIGINAL}).is_whole
    found = STARTER.fragments({"work.py": ORIGINAL + "pass\n" * MAX_LINES})
    assert not found.is_whole and set(found.hashes) == fragments(ORIGINAL)


def test_marks_follow_a_split_expression_and_skip_the_starter_and_dead_lines():
    copy = ORIGINAL.replace(
        "    w -= rate * x.T", "    t = x.T\n    spare = t + 2\n    w -= rate * t"
    )
    sides = [Side(STARTER, {"work.py": text}) for text in (ORIGINAL, copy)]
    ((left, right),) = rows(*sides, dict.fromkeys(fragments(ORIGINAL), 1))
    assert [line.text for line in left.lines if line.is_shared] == BODY.split("\n")
    marked = [line.text.strip() for line in right.lines if line.is_shared]
    assert marked[-2:] == ["t = x.T", "w -= rate * t.dot(error)"]


def scores(*works, earlier=0, wrong=()):
    """Each work is letters, and each letter twenty fragments."""
    hashes = [array("q", [ord(c) * 100 + n for c in work for n in range(20)]) for work in works]
    matches = Ranking(hashes, len(works) - earlier).matches(wrong)
    return {(first, second): score for first, second, score in matches}


@pytest.mark.parametrize("others", [[], ["c"], ["c", "d"], ["", ""]])
def test_two_who_copied_are_found_in_a_small_class(others):
    assert scores("ab", "ab", *others) == {(0, 1): 0.8}


def test_what_most_wrote_counts_for_nothing_and_rarer_counts_for_more():
    assert scores("az", "bz", "cz", "dz", "e") == {}
    assert scores("z", "z", "z") == scores("", "") == scores("a") == scores() == {}
    found = scores("ap", "aq", "br", "bs", "bt", "u", "v")
    assert found[0, 1] > found[2, 3] > 0


def test_padding_a_copy_does_not_hide_it():
    assert scores("ab", "abpqrstu", "c") == scores("ab", "ab", "c")


def test_earlier_hand_ins_are_compared_with_the_class_alone():
    assert scores("a", "a", "c", "a", "d", "d", earlier=3).keys() == {(0, 1), (0, 3), (1, 3)}
    assert scores("az", "b", "cz", "dz", "ez", earlier=3) == {}  # Last year's starter, say.


def test_rare_wrong_values_raise_a_pair_that_shares_code():
    works = ["ap", "aq", "br", "bs", "t"]
    plain, raised = scores(*works), scores(*works, wrong=[[2, 3], [0, 4], [0, 1, 2]])
    assert list(raised) == [(2, 3), (0, 1)]
    assert raised[2, 3] > plain[2, 3] == plain[0, 1] == raised[0, 1]


def test_a_ring_is_listed_whole_without_every_pair():
    found = scores(*["a"] * 30, *(chr(200 + n) for n in range(40)))
    assert {one for pair in found for one in pair} == set(range(30))
    assert len(found) <= 30 * MATCHES


def test_a_shuffled_copy_outranks_the_bundled_alternatives():
    layout = Layout(REPOSITORY, "mlp")
    source, starter = read_source(layout), Starter(read_starter(layout))
    (whole,) = [one.sources for one in source.alternatives() if one.name.startswith("loops")]
    copy = {}
    for name, text in whole.items():
        head, *parts = text.split("\n\n\ndef ")
        copy[f"my_{name}"] = "\n\n\ndef ".join([head, *random.Random(0).sample(parts, len(parts))])
    others = [one.sources for one in source.alternatives() if one.sources != whole]
    works = [whole, copy, source.reference, *others]
    first, second, *_ = Ranking([starter.fragments(w).hashes for w in works], len(works)).matches()
    assert first[:2] == (0, 1) and first.score > 1.5 * second.score
