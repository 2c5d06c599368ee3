"""Decide which file stands for each wanted module (see docs/reference/submissions.md)."""

import posixpath
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum

from tensormark._intake.files import File, Parts, shared_depth
from tensormark._intake.limits import MAX_CANDIDATES, MB
from tensormark._intake.listing import Intake
from tensormark._intake.names import copy_number, declares_code, is_named_for, may_be_code, mentions
from tensormark._intake.notes import listed
from tensormark._intake.packages import base_of
from tensormark._intake.sources import StudentCode

_LARGEST_UNDECLARED_CODE = MB  # A larger .txt or .json is data.


class WorkState(IntEnum):
    STARTED = 0
    UNTOUCHED = 1
    UNRELATED = 2


class Candidate:
    """A file as it would stand for a module. It was found by its name, or else by its content."""

    def __init__(self, source: StudentCode, module: str, stubs: Sequence[str], named: bool) -> None:
        self.source = source = source.as_module(module, stubs)
        self.file, self.named = source.file, named
        self.base = base_of(self.file, module)  # Below this, the file lies at its required path.
        self.finished = len(source.finished(stubs))
        self.exact = self.file.name == posixpath.basename(module)
        if self.file.name == "__init__.py" and self.base == self.file.folder:
            self.exact = False  # Outside its folder, an __init__.py could belong to any package.
        if any(stub in source.defined for stub in stubs):
            self.progress = WorkState.STARTED if self.finished else WorkState.UNTOUCHED
        elif not stubs or (self.exact and source.imports):
            self.progress = WorkState.STARTED  # The answers may be imported from a helper.
        else:
            self.progress = WorkState.UNRELATED

    def rank(self, home: Parts = ()) -> tuple[int, ...]:
        """Lower is better. Ties keep the order of the files."""
        return (
            self.progress,
            not self.named,
            self.base != home,
            -shared_depth(self.base, home),
            len(self.file.parts),
            not self.exact,
            -self.finished,
            self.source.is_notebook,
            -copy_number(self.file.name),
        )


@dataclass(frozen=True)
class Choice:
    taken: dict[str, StudentCode]  # In the order of `wanted`.
    base: Parts  # The folder with most of the work.
    passed_over: dict[str, list[File]]
    doubts: list[str]  # For staff: choices that may have been wrong.
    started: int  # How many of the modules have work in them.


def choose(intake: Intake) -> Choice:
    files, assignment = intake.files(), intake.assignment.name
    code = [f for f in files if declares_code(f.name) or not f.is_reserved(intake.reserved)]
    named = {module: _named_for(module, code, intake) for module in intake.wanted}
    found = _plain_case(named, intake) or {
        module: _candidates(module, files, named, intake) for module in intake.wanted
    }
    folders = _folder_ranks(found, assignment)
    home = min(folders, key=lambda folder: (folders[folder], folder), default=())
    best = {
        module: min(candidates, key=lambda candidate: candidate.rank(home))
        for module, candidates in found.items()
        if candidates
    }
    taken = {module: candidate.source for module, candidate in best.items()}
    passed_over, doubts = {}, _graded_twice(taken)
    for module, chosen in best.items():
        file, rivals = chosen.file, found[module]
        copies = dict.fromkeys([*named[module], *(rival.file for rival in rivals)])
        passed_over[module] = [copy for copy in copies if copy is not file]
        if equals := [one for one in rivals if _is_as_good(one, chosen, folders, assignment)]:
            names = listed([one.file.shown for one in equals])
            doubts.append(
                f"{file.shown} was graded as {module}, but {names} may be what was meant."
            )
    started = sum(candidate.progress is WorkState.STARTED for candidate in best.values())
    bases = [candidate.base for candidate in best.values()]
    base = home if home in bases or not bases else bases[0]
    return Choice(taken, base, passed_over, doubts, started)


def _graded_twice(taken: Mapping[str, StudentCode]) -> list[str]:
    namesakes: dict[tuple[File, str], list[str]] = {}
    for module, code in taken.items():
        namesakes.setdefault((code.file, posixpath.basename(module)), []).append(module)
    return [
        f"{file.shown} was graded as {listed(modules)}, since nothing says which it is."
        for (file, _), modules in namesakes.items()
        if len(modules) > 1
    ]


def _named_for(module: str, files: Sequence[File], intake: Intake) -> list[File]:
    name, wanted = posixpath.basename(module), intake.wanted
    # `part_2.py` is no copy of `part.py` if both are wanted.
    other_modules = set(map(posixpath.basename, wanted)) - {name}

    namesakes = [other for other in wanted if posixpath.basename(other) == name]

    placed = {
        other
        for other in namesakes
        if any(file.name == name and base_of(file, other) != file.folder for file in files)
    }
    other_packages = {part for other in wanted for part in other.split("/")[:-1]}
    other_packages -= set(module.split("/")[-2:-1])

    def fit(file: File, path: str) -> tuple[float, ...]:
        """Tell a/ops.py from b/ops.py by its folders or, if those were lost, by what it defines."""
        folders = tuple(path.split("/")[:-1])
        shared = shared_depth(file.folder[::-1], folders[::-1])
        source = intake.source(file)
        defined = source.defined.keys() & set(wanted[path]) if source else ()
        share = len(defined) / (len(wanted[path]) or 1)
        return shared, shared == len(folders) > 0, path not in placed, share

    found = [
        file
        for file in files
        if is_named_for(file.name, name)
        and file.name not in other_modules
        and (name != "__init__.py" or other_packages.isdisjoint(file.folder[-1:]))
        and (len(namesakes) == 1 or fit(file, module) == max(fit(file, one) for one in namesakes))
    ]
    packages = _packages_holding(module, found)
    return [
        file
        for file in found
        if not packages or base_of(file, module) != file.folder or not _is_in(file, packages)
    ]


