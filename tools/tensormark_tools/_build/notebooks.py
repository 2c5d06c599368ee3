"""The notebooks of a release, made anew so that no output, attachment or metadata carries over."""

from __future__ import annotations

import json

from tensormark_tools._course.notebooks import Notebook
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
    stored: list[dict[str, object]] = [
        {
            "cell_type": kind,
            "id": f"cell-{number}",
            "metadata": {},
            "source": text.splitlines(keepends=True),
            **({"execution_count": None, "outputs": []} if kind == "code" else {}),
        }
        for number, (kind, text) in enumerate(cells, 1)
    ]
    metadata = {
        "kernelspec": {"display_name": "Python 3", "language": "python", "name": "python3"},
        "language_info": {"name": "python"},
        **({"accelerator": "GPU"} if _on_gpu(source) else {}),  # Colab then asks for one.
    }
    notebook = {"cells": stored, "metadata": metadata, "nbformat": 4, "nbformat_minor": 5}
    return (json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()
