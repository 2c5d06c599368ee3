"""A reference written as a notebook: its release, and that release in a kernel."""

import io
import json
import sys
import zipfile

import nbformat
import pytest
from nbformat.v4 import new_markdown_cell, new_notebook, new_output

from helpers import bench, edit, feedback, run, small_course, tensormark, unzip
from notebook_kernel import code, errors, execute, printed, read_notebook, verdicts
from tensormark._support.errors import CourseError
from tensormark_tools._build.release import make_release
from tensormark_tools._course.layout import Layout

pytestmark = pytest.mark.slow

ANSWER = 'return np.einsum("i,i->", x, x) * SCALE'
SOLVED = f"def energy(x):\n    {ANSWER}"
MARKED = f"def energy(x):\n    # BEGIN SOLUTION\n    {ANSWER}\n    # END SOLUTION"
TESTS = '''
    def test_energy(student, rng, expect):
        """energy is half the squared length."""
        expect.like_reference(student.work.energy(rng.normal(size=4)))
'''


def reference_cells():
    answer = code(f"%%time\n{MARKED}")
    answer.outputs = [new_output("stream", name="stdout", text="SECRET output")]
    answer.metadata, answer.id, answer.execution_count = {"note": "SECRET"}, "SECRET", 7
    prose = "Why?\n<!-- BEGIN SOLUTION -->\n# SECRET\n<!-- END SOLUTION -->\n![Plot](attachment:a)"
    return [
        new_markdown_cell("# Energy"),
        code("%config Completer.use_jedi = False\nimport numpy as np\n\nSCALE = 0.5"),
        answer,
        code('check("work")'),
        new_markdown_cell(prose, attachments={"a": {"text/plain": "SECRET"}}),
        code("# NOT GRADED\nimport tabnanny\n\nprint('energy', energy(np.ones(6)))"),
    ]


def notebook_course(folder, cells):
    small_course(folder, "", TESTS)
    (folder / "solutions/small/work.py").unlink()
    notebook = new_notebook(cells=cells, metadata={"widgets": {"state": "SECRET"}})
    nbformat.write(notebook, folder / "solutions/small/work.ipynb")
    edit(folder / "assignments/small/assignment.toml", '"work.py"', '"work.ipynb"')
    return Layout(folder, "small")


@pytest.fixture(scope="module")
def release(tmp_path_factory):
    layout = notebook_course(tmp_path_factory.mktemp("course"), reference_cells())
    (layout.solution / "mistakes").mkdir()
    (layout.solution / "mistakes/no_half.py").write_text(
        '"""Where is the half?"""\ndef energy(x): return x @ x'
    )
    return make_release(layout)


def released(release, answer=None):
    notebook = read_notebook(release.starter["work.ipynb"])
    if answer:
        notebook.cells[3].source = answer
    return notebook


def test_the_release_is_valid_and_holds_nothing_secret(release):
    notebook = released(release)
    nbformat.validate(notebook)
    assert list(release.starter) == ["work.ipynb"]
    assert notebook.cells[3].source.startswith("%%time\ndef energy(x):\n    # YOUR CODE HERE")
    assert notebook.cells[5].source == "Why?\n*Your answer here.*\nPlot"
    for content in (release.student_zip, release.autograder_zip):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            shipped = b"\n".join(map(archive.read, archive.namelist()))
        assert b"SECRET" not in shipped and b"einsum" not in shipped


def tagged(metadata):
    return nbformat.v4.new_code_cell("x = 1", metadata=metadata)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        (new_markdown_cell(f"So: `{ANSWER}`"), "cell 7, line 1, repeats .* cell 3, line 4"),
        (code(f"# NOT GRADED\ndef f(x):\n    {ANSWER}"), "cell 7, line 3, repeats the solution"),
        (new_markdown_cell("<!-- BEGIN SOLUTION -->\nBecause."), "cell 7, line 1: .* never closed"),
        (new_markdown_cell("<!-- BEGIN ANSWER -->"), "cell 7, line 1: .* nearly a marker"),
        (new_markdown_cell("=== BEGIN SOLUTION ==="), "cell 7, line 1: .* nearly a marker"),
        (code("def f():\n    # BEGIN SOLUTOIN\n    pass"), "cell 7, line 2: .* nearly a marker"),
        (code(f"# NOT GRADED\n{MARKED}"), "cell 7 is NOT GRADED"),
        (code("def f(:"), "cell 7, line 1"),
        (code("1 / 0"), "cell 7, line 1: Skipped"),
        (tagged({"nbgrader": {"solution": True}}), "cell 7: its metadata calls it a solution"),
        (tagged({"tags": ["solution"]}), "cell 7: its metadata calls it a solution"),
    ],
)
def test_a_slip_stops_the_build(tmp_path, cell, message):
    with pytest.raises(CourseError, match=message):
        make_release(notebook_course(tmp_path, [*reference_cells(), cell]))


@pytest.mark.parametrize("text", ["", "[]", '{"cells": 3, "nbformat": 4}', '{"cells": [{'])
def test_a_damaged_reference_is_named(tmp_path, text):
    layout = notebook_course(tmp_path, [])
    (layout.solution / "work.ipynb").write_text(text)
    with pytest.raises(CourseError, match=r"work\.ipynb is not a notebook"):
        make_release(layout)


def test_a_supplied_notebook_is_scanned_with_its_outputs(tmp_path):
    layout = notebook_course(tmp_path, reference_cells())
    shown = code("energy??")
    shown.outputs = [new_output("stream", name="stdout", text=SOLVED)]
    nbformat.write(new_notebook(cells=[shown]), layout.solution / "demo.ipynb")
    edit(layout.config, "files =", 'supplied = ["demo.ipynb"]\nfiles =')
    with pytest.raises(CourseError, match=r"demo\.ipynb, cell 1, .* repeats the solution"):
        make_release(layout)


