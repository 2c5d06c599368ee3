"""Untouched stubs, artifacts, skipped code, and files that could not be read."""

import pytest

from autograder.intake.samples import MLP, notebook, zipped
from tensormark._intake import limits
from tensormark._intake.progress import stub_sources

F = {"work.py": ["f"]}
OTHER = {"old/work.py": "def f(x):\n    return x\n"}
RAISE = "raise NotImplementedError('f')"
GIVEN = [
    f"def f(x):\n    {RAISE}\n    return x\n",
    f"def f(x):\n    if x is None:\n        return None\n    {RAISE}\n",
    f'def f(x):\n    """Two\n    lines."""\n    for i in x:\n        {RAISE}\n    return x\n',
]


@pytest.mark.parametrize(
    "work",
    [
        f"def f(x):\n    if x:\n        return 1\n    else:\n        return 2\n    {RAISE}\n",
        f"def f(x):\n    if x >= 0: return 1\n    if x < 0: return 2\n    {RAISE}\n",
        f"def f(x):\n    if x:\n        x.sort()\n    else:\n        {RAISE}\n",
        f"def f(x):\n    while True:\n        yield x\n    {RAISE}\n",
        f"def f(x):\n    return 1\n'''\ndef f(x):\n    {RAISE}\n'''\n",
        f"def f(x):\n    def unused():\n        {RAISE}\n    x.sort()\n",
    ],
)
def test_a_raise_that_is_left_in_an_answer_does_not_make_it_untouched(take, work):
    given = [text for starter in GIVEN for text in stub_sources(starter, ["f"])]
    assert take({"work.py": work, **OTHER}, F, stub_sources=given).intake.home == ""


@pytest.mark.parametrize("starter", GIVEN)
@pytest.mark.parametrize("rest", ["", "# A comment.\nthis is not Python\n"])
def test_the_starter_is_untouched_whatever_code_it_gives(take, starter, rest):
    files = {"work.py": starter.replace("'", '"') + rest, **OTHER}
    assert take(files, F, stub_sources=stub_sources(starter, ["f"])).intake.home == "old"


@pytest.mark.parametrize(
    "name", ["Copy of w.npz", "w copy.npz", "W (2).npz", "doe_12_345_w-1.npz", "out/w.npz"]
)
def test_an_artifact_is_staged_for_tests_and_where_it_was_handed_in(take, name):
    taken = take({"mlp.py": MLP, name: "trained", "raw.npz": ""}, artifacts=["w.npz"])
    assert taken.files["w.npz"] == taken.files[name] == b"trained"
    assert {"w.npz", name} <= set(taken.intake.artifacts)
    assert taken.said == f"{name} was used as w.npz."


def test_an_artifact_is_found_in_an_archive_beside_the_work(take):
    archive = zipped({"w.npz": "trained"})
    taken = take({"mlp.py": MLP, "big.zip": archive}, artifacts=["w.npz"])
    assert (taken.files["w.npz"], taken.files["big.zip"]) == (b"trained", archive)


def test_a_second_copy_of_an_artifact_is_named_but_another_artifact_is_not(take):
    files = {"mlp.py": MLP, "w.npz": "1", "w (1).npz": "2", "w_2 (1).npz": "3"}
    taken = take(files, artifacts=["w.npz", "w_2.npz"])
    assert (taken.files["w.npz"], taken.files["w_2.npz"]) == (b"1", b"3")
    assert "w.npz was used, and not w (1).npz." in taken.said


@pytest.mark.parametrize(
    ("cell", "reason"),
    [
        ("# NOT GRADED\nn = len('ab')", "NOT GRADED"),
        ("# NOT GRADED\nn = 0\nfor _ in 'ab':\n    n += 1", "NOT GRADED"),
        ("if __name__ == '__main__':\n    n = 2", "main guard"),
    ],
)
def test_a_name_that_only_skipped_code_defines_is_explained(take, cell, reason):
    wanted = {"work.ipynb": ["f"]}
    needing = notebook(cell, "def helper():\n    return n", "def f():\n    return helper()")
    said = take({"work.ipynb": needing}, wanted).said
    assert "cell 1" in said
    assert "defines n but was skipped" in said
    assert reason in said
    not_needing = notebook(cell, "print(n)", "def f(n):\n    return n")
    assert take({"work.ipynb": not_needing}, wanted).said == ""


@pytest.mark.parametrize(
    ("name", "content", "reason"),
    [
        ("hw.7z", b"7z\xbc\xaf\x27\x1c", "7z"),
        ("hw.rar", b"Rar!\x1a\x07", "RAR"),
        ("hw.zip", zipped({"mlp.py": MLP})[:-30], "damaged"),
        ("mlp.ipynb", notebook(MLP)[:-30], "damaged"),
    ],
)
def test_what_could_not_be_read_is_listed(take, name, content, reason):
    for submission in (take(content, name=name), take({name: content, "README.md": ""})):
        (note,) = set(submission.intake.unread)
        assert note.startswith(f"{name} could not be read: ")
        assert reason in note


def test_a_file_past_a_limit_is_unread_but_absent_work_is_not(take, monkeypatch):
    assert take({"notes.txt": "Sorry."}).intake.unread == ()
    monkeypatch.setattr(limits, "MAX_KEPT_BYTES", 3)
    (note,) = take({"mlp.py": MLP, "w.bin": "1234"}).intake.unread
    assert note.startswith("w.bin could not be read: ")
    monkeypatch.setattr(limits, "MAX_ENTRIES", 0)
    assert "past the limit" in take({"mlp.py": MLP}).intake.unread[0]
