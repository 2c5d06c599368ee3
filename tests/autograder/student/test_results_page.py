"""`check.py --html`: the results, with pictures of public failures only."""

import re
import sys

import numpy as np
import pytest

from helpers import bench, run, small_course, unzip, write_files
from tensormark._checks.values.pictures import curve_in, picture_of_difference
from tensormark._checks.values.precision import Tolerance
from tensormark._grading.scoring import make_report, run_tests
from tensormark._intake.pipeline import read_submission
from tensormark._model.pictures import Curve
from tensormark._render.drawing import draw
from tensormark._render.page import results_page
from tensormark_tools import Course

RIGHT = """
    import numpy as np

    def lower(rows):
        # BEGIN SOLUTION
        secret_triangle = np.tril(rows)
        return secret_triangle
        # END SOLUTION

    def train(steps):
        # BEGIN SOLUTION
        return [0.5**step for step in range(steps)]
        # END SOLUTION
"""
WRONG = """
    def lower(rows):
        print("<script>alert(1)</script>")
        return rows

    def train(steps):
        return [1.0 + step for step in range(steps)]
"""
TESTS = '''
    import numpy as np

    def test_lower(student, expect):
        """<b>Bold</b> stays text."""
        expect.like_reference(student.work.lower(np.full((3, 3), 7.0)), "the <i>triangle</i>")

    def test_train(student, expect):
        expect.at_most(student.work.train(6)[-1], 0.125, "the last loss")
'''
HIDDEN = """
    import numpy as np
    from tensormark import tags

    @tags("work")
    def test_other(student, expect):
        student.work.lower(np.full((5, 5), 31337.0))
        expect.like_reference(student.work.lower(np.full((5, 5), 31337.0)))
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    hidden = {"tests/hidden/test_other.py": HIDDEN}
    return small_course(tmp_path_factory.mktemp("course"), RIGHT, TESTS, **hidden)


def test_the_page_has_the_results_and_both_pictures_and_is_not_handed_in(course, tmp_path):
    folder = unzip(Course(course).build()[0].student_zip, tmp_path)
    write_files(folder, {"work.py": WRONG})
    result = run(sys.executable, "check.py", "--html", cwd=folder)
    path = folder / "_grader/results.html"
    page = path.read_text()
    assert result.returncode == 1 and path.as_uri() in result.stdout
    for pattern in r"Score: .*", r"Done: .*", r"wrong in 3 of 9 places":
        assert re.search(pattern, result.stdout)[0] in page
    assert re.findall(r"<title>\[0, 2\]: (.*?)<", page) == ["0", "7", "7"]
    assert page.count("<polyline") == 2 and "the bound, 0.125" in page
    for text in "&lt;script&gt;", "&lt;b&gt;Bold", "&lt;i&gt;triangle":
        assert text in page
    assert not re.search(r"<script|<i>|<b>Bold|http\S*//|secret_triangle", page)
    assert "Packed work.py." in run(sys.executable, "check.py", "--pack", cwd=folder).stdout


def test_no_picture_shows_a_hidden_test_or_the_reference(course, tmp_path):
    write_files(tmp_path, {"work.py": WRONG})
    with bench("small", course) as small:
        assignment = small.grader.assignment
        with read_submission(assignment, tmp_path) as work:
            asked, usual = (run_tests(small.grader, small.key, work, in_full=x) for x in (1, 0))
        report = make_report(assignment, small.key, asked)
    assert "31337" in repr([outcome.picture for outcome in asked.outcomes.values()])
    assert [bool(one.picture) for one in report.results] == [r.case.public for r in report.results]
    figures = re.findall("<figure>.*?</figure>", results_page(report, "").decode())
    assert len(figures) == 2 and not re.search("31337|secret_triangle|tril", "".join(figures))
    assert not any(outcome.picture for outcome in usual.outcomes.values())


def picture(actual, expected):
    return picture_of_difference(actual, expected, "it", Tolerance())


def test_a_large_array_is_drawn_around_its_worst_place():
    expected = np.zeros((2, 3, 40, 100))
    actual = expected.copy()
    actual[1, 2, 35, 70] = np.nan
    drawn = picture({"a": 1, "b": (2, actual)}, {"a": 1, "b": (2, expected)})
    assert "['b'][1]" in drawn.title and "[1, 2, :, :]" in drawn.title
    assert np.shape(drawn.got) == (8, 32) and np.argwhere(drawn.is_wrong).tolist() == [[3, 6]]
    assert draw(drawn).count("[35, 70]: nan") == 2


def test_a_mask_and_a_list_of_floats_are_drawn():
    mask = np.tri(3, dtype=bool)
    assert picture(~mask, mask).is_wrong == [[True] * 3] * 3
    assert picture([1, 2, 3, 5], [1.0, 2.0, 3.0, 4.0]).expected == [1, 2, 3, 4]


@pytest.mark.parametrize("actual", [None, "text", np.ones((3, 2)), [[1], [1, 2]], {"a": 1}])
def test_a_value_of_another_form_is_not_drawn(actual):
    assert picture(actual, np.ones((2, 3))) is None


def test_a_curve_is_found_among_other_results_and_survives_any_values():
    losses = [3.0, 2.0, 1.5, 1.0]
    found = curve_in((np.ones(9), losses), "train", 0.4, 0.9)
    assert (found.got, found.bound) == (losses, None)
    assert curve_in({"loss": np.array(losses)}, "train", 1.0, 0.9).bound == 0.9
    assert curve_in(np.array(losses), "predict", 0.4, 0.9) is None
    for values in [np.nan] * 4, [1.0] * 4, [1.0, np.inf, 2.0, np.nan], [1e308, -1e308, 0.0, 0.0]:
        assert "nan" not in "".join(re.findall('points=".*?"', draw(Curve("it", values))))