def test_the_audit_takes_a_whole_notebook_as_an_alternative(tmp_path):
    layout = notebook_course(tmp_path, reference_cells())
    (layout.solution / "alternatives/loop").mkdir(parents=True)
    other = new_notebook(cells=[code("def energy(x):\n    return sum(x**2) / 2")])
    nbformat.write(other, layout.solution / "alternatives/loop/work.ipynb")
    result = tensormark("audit", cwd=tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "every alternative (1) get full marks" in result.stdout


def test_grading_skips_the_set_up_and_the_experiment_in_silence(release, tmp_path):
    notebook = released(release, SOLVED.replace("* SCALE", "* half() * np.ones(1)[0]"))
    notebook.cells[1].source += "\nfrom math import sqrt\nQUARTER = 0.25"
    notebook.cells[-1].source += "\ndef half():\n    return sqrt(QUARTER)\nwhile True: pass"
    nbformat.write(notebook, tmp_path / "work.ipynb")
    (tmp_path / "work (1).ipynb").write_bytes(release.starter["work.ipynb"])
    with bench("small", release.layout.course) as small:
        report = small.grade(tmp_path / "work.ipynb")
        assert (report.cents, report.notes) == (1000, [])
        assert small.grade(tmp_path).cents == 1000
        assert "missing work.ipynb" in feedback(small.grade({"notes.txt": "Hello"}))


def test_check_py_pytest_and_pack_read_the_saved_notebook(release, tmp_path):
    folder = unzip(io.BytesIO(release.student_zip), tmp_path)
    commands = [(sys.executable, "check.py"), (sys.executable, "-m", "pytest")]
    assert [run(*command, cwd=folder).returncode for command in commands] == [1, 1]
    nbformat.write(released(release, SOLVED), folder / "work.ipynb")
    assert [run(*command, cwd=folder).returncode for command in commands] == [0, 0]
    run(sys.executable, "check.py", "--pack", cwd=folder)
    packed = zipfile.ZipFile(folder / "submission.zip").namelist()
    assert packed == ["work.ipynb", "_grader/release.txt"]


def test_check_follows_the_live_definitions(release, tmp_path):
    (tmp_path / "student (1).zip").write_bytes(release.student_zip)
    drafts = [
        "def energy(x):\n    return x @ x",
        "def energy(x):\n    return x.nothing",
        "import os\ndef energy(x):\n    os.abort()",
        SOLVED,
        "def energy(x:",
        "SCALE = 2",
    ]
    notebook = released(release)
    notebook.cells[5:] = [cell for text in drafts for cell in (code(text), code("check()"))]
    notebook.cells += [code(notebook.cells[1].source), code('check("wrok")')]
    shown = [printed(cell) for cell in execute(notebook, tmp_path).cells[4::2]]
    words = [verdicts(text)["work"][0] for text in shown[:-1]]
    assert words == ["TODO", "FAIL", "FAIL", "FAIL", "PASS", "PASS", "FAIL"]
    assert "Recognised mistake: no_half" in shown[1]
    assert "In [7], line 2" in shown[2]
    assert 'There is no problem "wrok"' in shown[-1]
    assert not any("Note:" in text for text in shown)
    assert [error.partition(":")[0] for error in errors(notebook)] == ["SyntaxError"]


def test_set_up_says_what_it_lacks(release, tmp_path):
    (tmp_path / "other.zip").write_bytes(b"not a zip")
    notebook = new_notebook(cells=[released(release).cells[1]])
    assert errors(execute(notebook, tmp_path))[0].startswith("SystemExit: Put the student.zip of")


COLAB = """
import pathlib, shutil, sys, types
sys.modules["google"] = types.ModuleType("google")
sys.modules["google.colab"] = types.ModuleType("google.colab")
sys.modules["google.colab"].files = types.SimpleNamespace(
    upload=lambda: shutil.copy({archive}, "student.zip"),
    download=lambda name: print("downloads", pathlib.Path(name).resolve(strict=True).name),
)
"""


def test_the_colab_notebook_checks_runs_and_packs_modules(tmp_path):
    solution = f"import numpy as np\nSCALE = 0.5\n{MARKED}"
    course = small_course(
        tmp_path / "course", solution, TESTS, 'supplied = ["run.py"]\nexperiment = "run.py"'
    )
    script = "import work\nprint('energy', work.energy([2.0]))\nopen('a.png', 'wb').write(b'plot')"
    (course / "solutions/small/run.py").write_text(script)
    archive = tmp_path / "upload.zip"
    archive.write_bytes(make_release(Layout(course, "small")).student_zip)
    notebook = read_notebook(zipfile.ZipFile(archive).read("colab.ipynb"))
    nbformat.validate(notebook)
    solve = code(f"%%writefile work.py\nimport numpy as np\nSCALE = 0.5\n{SOLVED}")
    notebook.cells[2:2] = [code("check()"), solve]
    notebook.cells.insert(0, code(COLAB.format(archive=json.dumps(str(archive)))))
    (tmp_path / "content").mkdir()
    shown = "".join(map(printed, execute(notebook, tmp_path / "content").cells))
    assert errors(notebook) == []
    assert shown.index("TODO  work") < shown.index("PASS  work") < shown.index("energy 2.0")
    assert "downloads submission.zip" in shown
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("image/png" in output.get("data", ()) for output in outputs) == 1
