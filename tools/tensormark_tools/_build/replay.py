"""Grade the reference from the zips themselves, as a machine that has nothing else would."""

from __future__ import annotations

import contextlib
import io
import re
import tempfile
import zipfile
from collections.abc import Iterator
from concurrent.futures import Future
from pathlib import Path

from tensormark._grading import Grader
from tensormark._model import GRADER_FOLDER, HIDDEN_FOLDER, Job, Key, Run, load_release
from tensormark._support import Confinement, CourseError
from tensormark_tools._build.contents import grading_requirements
from tensormark_tools._build.packages import importable_names
from tensormark_tools._course import AssignmentSource, files_under, write_sources
from tensormark_tools._runs import Outcomes, Runner, losses

_MISSING_MODULE = re.compile(r"No module named '(\w+)")
_MISSING_FILE = re.compile(r"FileNotFoundError|No such file|not found|not among the tests|checks,")


def replay(source: AssignmentSource, key: Key, zips: dict[str, bytes]) -> None:
    """Raise CourseError unless the reference gets full marks from each zip."""
    importable = importable_names(grading_requirements(source), source.assignment.preload)
    with contextlib.ExitStack() as stack:
        runner = stack.enter_context(Runner(source))
        recorded = runner.run_reference(key.cases)
        top = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="tensormark-")))
        since = top.stat().st_ctime_ns
        runs: dict[str, tuple[Key, Future[Run]]] = {}
        for name, content in zips.items():
            folder = top / name
            zipfile.ZipFile(io.BytesIO(content)).extractall(folder)
            assignment, shipped = load_release(folder)
            if not shipped.cases:
                continue
            runtime, course = str(folder / GRADER_FOLDER), str(source.layout.course)
            confinement = Confinement(runtime, importable, course, since)
            secrets = (*source.layout.secrets, top)
            grader = Grader(assignment, "cpu", secrets=secrets, confinement=confinement)
            reference = write_sources(runner.written_reference(), top / f"reference for {name}")
            job = Job(reference, [case.id for case in shipped.cases], shipped.recordings)
            runs[name] = shipped, runner.pool.submit(stack.enter_context(grader).run, job)
        for name, (shipped, run) in runs.items():
            if complaints := _complaints(shipped, run, recorded):
                heading = (
                    f"The reference of {source.layout.name} loses points when {name} grades it:"
                )
                advice = dict.fromkeys(_advice(source, name, "\n".join(complaints)))
                raise CourseError("\n  ".join([heading, *complaints, *advice]))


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
    return losses(key.cases, run.outcomes) or [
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
