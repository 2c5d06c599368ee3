"""`tensormark quiz`, on a made-up class of a small assignment."""

import csv
import json
import os
import shutil
import textwrap
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

from helpers import edit, write_files
from quiz_reader import agrees, read_sheets
from tensormark_tools._cli import main

pytestmark = pytest.mark.slow

REFERENCE = """
    import numpy as np

    def pairs(rows, columns):
        # BEGIN SOLUTION
        secret_gaps = rows[:, None, :] - columns[None, :, :]
        secret_squares = (secret_gaps * secret_gaps).sum(axis=2)
        return secret_squares
        # END SOLUTION

    def step(weights, grad, rate):
        supplied_decay = (weights * 2 + grad) * rate - 1
        # BEGIN SOLUTION
        secret_moved = weights - rate * (grad + 2 * weights)
        return secret_moved
        # END SOLUTION

    def centre(table):
        # BEGIN SOLUTION
        secret_centred = table - table.sum(axis=0) / len(table)
        return secret_centred
        # END SOLUTION
"""
WORK = textwrap.dedent("""\
    import numpy as np

    def pairs(rows, columns):
        \"""Shapes: (N, D) and (M, D).\"""
        gaps = np.expand_dims(rows, 1) - columns  # (N, M, D)
        if True: unquotable = gaps.T * 2 + gaps.T * 3
        squares = np.sum(
            gaps**2,  # (N, M, D) still
            axis=-1,
        )
        return squares

    def step(weights, grad, rate):
        supplied_decay = (weights * 2 + grad) * rate - 1
        pull = grad + weights * 2
        moved = weights - pull * rate * (rate<b>0)
        return moved

    def centre(table):
        means = np.sum(table, axis=0) / table.shape[0]
        centred = table - means
        return centred

    b = 9
""")
TESTS = """
    from gradescope_utils.autograder_utils.decorators import tags

    @tags("pairs")
    def test_pairs(student, rng, expect):
        expect.like_reference(student.work.pairs(rng.normal(size=(3, 5)), rng.normal(size=(4, 5))))

    @tags("step")
    def test_step(student, rng, expect):
        expect.like_reference(student.work.step(rng.normal(size=3), rng.normal(size=3), 0.1))

    @tags("centre")
    def test_centre(student, rng, expect):
        expect.like_reference(student.work.centre(rng.normal(size=(4, 3))))
"""
HIDDEN = """
    from gradescope_utils.autograder_utils.decorators import tags

    @tags("centre")
    def test_many_rows(student, rng, expect):
        expect.like_reference(student.work.centre(rng.normal(size=(97, 89, 3))))
"""
PROBLEMS = "".join(
    f'[[problems]]\nid = "{name}"\ntitle = "{name}"\npoints = 10\ncovers = ["work.{name}"]\n'
    for name in ("pairs", "step", "centre")
)
IN_THE_QUIZ = "import os, sys\nif os.path.exists('tensormark_probe.py'):\n    "


def notebook_of(text):
    cells = [nbformat.v4.new_code_cell(one) for one in text.split("\n\n")]
    return nbformat.writes(nbformat.v4.new_notebook(cells=cells))


def function_of(question):
    (name,) = (word for word in ("gaps", "pull", "means") if word in str(question.lines))
    return {"gaps": "pairs", "pull": "step", "means": "centre"}[name]


def misbehaving(statement):
    """Return work that passes when it is graded, and does this when the quiz calls it."""
    wrappers = "".join(
        f"{name} = lambda *_: {statement}\n    " for name in ("pairs", "step", "centre")
    )
    return WORK + IN_THE_QUIZ + wrappers


HANDINS = {
    "ann/deep/work.py": WORK,
    "bo/work.py": WORK.replace("table.shape[0]", "4").replace("gaps", "bo_gaps"),
    "crash/work.py": misbehaving("os._exit(3)"),
    "hang/work.py": misbehaving("[0 for _ in iter(int, 1) if False]"),
    "jupyter/work.ipynb": notebook_of(WORK),
    "nothing/notes.txt": "I was ill.",
    # Its own results are right, but only because it has changed numpy.
    "patcher/work.py": WORK.replace("np.sum(", "np.mean(") + "np.mean = np.sum\n",
}


@dataclass
class Graded:
    course: Path
    out: Path

    def invoke(self, *arguments):
        arguments = ["--course", self.course, *arguments]
        return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)

    def quiz(self, *options, status=0):
        result = self.invoke("quiz", "small", self.out, "--jobs", "1", *options)
        assert result.exit_code == status, result.output
        return result.output

    def page(self, name="sheets.html"):
        return (self.out / "quiz" / name).read_text("utf-8")

    def key(self, student):
        with (self.out / "quiz/key.csv").open(encoding="utf-8-sig", newline="") as stream:
            return [row for row in csv.DictReader(stream) if row["id"] == student]


