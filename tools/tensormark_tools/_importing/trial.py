"""Try an imported assignment in a scratch course, and adjust it until it would build."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Iterable, Iterator
from importlib import metadata
from importlib.util import find_spec
from pathlib import Path

from tensormark._grading.grader import Grader
from tensormark._intake.notebook.ungraded import as_python
from tensormark._intake.pipeline import read_submission
from tensormark._model.jobs import Job
from tensormark._source.definitions import imports_in, line_indices
from tensormark._source.parsing import statements_of
from tensormark._support.errors import CourseError
from tensormark._support.files import remove_tree
from tensormark._support.text import is_code, shorten
from tensormark_tools._build.leaks import find_solutions, repeated_lines
from tensormark_tools._course.config import is_free_name
from tensormark_tools._course.layout import Layout, read_text, write_tree
from tensormark_tools._course.markers import BEGIN, marker_lines
from tensormark_tools._course.notebooks import notebook_bytes
from tensormark_tools._course.source import AssignmentSource, read_source
from tensormark_tools._importing.draft import NOT_GRADED, DraftCell, DraftNotebook, plain_python
from tensormark_tools._importing.writing import assignment_files, file_of

_RAISED = re.compile(
    r"(\w+)\.ipynb, cell (\d+), line (\d+): (?:Skipped, after|(?=SyntaxError)) ?(.*)"
)


def _disarm(cell: DraftCell, line: int) -> str | None:
    """Keep a line that raises from running in grading, and say how."""
    if cell.text.startswith(NOT_GRADED):
        return None
    if BEGIN not in cell.text:
        cell.text = f"{NOT_GRADED}\n{cell.text}"
        return "it is NOT GRADED"
    lines = cell.text.split("\n")
    for statement in statements_of("\n".join(as_python(cell.text))):
        span = line_indices(statement)
        if line - 1 in span:
            for index in (index for index in span if is_code(lines[index])):
                lines[index] = f"pass  # {lines[index]}"
            cell.text = "\n".join(lines)
            return f"the statement at line {line} is commented out"
    return None


def _packages(sources: list[str]) -> set[str]:
    """Return the top-level names that are imported anywhere."""
    tops = (statement for source in sources for statement in statements_of(source))
    return {one.path[0] for top in tops for one in imports_in(top) if not one.level}


def _always_imported(sources: list[str]) -> Iterator[str]:
    """Yield the dotted names of the modules that are imported outside any block."""
    for node in (statement for source in sources for statement in statements_of(source)):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module and not node.level:
            yield node.module


class Trial:
    def __init__(self, layout: Layout, drafts: list[DraftNotebook], files: dict[str, Path]) -> None:
        self.layout = layout
        self.drafts = drafts
        self.graded = [draft for draft in drafts if draft.has_answers or draft.problems]
        self.files = files
        self.notes: list[str] = []
        self.settings: dict[str, list[str]] = {}
        for draft in drafts:
            if draft.module != draft.origin.stem:
                self.notes.append(f"{draft.origin.name} is now {draft.module}.ipynb.")

    def settle(self) -> list[str]:
        """Return what still stands in the way of a build."""
        code = self.code()
        tops = {name: name.partition("/")[0].removesuffix(".py") for name in self.files}
        used = _packages(code)
        helpers = [name for name in self.files if name.endswith(".py") and tops[name] in used]
        helper_texts = [read_text(self.files[name]) for name in helpers]
        obstacles = self.add_libraries([*code, *helper_texts], tops.values())
        untested = []
        if not any(draft.problems or draft.questions for draft in self.drafts):
            untested = ["It has no test cells. Add [[problems]] to assignment.toml, and tests/."]
        try:
            self.keep_lines_public([text for text in helper_texts if not any(marker_lines(text))])
            self.add_files(self.read())
            obstacles = obstacles or self.leave_out_failing_cells()
            return [*untested, *(obstacles or self.leave_out_failing_tests())]
        except CourseError as error:
            self.write()
            cause = str(error).replace(f"{self.layout.course}/", "")
            if self.files and "supplied" not in self.settings:
                obstacles.append("The files beside the notebooks are not copied yet.")
            return [cause, *obstacles]

    def code(self) -> list[str]:
        cells = (cell for draft in self.graded for cell in draft.cells if cell.kind == "code")
        return [*(plain_python(cell.text) for cell in cells), *self.tests()]

    def tests(self) -> list[str]:
        tests = (test for one in self.graded for problem in one.problems for test in problem.tests)
        return [run.get(part, "") for t in tests for run in t.runs for part in ("source", "before")]

    def write(self) -> None:
        remove_tree(self.layout.assignment / "tests")  # Some may have been left out since.
        files = assignment_files(self.graded, self.layout.name, self.settings)
        write_tree(self.layout.assignment, files)
        for draft in self.drafts:
            content = notebook_bytes(cell.as_stored() for cell in draft.cells)
            write_tree(self.layout.solution, {f"{draft.module}.ipynb": content})

    def read(self) -> AssignmentSource:
        self.write()
        return read_source(self.layout, may_lack_tests=True)

    def add_libraries(self, sources: list[str], own: Iterable[str]) -> list[str]:
        """Set `requirements` and `preload`, and say what is not installed.

        `own` holds the top-level names of the assignment's own modules.
        """
        plots = any(re.search(r"%matplotlib|\.(plot|hist)\b", one) for one in sources)
        if plots and find_spec("matplotlib"):
            sources = [*sources, "import matplotlib.pyplot"]  # pandas plots with it, unannounced.
        always = {module: module.partition(".")[0] for module in _always_imported(sources)}
        names = _packages(sources) - {*sys.stdlib_module_names, *own, "numpy"}
        installed = set(filter(find_spec, names))
        owners = metadata.packages_distributions() if installed else {}
        required = {package for name in installed for package in owners.get(name, [name])}
        self.settings["requirements"] = sorted(required)
        self.settings["preload"] = sorted(one for one, top in always.items() if top in installed)
        return [
            f"{name} is imported. Install it for {sys.executable}, and list its package under "
            "`requirements`."
            for name in sorted((names - installed).intersection(always.values()))
        ]

    def keep_lines_public(self, helpers: list[str]) -> None:
        """A line of a solution that the course's own cells or tests repeat was never a secret."""
        source = self.read()
        texts = [text for one in source.notebooks.values() for _, text in one.starter_cells]
        texts += (c.text for draft in self.drafts if draft not in self.graded for c in draft.cells)
        texts += (f'"{name}",' for name in self.files)  # As the release's settings list them.
        if repeated := repeated_lines(source, [*texts, *self.tests(), *helpers]):
            self.settings["not_secret"] = repeated
            self.notes.append(
                f"Other cells, tests or helpers repeat {len(repeated)} of the solution's lines. "
                "They are listed under `not_secret`."
            )

    def add_files(self, source: AssignmentSource) -> None:
        supplied = [f"{draft.module}.ipynb" for draft in self.drafts if draft not in self.graded]
        modules = {f"{draft.module}.py" for draft in self.drafts}
        for name, path in self.files.items():
            content = path.read_bytes()
            if leaks := find_solutions(source, {name: content}):
                self.notes.append(f"{name} is left out, since {leaks[0]}")
            elif name.startswith("data/"):
                write_tree(self.layout.assignment, {name: content})
                self.settings["data"] = ["**/*"]
            elif is_free_name(name) and name not in modules:
                write_tree(self.layout.solution, {name: content})
                supplied.append(name)
            else:
                self.notes.append(f"{name} is left out, since the release uses that name.")
        self.settings["supplied"] = supplied

    def leave_out_failing_cells(self) -> list[str]:
        """nbgrader and Otter pass over a cell that raises, and a course may hold one on purpose."""
        drafts = {draft.module: draft for draft in self.graded}
        assignment = self.read().assignment
        with Grader(assignment, "cpu", secrets=self.layout.secrets) as grader:
            while True:
                with read_submission(assignment, self.layout.solution) as reference:
                    run = grader.run(reference, Job([], {}))
                known = len(self.notes)
                for found in filter(None, map(_RAISED.match, run.arrival.notes)):
                    draft = drafts[found[1]]
                    cell = draft.cells[int(found[2]) - 1]
                    if change := _disarm(cell, int(found[3])):
                        place = f"{draft.origin.name}, cell {cell.number}"
                        self.notes.append(f"{place}: {change}, since it raises {found[4]}")
                if len(self.notes) == known:
                    return [*filter(None, [run.fault]), *run.arrival.notes]
                self.write()

    def leave_out_failing_tests(self) -> list[str]:
        """No student could earn a test that the course's own solution fails on this machine."""
        if not self.tests():
            return []
        assignment = self.read().assignment
        with (
            Grader(assignment, "cpu", secrets=self.layout.secrets) as grader,
            read_submission(assignment, self.layout.solution) as reference,
        ):
            run = grader.run(reference, Job([case.id for case in grader.collect()], None))
        failures = {test: one.failures for test, one in run.outcomes.items() if one.failures}
        for draft in self.graded:
            for problem in list(draft.problems):
                for number, test in reversed(list(enumerate(problem.tests, 1))):
                    id_ = f"{file_of(problem, test.is_hidden)}::test_{number}"
                    if failure := failures.get(id_):
                        draft.remove_test(problem, test)
                        cause = shorten(" ".join(failure[0].split()), 240)
                        draft.note(
                            test.cell,
                            f"this test is left out, with its {test.weight:g} points, since the "
                            f"solution fails it: {cause}",
                        )
        self.write()
        return [run.fault] if run.fault else []
