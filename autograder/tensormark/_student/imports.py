"""Import the work in this process as a worker does, but so that debuggers find its own files."""

from __future__ import annotations

from pathlib import Path
from types import ModuleType

from tensormark._sandbox.folders import Folders
from tensormark._worker.loading.loader import Loader


class LocalLoader(Loader):
    """`__file__` is the staged copy, since the assignment's data lies beside that."""

    def __init__(self, folders: Folders, work: Path) -> None:
        """`work` is what was handed in."""
        assignment, home = folders.assignment, folders.home
        super().__init__(
            str(folders.staged), str(home), folders.modules, assignment.stubs, assignment.pythonpath
        )
        self.places = folders.places
        self._folders = folders
        originals = {home / name: assignment.supplied_folder / name for name in assignment.supplied}
        originals[home / "adapters.py"] = assignment.folder / "adapters.py"
        read_only = {home / name for name in assignment.read_only}
        for path, origin in folders.submission.origins.items():
            if (staged := folders.staged / path) not in read_only:
                original = work / origin.name if work.is_dir() else work
                is_plain = original.suffix == ".py" and original.is_file() and not origin.lines
                originals[staged] = original if is_plain else staged
        self.originals = {str(staged): str(original) for staged, original in originals.items()}

    def exec_module(self, module: ModuleType) -> None:
        # coverage.py goes by the `__file__` of the first frame that it sees from a file.
        original = self.originals.get(str(module.__file__), str(module.__file__))
        exec(compile("", original, "exec"), {"__name__": module.__name__, "__file__": original})
        super().exec_module(module)
        while self.incidents:
            file, line, text = self.incidents.pop(0)
            print(f"{self._folders.locate(file, line)}: {text}")

    def cell_of(self, filename: str, line: int) -> str | None:
        """Return the cell that a line of a traceback comes from, if it is a notebook's."""
        if filename.startswith(self.root):
            origin = self._folders.submission.origins.get(self.relative(filename))
            return origin.locate(line) if origin and origin.cells else None
        return None
