"""What goes in each zip. Only what is listed here is ever shipped."""

from __future__ import annotations

import shlex
from dataclasses import replace
from pathlib import Path

from tensormark._model.assignment import GRADER_FOLDER, KEY_PATH, MANIFEST_PATH, dump_assignment
from tensormark._model.key import Key, carry_files, dump_key
from tensormark._model.policies import POLICIES_PATH, dump_policies, policies_from
from tensormark._model.shipment import SHIPMENT_PATH, STAMP_PATH, dump_shipment, stamp_of
from tensormark._render.results import RESULTS_FORMAT
from tensormark._support.digests import digest
from tensormark._support.interpreter import RUNTIME_FOLDER
from tensormark_tools._build import packages
from tensormark_tools._build.handout import make_handout
from tensormark_tools._course.config import COLAB_NOTEBOOK, Config
from tensormark_tools._course.layout import modules_in, read_text
from tensormark_tools._course.notebooks import notebook_bytes
from tensormark_tools._course.questions import Cells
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
    return stubs | _supplied(source)


def written_files(source: AssignmentSource) -> Files:
    """Return the code and prose of both zips, which are known before the key is."""
    code = _shipped(source, source.test_modules)
    return starter_files(source) | code | make_handout(source).sources


def release_version(source: AssignmentSource, key: Key) -> str:
    """Hash what decides a student's public score. Hints and the handout do not."""
    files = _tested_with(source, replace(key, signatures=[], release=""))
    return digest(part for item in sorted(files.items()) for part in item)[:8]


def student_files(source: AssignmentSource, key: Key) -> Files:
    config = source.config
    graded_with = packages.grading_requirements(config)
    requirements = [
        *graded_with,
        *config.student_requirements,
        *packages.platform_fixes(graded_with),
    ]
    runtime, handout = _runtime(), make_handout(source)
    files = {
        **{name: runtime[name] for name in runtime if not name.startswith(_GRADESCOPE_PREFIX)},
        **handout.sources,
        **handout.page,
        **_tested_with(source, key),
        **({} if source.notebooks else {COLAB_NOTEBOOK: _colab_notebook(source)}),
        **render("student", requirements=requirements),
        STAMP_PATH: f"{stamp_of(key.release)}\n".encode(),
    }
    return files | {
        SHIPMENT_PATH: dump_shipment(files, graded_with, packages.library_versions(config))
    }


def _tested_with(source: AssignmentSource, key: Key) -> Files:
    assignment, public = for_students(source.assignment, source.test_modules, key)
    return {
        **_shipped(source, [*public, *assignment.data]),
        **starter_files(source),
        MANIFEST_PATH: dump_assignment(assignment),
        KEY_PATH: dump_key(replace(key.for_students(), sources="")),
    }


def autograder_files(source: AssignmentSource, key: Key) -> Files:
    return {
        **_runtime(),
        **_shipped(source, [*source.test_modules, *source.test_data, *source.assignment.data]),
        **_supplied(source),
        **{f"starter/{name}": text.encode() for name, text in source.starter.items()},
        **gradescope_scripts(source.config),
        POLICIES_PATH: dump_policies(policies_from(source.config.model_dump())),
        MANIFEST_PATH: dump_assignment(source.assignment),
        # Both digests cover unlisted files too, and those must not change a release.
        KEY_PATH: dump_key(replace(key, sources="", tests_digest="", carry={})),
        **carry_files(key),
    }


def gradescope_scripts(config: Config) -> Files:
    torch = packages.torch_requirements(config)
    return render(
        "autograder",
        requirements=packages.grading_requirements(config),
        results_format=RESULTS_FORMAT,
        has_models=bool(config.models),
        torch_allowed=shlex.join(map(str, torch)),
        torch_recorded=shlex.join(map(packages.as_installed, torch)),
    )


def _runtime() -> Files:
    package = RUNTIME_FOLDER / "tensormark"
    return {RUNTIME_PREFIX + name: (package / name).read_bytes() for name in modules_in(package)}


def _as_shipped(path: Path) -> bytes:
    """Return a file as it ships: code as UTF-8 with LF line ends, and any other as it is."""
    return read_text(path).encode() if path.suffix == ".py" else path.read_bytes()


def _supplied(source: AssignmentSource) -> Files:
    return {name: _as_shipped(source.layout.solution / name) for name in source.config.supplied}


def _shipped(source: AssignmentSource, names: list[str]) -> Files:
    """Return these files of the assignment's folder, and the adapters if there are any."""
    folder, code = source.layout.assignment, {"adapters.py", *source.test_modules}
    adapters = ["adapters.py"] if (folder / "adapters.py").exists() else []
    # Data ships byte for byte, since the key was recorded from those bytes.
    return {
        name: _as_shipped(folder / name) if name in code else (folder / name).read_bytes()
        for name in (*adapters, *names)
    }


def starter_notebook(source: AssignmentSource, module: str) -> bytes:
    notebook = source.notebooks[module]
    cells = list(notebook.starter_cells)
    cells.insert(notebook.set_up_position, _cells(source, notebook.name)["set_up.py"])
    return _notebook(cells, source)


def _colab_notebook(source: AssignmentSource) -> bytes:
    """Return the notebook that runs an assignment which is written as modules."""
    parts = _cells(source)
    experiment = ["experiment.md", "experiment.py"] if source.config.experiment else []
    names = ["welcome.md", "set_up.py", "check.md", "check.py", *experiment, "pack.md", "pack.py"]
    return _notebook([parts[name] for name in names], source)


def _cells(source: AssignmentSource, notebook: str = "") -> dict[str, tuple[str, str]]:
    files = render("notebook", name=source.layout.name, notebook=notebook, config=source.config)
    return {
        name: ("code" if name.endswith(".py") else "markdown", text.decode().rstrip("\n"))
        for name, text in files.items()
    }


def _notebook(cells: Cells, source: AssignmentSource) -> bytes:
    """Make it anew, so that no output, attachment or metadata carries over."""
    gpu = {"accelerator": "GPU"} if source.config.preloads_torch else {}  # Colab then asks for one.
    stored = ({"cell_type": kind, "source": text} for kind, text in cells)
    return notebook_bytes(stored, language_info={"name": "python"}, **gpu)
