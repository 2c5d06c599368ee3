"""`check.py` and `--pack` say what grading will lack."""

import ast
import json
import sys
import zipfile

import pytest

from helpers import edit, run, unzip, write_files
from tensormark._intake.pipeline import read_submission
from tensormark._model.key import load_release
from tensormark._model.shipment import SHIPMENT_PATH
from tensormark._student.forecast import forecast, version_warnings
from tensormark._student.newer_syntax import newer_syntax
from tensormark._student.pack import own_files
from tensormark._worker.loading.repair import repair
from tensormark_tools._build.packages import platform_fixes
from tensormark_tools._build.release import make_release
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.scaffold import new_assignment


@pytest.fixture(scope="module")
def student_zip(tmp_path_factory):
    course = tmp_path_factory.mktemp("course")
    new_assignment(course, "demo")
    write_files(course / "solutions/demo", {"util.py": "A = 1\n", "plots.py": "B = 1\n"})
    supplied = 'supplied = ["util.py", "plots.py"]\nfiles ='
    edit(course / "assignments/demo/assignment.toml", "\nfiles =", f"\n{supplied}")
    (course / "student.zip").write_bytes(make_release(Layout(course, "demo")).student_zip)
    return course / "student.zip"


@pytest.fixture
def release(student_zip, tmp_path):
    return unzip(student_zip, tmp_path / "release")


def warnings_for(release, code, **files):
    starter = (release / "losses.py").read_text()
    write_files(release, {"losses.py": f"{code}\n{starter}", **files})
    assignment = load_release(release)[0]
    with read_submission(assignment, release) as work:
        return forecast(assignment, work)


def test_packing_takes_all_of_the_students_own_and_names_the_rest(release):
    own = {"mine/extra.py": "", "w.pth": "", "data/mine.txt": "", "plots.py": "B = 2\n"}
    junk = {"venv/pyvenv.cfg": "", "venv/lib/x.py": "", "sitecustomize.py": ""}
    write_files(release, own | junk)
    (release / "util.py").write_bytes(b"A = 1\r\n")
    edit(release / "losses.py", "import numpy", "import rich\nimport numpy")
    for _ in range(2):
        output = run(sys.executable, "check.py", "--pack", cwd=release).stdout
    with zipfile.ZipFile(release / "submission.zip") as archive:
        assert set(archive.namelist()) == {"losses.py", "_grader/release.txt", *own}
    assert "Left out, since grading has its own: util.py." in output
    assert "Left out: sitecustomize.py" in output
    assert "grading does not have the package rich" in output


def test_work_that_is_a_package_takes_its_supplied_files_along(release):
    edit(release / "losses.py", "import numpy", "from .util import A\nimport numpy")
    assert "util.py" in own_files(release, load_release(release)[0]).paths


def test_what_grading_has_or_the_work_can_do_without_gets_no_warning(release):
    code = """
import json, numpy.linalg, tqdm, pluggy, util, mine.ops
try:
    import rich
except ImportError:
    print(".", "/", "/tmp", "util.py", "w.txt", "absent.txt")
if __name__ == "__main__":
    import matplotlib
"""
    others = {"mine/ops.py": "", "run.py": "import yaml", "w.txt": ""}
    assert warnings_for(release, code, **others) == []


def test_a_package_that_a_helper_needs_is_named_with_its_line(release):
    (warning,) = warnings_for(release, "import mine", **{"mine.py": "def f():\n    import yaml"})
    assert warning.startswith("mine.py:2: grading does not have the package yaml.")


@pytest.mark.parametrize("path", ["../w.npz", ".cache/w.npz", "{release}/w.npz"])
def test_a_file_that_grading_will_lack_is_named(release, path):
    path = path.format(release=release.as_posix())
    (warning,) = warnings_for(release, f"open({path!r})", **{path: ""})
    assert warning.startswith(f"losses.py:1: grading will not have {path}.")


def test_another_version_of_a_library_is_named_and_an_older_release_still_opens(release):
    shipment = json.loads((release / SHIPMENT_PATH).read_text())
    (release / SHIPMENT_PATH).write_text(json.dumps({**shipment, "versions": {"numpy": "1.1"}}))
    assert "here and 1.1 there" in warnings_for(release, "")[0]
    (release / SHIPMENT_PATH).unlink()
    assert warnings_for(release, "import rich") == []


def test_intel_macs_get_numpy_1_or_are_told_to(monkeypatch):
    assert [line[:8] for line in platform_fixes(["torch>=2.2,<3"])] == ["numpy<2;"]
    assert platform_fixes(["numpy"]) == []
    versions = {"torch": "2.2.2", "numpy": "2.1.0"}
    monkeypatch.setattr("importlib.metadata.version", versions.get)
    (warning,) = version_warnings(versions)
    assert 'pip install "numpy<2"' in warning


@pytest.mark.parametrize(
    "code",
    [
        "try: pass\nexcept* OSError: pass",
        "x[*a, 0]",
        'f"{d["k"]}"',
        "f'{chr(10).join(a) + \"\\n\"}'",
        "def f[T](x): pass",
        "type A = int",
    ],
)
def test_newer_syntax_is_foretold_where_it_parses_and_explained_where_it_does_not(code):
    try:
        tree = ast.parse(code)
    except SyntaxError:
        assert "Python 3." in repair(code, "a.py")[1][0][1]
    else:
        assert newer_syntax(code, tree)


def test_older_syntax_is_not_called_newer():
    code = """x[(*a, 0)]; f"{d['k']:>{n}}\\n'"; f'''{f"{a}"} "b"\n'''"""
    assert newer_syntax(code, ast.parse(code)) is None
    assert "Python 3." not in repair("x = (1 +)", "a.py")[1][0][1]