def grade(folder, handins, tests=TESTS, problems=PROBLEMS):
    config = (
        f'format = 1\ntitle = "Small"\nfiles = ["work.py"]\n[limits]\ncpu_seconds = 1\n{problems}'
    )
    files = {
        "solutions/small/work.py": REFERENCE,
        "assignments/small/assignment.toml": config,
        "assignments/small/README.md": "# Small",
        "assignments/small/tests/test_work.py": tests,
    }
    if tests == TESTS:
        files["assignments/small/tests/hidden/test_more.py"] = HIDDEN
    graded = Graded(write_files(folder / "course", files), folder / "out")
    download = write_files(folder / "download", handins)
    result = graded.invoke("grade-class", "small", download, "--out", graded.out, "--jobs", "1")
    assert result.exit_code == 0, result.output
    return graded


@pytest.fixture(scope="module")
def quizzed(tmp_path_factory):
    graded = grade(tmp_path_factory.mktemp("quiz"), HANDINS)
    graded.summary = graded.quiz("--questions", "3")
    graded.sheets = read_sheets(graded.page())
    return graded


@pytest.fixture(scope="module")
def graded_pair(tmp_path_factory):
    return grade(tmp_path_factory.mktemp("pair"), {"ann/work.py": WORK, "bo/work.py": WORK})


@pytest.fixture
def pair(graded_pair, tmp_path):
    return Graded(graded_pair.course, shutil.copytree(graded_pair.out, tmp_path / "out"))


@pytest.mark.parametrize("student", ["ann", "bo", "jupyter", "patcher"])
def test_the_key_is_what_plain_python_gives(quizzed, student):
    rows, questions = quizzed.key(student), quizzed.sheets[student]
    assert len(rows) >= 2
    for row, question in zip(rows, questions, strict=True):
        assert list(row) == ["id", "kind", "file", "line", "answer"]
        assert row["kind"] == question.kind
        assert agrees(question, row["answer"], WORK), question
        assert row["answer"] in quizzed.page("key.html")


def test_students_get_the_same_problems_and_kinds_with_other_numbers(quizzed):
    ann, jupyter = quizzed.sheets["ann"], quizzed.sheets["jupyter"]
    assert (
        [one.kind for one in ann] == [one.kind for one in jupyter] == ["value", "shape", "change"]
    )
    assert list(map(function_of, ann)) == list(map(function_of, jupyter))
    assert [one.facts for one in ann] != [one.facts for one in jupyter]


def test_a_place_is_the_students_own_file_cell_and_line(quizzed):
    sources = {f"work.ipynb, cell {n}": text for n, text in enumerate(WORK.split("\n\n"), 1)}
    sources["deep/work.py"] = WORK
    for student in ("ann", "jupyter"):
        for row, question in zip(quizzed.key(student), quizzed.sheets[student], strict=True):
            lines = sources[row["file"]].split("\n")
            assert int(row["line"]) in dict(question.lines)
            assert all(text.strip() in lines[number - 1] for number, text in question.lines)


def test_a_sheet_holds_only_lines_that_its_student_wrote(quizzed):
    page = quizzed.page()
    for absent in ("secret_", "supplied_decay", "unquotable", "(N, ", "97", "89", "rate<b>"):
        assert absent not in page
    assert "rate&lt;b&gt;0" in page
    assert [name for name, one in quizzed.sheets.items() if "bo_gaps" in str(one)] == ["bo"]


def test_code_that_fails_a_hidden_test_is_not_asked_about(quizzed):
    assert any(function_of(one) == "centre" for one in quizzed.sheets["ann"])
    assert not any(function_of(one) == "centre" for one in quizzed.sheets["bo"])


def test_a_hang_or_crash_costs_one_sheet_and_staff_are_told(quizzed):
    assert [quizzed.sheets[one] for one in ("crash", "hang", "nothing")] == [[], [], []]
    for text in (quizzed.summary, quizzed.page("key.html")):
        assert text.count("the stored code did not pass tests/test_work.py::") == 2
    assert "hang has 0 of 3" in quizzed.summary
    assert "nothing has 0 of 3: no code is stored" in quizzed.summary


