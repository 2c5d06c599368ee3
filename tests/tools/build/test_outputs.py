"""What `build` writes, replaces and asks to have installed."""

import json
from importlib import metadata

from autograder.intake.samples import zipped
from helpers import edit, small_course, write_files
from tensormark_tools._build.leaks import find_solutions
from tensormark_tools._build.packages import grading_requirements
from tensormark_tools._build.writing import write_outputs
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.notebooks import read_notebook
from tensormark_tools._course.source import read_source

WORK = "def f():\n    # BEGIN SOLUTION\n    return 1\n    # END SOLUTION\n"


def test_only_what_build_wrote_is_replaced_in_silence_or_deleted(tmp_path):
    layout = Layout(tmp_path, "hw")

    def build(**files):
        return write_outputs(layout, "", {layout.starter: files})

    assert build(a=b"1", b=b"1", gone=b"1", edited=b"1") == []
    write_files(layout.starter, {"b": "mine", "edited": "mine too", "notes": "the only copy"})
    (warning,) = build(a=b"2", b=b"2")
    left = {path.name: path.read_text() for path in layout.starter.iterdir()}
    assert left == {"a": "2", "b": "2", "edited": "mine too", "notes": "the only copy"}
    kept = tmp_path / "starter/.replaced/hw-1/b"
    assert (kept.read_text(), str(kept) in warning) == ("mine", True)


def test_pytest_is_pinned_and_a_preloaded_package_is_required(tmp_path):
    layout = Layout(small_course(tmp_path, WORK, "", 'preload = ["yaml.composer"]'), "small")
    required = grading_requirements(read_source(layout).config)
    assert {f"pytest=={metadata.version('pytest')}", "PyYAML"} <= set(required)
    edit(layout.config, "preload", 'requirements = ["pyyaml>=5"]\npreload')
    assert "PyYAML" not in grading_requirements(read_source(layout).config)


def test_an_attached_figure_ships_unless_it_is_part_of_the_solution(tmp_path):
    text = "![Q](attachment:a%20b.png)\n"
    text += "<!-- BEGIN SOLUTION -->\n![](attachment:c)\n<!-- END SOLUTION -->"
    attachments = {"a b.png": {"image/png": "PUBLIC"}, "c": {"image/png": "SECRET"}}
    cell = {"cell_type": "markdown", "metadata": {}, "source": text, "attachments": attachments}
    stored = {"cells": [cell], "metadata": {}, "nbformat": 4, "nbformat_minor": 4}
    write_files(tmp_path, {"work.ipynb": json.dumps(stored)})
    ((_, shipped),) = read_notebook(tmp_path / "work.ipynb").starter_cells
    assert "![Q](data:image/png;base64,PUBLIC)" in shipped
    assert "SECRET" not in shipped


def test_a_solution_inside_a_zip_is_a_leak(tmp_path):
    source = read_source(Layout(small_course(tmp_path, WORK, ""), "small"))
    assert find_solutions(source, {"data/a.zip": zipped({"old/util.py": "x = 1"})}) == []
    leaks = find_solutions(source, {"data/a.zip": zipped({"old/work.py": WORK})})
    assert leaks[0].startswith("data/a.zip/old/work.py, line 2, has a solution marker")
