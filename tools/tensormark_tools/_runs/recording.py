"""Make the key, by running the tests on the reference and on each mistake."""

from __future__ import annotations

import tempfile
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from tensormark._grading import Grader, failures_in, is_telling
from tensormark._model import Job, Key, KnownMistake, Recording, Run
from tensormark._support import CourseError, digest, json_bytes
from tensormark_tools._course import Source, Sources, read_text, write_sources


class ReferenceFailsError(CourseError):
    """The reference loses points: an error for `build` and `grade`, and a finding for `audit`."""


def run_sources(
    grader: Grader,
    sources: Sources,
    tests: list[str],
    recordings: dict[str, Recording] | None,
    **options: Any,
) -> Run:
    """Run tests on source text. `options` are Job's."""
    with tempfile.TemporaryDirectory(prefix="tensormark-") as folder:
        return grader.run(Job(write_sources(sources, Path(folder)), tests, recordings, **options))


def record_key(source: Source) -> Key:
    mistakes = source.mistakes()
    # On the CPU, so that the key is the same with a GPU and without.
    with Grader(source.assignment, "cpu", secrets=source.layout.secrets) as grader:
        cases = grader.collect()
        tests = [case.id for case in cases]
        # As written, so that a message about a notebook gives its cell.
        written = {file: read_text(source.layout.solution / file) for file in source.config.files}
        run = run_sources(grader, written, tests, None)
        _require_full_marks(source, run, tests)
        _require_clean_import(source, run_sources(grader, source.starter, [], {}), "starter")
        key = Key(source.digest(), cases, {test: run.outcomes[test].recording for test in tests})
        signatures = []
        for mistake in mistakes:
            problems = source.problems_covering(mistake.replaced)
            public = [case.id for case in cases if case.public and case.problem in problems]
            outcomes = run_sources(grader, mistake.sources, public, key.recordings).outcomes
            for problem in problems:
                failures = failures_in(problem, key, outcomes)
                if failures and is_telling(failures):
                    signatures.append(KnownMistake(mistake.name, mistake.hint, problem, failures))
    recorded = json_bytes({test: asdict(one) for test, one in key.recordings.items()})
    tests_digest = digest([source.tests_digest(), recorded])
    return replace(key, signatures=signatures, tests_digest=tests_digest)


def _require_clean_import(source: Source, run: Run, what: str) -> None:
    if run.fault or run.arrival.notes:
        details = "\n  ".join(filter(None, [run.fault, *run.arrival.notes]))
        raise CourseError(
            f"The {what} of {source.layout.name} does not import cleanly:\n  {details}"
        )


def _require_full_marks(source: Source, run: Run, tests: list[str]) -> None:
    _require_clean_import(source, run, "reference")
    complaints = []
    for test in tests:
        outcome = run.outcomes.get(test)
        if outcome is None:
            complaints.append(f"{test}: not run within total_seconds.")
        elif not outcome.passed:
            reason = (
                "\n    ".join("\n".join(outcome.failures).splitlines()) or "only partial credit"
            )
            complaints.append(outcome.fault or f"{test}: {reason}")
    if complaints:
        more = [f"... and {len(complaints) - 5} more."] if len(complaints) > 5 else []
        heading = (
            f"The reference of {source.layout.name} does not get full marks. Fix it or the test:"
        )
        raise ReferenceFailsError("\n  ".join([heading, *complaints[:5], *more]))
