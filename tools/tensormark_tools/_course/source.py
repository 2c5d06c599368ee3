"""Read one assignment from its course, and check that its parts agree."""

from __future__ import annotations

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain
from pathlib import Path

from tensormark._intake.names import module_of
from tensormark._intake.progress import stub_sources
from tensormark._model.assignment import HIDDEN_FOLDER, Assignment, Limits, Problem
from tensormark._source.covers import is_covered
from tensormark._source.definitions import functions
from tensormark._source.parsing import parse
from tensormark._support.errors import CourseError
from tensormark._support.modules import import_name
from tensormark_tools._course.cache import Cache
from tensormark_tools._course.config import Config, read_config, suggestion
from tensormark_tools._course.layout import (
    Layout,
    files_under,
    is_backup,
    own_digest,
    read_text,
)
from tensormark_tools._course.markers import Stripped, strip, with_usual_markers
from tensormark_tools._course.models import locked_models
from tensormark_tools._course.notebooks import Notebook, notebook_to_pause, read_notebook
from tensormark_tools._course.questions import MarkdownFile, read_markdown, read_questions
from tensormark_tools._course.suites import with_suites
from tensormark_tools._course.variants import Variant, read_variants


@dataclass(frozen=True)
class AssignmentSource:
    layout: Layout
    config: Config
    assignment: Assignment
    reference: dict[str, str]
    stripped: dict[str, Stripped]
    test_modules: list[str]  # With helpers and hidden tests; relative to the assignment's folder.
    test_data: list[str]  # The other files under tests/ that go to the autograder.
    notebooks: dict[str, Notebook]  # By the file name that each has in `reference`.
    markdown: dict[str, MarkdownFile]

    @property
    def starter(self) -> dict[str, str]:
        return {file: stripped.starter for file, stripped in self.stripped.items()}

    @cached_property
    def cache(self) -> Cache:
        return Cache(self.layout.cache / "runs", own_digest())

    def copy_artifacts(self, folder: Path, own: Path | None = None) -> None:
        """Copy each artifact into `folder`: from `own` if it is there, or else the reference's."""
        for name in self.config.artifacts:
            origin = own if own and (own / name).is_file() else self.layout.solution
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(origin / name, folder / name)

    def mistakes(self) -> list[Variant]:
        folder = self.layout.solution / "mistakes"
        mistakes = read_variants(folder, self.reference, self.cache, self.config)
        for mistake in mistakes:
            if not mistake.hint:
                raise CourseError(
                    f"{folder / mistake.name}: a mistake is one file, with its hint as a docstring."
                )
        return [replace(mistake, should_fail=True) for mistake in mistakes]

    def alternatives(self) -> list[Variant]:
        folder = self.layout.solution / "alternatives"
        return read_variants(folder, self.reference, self.cache, self.config)

    def problems_covering(self, definitions: Sequence[str]) -> list[str]:
        return [
            problem.id
            for problem in self.assignment.problems
            if any(is_covered(name, problem.covers) for name in definitions)
        ]


def qualified_stubs(assignment: Assignment) -> list[str]:
    by_file = assignment.stubs.items()
    return [f"{assignment.module_name(file)}.{stub}" for file, stubs in by_file for stub in stubs]


def _given(stripped: dict[str, Stripped], config: Config) -> list[str]:
    return [
        f"{import_name(file, config.pythonpath)}.{name}"
        for file, one in stripped.items()
        for name, _ in functions(parse(one.starter))
        if name not in one.stubs
    ]


