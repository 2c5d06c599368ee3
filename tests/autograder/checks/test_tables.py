"""DataFrames and Series compare by value, as they arrive from a worker."""

import numpy as np
import pandas as pd
import pytest

from helpers import bench, feedback, small_course
from tensormark._checks.values.compare import difference
from tensormark._checks.values.precision import Tolerance
from tensormark._protocol.codec import CodecError, decode, encode

RIGHT = pd.DataFrame(
    {"price": [1.5, np.nan], "name": ["a", None], "day": pd.to_datetime(["2026-01-01", None])},
    index=["mint", "plum"],
)


@pytest.mark.parametrize(
    ("actual", "message"),
    [
        (RIGHT.assign(price=[1.5 + 1e-9, None]), None),
        (RIGHT.astype({"name": "category", "price": "Float64"}), None),
        (
            RIGHT.assign(price=[1.5, 2]),
            "df is wrong in row 'plum', column 'price': expected nan, got 2.",
        ),
        (
            RIGHT.assign(name="a"),
            "df is wrong in row 'plum', column 'name': expected None, got 'a'.",
        ),
        (RIGHT[::-1], "df has the row 'plum' at position 0, but should have 'mint' there."),
        (RIGHT[:1], "df has 1 rows, but should have 2."),
        (
            RIGHT[["price"]],
            "df has the columns ['price'], but should have ['price', 'name', 'day'].",
        ),
        (RIGHT["price"], "df is a Series of 2 rows, but should be a DataFrame of 2 rows."),
    ],
)
def test_tables(actual, message):
    found = difference(decode(encode(actual)), RIGHT, "x.df", Tolerance())
    assert found == (message and f"x.{message}")


def test_a_ragged_table_is_no_message():
    header = b'["table",["list",1],null,["list",["list"]]]'
    with pytest.raises(CodecError):
        decode(len(header).to_bytes(4, "little") + header)


def test_like_reference_on_a_series(tmp_path):
    work = """import pandas as pd
def means(x):
    # BEGIN SOLUTION
    return pd.DataFrame(x, columns=["a", "b"]).mean()
    # END SOLUTION
"""
    test = """def test(student, expect):
    means = student.work.means([[1.0, 2.0], [1.0, 4.0]])
    expect.like_reference(means)
    assert means.idxmax() == "b"
"""
    with bench("small", small_course(tmp_path, work, test, 'preload = ["pandas"]')) as small:
        assert small.grade(small.reference).score == 10
        wrong = small.grade({"work.py": work.replace(".mean()", ".max()")})
    assert "is wrong in row 'b': expected 3, got 4." in feedback(wrong)
