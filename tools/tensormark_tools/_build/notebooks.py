"""The notebooks of a release, made anew so that no output, attachment or metadata carries over."""

from __future__ import annotations

from tensormark_tools._course.notebooks import Notebook, notebook_bytes
from tensormark_tools._course.source import AssignmentSource
from tensormark_tools._course.templates import render

Cells = list[tuple[str, str]]


def starter_notebook(source: AssignmentSource, module: str) -> bytes:
    notebook = source.notebooks[module]
    cells = list(notebook.starter_cells)
    cells.insert(set_up_position(notebook), _cells(source, notebook.name)["set_up.py"])
    return _notebook(cells, source)


def set_up_position(notebook: Notebook) -> int:
    """The set-up cell goes under the title, if there is one."""
    return 1 if notebook.starter_cells[0][0] == "markdown" else 0


def colab_notebook(source: AssignmentSource) -> bytes:
    """Return the notebook that runs an assignment which is written as modules."""
    parts = _cells(source)
    experiment = ["experiment.md", "experiment.py"] if source.config.experiment else []
    names = ["welcome.md", "set_up.py", "check.md", "check.py", *experiment, "pack.md", "pack.py"]
    return _notebook([parts[name] for name in names], source)


def _cells(source: AssignmentSource, notebook: str = "") -> dict[str, tuple[str, str]]:
    name, config, gpu = source.layout.name, source.config, _on_gpu(source)
    files = render("notebook", name=name, notebook=notebook, config=config, gpu=gpu)
    return {
        name: ("code" if name.endswith(".py") else "markdown", text.decode().rstrip("\n"))
        for name, text in files.items()
    }


def _on_gpu(source: AssignmentSource) -> bool:
    return any(module.partition(".")[0] == "torch" for module in source.config.preload)


def _notebook(cells: Cells, source: AssignmentSource) -> bytes:
    accelerator = {"accelerator": "GPU"} if _on_gpu(source) else {}  # Colab then asks for one.
    stored = ({"cell_type": kind, "source": text} for kind, text in cells)
    return notebook_bytes(stored, language_info={"name": "python"}, **accelerator)
