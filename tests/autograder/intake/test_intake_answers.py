"""Written answers are found however students edit, or else a person is asked to look."""

import base64
import json
import zipfile

import pytest

from helpers import ANSWERS, PNG, add_questions, edit, write_files
from tensormark._intake.written.answers import find_answers
from tensormark_tools._build.notebooks import starter_notebook
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.questions import read_model_answers
from tensormark_tools._course.scaffold import new_assignment
from tensormark_tools._course.source import read_source

HERE = "*Your answer here.*"
MINE = "Caf\u00e9 *au* <unk>\n\n$$\nx^2\n$$"
ENCODED = base64.b64encode(PNG).decode()


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    new_assignment(course, "hw")
    add_questions(course, "hw")
    return read_source(Layout(course, "hw"))


@pytest.fixture
def starter(source):
    return source.markdown["answers.md"].starter


@pytest.fixture
def find(source, tmp_path):
    def find(files):
        assignment = source.assignment
        return find_answers(write_files(tmp_path, files), assignment.questions, assignment.hand_in)

    return find


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode(),
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: text.replace("\n", " \r\n").encode("cp1252", "replace"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.replace("<!-- QUESTION why -->\n", r"\<!--QUESTION Why--\> ").encode(),
    ],
)
@pytest.mark.parametrize("typed", [MINE, f"{HERE}\n{MINE}", f"{MINE}\n\n{HERE}", f"{HERE} {MINE}"])
def test_an_answer_is_the_same_however_it_was_typed_and_saved(find, starter, save, typed):
    plain = find({"answers.md": starter.replace(HERE, MINE, 1).encode()})["why"]
    found = find({"answers.md": save(starter.replace(HERE, typed, 1))})
    assert (found["why"].text, found["why"].hash, found["why"].notes) == (MINE, plain.hash, [])
    assert found["plot"].state == "untouched"


@pytest.mark.parametrize("name", ["Answers (1).MD", "answers.md.txt", "a/b/jo.md", "README.md"])
def test_a_renamed_file_beats_an_untouched_one(find, starter, name):
    found = find({"answers.md": starter, name: starter.replace(HERE, MINE)})
    assert [(one.text, one.file) for one in found.values()] == [(MINE, name)] * 2


def test_answers_are_found_in_a_zip_beside_the_code(find, source, starter, tmp_path):
    with zipfile.ZipFile(tmp_path / "report.zip", "w") as archive:
        archive.writestr("answers.md", starter.replace(HERE, MINE))
    assert find(source.reference)["why"].text == MINE


def test_another_assignments_answers_are_not_taken(find, source, starter):
    files = {"old/answers.md": starter.replace(HERE, MINE), "hw/answers.md": starter}
    why = find(files | {"hw/losses.py": source.reference["losses.py"]})["why"]
    assert why.state == "untouched"
    assert "old/answers.md has another answer" in why.notes[0]


def test_no_answer_is_told_from_one_that_cannot_be_read(find, starter):
    why = find({"notes.md": "Hello", "report.pdf": b"%PDF-"})["why"]
    assert (why.state, "report.pdf" in why.notes[0]) == ("missing", True)
    first, second = (find({"answers.pdf": b"%PDF-" + end})["why"] for end in (b"1", b"2"))
    assert (first.state, first.is_empty) == ("unclear", False)
    assert first.hash != second.hash
    (_, plot) = find({"answers.md": starter.replace(HERE, "x", 1).replace(HERE, "")}).values()
    assert (plot.state, plot.is_empty) == ("blank", True)


def test_an_answer_typed_into_the_question_is_kept(find, starter):
    found = find({"answers.md": starter.replace("cost?", "cost? \u7b54")})
    assert found["why"].text.endswith("cost? \u7b54")


def test_a_lost_or_doubled_marker_is_never_a_silent_zero(find, starter):
    text = starter.replace(HERE, "First", 1).replace(HERE, "Second")
    found = find({"answers.md": text.replace("QUESTION plot", "QUESTION why")})
    assert [one.text for one in found.values()] == ["First", "Second"]
    assert "2 times" in found["why"].notes[0]
    assert "has lost the line <!-- QUESTION plot -->" in found["plot"].notes[0]
    assert "First" in found["plot"].whole_file

    assert find({"answers.md": starter + text})["plot"].text.startswith("That is all.")
    assert "Second" in find({"answers.md": starter + text})["plot"].text
    found = find({"answers.md": "1. First\n2. Second\n"})
    assert {(one.state, one.text) for one in found.values()} == {("unclear", "1. First\n2. Second")}