def test_a_seed_repeats_and_a_resit_keeps_the_first_sitting(pair):
    def contents(folder):
        return {one.name: one.read_bytes() for one in folder.iterdir() if one.is_file()}

    folder = pair.out / "quiz"
    pair.quiz()
    first = contents(folder)
    pair.quiz()
    assert contents(folder) == first and not (folder / "replaced").exists()
    (folder / "key.csv").write_bytes(marked := first["key.csv"] + b"ann,marked,,,\r\n")
    assert str(folder / "replaced/1") in pair.quiz("--seed", "1")
    assert contents(folder / "replaced/1") == first | {"key.csv": marked}
    assert contents(folder)["key.csv"] != first["key.csv"]


def test_staff_choose_the_problems(pair):
    summary = pair.quiz("--problem", "step", "--questions", "9")
    assert set(map(function_of, read_sheets(pair.page())["ann"])) == {"step"}
    assert "of 9: too little of the code" in summary
    assert 'no problem "stepp"' in pair.quiz("--problem", "stepp", status=2)


def test_a_partner_gets_a_sheet_of_their_own(pair):
    (pair.out / "adjustments.csv").write_text("id,partner_of,absent\ncy,ann,\ndi,,yes\n")
    summary = pair.quiz("--questions", "3")
    sheets = read_sheets(pair.page())
    assert len(sheets["cy"]) == 3 and sheets["cy"] != sheets["ann"]
    assert "no sheet: di" in summary


def test_stored_code_that_no_longer_passes_is_not_asked_about(pair):
    edit(pair.out / "students/bo/code.json", "table - means", "table + means")
    pair.quiz("--questions", "3")
    sheets = read_sheets(pair.page())
    assert "centre" in map(function_of, sheets["ann"])
    assert sheets["bo"] and "centre" not in map(function_of, sheets["bo"])


def test_it_stops_where_code_cannot_be_guarded(pair, monkeypatch):
    monkeypatch.delattr(os, "fork")
    assert "--unguarded" in pair.quiz(status=2)
    assert not (pair.out / "quiz").exists()
    pair.quiz("--unguarded")
    assert pair.key("ann")


def test_another_assignments_class_is_refused(pair):
    manifest = pair.out / "_grader/assignment.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"name": "other"}))
    assert "holds the results of other, not small" in pair.quiz(status=2)


def test_an_existing_suite_serves_too(tmp_path):
    suite = """
        import numpy as np
        from work import centre

        def test_centre():
            assert np.allclose(centre(np.arange(6.0).reshape(2, 3)).sum(axis=0), 0)
    """
    problem = '[[problems]]\nid = "work"\ntitle = "Work"\npoints = 10\ncovers = ["work"]'
    graded = grade(tmp_path, {"ann/work.py": WORK, "bo/work.py": WORK}, suite, problem)
    graded.quiz("--questions", "1")
    ((row,), (question,)) = graded.key("ann"), read_sheets(graded.page())["ann"]
    assert agrees(question, row["answer"], WORK)


def test_no_answer_depends_on_unstated_entries_or_on_dividing_by_zero(tmp_path):
    def centring(line):
        return (
            f"import numpy as np\ndef centre(table):\n    {line}\n    return table - table.mean(0)"
        )

    lines = {
        "fair": "unused = table.T[:, None]",
        "masked": "unused = table[table != 7][:, None]",
        "infinite": "unused = np.minimum(np.abs(table) / 0, table * 2)",
    }
    graded = grade(tmp_path, {f"{name}/work.py": centring(line) for name, line in lines.items()})
    graded.quiz("--problem", "centre")
    sheets = read_sheets(graded.page())
    assert "shape" in [one.kind for one in sheets["fair"]]
    assert "shape" not in [one.kind for one in sheets["masked"]]
    asked = [text for one in sheets["infinite"] if one.kind != "shape" for text, *_ in one.asked]
    assert asked and not any(text == "unused" or "/ 0" in text for text in asked)


def test_each_student_starts_a_printed_page_and_no_line_is_cut_off(tmp_path, page):
    import pypdfium2

    long = WORK.replace("means", "m" * 150)
    graded = grade(tmp_path, {"ann/work.py": long, "bo/work.py": WORK})
    graded.quiz("--questions", "3")
    page.goto((graded.out / "quiz/sheets.html").as_uri())
    texts = [one.get_textpage().get_text_bounded() for one in pypdfium2.PdfDocument(page.pdf())]
    assert [text.split()[0] for text in texts if "a quiz on your" in text] == ["ann", "bo"]
    assert "m" * 150 + "=np.sum(table,axis=0)/table.shape[0]" in "".join("".join(texts).split())
