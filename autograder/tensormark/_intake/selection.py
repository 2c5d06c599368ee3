"""Which of a student's files are kept. Grading and `check.py --pack` both go by this."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from tensormark._intake import limits
from tensormark._intake.files import File, Parts, is_portable, shared_depth
from tensormark._intake.notes import listed

_RUNTIME = "_grader"
# These would change how Python or pytest starts, or stand in for the grader.
_NEVER_KEPT = frozenset(
    {"conftest.py", "sitecustomize.py", "usercustomize.py", "tensormark", "tensormark.py"}
)


@dataclass
class Selection:
    kept: list[File] = field(default_factory=list)
    too_much: list[File] = field(default_factory=list)
    misnamed: list[File] = field(default_factory=list)
    forbidden: list[File] = field(default_factory=list)

    @property
    def notes(self) -> list[str]:
        most = f"{limits.MAX_KEPT_FILES:,} files and {limits.MAX_KEPT_BYTES // limits.MB} MB"
        reasons = {
            f"grading keeps up to {most}": self.too_much,
            "a name must be valid on Windows, and differ from the others in more than case": (
                self.misnamed
            ),
            "grading never uses a file of that name": self.forbidden,
        }
        return [
            f"Left out: {listed([file.shown for file in files])} ({reason})."
            for reason, files in reasons.items()
            if files
        ]


def select_files(files: Iterable[File], home: Parts, reserved: Collection[str]) -> Selection:
    """Keep what fits: code first, then the files under `home`, shallowest and smallest first.

    The release's own files in `home`, which `reserved` names, are dropped in silence.
    """

    def priority(file: File) -> tuple[bool, bool, int, int]:
        is_outside = file.parts[: len(home)] != home
        return not file.name.endswith(".py"), is_outside, len(file.parts), file.size

    release = {name.casefold() for name in reserved}
    selection, size = Selection(), 0
    ordered = sorted(files, key=priority)
    releases = {home} | {f.parts[: f.parts.index(_RUNTIME)] for f in ordered if _RUNTIME in f.parts}
    for file in ordered:
        if _RUNTIME in file.parts or (file.folder in releases and file.name.casefold() in release):
            continue
        names = file.parts[shared_depth(file.folder, home) :]  # Outer folders may have any name.
        if not _NEVER_KEPT.isdisjoint(map(str.casefold, names)):
            selection.forbidden.append(file)
        elif not all(map(is_portable, names)):
            selection.misnamed.append(file)
        elif (
            len(selection.kept) >= limits.MAX_KEPT_FILES or size + file.size > limits.MAX_KEPT_BYTES
        ):
            selection.too_much.append(file)
        else:
            selection.kept.append(file)
            size += file.size
    return selection
