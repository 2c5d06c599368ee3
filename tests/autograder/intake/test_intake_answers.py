"""Written answers are found however students edit, or else a person is asked to look."""

import base64
import json
import tempfile
import zipfile
from pathlib import Path

import pytest

from autograder.intake.samples import assignment_of
from helpers import ANSWERS, PNG, add_questions, edit, write_files
from tensormark._intake.pipeline import take_in
from tensormark._model.assignment import Question
from tensormark_tools._build.contents import starter_notebook
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.questions import read_model_answers
from tensormark_tools._course.scaffold import new_assignment
from tensormark_tools._course.source import read_source

HERE = "*Your answer here.*"
MINE = "Caf\u00e9 *au* <unk>\n\n$$\nx^2\n$$"
ENCODED = base64.b64encode(PNG).decode()


def find_answers(path, questions, wanted):
    with tempfile.TemporaryDirectory() as staged:
        assignment = assignment_of(wanted, questions=questions)
        return take_in(assignment, path, Path(staged), with_answers=True).answers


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
        folder = write_files(tmp_path, files)
        return find_answers(folder, assignment.questions, assignment.hand_in)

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


def test_an_answer_in_another_folder_is_left_to_a_person(find, source, starter):
    files = {"old/answers.md": starter.replace(HERE, MINE), "hw/answers.md": starter}
    why = find(files | {"hw/losses.py": source.reference["losses.py"]})["why"]
    assert why.state == "unclear" and why.text.endswith(MINE)
    assert "old/answers.md has another answer" in why.doubts[0]


def test_no_answer_is_told_from_one_that_cannot_be_read(find, starter):
    assert find({"log.txt": "Hello"})["why"].state == "missing"
    first, second = (find({"answers.pdf": b"%PDF-" + end})["why"] for end in (b"1", b"2"))
    assert (first.state, first.is_empty) == ("unclear", False)
    assert first.hash != second.hash


def test_a_deleted_placeholder_is_a_blank_answer(find, starter):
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
    beside = {} if "data:" in link else {"my plots/a(1).png": PNG}
    why = find({"answers.md": starter.replace(HERE, link)} | beside)["why"]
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


PHOTO = b"\xff\xd8\xff\xe1 a page"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("writeup.pdf", b"%PDF-1.4"),
        ("Homework 1.docx", b"PK\x03\x04"),
        ("scans/IMG_0001.JPG", PHOTO),
        ("IMG_0002.HEIC", b"ftypheic"),
        ("mine.md", "1. Because."),
        ("report.txt", "1. Because."),
        ("written.7z", b"7z\xbc\xaf\x27\x1c"),
        ("Untitled.ipynb", '{"cells": [{"source": "<!-- QUESTION why -->'),
    ],
)
def test_an_added_file_that_may_hold_the_answer_casts_doubt(find, source, starter, name, content):
    why = find(source.reference | {"answers.md": starter, name: content})["why"]
    assert (why.state, why.is_empty) == ("unclear", False)
    assert name in why.doubts[0]
    assert list(why.figures.values()) == ([PHOTO] if content == PHOTO else [])
    assert find({name: content + content})["why"].hash != why.hash


def test_the_release_saved_plots_and_other_answers_figures_cast_no_doubt(find, source, starter):
    files = {
        "answers.md": "Name: Ann\n" + starter.replace(HERE, "![](mine.jpg)", 1),
        "mine.jpg": PHOTO,
        "handout.html": "<html>",
        "README.md": "![](figures/net.png)",
        "figures/net.png": PNG,
        "data/cat.jpg": PHOTO,
        "train.py": "plt.savefig('out/loss.jpg')",
        "out/loss.jpg": PHOTO,
        "lr_0.1.png": PNG[:33] + b"tEXtSoftware\0Matplotlib version3.9",
        "samples.txt": "To be or not",
    }
    files |= {f"digits/{number}.png": PNG for number in range(50)}
    why, plot = find(source.reference | files).values()
    assert (why.state, why.notes, plot.state, plot.notes) == ("answered", [], "untouched", [])


def test_text_above_the_first_marker_may_be_the_answer(find, starter):
    why = find({"answers.md": "It keeps its scale.\n\n" + starter})["why"]
    assert (why.state, why.text) == ("unclear", "It keeps its scale.")