def _packages_holding(module: str, files: Sequence[File]) -> set[Parts]:
    """Return the top packages that hold this module. Their other files cannot stand for it."""
    depths = ((file, len(base_of(file, module))) for file in files)
    return {file.folder[: depth + 1] for file, depth in depths if depth < len(file.folder)}


def _is_in(file: File, folders: Collection[Parts]) -> bool:
    return any(file.folder[: len(folder)] == folder for folder in folders)


def _plain_case(
    named: Mapping[str, list[File]], intake: Intake
) -> dict[str, list[Candidate]] | None:
    """Take the work without reading more, if it is rightly named and above every rival."""
    folders = {file.folder for files in named.values() for file in files}
    top = min(folders, key=len, default=())
    depth = len(top)
    if any(folder[:depth] != top for folder in folders):
        return None
    found = {}
    for module, stubs in intake.wanted.items():
        exact = [
            file for file in named[module] if len(file.folder) == depth and file.name == module
        ]
        source = intake.source(exact[0]) if exact else None
        candidate = source and Candidate(source, module, stubs, named=True)
        if not candidate or candidate.progress is not WorkState.STARTED:
            return None
        found[module] = [candidate]
    return found


def _candidates(
    module: str, files: Sequence[File], named: Mapping[str, list[File]], intake: Intake
) -> list[Candidate]:
    wanted, reserved = intake.wanted, intake.reserved
    stubs = wanted[module]
    by_name = [
        candidate
        for file in named[module][:MAX_CANDIDATES]
        if (source := intake.source(file))
        and (candidate := Candidate(source, module, stubs, named=True))
        # A file called `mlp` or `mlp.txt` may be anything.
        and (declares_code(file.name) or candidate.progress is not WorkState.UNRELATED)
    ]
    if any(candidate.progress is WorkState.STARTED for candidate in by_name):
        return by_name
    claimed = {file for files_named in named.values() for file in files_named}
    own = set(named[module])
    others = [file for file in files if file not in own and _may_hold_work(file, files, reserved)]
    packages = _packages_holding(module, named[module])
    others = [f for f in others if not (f.name.endswith(".py") and _is_in(f, packages))]
    others.sort(key=lambda file: not declares_code(file.name))
    by_content = []
    for file in others[:MAX_CANDIDATES]:
        if not (source := intake.source(file)):
            continue
        code = source.as_module(module, stubs)
        # Two modules may ask for one name, and each needs an answer of its own.
        theirs = {stub for other in wanted if file in named[other] for stub in wanted[other]}
        defined = sum(stub in code.defined and stub not in theirs for stub in stubs)
        # A helper may define one of the names by chance. One is enough only with no other hope.
        only_hope = not by_name and file not in claimed and (source.is_notebook or len(others) == 1)
        is_written = posixpath.basename(code.path or "") == posixpath.basename(module)
        if is_written or (defined and (only_hope or 2 * defined > len(stubs))):
            by_content.append(Candidate(source, module, stubs, named=False))
    return by_name + by_content


def _may_hold_work(file: File, files: Sequence[File], reserved: Collection[str]) -> bool:
    if len(files) == 1:
        return not file.is_archive and file.name not in reserved
    if file.is_reserved(reserved) or not may_be_code(file.name):
        return False
    return declares_code(file.name) or file.size <= _LARGEST_UNDECLARED_CODE


def _folder_ranks(
    found: Mapping[str, list[Candidate]], assignment: str
) -> dict[Parts, tuple[int, ...]]:
    """Rank the folders that hold work, so that copies of it are not mixed. Lower is better."""
    started: dict[Parts, dict[str, Candidate]] = {}
    for module, candidates in found.items():
        for candidate in sorted(candidates, key=Candidate.rank):
            if candidate.progress is WorkState.STARTED:
                started.setdefault(candidate.base, {}).setdefault(module, candidate)
    named = [folder for folder in started if _is_named(folder, assignment)]

    def rank(folder: Parts) -> tuple[int, ...]:
        best = started[folder].values()
        exact, finished = sum(c.exact for c in best), sum(c.finished for c in best)
        is_elsewhere = not any(other[: len(folder)] == folder for other in named)
        # `hw (2)` is a later copy, but `hw_2` is another assignment.
        latest = copy_number(folder[-1]) if folder and folder[-1].endswith(")") else 0
        return is_elsewhere, -len(best), len(folder), -finished, -exact, -latest

    return {folder: rank(folder) for folder in started}


def _is_named(folder: Parts, assignment: str) -> bool:
    return any(mentions(part, assignment) for part in folder)


def _is_as_good(
    rival: Candidate, chosen: Candidate, folders: Mapping[Parts, tuple[int, ...]], assignment: str
) -> bool:
    """Tell whether the rival lost only by the alphabet, or lies in the assignment's folder."""
    if chosen.progress is not WorkState.STARTED or rival.source.text == chosen.source.text:
        return False
    is_apart = shared_depth(rival.base, chosen.base) < min(len(rival.base), len(chosen.base))
    if is_apart and _is_named(rival.base, assignment) and not _is_named(chosen.base, assignment):
        return True
    is_level = folders.get(rival.base) == folders.get(chosen.base)
    return is_level and rival.rank() == chosen.rank()
