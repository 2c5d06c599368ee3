"""Read the notebooks, choose the files that go with them, and try the result before writing it."""

from __future__ import annotations

import re
import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from tensormark._intake.notebook.reading import NotebookCell
from tensormark._support.errors import CourseError
from tensormark._support.modules import is_installed
from tensormark_tools._course.config import is_free_name
from tensormark_tools._course.layout import Layout, files_under, is_backup
from tensormark_tools._course.notebooks import load_cells
from tensormark_tools._course.scaffold import unused_folders
from tensormark_tools._importing.draft import DraftNotebook
from tensormark_tools._importing.nbgrader import read_nbgrader
from tensormark_tools._importing.otter import is_otter, read_otter
from tensormark_tools._importing.trial import Trial


def import_assignment(path: Path, course: Path, name: str) -> str:
    """Return the summary: what was changed or left out, and what `build` will stop at."""
    folders = unused_folders(course, name)
    drafts, files = _read(path)
    with tempfile.TemporaryDirectory(prefix="tensormark-") as scratch:
        layout = Layout(Path(scratch).resolve(), name)
        trial = Trial(layout, drafts, files)
        obstacles = trial.settle()
        for made, folder in zip((layout.assignment, layout.solution), folders, strict=True):
            shutil.copytree(made, folder)
    tested = sum(problem.points for draft in drafts for problem in draft.problems)
    by_hand = sum(points for draft in drafts for points in draft.questions.values())
    notes = [*(note for draft in drafts for note in draft.notes), *trial.notes]
    lines = [
        f"Wrote {folders[0]} and {folders[1]}.",
        f"  Tested: {tested:g} points. Marked by hand: {by_hand:g} points.",
    ]
    for heading, items in (("To look over:", notes), ("To fix:", obstacles)):
        if items:
            lines.append("\n  ".join([heading, *items]))
    return "\n".join(lines)


def _read(path: Path) -> tuple[list[DraftNotebook], dict[str, Path]]:
    """Return the notebooks, and the other files that students were given, by relative path."""
    folder = path if path.is_dir() else path.parent
    paths = sorted(path.glob("[!.]*.ipynb")) if path.is_dir() else [path]
    notebooks: dict[Path, list[NotebookCell]] = {one: load_cells(one) for one in paths}
    masters = [one for one, cells in notebooks.items() if is_otter(cells)]
    drafts: list[DraftNotebook] = []
    ids: set[str] = set()
    given = [] if masters else [one for one in files_under(folder) if one.suffix != ".ipynb"]
    for one in masters or paths:
        drafts.append(draft := DraftNotebook(one, _module_name(one.stem, drafts), ids))
        if not masters:
            read_nbgrader(draft, notebooks[one])
            continue
        for listed in (folder / name for name in read_otter(draft, notebooks[one])):
            is_inside = (
                listed.is_relative_to(folder) and ".." not in listed.relative_to(folder).parts
            )
            if not (is_inside and listed.exists()):
                raise CourseError(f"{one}: files: there is no {listed} inside {folder}.")
            given += files_under(listed) if listed.is_dir() else [listed]
    if not any(draft.has_answers for draft in drafts):
        raise CourseError(
            f"{path} has no notebook with a solution that is marked for nbgrader or Otter. "
            "Give one assignment's source folder, such as source/ps1, or a master notebook."
        )
    for cell in (cell for draft in drafts for cell in draft.cells if cell.kind == "markdown"):
        for draft in drafts:  # Links between the notebooks follow their new names.
            for old in (draft.origin.name, quote(draft.origin.name)):
                cell.text = cell.text.replace(f"]({old}", f"]({draft.module}.ipynb")
    names = {one.relative_to(folder).as_posix(): one for one in given if not is_backup(one)}
    return drafts, names


def _module_name(stem: str, others: Iterable[DraftNotebook]) -> str:
    """Tests reach a notebook as a module, so Python must be able to import it by its name."""
    name = re.sub(r"^(?=\d|$)", "nb", re.sub(r"\W+", "_", stem, flags=re.ASCII).strip("_"))
    taken = {other.module.lower() for other in others}
    while name.lower() in taken or is_installed(name) or not is_free_name(f"{name}.ipynb"):
        name += "_nb"
    return name
