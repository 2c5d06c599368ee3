"""`tensormark import`, on small courses in nbgrader's and Otter's formats."""

import json
import zipfile

import pytest

from helpers import bench, feedback, tensormark, write_files
from tensormark._intake.notebook.reading import NotebookCell
from tensormark._support.errors import CourseError
from tensormark_tools._course.markers import strip
from tensormark_tools._importing.draft import DraftNotebook
from tensormark_tools._importing.importer import import_assignment
from tensormark_tools._importing.otter import with_our_markers
from tensormark_tools._importing.replays import Replays


def cell(source, kind="code", shows=None, **nbgrader):
    made = {"cell_type": kind, "source": source, "metadata": {"nbgrader": nbgrader}}
    if kind == "code":
        result = {"output_type": "execute_result", "data": {"text/plain": shows}, "metadata": {}}
        made |= {"execution_count": 1, "outputs": [result] if shows else []}
    return made


def notebook(*cells):
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4})


def graded(source, name, points):
    return cell(source, grade=True, grade_id=name, points=points)


def question(settings, solution, *tests):
    def block(name, *cells):
        return [cell(f"# BEGIN {name}", "raw"), *cells, cell(f"# END {name}", "raw")]

    inside = [*block("SOLUTION", solution), *(block("TESTS", *tests) if tests else ())]
    return [cell(f"# BEGIN QUESTION\n{settings}", "raw"), *inside, cell("# END QUESTION", "raw")]


NBGRADER = notebook(
    cell("undefined_on_purpose"),
    cell(
        "def square(x):\n    ### BEGIN SOLUTION\n    return x**2\n    ### END SOLUTION",
        solution=True,
    ),
    graded(
        "from math import isclose\nassert isclose(square(2), 4)\n"
        "### SECRET FROM\nassert square(-7) == 49\n### SECRET TO",
        "test_square",
        2,
    ),
    cell(
        "1 / 0\n### BEGIN SOLUTION\nfor total in [3 + 4]:\n### END SOLUTION\n    pass",
        solution=True,
    ),
    graded('if __name__ == "__main__":\n    assert isclose(total, 7)', "first", 1),
    cell("total = 30 + 40", solution=True),
    graded("4 if total == 70 else 1", "second", 4),
    graded("assert square(1) == 'outdated'", "broken", 5),
    cell(
        "Why?\n=== BEGIN MARK SCHEME ===\nOne point for parity.\n=== END MARK SCHEME ===",
        "markdown",
        task=True,
        grade_id="why",
        points=3,
    ),
)
OTTER = notebook(
    cell("# ASSIGNMENT CONFIG\nfiles: [words.txt]", "raw"),
    *question(
        "name: q1\npoints: 4",
        cell("import numpy as np\nsize = len(open('words.txt').read()) # SOLUTION"),
        cell("np.isclose(size, 5, atol=2)", shows="True"),
        cell(
            '""" # BEGIN TEST CONFIG\npoints: 3\nhidden: true\n""" # END TEST CONFIG\nsize * 1234',
            shows="6170",
        ),
    ),
    cell("# IGNORE\nprivate_remark = 1"),
    *question(
        "name: q2\nall_or_nothing: true",
        cell("size = 8 # SOLUTION"),
        cell("assert size > 0"),
        cell("# HIDDEN\nassert size == 8"),
    ),
    *question(
        "name: q3\nmanual: true\npoints: 2", cell("Because of parity, of course.", "markdown")
    ),
)
CONFIG = """c.ClearHiddenTests.begin_test_delimeter = "SECRET FROM"
c.ClearHiddenTests.end_test_delimeter = 'SECRET TO'
"""


@pytest.fixture(scope="module")
def imported(tmp_path_factory):
    old = {
        "nbgrader_config.py": CONFIG,
        "source/ps/1 - Start.ipynb": NBGRADER,
        "source/ps/data/x.csv": "1",
        "source/ps/twin.py": "### BEGIN HIDDEN TESTS\nassert square(-7) == 49\n",
        "otter/hw.ipynb": OTTER,
        "otter/words.txt": "hello",
        "otter/answers.txt": "unlisted",
    }
    top = write_files(tmp_path_factory.mktemp("import"), old)
    printed = [
        tensormark("import", top / path, "--name", name, cwd=top)
        for path, name in (("source/ps", "ps"), ("otter/hw.ipynb", "hw"))
    ]
    built = tensormark("build", cwd=top)
    assert built.returncode == 0, built.stderr + "".join(one.stderr for one in printed)
    return top, "".join(one.stdout for one in printed)


def scores(top, name, *edits):
    found = []
    with bench(name, top) as course:
        ((file, text),) = course.reference.items()
        for sources in [course.starter, *({file: text.replace(*edit)} for edit in edits)]:
            found.append(course.grade(sources))
    return found


