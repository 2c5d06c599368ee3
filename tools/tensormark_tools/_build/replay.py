"""Grade the reference from the zips themselves, as a machine that has nothing else would."""

from __future__ import annotations

import contextlib
import os
import re
import shutil
import tempfile
from collections.abc import Iterator
from concurrent.futures import Future
from dataclasses import replace
from importlib.util import cache_from_source
from pathlib import Path

from tensormark._grading.grader import Grader
from tensormark._intake.pipeline import read_submission
from tensormark._model.assignment import GRADER_FOLDER, HIDDEN_FOLDER
from tensormark._model.jobs import Job, Run
from tensormark._model.key import Key, load_release
from tensormark._support.confinement import Confinement
from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark._support.interpreter import RUNTIME_FOLDER
from tensormark._support.requirements import importable_names
from tensormark_tools._build.contents import RUNTIME_PREFIX, autograder_files, student_files
from tensormark_tools._build.packages import grading_requirements
from tensormark_tools._course.layout import files_under, packages_digest, write_tree
from tensormark_tools._course.source import AssignmentSource
from tensormark_tools._course.templates import Files
from tensormark_tools._runs.recording import losses
from tensormark_tools._runs.runner import Outcomes, Runner

_MISSING_MODULE = re.compile(r"No module named '(\w+)")
_MISSING_FILE = re.compile(r"FileNotFoundError|No such file|not found|not among the tests|checks,")


@contextlib.contextmanager
def replaying(runner: Runner, key: Key) -> Iterator[None]:
    """Grade from the zips' files while the block runs. Raise CourseError if points are lost."""
    source, key = runner.source, replace(key, sources="")  # That hash covers the mistakes.
    zips = {"autograder.zip": autograder_files(source, key)}
    student = student_files(source, key)
    if _may_lack_something(runner, student):
        zips["student.zip"] = student
    parts = (part for files in zips.values() for item in files.items() for part in item)
    stamp = digest(
        [packages_digest(), runner.stamps.shared, *runner.written_reference().values(), *parts]
    )
    if source.cache.read("replay") == stamp:
        yield
        return
    with contextlib.ExitStack() as stack:
        top = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tensormark-")))
        importable = sorted(importable_names(grading_requirements(source.config)))
        confinement = Confinement("", importable, str(source.layout.course), top.stat().st_ctime_ns)
        runs = {
            name: _start(runner, _unpack(files, top / name), confinement, stack)
            for name, files in zips.items()
        }
        yield
        for name, (shipped, run) in runs.items():
            shipped = replace(shipped, shortfalls=key.shortfalls)  # Students' key omits them.
            if complaints := _complaints(shipped, run, runner.baseline):
                heading = (
                    f"The reference of {source.layout.name} loses points when {name} grades it:"
                )
                advice = dict.fromkeys(_advice(source, name, "\n".join(complaints)))
                raise CourseError("\n  ".join([heading, *complaints, *advice]))
    source.cache.write("replay", stamp)


def _may_lack_something(runner: Runner, student: Files) -> bool:
    """Tell whether public tests may need more than students get. If not, one replay serves both."""
    source = runner.source
    public = [name for name in source.test_modules if name in student]
    has_tests = any(
        name in student for name in (*source.assignment.test_files, *source.assignment.suites)
    )
    return has_tests and bool(
        {*source.test_data} - {*student} or runner.stamps.named_by(public) - {*public}
    )


def _unpack(files: Files, folder: Path) -> Path:
    """Spare compiling the runtime. Python takes bytecode whose source's date and size fit."""
    write_tree(folder, files)
    for name in (name for name in files if name.startswith(RUNTIME_PREFIX)):
        original, copy = RUNTIME_FOLDER / name.removeprefix(f"{GRADER_FOLDER}/"), folder / name
        with contextlib.suppress(OSError):
            status, compiled = original.stat(), Path(cache_from_source(str(copy)))
            compiled.parent.mkdir(exist_ok=True)
            shutil.copyfile(cache_from_source(str(original)), compiled)
            os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))
    return folder


def _start(
    runner: Runner, folder: Path, confinement: Confinement, stack: contextlib.ExitStack
) -> tuple[Key, Future[Run]]:
    assignment, key = load_release(folder)
    confinement = confinement._replace(runtime=str(folder / GRADER_FOLDER))
    secrets = (*runner.source.layout.secrets, folder.parent)
    grader = stack.enter_context(
        Grader(assignment, "cpu", secrets=secrets, confinement=confinement)
    )
    reference = write_tree(folder.with_suffix(".reference"), runner.written_reference())
    runner.source.copy_artifacts(reference)
    submission = stack.enter_context(read_submission(assignment, reference))
    job = Job([case.id for case in key.cases], key.recordings, assume_files=True)
    return key, runner.pool.submit(grader.run, submission, job)


def _complaints(key: Key, finished: Future[Run], recorded: Outcomes) -> list[str]:
    try:
        run = finished.result()
    except CourseError as error:
        return [str(error)]
    if run.fault or run.arrival.notes:
        return [*filter(None, [run.fault]), *run.arrival.notes]
    counts = (
        (test, len(outcome.observations), len(recorded[test].observations))
        for test, outcome in run.outcomes.items()
    )
    return losses(key, run.outcomes) or [
        f"{test} makes {made} checks, where it makes {usual} in the course."
        for test, made, usual in counts
        if made < usual
    ]


def _advice(source: AssignmentSource, zip_name: str, complaints: str) -> Iterator[str]:
    modules = _MISSING_MODULE.findall(complaints)
    if zip_name == "student.zip":  # It is judged second, so all that it lacks is hidden.
        yield f"Students do not get {HIDDEN_FOLDER}, so a public test cannot use anything in it."
    elif modules:
        yield from (_advice_on_module(source, module) for module in modules)
    elif "ImportError" in complaints:
        yield "Add the package that is wanted to `requirements` in assignment.toml."
    elif _MISSING_FILE.search(complaints):
        yield (
            "Of other files than code, only those listed under `data`, `hidden_data` or `supplied` "
            "in assignment.toml are shipped. List the one that is read."
        )
    elif "total_seconds" not in complaints:
        yield (
            "It passed when the key was recorded. Look for unseeded randomness, such as "
            "default_rng() or the clock, in the reference and the tests, or for an unlisted file."
        )


def _advice_on_module(source: AssignmentSource, module: str) -> str:
    folders = (source.layout.assignment, source.layout.solution)
    if any(
        module in p.relative_to(f).with_suffix("").parts for f in folders for p in files_under(f)
    ):
        return (
            f"The helper {module} is not shipped. Keep it in tests/ and name it in an `import` "
            "statement, or list it under `supplied`."
        )
    return f"Grading has no {module}. Add its package to `requirements` in assignment.toml."
