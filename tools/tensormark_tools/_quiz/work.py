"""One hand-in's stored code, and all that runs it. That happens in a grader's guarded workers."""

from __future__ import annotations

import ast
import re
import tempfile
import textwrap
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from tensormark._grading.grader import Grader
from tensormark._intake.pipeline import read_submission
from tensormark._intake.result import Origin, Submission
from tensormark._model.jobs import Job, Run
from tensormark._model.key import Key
from tensormark._protocol.codec import encode
from tensormark._source.covers import is_covered
from tensormark._source.definitions import Function, functions
from tensormark._source.parsing import code_lines, parse, statements_of
from tensormark._worker.loading.repair import repair
from tensormark_tools._course.layout import write_tree
from tensormark_tools._quiz.glossary import global_paths
from tensormark_tools._quiz.samples import PROBE, Sample, add_notes

Samples = dict[str, Sample]  # Of one test, by position.
# Runs the probe's `evaluate` on these arguments, and gives one result for each trial.
Evaluate = Callable[[list[tuple[str, str]], dict[str, str], bool], list[Any]]
_SAMPLES = TypeAdapter(Samples)
_MAX_SETBACKS = 3  # After this many hangs or crashes, nothing more of a hand-in runs.


class StoredModule:
    def __init__(self, file: str, text: str, origin: Origin) -> None:
        self.file, self.origin = file, origin
        self.text = repair(text, file)[0]
        tree = parse(self.text)
        self.names, self.functions = global_paths(tree), list(functions(tree))
        self._lines = code_lines(self.text)

    def quote(self, statements: list[ast.stmt]) -> list[tuple[int, str]]:
        """Return their lines, or none if those hold anything else, as in `if x: y = 1`."""
        spans = (range(one.lineno, (one.end_lineno or 0) + 1) for one in statements)
        numbers = [number for span in spans for number in span if self._lines[number - 1]]
        text = textwrap.dedent("\n".join(self._lines[number - 1] for number in numbers))
        is_exact = list(map(ast.dump, statements_of(text))) == list(map(ast.dump, statements))
        return list(zip(map(self.line, numbers), text.split("\n"), strict=True)) if is_exact else []

    def line(self, staged: int) -> int:
        return self.origin.place(staged)[0]

    def text_of(self, node: ast.expr) -> str:
        return re.sub(r"\\?\n\s*", " ", ast.get_source_segment("\n".join(self._lines), node) or "")


class StoredWork:
    def __init__(
        self,
        grader: Grader,
        key: Key,
        code: Mapping[str, str],
        origins: Mapping[str, Origin],
        cleanup: ExitStack,
    ) -> None:
        """`code` and `origins` are as a class stores them. `cleanup` removes the staged work."""
        self._grader, self._key, self._assignment = grader, key, grader.assignment
        self._scratch = Path(cleanup.enter_context(tempfile.TemporaryDirectory()))
        folder = write_tree(self._scratch / "work", code)
        self._staged = cleanup.enter_context(read_submission(self._assignment, folder))
        self._modules = []
        for file, path in self._staged.modules.items():
            name = self._staged.origins[path].name
            self._modules.append(StoredModule(file, code[name], origins.get(name, Origin(name))))
        self.samples: dict[str, dict[str, Samples]] = {}  # By problem, and then by test.
        self.failures: list[str] = []  # The tests that did not pass this time.
        self._setbacks = 0

    def functions_of(self, problem: str) -> Iterator[tuple[StoredModule, Function]]:
        """Yield the functions that a problem covers, and the student's helpers that they name."""
        covers = {one.id: one.covers for one in self._assignment.problems}
        every = [cover for own in covers.values() for cover in own]
        for module in self._modules:
            prefix = f"{self._assignment.module_name(module.file)}."
            defined = {prefix + name: function for name, function in module.functions}
            own = [one for name, one in defined.items() if is_covered(name, covers[problem])]
            named = {getattr(node, "id", "") for one in own for node in ast.walk(one)}
            for name, function in defined.items():
                if function in own or (function.name in named and not is_covered(name, every)):
                    yield module, function

    def observe(self, tests: Mapping[str, list[str]]) -> None:
        """Run each problem's tests. A problem gets samples only if it passes them all again."""
        problems = [one for one in tests if one not in self.samples]
        wanted = {(m, f.lineno) for one in problems for m, f in self.functions_of(one)}
        for module in {module for module, _ in wanted}:
            tree = parse(module.text)
            for _, function in list(functions(tree)):
                if (module, function.lineno) in wanted:
                    add_notes(module.file, function)
            path = self._staged.modules[module.file]
            write_tree(self._staged.folder, {path: ast.unparse(tree)})
        with self._session(self._staged) as run:
            for problem in problems:
                can_run = tests[problem] and self._setbacks < _MAX_SETBACKS
                self.samples[problem] = self._sample(tests[problem], run) if can_run else {}

    def _sample(self, tests: list[str], run: Callable[[Job], Run]) -> dict[str, Samples]:
        job = Job(tests, self._key.recordings, stop_at_failure=True, probe=_request("take_samples"))
        outcomes, samples = run(job).outcomes, {}
        for test in tests:
            if test not in outcomes or not outcomes[test].passed:
                self.failures.append(test)
                self._setbacks += test not in outcomes or outcomes[test].cause in ("limit", "crash")
                return {}
            with suppress(ValidationError):
                samples[test] = _SAMPLES.validate_python(outcomes[test].probed)
        return samples

    @contextmanager
    def evaluator(self) -> Iterator[Evaluate]:
        """Snippets run in a worker that has not imported the work, which could change numpy."""

        def evaluate(trials: list[tuple[str, str]], *settings: Any) -> list[Any]:
            if trials and self._setbacks < _MAX_SETBACKS:
                # The glossary's operations leave nothing behind, so snippets can share a process.
                job = Job([], {}, processes="one", probe=_request("evaluate", trials, *settings))
                for outcome in run(job).outcomes.values():
                    if isinstance(outcome.probed, list) and len(outcome.probed) == len(trials):
                        return outcome.probed
                self._setbacks += 1
            return [None] * len(trials)

        modules = {file: file for file in self._assignment.stubs}
        folder = write_tree(self._scratch / "empty", dict.fromkeys(modules, ""))
        with self._session(Submission(folder, modules=modules)) as run:
            yield evaluate

    @contextmanager
    def _session(self, submission: Submission) -> Iterator[Callable[[Job], Run]]:
        probe = Path(__file__).with_name("probe.py").read_text("utf-8")
        write_tree(submission.folder / submission.home, {f"{PROBE}.py": probe})
        with self._grader.session(submission) as run:
            yield run


def _request(function: str, *args: Any) -> bytes:
    return encode({"module": PROBE, "name": function, "args": args, "kwargs": {}})