def test_a_submission_that_cannot_be_opened_is_not_blank(source, tmp_path):
    (tmp_path / "work.7z").write_bytes(b"7z\xbc\xaf\x27\x1c")
    found = find_answers(tmp_path / "work.7z", source.assignment.questions, {})
    assert (found["why"].state, found["why"].is_empty) == ("unclear", False)
    (tmp_path / "other.7z").write_bytes(b"7z\xbc\xaf\x27\x1c more")
    other = find_answers(tmp_path / "other.7z", source.assignment.questions, {})
    assert other["why"].hash != found["why"].hash


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("See plot.png.", "plot.png"),
        ("It is in my results.csv", "my results.csv"),
        ("See the attachment.", "scan.pdf"),
        ("![](a.png)" * 20 + "![](b.png)", "b.png"),
    ],
)
def test_the_same_words_about_different_files_are_different_answers(find, starter, text, name):
    files = {"answers.md": starter.replace(HERE, text), "a.png": PNG}
    hashes = [find(files | {name: PNG + end})["why"].hash for end in (b"1", b"2", b"1")]
    assert hashes[0] == hashes[2] != hashes[1]


def test_two_different_answer_files_are_both_shown(find, starter):
    files = {
        "answers.md": starter.replace(HERE, "Up"),
        "answers (1).md": starter.replace(HERE, "Down"),
    }
    why = find(files)["why"]
    assert "Up" in why.text and "Down" in why.text and why.doubts
    assert find({"answers (1).md": starter.replace(HERE, "Up")})["why"].doubts == []


@pytest.fixture
def in_notebook(tmp_path):
    """The starter has the question, a cell of code, and a closing paragraph."""
    asked = "<!-- QUESTION why -->\nWhy?\n\n"
    question = Question("why", "Why", 1, "a.ipynb", f"Why?\n\n{HERE}", ["run()", "Bye"], ["Bye"])

    def find(answer=HERE, added=(), given=(), tail="Bye"):
        cells = [cell("markdown", asked + answer)]
        cells += [cell("code", "mine()", outputs=[output]) for output in added]
        cells += [cell("code", "run()", outputs=list(given)), cell("markdown", tail)]
        (tmp_path / "a.ipynb").write_text(json.dumps({"cells": cells}))
        return find_answers(tmp_path, [question], {})["why"]

    return find


def shown(**data):
    bundle = {name.replace("_", "/"): value for name, value in data.items()}
    return {"output_type": "display_data", "data": {"text/plain": "<object>"} | bundle}


def printed(text):
    return {"output_type": "stream", "name": "stdout", "text": text}


@pytest.mark.parametrize(
    ("output", "expected"),
    [
        (shown(text_markdown="**0.9**"), "\n**0.9**"),
        (shown(text_latex="$x^2$", image_png=ENCODED), "\n$x^2$"),
        (shown(text_html="<style>a{}</style><td>1\n\n</td>"), "<div>\n<td>1\n</td>\n</div>"),
        (shown(text_html=f'<img src="data:image/png;base64,{ENCODED}">'), "![](figure-1.png)"),
        (shown(text_html="<script>a()</script>", image_png=ENCODED), "![](figure-1.png)"),
        (shown(application_json={"a": 1}), "cannot be drawn here: `application/json`"),
        (printed("   a\nb  1"), "```\n   a\nb  1\n```"),
        (printed("1%\r\x1b[1m100%\r\n```"), "````\n100%\n```\n````"),
        (printed("epoch\n" * 9000 + "0.93"), "0.93"),
        ({"output_type": "error", "ename": "KeyError", "evalue": "3"}, "KeyError: 3"),
    ],
)
def test_outputs_are_kept_as_jupyter_shows_them(in_notebook, output, expected):
    assert expected in in_notebook(added=[output]).text


def test_outputs_count_for_the_hash_even_where_they_are_left_out(in_notebook):
    outputs = [printed("x" * 9000 + middle + "x" * 9000) for middle in "ab"]
    outputs += [shown(application_json=number) for number in (1, 2)]
    found = [in_notebook(added=[output]) for output in outputs]
    assert len({one.hash for one in found}) == 4 and all(one.notes for one in found)


def test_what_the_starters_cell_printed_belongs_to_an_answer_but_is_none(in_notebook):
    assert in_notebook(given=[printed("0.93")]).state == "untouched"
    assert in_notebook("See below.", given=[printed("0.93")]).text == "See below.\n\n```\n0.93\n```"


def test_an_answer_typed_into_the_starters_next_cell_is_found(in_notebook):
    assert in_notebook(tail="Bye\n\nIt scales.").text == "It scales."
