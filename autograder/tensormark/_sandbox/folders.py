"""A submission's folders: the staged files, with the assignment's own, and workers' scratch."""

from __future__ import annotations

import os
import posixpath
import re
import shutil
import tempfile
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

from tensormark._intake.result import Submission
from tensormark._model.assignment import Assignment
from tensormark._protocol.messages import Frame, Place, Settings
from tensormark._source.definitions import functions
from tensormark._source.parsing import salvage
from tensormark._source.places import place_of
from tensormark._support.files import remove_tree
from tensormark._support.text import decode_text


class Folders:
    def __init__(self, assignment: Assignment, submission: Submission, workspace: Path) -> None:
        self.assignment = assignment
        self.top = Path(tempfile.mkdtemp(dir=workspace))
        self.staged = self.top / "staged"
        self._private = self.top / "private"
        if submission.refusal:
            self.staged.mkdir()
        else:
            shutil.copytree(submission.folder, self.staged, copy_function=shutil.copyfile)
        self._private.mkdir(0o700)
        self._user: int | None = None
        self.submission = submission
        self.notes = list(submission.notes)
        self.adapters = posixpath.join(self.submission.home, "adapters.py")
        self.home = self.staged / self.submission.home
        usual = {file: posixpath.join(submission.home, file) for file in assignment.stubs}
        self.modules = usual | submission.modules  # The staged path of each, handed in or not.
        self.doubts = list(submission.doubts)
        self.places: dict[str, Place] = {}  # Of the problems that are tested at their check cell.
        for problem in assignment.problems:
            if problem.tested_in in submission.modules:
                self._find_place(problem.id, self.modules[problem.tested_in])
        for name in assignment.supplied:
            self._supply(name)
        for name in (*assignment.data, "adapters.py"):
            if (assignment.folder / name).exists():
                self._put(assignment.folder / name, self.home / name)

    @cached_property
    def largest_mb(self) -> float:
        return max(_sizes_mb(self.staged), default=0)

    @cached_property
    def own_files(self) -> list[str]:
        """The staged modules that the student wrote."""
        supplied = (*self.assignment.supplied, "adapters.py")
        ours = {posixpath.join(self.submission.home, name) for name in supplied}
        return [file for file in self.submission.origins if file not in ours]

    def open_to(self, user: int | None) -> None:
        """Let this user, and no other, read the submission."""
        self._user = user
        if user is not None:
            for folder, _, names in os.walk(self.staged):
                os.chmod(folder, 0o755)
                for name in names:
                    os.chmod(os.path.join(folder, name), 0o644)
            os.chown(self.top, 0, user)
            self.top.chmod(0o710)

    def new_settings(self, **others: Any) -> Settings:
        """Make a scratch folder for a new worker."""
        scratch = Path(tempfile.mkdtemp(dir=self.top))
        if self._user is not None:
            os.chown(scratch, self._user, self._user)
        return Settings(
            staged=str(self.staged),
            scratch=str(scratch),
            root=str(scratch / "submission"),
            home=str(scratch / "submission" / self.submission.home),
            modules=self.modules,
            stubs=self.assignment.stubs,
            pythonpath=self.assignment.pythonpath,
            artifacts=list(self.submission.artifacts),
            stacks=str(self._private / f"{scratch.name}.stacks"),
            progress=str(self._private / f"{scratch.name}.progress"),
            signals=str(self._private / f"{scratch.name}.signals"),
            **others,
        )

    def written_mb(self, settings: Settings) -> float:
        return sum(_sizes_mb(Path(settings.scratch))) - sum(_sizes_mb(self.staged))

    def locate(self, file: str, line: int) -> str:
        origin = self.submission.origins.get(file)
        shown = file.removeprefix(f"{self.submission.home}/")
        return origin.locate(line) if origin else f"{shown}:{line}"

    def source_line(self, file: str, line: int) -> str:
        lines = self._lines(file)
        return lines[line - 1].strip() if 0 < line <= len(lines) else ""

    def definition_line(self, frame: Frame) -> int:
        """Return where a frame's function starts, decorators included, or 0 if not found."""
        above = self._lines(frame.file)[: max(frame.line, 0)]
        header = re.compile(rf"\s*(async\s+)?def\s+{re.escape(frame.function)}\b")
        line = max((n for n, text in enumerate(above, 1) if header.match(text)), default=0)
        while line > 1 and above[line - 2].lstrip().startswith("@"):
            line -= 1
        return line

    def parameters_of(self, function: str) -> list[str]:
        """Return the positional parameters of an adapter, or of a student's function or class."""
        for file in (self.adapters, *self.own_files):
            path = self.staged / file
            text = path.read_text("utf-8", "replace") if path.is_file() else ""
            if re.search(rf"(def|class) {re.escape(function.partition('.')[0])}\b", text):
                found = _parameters_in(text)
                if (names := found.get(function, found.get(f"{function}.__init__"))) is not None:
                    return [name for name in names if name not in ("self", "cls")]
        return []

    def _lines(self, file: str) -> list[str]:
        if file not in self.submission.origins:  # The name comes from a worker.
            return []
        return (self.staged / file).read_text("utf-8", "replace").split("\n")

    def _find_place(self, problem: str, file: str) -> None:
        if line := place_of(problem, "\n".join(self._lines(file))):
            self.places[problem] = file, line
            return
        absent = (
            f'{self.submission.origins[file].name} has no cell with check("{problem}"), '
            "so that problem is tested after the last cell."
        )
        self.notes.append(f"{absent} Put such a cell right below your answer.")
        self.doubts.append(absent)

    def _supply(self, name: str) -> None:
        ours, staged = self.assignment.supplied_folder / name, self.home / name
        if staged.is_file() and not _is_same_text(staged, ours):
            if name not in self.assignment.read_only:
                self.notes.append(
                    f"Your own {name} was used, and it differs from the supplied one."
                )
                return
            self.notes.append(
                f"Your changes to {name} were not used: grading takes the supplied file."
            )
        self._put(ours, staged)

    def _put(self, source: Path, target: Path) -> None:
        """Copy one of the assignment's files over whatever of the student's is in its way."""
        if target.is_dir():
            remove_tree(target)
        for folder in target.relative_to(self.staged).parents:
            if (self.staged / folder).is_file():
                (self.staged / folder).unlink()
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, target)


@lru_cache(16)
def _parameters_in(module: str) -> dict[str, list[str]]:
    return {
        name: [one.arg for one in (*node.args.posonlyargs, *node.args.args)]
        for name, node in functions(salvage(module))
    }


def _is_same_text(first: Path, second: Path) -> bool:
    """Saving a file with another encoding or other line ends is no change."""
    one, other = first.read_bytes(), second.read_bytes()
    return one == other or decode_text(one)[0].rstrip("\n") == decode_text(other)[0].rstrip("\n")


def _sizes_mb(top: Path) -> list[float]:
    paths = (os.path.join(folder, name) for folder, _, names in os.walk(top) for name in names)
    return [os.lstat(path).st_size / 2**20 for path in paths]