def read_source(layout: Layout, may_lack_tests: bool = False) -> AssignmentSource:
    config = read_config(layout.config)
    _check_files(config, layout)
    covers = [cover for problem in config.problems for cover in problem.covers]
    reference, stripped, notebooks = {}, {}, {}
    for file in config.code_files:
        path, module = layout.solution / file, module_of(file)
        prefix = f"{import_name(module, config.pythonpath)}."
        asked = {cover.removeprefix(prefix) for cover in covers if cover.startswith(prefix)}
        notebook = read_notebook(path, asked, config.markers) if file != module else None
        if notebook:
            notebooks[module] = notebook
        text = notebook.module if notebook else read_text(path)
        reference[module] = with_usual_markers(text, config.markers)
        stripped[module] = strip(reference[module], str(path), asked=asked)
        if not (stripped[module].regions or (notebook and notebook.solution_lines)):
            raise CourseError(
                f"{path} has no # BEGIN SOLUTION, so it would ship as it is. "
                "Mark its solutions, or move it from `files` to `supplied`."
            )
    prose = (file for file in config.files if file not in config.code_files)
    markdown = {file: read_markdown(layout.solution / file) for file in prose}
    cells = {file: [("markdown", one.starter)] for file, one in markdown.items()}
    cells |= {one.name: one.starter_cells for one in notebooks.values()}
    pausable = {file: (reference[file], stripped[file].stubs) for file in notebooks}
    problems = [
        Problem(
            **problem.model_dump(exclude={"tests", "at_check"}),
            tested_in=notebook_to_pause(problem, pausable, layout),
        )
        for problem in config.problems
    ]
    assignment = Assignment(
        name=layout.name,
        title=config.title,
        folder=layout.assignment,
        supplied_folder=layout.solution,
        stubs={file: one.stubs for file, one in stripped.items()},
        supplied=config.supplied,
        data=_listed(layout, "data", "data/", config.data),
        test_files=[],
        problems=problems,
        pythonpath=config.pythonpath,
        models=locked_models(layout, config.models),
        preload=config.preload,
        limits=Limits(**config.limits),
        read_only=config.read_only,
        carry_forward=config.carry_forward,
        find_line=config.find_line,
        given=_given(stripped, config) if config.find_line else [],
        stub_sources=[
            text for one in stripped.values() for text in stub_sources(one.starter, one.stubs)
        ],
        notebooks=[one.name for one in notebooks.values()],
        artifacts=config.artifacts,
        questions=read_questions(layout, config, cells),
        manual_points=config.manual.points if config.manual else 0,
    )
    hidden_data = _listed(layout, "hidden_data", f"{HIDDEN_FOLDER}data/", config.hidden_data)
    _check_covers(assignment, stripped, layout)
    assignment, modules = with_suites(assignment, config, _under_tests(layout), hidden_data)
    for id_ in {one.id for one in config.written} & {one.id for one in assignment.problems}:
        raise CourseError(f'{layout.config}: written: "{id_}" is the id of a suite\'s problem too.')
    has_tests = bool(assignment.test_files or assignment.suites)
    # An assignment may consist of written questions.
    needs_none = (may_lack_tests or bool(config.written)) and not (config.problems or has_tests)
    if not (config.problems or needs_none) and (assignment.test_files or not has_tests):
        why = (f" {name} is not an existing suite." for name in assignment.test_files[:1])
        raise CourseError(f"{layout.config}: problems: this key is required.{''.join(why)}")
    if not (has_tests or needs_none):
        raise CourseError(f"{layout.assignment / 'tests'} has no test_*.py file.")
    test_data = sorted(set(hidden_data).union(*assignment.suites.values()).difference(modules))
    return AssignmentSource(
        layout, config, assignment, reference, stripped, modules, test_data, notebooks, markdown
    )


def _check_files(config: Config, layout: Layout) -> None:
    for key in ("files", "supplied", "artifacts"):
        for name in getattr(config, key):
            path = layout.solution / name
            if not path.is_file():
                raise CourseError(f"{layout.config}: {key}: there is no file {path}.")
            # A supplied file or a lone module may be a link to another assignment's copy.
            may_be_shared = key == "supplied" or (key == "files" and "/" not in name)
            bounds = (layout.solution, layout.course) if may_be_shared else (layout.solution,)
            if not any(path.resolve().is_relative_to(bound.resolve()) for bound in bounds):
                raise CourseError(
                    f'{layout.config}: {key}: "{name}" is behind a link that leaves {bounds[-1]}, '
                    f"to {path.resolve()}. Keep the file itself here."
                )


def _under_tests(layout: Layout) -> list[str]:
    """List the files in tests/, at any depth."""
    names = []
    for path in files_under(layout.assignment / "tests"):
        if not path.exists():
            raise CourseError(f"{path} is a link to {path.readlink()}, which does not exist.")
        name = path.relative_to(layout.assignment).as_posix()
        is_test = path.name.startswith("test_") and path.suffix == ".py"
        if is_backup(path) or (is_test and not path.stem.isidentifier()):  # As `test_a copy.py`.
            continue
        if is_test and path.resolve() != layout.assignment.resolve() / name:
            raise CourseError(
                f"{path} is behind a link, to {path.resolve()}. A test's place says whether it is "
                "hidden, so keep the file itself here."
            )
        names.append(name)
    return names


def _listed(layout: Layout, key: str, folder: str, patterns: list[str]) -> list[str]:
    top = layout.assignment / folder
    present = set(files_under(top))
    links = {above for path in present for above in path.parents if above.is_symlink()}
    found: set[Path] = set()
    for pattern in patterns:
        # `glob` does not follow a link to a folder under `**`, so each link starts a search too.
        before, recursive, after = pattern.partition("**/")
        starts = [] if not recursive else list(top.glob(before)) if before else [top]
        linked = (link for link in links if any(map(link.is_relative_to, starts)))
        globbed = chain(top.glob(pattern), *(link.glob(recursive + after) for link in linked))
        matches = {path for path in present.intersection(globbed) if not is_backup(path)}
        if not matches:
            raise CourseError(f'{layout.config}: {key}: "{pattern}" matches no file in {top}.')
        found |= matches
    return sorted(path.relative_to(layout.assignment).as_posix() for path in found)


def _check_covers(assignment: Assignment, stripped: dict[str, Stripped], layout: Layout) -> None:
    stubs = qualified_stubs(assignment)
    variables = [
        f"{assignment.module_name(file)}.{name}"
        for file, one in stripped.items()
        for region in one.regions
        for name in region.variables
    ]
    for number, problem in enumerate(assignment.problems, 1):
        for cover in problem.covers:
            if not any(is_covered(stub, [cover]) for stub in stubs):
                cause = f'"{cover}" has no solution region{suggestion(cover, stubs + variables)}'
                if inside := next((name for name in variables if is_covered(name, [cover])), None):
                    cause = f'name each variable that is an answer, as in "{inside}"'
                raise CourseError(f"{layout.config}: problems[{number}].covers: {cause}.")
