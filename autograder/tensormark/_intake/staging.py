"""Write the student's whole folder into ours, with the chosen modules under their right names."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from pathlib import Path

from tensormark._intake import limits
from tensormark._intake.choice import Choice
from tensormark._intake.files import File, Parts, is_portable, try_writing
from tensormark._intake.limits import Unreadable
from tensormark._intake.listing import Intake
from tensormark._intake.names import (
    copy_number,
    declares_code,
    is_copy_of,
    is_named_for,
    module_of,
    without_copy_mark,
)
from tensormark._intake.notebook.self_imports import without_imports_of
from tensormark._intake.notes import ONLY_ONE_COPY, listed, unread_note
from tensormark._intake.packages import Arrangement, base_of
from tensormark._intake.result import Origin
from tensormark._intake.selection import select_files
from tensormark._intake.sources import StudentCode
from tensormark._intake.text import as_utf8
from tensormark._support.graphs import reachable
from tensormark._support.modules import import_name, is_installed, packages_above

_MAX_IMPORTS_SOUGHT = 100


class Stager:
    """Writes the staged folder. If two files belong in one place, the first one stays."""

    def __init__(self, intake: Intake, arrangement: Arrangement, into: Path) -> None:
        self.origins: dict[str, Origin] = {}
        self.notes: list[str] = []
        self.too_much: list[File] = []  # Left out, because of the limits on what is kept.
        self.artifacts: list[str] = []  # Each path at which a handed-in artifact is staged.
        self._intake, self._arrangement, self._into = intake, arrangement, into
        self._occupied: set[str] = set()
        self._modules: dict[str, list[StudentCode]] = {}  # By their import names' last parts.
        self._spare_bytes = limits.MAX_KEPT_BYTES  # For second copies of a file.

    def path_of(self, parts: Parts) -> str:
        """Folders around the work keep their names, unless some system would reject them."""
        return "/".join(
            part if is_portable(part) else re.sub(r"\W", "_", part, flags=re.ASCII)[:100] + "_"
            for part in parts
        )

    def fill(self, choice: Choice, files: Sequence[File], artifacts: Mapping[str, File]) -> None:
        self._add_modules(choice)
        for name, file in artifacts.items():  # Added early, so that no other file crowds them out.
            self._add_artifact(name, file, files, artifacts.values())
        self._add_written_files(choice)
        files = [file for file in files if file not in artifacts.values()]
        taken = {code.file for code in choice.taken.values()}
        rivals = {file for others in choice.passed_over.values() for file in others}
        # A renamed or moved module stays in its old place too, if it can be imported there.
        modules, place = set(self._arrangement.modules.values()), self._arrangement.place
        others = [
            file
            for file in files
            if file not in taken or (_is_importable(file.name) and place(file.parts) not in modules)
        ]
        selection = select_files(others, choice.base, self._intake.reserved)
        for file in selection.kept:
            if not self._add(place(file.parts), file) and file not in taken | rivals:
                selection.misnamed.append(file)
        kept = [file for file in selection.kept if file not in taken]
        self._follow_moved_modules(choice, kept)
        self._add_stray_helpers(kept)
        self._restore_names([file for file in kept if file not in rivals])
        self.notes += selection.notes
        self.too_much += selection.too_much

    def _add_modules(self, choice: Choice) -> None:
        for name, code in choice.taken.items():
            served = [
                other
                for other, its in choice.taken.items()
                if (its.file, its.path) == (code.file, code.path)
            ]
            text = code.text
            if code.is_notebook or code.merged or len(served) > 1:
                own = {module_of(other).removesuffix(".py") for other in (*served, *code.merged)}
                text = without_imports_of(own, text)
            parts = self._arrangement.modules[name]
            # The assignment chose this name, so a failure to write it is ours, and must raise.
            path = self._into / self.path_of(parts)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(as_utf8(text))
            self._occupied.add(_key(parts))
            self._record(parts, code)
            # Python would import a package of that name in the module's place.
            self._occupied.add(_key((*parts[:-1], parts[-1].removesuffix(".py"), "__init__.py")))

    def _add_artifact(
        self, name: str, file: File, files: Sequence[File], used: Collection[File]
    ) -> None:
        """Stage it where tests look for it, and where the student's own code may open it."""
        parts = (*self._arrangement.home, *name.split("/"))
        own = self._arrangement.place(file.parts)
        if not self._add_copy(parts, file):
            most = limits.MAX_KEPT_BYTES // limits.MB
            self.notes.append(f"Left out: {file.shown} (grading keeps up to {most} MB).")
            self.too_much.append(file)
            return
        self.artifacts.append(self.path_of(parts))
        for place in (own, (*own[:-1], parts[-1])) if file in files else ():  # Not in an archive.
            if self._add_copy(place, file):
                self.artifacts.append(self.path_of(place))
        copies = (one for one in files if is_copy_of(one.name, parts[-1]))
        said = f"{file.shown} was used" if own == parts else f"{file.shown} was used as {name}"
        if unused := [one.shown for one in copies if one not in used]:
            self.notes.append(f"{said}, and not {listed(unused)}. {ONLY_ONE_COPY}")
        elif own != parts:
            self.notes.append(f"{said}.")

    def _add_written_files(self, choice: Choice) -> None:
        """Stage what `%%writefile` cells write. As in Jupyter, it replaces any file there."""
        for name, code in choice.taken.items():
            folder = self._arrangement.modules[name][: -len(name.split("/"))]
            paths = [path for path, written in code.written.items() if written.is_whole]
            for path in paths[: limits.MAX_KEPT_FILES]:
                file = File(tuple(path.split("/")), 0, lambda: iter(()))
                if not select_files([file], (), self._intake.reserved).kept:
                    continue
                if path.endswith(".py"):
                    self._add_code(folder + file.parts, code.written_code(path))
                else:
                    content = code.written[path].text.encode("utf-8", "replace")
                    self._write(folder + file.parts, [content])

    def _follow_moved_modules(self, choice: Choice, files: Sequence[File]) -> None:
        """A module that is staged in another folder than its own brings what lay beside it."""
        moves: dict[tuple[Parts, Parts], None] = {}
        for name, code in choice.taken.items():
            parts, base = self._arrangement.modules[name], base_of(code.file, name)
            is_in_package = base != code.file.folder
            moves[base, parts[: -len(name.split("/"))] if is_in_package else parts[:-1]] = None
        # Taken out of its folder, an `__init__.py` could be that of any package.
        is_ambiguous = len(packages_above(map(import_name, choice.taken))) > 1
        flattened = {c.file.folder for n, c in choice.taken.items() if _is_flattened(c.file, n)}
        for old, new in moves:
            if self._arrangement.place(old) != new:
                for file in files:
                    if is_ambiguous and file.name == "__init__.py" and file.folder in flattened:
                        continue
                    is_there = self._arrangement.place(file.parts)[: len(new)] == new
                    if file.folder[: len(old)] == old and not (is_there and len(new) > len(old)):
                        self._add_copy(new + file.parts[len(old) :], file)

    def _add_stray_helpers(self, files: Sequence[File]) -> None:
        """Supply `import utils` from `utils (1).py`, `utils.ipynb` or another folder."""
        home, place = self._arrangement.home, self._arrangement.place
        strays = [file for file in files if declares_code(file.name)]
        if not strays:
            return
        near = {parts[:-1] for parts in self._arrangement.modules.values()}
        near |= {home[:depth] for depth in range(len(home) + 1)}
        strays.sort(key=lambda file: (place(file.folder) not in near, -copy_number(file.name)))
        staged = [place(file.parts) for file in strays if file.name.endswith(".py")]
        staged += [tuple(path.split("/")) for path in self.origins]
        sought = {
            parts[len(folder)].removesuffix(".py")
            for folder in near
            for parts in staged
            if parts[:-1][: len(folder)] == folder
        }
        limit = len(sought) + _MAX_IMPORTS_SOUGHT
        adds_folders = any("sys.path" in code.text for code in self._reached())
        for code in self._reached():
            imported = {path[0] for level, path in code.imports if not level}
            for name in sorted(imported - sought)[: limit - len(sought)]:
                sought.add(name)
                module = f"{name}.py"
                file = next((file for file in strays if is_named_for(file.name, module)), None)
                if file is None or module in self._intake.reserved or is_installed(name):
                    continue
                if file.name == module and adds_folders:
                    continue  # The student's code adds the helper's folder to sys.path itself.
                if self._add_copy((*home, module), file):
                    self.notes.append(f"{file.shown} was used as {module}.")

    def _reached(self) -> Iterator[StudentCode]:
        """Yield the modules, then the staged files that they import, even ones added meanwhile."""

        def imported(code: StudentCode) -> list[StudentCode]:
            names = sorted({part for _, path in code.imports for part in path})
            return [other for name in names for other in self._modules.get(name, ())]

        names = (parts[-1].removesuffix(".py") for parts in self._arrangement.modules.values())
        return reachable([code for name in names for code in self._modules.get(name, ())], imported)

    def _restore_names(self, files: Sequence[File]) -> None:
        """Canvas calls a resubmitted `weights.npz` `weights-1.npz`, but the code does not."""
        marked = [file for file in files if without_copy_mark(file.name) != file.name]
        marked.sort(key=lambda file: -copy_number(file.name))
        texts = [code.text for code in self._reached()] if marked else []
        words = set(re.findall(r"[\w.-]+", "\n".join(texts)))
        for file in marked:
            name = without_copy_mark(file.name)
            module = name.removesuffix(".py")
            is_used = name in words or (module != name and f".{module}" in words)
            place = self._arrangement.place((*file.folder, name))
            if is_used and self._add_copy(place, file):
                self.notes.append(f"{file.shown} was used as {name}.")

    def _add_copy(self, parts: Parts, file: File) -> bool:
        home = self._arrangement.home
        if (
            parts[:-1] == home and parts[-1] in self._intake.reserved
        ) or file.size > self._spare_bytes:
            return False
        if is_added := self._add(parts, file):
            self._spare_bytes -= file.size
        return is_added

    def _add(self, parts: Parts, file: File) -> bool:
        """Return False if the place is taken or cannot be written. A damaged file is noted."""
        if _key(parts) in self._occupied:
            return False
        if parts[-1].endswith(".py"):
            code = self._intake.source(file)
            return code is None or self._add_code(parts, code)
        try:
            return self._write(parts, file.chunks())
        except Unreadable as error:
            self._intake.unread.append(unread_note(file.shown, error))
            return True

    def _add_code(self, parts: Parts, code: StudentCode) -> bool:
        if is_written := self._write(parts, [as_utf8(code.text)]):
            self._record(parts, code)
        return is_written

    def _record(self, parts: Parts, code: StudentCode) -> None:
        self.origins[self.path_of(parts)] = code.origin
        self.notes += code.notes
        is_package = parts[-1] == "__init__.py" and len(parts) > 1
        name = parts[-2] if is_package else parts[-1].removesuffix(".py")
        self._modules.setdefault(name, []).append(code)

    def _write(self, parts: Parts, chunks: Iterable[bytes]) -> bool:
        if _key(parts) in self._occupied:
            return False
        self._occupied.add(_key(parts))
        return try_writing(self._into / self.path_of(parts), chunks)


def _is_flattened(file: File, module: str) -> bool:
    return "/" in module and base_of(file, module) == file.folder


def _key(parts: Parts) -> str:
    """Equal for paths that are one file on Windows or macOS, so all platforms stage the same."""
    return unicodedata.normalize("NFC", "/".join(parts)).casefold()


def _is_importable(name: str) -> bool:
    return name.endswith(".py") and name.removesuffix(".py").isidentifier()
