"""One rehearsal: lay out Gradescope's folders, and run the zip's own two scripts in them."""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tensormark._gradescope.run import METADATA_NAME, RESULTS_PATH
from tensormark._model.assignment import Assignment
from tensormark._model.key import Key, load_release
from tensormark._model.rounding import to_cents
from tensormark._sandbox.interpreters import make_workspace
from tensormark._support.errors import CourseError
from tensormark._support.files import json_bytes, remove_tree
from tensormark_tools._build.writing import is_current
from tensormark_tools._course.layout import Layout
from tensormark_tools._rehearse.measure import PeakUse, run_measured
from tensormark_tools._rehearse.sizing import MAX_MINUTES, timeout_minutes
from tensormark_tools._rehearse.uploads import DAMAGED_ZIP, first_submission, upload

_SHOWN_LOG_LINES = 25


@dataclass(frozen=True)
class Rehearsal:
    results: dict[str, Any]
    staff_output: str
    usage: PeakUse
    total_seconds: float


def rehearse(
    layout: Layout,
    submission: Path,
    python: str | None,
    metadata: Path | None,
    tell: Callable[[str], None],
) -> Rehearsal:
    """`tell` hears of progress, since installing packages takes a while."""
    root = make_workspace()
    try:
        assignment, key = _unpack(layout, root)
        upload(submission, root / "submission")
        stored = _checked(metadata) if metadata else _usual_metadata(assignment, key)
        (root / METADATA_NAME).write_bytes(stored)
        environment = _environment(root, python)
        tell("Running setup.sh, which installs packages in a temporary folder.")
        tell(_set_up(root, environment))
        total_seconds = assignment.limits.total_seconds
        timeout = 60 * min(timeout_minutes(total_seconds), MAX_MINUTES)
        tell("Running run_autograder.")
        (root / "results").mkdir()
        log = root / "results/stdout"
        environment["TIMEOUT_SECONDS"] = str(timeout)
        usage = run_measured([root / "run_autograder"], root, environment, log, timeout)
        output = log.read_text("utf-8", "replace")
        if usage.timed_out or not (root / RESULTS_PATH).is_file():
            raise CourseError(f"run_autograder gave no results in {timeout} s.\n{_tail(output)}")
        results = json.loads((root / RESULTS_PATH).read_bytes())
        return Rehearsal(results, output, usage, total_seconds)
    finally:
        remove_tree(root)


def _unpack(layout: Layout, root: Path) -> tuple[Assignment, Key]:
    archive = layout.course / "dist" / layout.name / "autograder.zip"
    remedy = f"Run `tensormark build {layout.name}` first."
    if not archive.is_file():
        raise CourseError(f"There is no {archive}. {remedy}")
    try:
        with zipfile.ZipFile(archive) as opened:
            opened.extractall(root / "source")
        shutil.copyfile(root / "source/run_autograder", root / "run_autograder")
        (root / "run_autograder").chmod(0o755)
        assignment, key = load_release(root / "source")
    except (*DAMAGED_ZIP, FileNotFoundError, CourseError, TypeError, KeyError) as error:
        raise CourseError(f"{archive} is damaged, or from another version. {remedy}") from error
    if not is_current(layout, archive):
        raise CourseError(f"{archive} is stale: the assignment or tensormark changed. {remedy}")
    return assignment, key


def _checked(metadata: Path) -> bytes:
    """Refuse a damaged file here, since the grader would ignore it and apply no policy."""
    stored = metadata.read_bytes()
    try:
        json.loads(stored)
    except ValueError as error:
        raise CourseError(f"{metadata} is not valid JSON: {error}.") from error
    return stored


def _usual_metadata(assignment: Assignment, key: Key) -> bytes:
    test_points = to_cents(assignment.maximum(key.cases)) / 100
    return json_bytes(first_submission(test_points, assignment.points_by_hand))


def _environment(root: Path, python: str | None) -> dict[str, str]:
    """Keep the user's environment, which pip may need, but choose what `python3` means."""
    if os.name != "posix" or not shutil.which("bash"):
        raise CourseError("A rehearsal needs bash, on Linux or macOS. On Windows, use WSL.")
    # With ensurepip there, setup.sh has no cause to call apt on this machine.
    probe = "import ensurepip, sys, venv; sys.version_info < (3, 10) or print(sys.executable)"
    found = shutil.which(python or sys.executable)
    answer = found and subprocess.run([found, "-c", probe], capture_output=True, input=b"").stdout
    if not answer:
        name = python or sys.executable
        raise CourseError(f"{name} should be Python 3.10 or later, with venv and ensurepip.")
    (root / "bin").mkdir()
    (root / "bin/python3").symlink_to(Path(os.fsdecode(answer.strip())).resolve())
    path = os.pathsep.join([str(root / "bin"), os.environ.get("PATH", os.defpath)])
    # Gradescope has no GPU.
    return {**os.environ, "PATH": path, "AUTOGRADER_ROOT": str(root), "CUDA_VISIBLE_DEVICES": ""}


def _set_up(root: Path, environment: dict[str, str]) -> str:
    """Return the self-test's verdict."""
    setup = subprocess.run(
        ["bash", root / "source/setup.sh"],
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if setup.returncode:
        raise CourseError(f"setup.sh failed. Its last lines:\n{_tail(setup.stdout)}")
    return setup.stdout.splitlines()[-1]


def _tail(output: str) -> str:
    return "\n".join(f"  {line}" for line in output.splitlines()[-_SHOWN_LOG_LINES:])