@pytest.mark.parametrize(
    "link",
    [
        "![](my%20plots/a(1).png)",
        '![](<my plots/a(1).png> "Title")',
        r"![](C:\Users\jo\A(1).PNG)",
        '<img width=300 src="./my plots/a(1).png" />',
        "[](my plots/a(1).png)",
        "![[a(1).png]]",
        f"![](data:image/png;base64,{ENCODED})",
        f"![][one]\n\n[one]: <data:image/png;base64,{ENCODED}>",
    ],
)
def test_a_figure_is_found_however_it_is_linked(find, starter, link):
    why = find({"answers.md": starter.replace(HERE, link), "my plots/a(1).png": PNG})["why"]
    assert (why.text, why.figures, why.notes) == ("![](figure-1.png)", {"figure-1.png": PNG}, [])


def test_a_figure_counts_for_the_hash_even_if_it_cannot_be_shown(find, starter):
    text = starter.replace(HERE, "![](a.png)")
    contents = (PNG, PNG + b"1", b"%PDF-1", b"%PDF-2", PNG + bytes(20 << 20))
    found = [find({"answers.md": text, "a.png": content})["why"] for content in contents]
    assert len({one.hash for one in found}) == 5
    assert [len(one.notes) for one in found] == [0, 0, 1, 1, 1]


def test_limits_are_stated(find, starter):
    why = find({"answers.md": starter.replace(HERE, "![](a.png)" * 21), "a.png": PNG})["why"]
    assert (len(why.figures), "can have 20" in why.notes[0]) == (20, True)
    assert (
        "past 100,000" in find({"answers.md": starter.replace(HERE, "x" * 10**6)})["why"].notes[0]
    )
    assert "500,000 lines" in find({"answers.md": "x\n" * 10**6})["why"].notes[0]


def cell(kind, source, **more):
    empty = {"outputs": [], "execution_count": None} if kind == "code" else {}
    return {"cell_type": kind, "source": source, "metadata": {}, **empty, **more}


def test_answers_in_a_notebook(course, tmp_path):
    add_questions(course, "demo")
    edit(course / "assignments/demo/assignment.toml", '"losses.py", "answers.md"', '"losses.ipynb"')
    first, _, second = ANSWERS.partition("## Training")
    code = (course / "solutions/demo/losses.py").read_text()
    cells = [cell("markdown", first), cell("code", code), cell("markdown", "## Training" + second)]
    reference = {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    (course / "solutions/demo/losses.ipynb").write_text(json.dumps(reference))
    source = read_source(Layout(course, "demo"))
    assert read_model_answers(source.assignment)["plot"][2] == {"figure-1.png": PNG}
    notebook = json.loads(starter_notebook(source, *source.notebooks))

    def find():
        (tmp_path / "Copy of losses.ipynb").write_text(json.dumps(notebook))
        found = find_answers(
            tmp_path / "Copy of losses.ipynb", source.assignment.questions, {"losses.ipynb": []}
        )
        return list(found.values())

    notebook["cells"][2]["source"] = "# Mine\n" + code
    assert [one.state for one in find()] == ["untouched", "untouched"]
    attached = {"a b.png": {"image/png": ENCODED}}
    drawn = [{"output_type": "display_data", "data": {"image/png": ENCODED, "text/plain": "Fig"}}]
    notebook["cells"][3:3] = [cell("code", "print(1)"), cell("markdown", "Last")]
    notebook["cells"][1:1] = [
        cell("markdown", "First"),
        cell("markdown", "![x](attachment:a%20b.png)", attachments=attached),
    ]
    notebook["cells"].append(cell("code", "plot()", outputs=drawn))
    why, plot = find()
    assert why.text == "First\n\n![x](figure-1.png)\n\nLast"
    assert plot.text.endswith("```python\nplot()\n```\n\n![](figure-1.png)")
    assert why.figures == plot.figures == {"figure-1.png": PNG}