@pytest.mark.slow
def test_nbgraders_cells_keep_their_points_and_places(imported):
    edits = [("", ""), ("x**2", "x * abs(x)"), ("3 + 4", "0"), ("30 + 40", "0")]
    reports = scores(imported[0], "ps", *edits)
    assert [report.score for report in reports] == [1, 7, 5, 6, 4]
    assert "in the test: assert isclose(total, 7)" in feedback(reports[3])


@pytest.mark.slow
def test_otters_questions_keep_their_points_and_places(imported):
    reports = scores(imported[0], "hw", ("", ""), (".read())", ".read()) + 1"), ("= 8", "= 9"))
    assert [report.score for report in reports] == [0, 5, 2, 4]
    assert "shows 7404, but should show 6170" in feedback(reports[2])


@pytest.mark.slow
def test_students_get_no_hidden_test_mark_scheme_or_unlisted_file(imported):
    shipped = {}
    for name in ("ps", "hw"):
        with zipfile.ZipFile(imported[0] / f"dist/{name}/student.zip") as archive:
            own = (one for one in archive.namelist() if not one.startswith("_grader/tensormark/"))
            shipped |= {f"{name}/{one}": archive.read(one).decode() for one in own}
    assert {"ps/data/x.csv", "ps/nb1_Start.ipynb", "hw/words.txt"} <= shipped.keys()
    assert (
        "size = ..." in shipped["hw/hw.ipynb"] and "QUESTION why" in shipped["ps/nb1_Start.ipynb"]
    )
    for secret in (
        "square(-7)",
        "parity",
        "size * 1234",
        "size == 8",
        "private_remark",
        "unlisted",
    ):
        assert [name for name, text in shipped.items() if secret in text] == []


@pytest.mark.slow
def test_it_lists_what_it_left_out_and_overwrites_nothing(imported):
    top, printed = imported
    assert "Tested: 7 points. Marked by hand: 3 points." in printed
    assert "cell 1: it is NOT GRADED" in printed and "twin.py is left out" in printed
    assert "cell 4: the statement at line 1 is commented out" in printed
    assert "cell 8: this test is left out, with its 5 points" in printed
    with pytest.raises(CourseError, match="already exists"):
        import_assignment(top / "otter/hw.ipynb", top, "ps")


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (
            [graded("### BEGIN HIDDEN TESTS\nassert 1", "a", 1)],
            "cell 1: BEGIN HIDDEN TESTS is never",
        ),
        ([graded("assert 1\n### END HIDDEN TESTS", "a", 1)], "has no partner"),
        (question("name: q", cell("x = 1 # SOLUTION"))[:-1], "BEGIN QUESTION is never closed"),
        ([cell("# ASSIGNMENT CONFIG\nfiles: [gone.csv]", "raw")], "there is no .*gone.csv"),
        ([cell("x = 1")], "no notebook with a solution"),
    ],
)
def test_a_damaged_course_is_refused_and_nothing_is_written(tmp_path, cells, cause):
    write_files(tmp_path, {"old/work.ipynb": notebook(*cells)})
    with pytest.raises(CourseError, match=cause):
        import_assignment(tmp_path / "old", tmp_path / "course", "hw")
    assert not (tmp_path / "course").exists()


@pytest.mark.parametrize(
    ("master", "starter"),
    [
        ("a, b[0] = 1, 2 # SOLUTION", "a, b[0] = ..."),
        ("f(\n    x,\n    k=3, # SOLUTION\n)", "f(\n    x,\n    k= ...\n)"),
        ("x = 1\ny = 2 # SOLUTION NO PROMPT", "x = 1"),
        ("for i in z:\n    f(i) # SOLUTION", "for i in z:\n    pass  # YOUR CODE HERE"),
        (
            '# BEGIN SOLUTION NO PROMPT\nx = [1]\n# END SOLUTION\n""" # BEGIN PROMPT\n'
            'x = [...]\n"""; # END PROMPT',
            "x = [...]",
        ),
    ],
)
def test_otters_prompts_reach_the_starter(master, starter):
    assert strip(with_our_markers(master, "cell"), "cell").starter == f"{starter}\n"


def test_a_test_replays_only_what_it_needs_of_earlier_ones():
    replays = Replays()
    replays.follow("import numpy as np\nbank = Bank()")
    replays.follow("n = 5\nm = 6\nbank.pay(n)\nassert bank.total == 5\nnp.random.seed(1)", 2)
    replays.follow("m = 7")
    steps = replays.needed_by("assert np.isclose(bank.total, m)")
    assert [step.line for step in steps] == [1, 3]


def test_regions_that_split_a_block_grow_into_one(tmp_path):
    begin, end = "# BEGIN SOLUTION", "# END SOLUTION"
    lines = ["a = 1", begin, "for i in z:", end, "    f(i)", begin, "    g(i)", end, "b = 2"]
    draft = DraftNotebook(tmp_path, "work", set())
    draft.add(NotebookCell(1, True, "", {"cell_type": "code"}), "\n".join(lines))
    assert strip(draft.cells[0].text, "cell").starter == "a = 1\n# YOUR CODE HERE\nb = 2\n"
