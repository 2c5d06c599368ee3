"""tensormark works away from its checkout, and a release works without tensormark."""

import shutil
import site
import sys
import venv

import pytest

from helpers import REPOSITORY, run, unzip
from tensormark_tools._build.release import make_release
from tensormark_tools._course.layout import Layout

pytestmark = pytest.mark.slow


def succeed(*command, cwd=None):
    result = run(*command, cwd=cwd)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository of the working tree, so that what is tested need not be committed."""
    copy = tmp_path_factory.mktemp("repository")
    for name in ("autograder", "tools", "assignments", "solutions"):
        shutil.copytree(REPOSITORY / name, copy / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPOSITORY / name, copy)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for step in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Copy"]):
        succeed(*git, *step, cwd=copy)
    return copy


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_an_installed_tensormark_can_init_build_and_grade(repository, tmp_path, route):
    source = f"git+{repository.as_uri()}"
    if route == "wheel":  # By way of the source distribution, as a release is made.
        succeed(sys.executable, "-m", "build", "--outdir", tmp_path, repository)
        (source,) = tmp_path.glob("*.whl")
    venv.create(tmp_path / "env", symlinks=True)
    python, command = tmp_path / "env/bin/python", tmp_path / "env/bin/tensormark"
    succeed(sys.executable, "-m", "pip", "--python", python, "install", "--no-deps", source)
    # The dependencies are borrowed. This path file does not bring along the editable install.
    (packages,) = (tmp_path / "env/lib").glob("*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(site.getsitepackages()))
    assert str(packages) in succeed(python, "-c", "import tensormark; print(tensormark.__file__)")

    course = tmp_path / "course"
    succeed(command, "init", course)
    assert (course / "assignments/nplm/data/train.txt").is_file()
    succeed(command, "build", "mlp", cwd=course)
    assert "Score: 100 / 100" in succeed(command, "grade", "mlp", "solutions/mlp", cwd=course)


def test_the_mlp_release_needs_only_its_requirements(tmp_path):
    (tmp_path / "student.zip").write_bytes(make_release(Layout(REPOSITORY, "mlp")).student_zip)
    release = unzip(tmp_path / "student.zip", tmp_path / "release")
    for name in ("util.py", "mlp.py", "optim.py", "train.py"):
        shutil.copy(REPOSITORY / "solutions/mlp" / name, release)
    venv.create(release / "venv", symlinks=True)
    python = release / "venv/bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python]
    succeed(*pip, "install", "--no-compile", "-r", release / "requirements.txt")
    assert "torch" not in succeed(*pip, "list")
    assert "Hidden tests hold" in succeed(python, "check.py", cwd=release)
    succeed(python, "run.py", cwd=release)
    assert list(release.glob("*.png"))
