"""What goes in each zip. Only what is listed here is ever shipped."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from tensormark._model.assignment import GRADER_FOLDER, KEY_PATH, MANIFEST_PATH, dump_assignment
from tensormark._model.key import Key, carry_files, dump_key
from tensormark._model.policies import POLICIES_PATH, dump_policies
from tensormark._model.shipment import SHIPMENT_PATH, STAMP_PATH, dump_shipment, stamp_of
from tensormark._support.digests import digest
from tensormark._support.interpreter import RUNTIME_FOLDER
from tensormark_tools._build.gradescope import policies_of, script_values
from tensormark_tools._build.handout import make_handout
from tensormark_tools._build.notebooks import colab_notebook, starter_notebook
from tensormark_tools._build.packages import grading_requirements, library_versions, platform_fixes
from tensormark_tools._course.config import COLAB_NOTEBOOK
from tensormark_tools._course.layout import modules_in, shipped_bytes
from tensormark_tools._course.source import AssignmentSource
from tensormark_tools._course.suites import for_students
from tensormark_tools._course.templates import Files, render

RUNTIME_PREFIX = f"{GRADER_FOLDER}/tensormark/"
_GRADESCOPE_PREFIX = f"{RUNTIME_PREFIX}_gradescope/"


def starter_files(source: AssignmentSource) -> Files:
    stubs = {name: text.encode() for name, text in source.starter.items()}
    for module, notebook in source.notebooks.items():
        del stubs[module]
        stubs[notebook.name] = starter_notebook(source, module)
    stubs |= {name: one.starter.encode() for name, one in source.markdown.items()}
    return stubs | _read(source.layout.solution, source.config.supplied)


def written_files(source: AssignmentSource) -> Files:
    """Return the code and prose of both zips, which are known before the key is."""
    folder = source.layout.assignment
    names = ["adapters.py", *source.test_modules]
    code = _read(folder, (name for name in names if (folder / name).exists()))
    return starter_files(source) | code | make_handout(source).sources


def release_version(source: AssignmentSource, key: Key) -> str:
    """Hash what decides a student's public score. Hints and the handout do not."""
    files = _tested_with(source, replace(key, signatures=[], release=""))
    return digest(part for item in sorted(files.items()) for part in item)[:8]


def student_files(source: AssignmentSource, key: Key) -> Files:
    config = source.config
    graded_with = grading_requirements(config)
    requirements = [*graded_with, *config.student_requirements, *platform_fixes(graded_with)]
    runtime, handout = _runtime(), make_handout(source)
    files = {
        **{name: runtime[name] for name in runtime if not name.startswith(_GRADESCOPE_PREFIX)},
        **handout.sources,
        **handout.page,
        **_tested_with(source, key),
        **({} if source.notebooks else {COLAB_NOTEBOOK: colab_notebook(source)}),
        **render("student", requirements=requirements),
        STAMP_PATH: f"{stamp_of(key.release)}\n".encode(),
    }
    return files | {SHIPMENT_PATH: dump_shipment(files, graded_with, library_versions(config))}


def _tested_with(source: AssignmentSource, key: Key) -> Files:
    assignment, public = for_students(source.assignment, source.test_modules, key)
    return {
        **_common_files(source),
        **_read(assignment.folder, (name for name in public if name in source.test_modules)),
        **_data(source, (name for name in public if name not in source.test_modules)),
        **starter_files(source),
        MANIFEST_PATH: dump_assignment(assignment),
        KEY_PATH: dump_key(replace(key.for_students(), sources="")),
    }


def autograder_files(source: AssignmentSource, key: Key) -> Files:
    requirements = grading_requirements(source.config)
    return {
        **_runtime(),
        **_common_files(source),
        **_read(source.layout.assignment, source.test_modules),
        **_data(source, source.test_data),
        **_read(source.layout.solution, source.config.supplied),
        **{f"starter/{name}": text.encode() for name, text in source.starter.items()},
        **render("autograder", requirements=requirements, **script_values(source.config)),
        POLICIES_PATH: dump_policies(policies_of(source.config)),
        MANIFEST_PATH: dump_assignment(source.assignment),
        # Both digests cover unlisted files too, and those must not change a release.
        KEY_PATH: dump_key(replace(key, sources="", tests_digest="", carry={})),
        **carry_files(key),
    }


def _runtime() -> Files:
    package = RUNTIME_FOLDER / "tensormark"
    return {RUNTIME_PREFIX + name: (package / name).read_bytes() for name in modules_in(package)}


def _common_files(source: AssignmentSource) -> Files:
    folder = source.layout.assignment
    adapters = ["adapters.py"] if (folder / "adapters.py").exists() else []
    return _read(folder, adapters) | _data(source, source.assignment.data)


def _read(folder: Path, names: Iterable[str]) -> Files:
    return {name: shipped_bytes(folder / name) for name in names}


def _data(source: AssignmentSource, names: Iterable[str]) -> Files:
    """Data ships byte for byte, since the key was recorded from those bytes."""
    return {name: (source.assignment.folder / name).read_bytes() for name in names}
