"""However a file was saved, the same text is staged."""

import random

import pytest

from autograder.intake.samples import MLP, notebook
from tensormark._support.text import decode_text


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
def test_usual_encodings_and_line_ends_give_the_clean_text(take, encoding, newline):
    assert take({"mlp.py": MLP.replace("\n", newline).encode(encoding)}).text() == MLP


def test_a_guessed_encoding_is_reported(take):
    assert "read as cp1252" in take({"mlp.py": MLP.encode("cp1252")}).said


def test_a_valid_cookie_is_honoured(take):
    source = "#!/usr/bin/env python\n# -*- coding: cp1251 -*-\nword = 'привет'\n"
    assert take({"mlp.py": source.encode("cp1251")}).text() == source.replace("cp1251", "utf-8")


@pytest.mark.parametrize(
    "cookie", ["nonsense", "ascii", "utf-16", "rot13", "unicode_escape", "idna"]
)
def test_a_cookie_that_cannot_be_right_is_ignored(take, cookie):
    source = f"# coding: {cookie}\n{MLP}x = '\\n'\n"
    assert take({"mlp.py": source}).text() == source.replace(cookie, "utf-8", 1)


@pytest.mark.parametrize("encoding", ["gbk", "euc-kr", "cp1251", "koi8-r", "shift_jis"])
def test_code_in_any_other_encoding_still_runs(take, encoding):
    source = "# привет\ndef softmax(x):  # мир\n    return x + 1\n".encode(encoding)
    assert take({"mlp.py": source + b"\0\0\x1a"}).run()["softmax"](1) == 2


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("", "utf-8"),
        ("a", "utf-8-sig"),
        ("open(path, encoding='latin-1')  # Zoë", "utf-8"),
        ("Student,ID\nJosé Müller,1\nFrançois Núñez,2\n", "cp1252"),
        ("Student,ID\n山田 太郎,1\n", "cp932"),
        ("Student,ID\nBo,1\n", "utf-16-le"),
        ("Student,ID\nZoë,1\n", "utf-16-be"),
    ],
)
def test_short_texts_are_decoded(text, encoding):
    assert decode_text(text.encode(encoding))[0] == text


def test_valid_utf8_is_never_misread_and_any_bytes_are_read():
    rng = random.Random(0)
    for _ in range(200):
        codes = [
            rng.randrange(32, rng.choice([127, 0x300, 0x3000])) for _ in range(rng.randrange(30))
        ]
        text = "".join(map(chr, codes))
        assert decode_text(text.encode()) == (text, "utf_8")
        assert decode_text(rng.randbytes(rng.randrange(5, 60)))[0]


def test_only_real_line_ends_count_in_a_notebook_saved_as_utf16(take):
    source = f"x = '\x0c\u2028'\n{MLP}"
    assert take({"mlp.ipynb": notebook(source).encode("utf-16")}).text() == source
