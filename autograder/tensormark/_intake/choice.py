"""Decide which file stands for each wanted module (see docs/reference/submissions.md)."""

import posixpath
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import partial

from tensormark._intake.files import File, Parts, shared_depth
from tensormark._intake.limits import MAX_CANDIDATES, MB
from tensormark._intake.names import copy_number, declares_code, is_named_for, may_be_code, mentions
from tensormark._intake.packages import base_of
from tensormark._intake.sources import CodeReader, StudentCode
from tensormark._model.assignment import Assignment

_LARGEST_UNDECLARED_CODE = MB  # A larger .txt or .json is data.


class WorkState(IntEnum):
    STARTED = 0
    UNTOUCHED = 1
    UNRELATED = 2


@dataclass(frozen=True)
class Candidate:
    source: StudentCode
    base: Parts  # The folder below which the file lies at its required path.
    named: bool  # True if it was found by its name, and not by its content.
    exact: bool  # True if that name is exactly the required one.
    progress: WorkState
    finished: int  # How many of the module's stubs it answers.


@dataclass(frozen=True)
class Choice:
    taken: dict[str, StudentCode]  # In the order of `wanted`.
    base: Parts  # The folder with most of the work.
    passed_over: dict[str, list[File]]
    doubted: dict[str, list[File]]  # Rivals with other work, and as good a claim.
    started: int  # How many of the modules have work in them.


def choose(assignment: Assignment, files: Sequence[File], reader: CodeReader) -> Choice:
    """Choose among `files`, which come shallowest first."""
    wanted, reserved = assignment.hand_in, assignment.reserved_names
    code = [file for file in files if declares_code(file.name) or not file.is_reserved(reserved)]
    named = {module: _named_for(module, code, wanted, reader) for module in wanted}
    found = _plain_case(named, wanted, reader) or {
        module: _candidates(module, assignment, files, named, reader) for module in wanted
    }
    folders = _folder_ranks(found, assignment.name)
    home = min(folders, key=lambda folder: (folders[folder], folder), default=())
    best = {
        module: min(candidates, key=lambda candidate: _rank(candidate, home))
        for module, candidates in found.items()
        if candidates
    }
    passed_over = {
        module: [
            file
            for file in dict.fromkeys([*named[module], *(c.source.file for c in found[module])])
            if file is not candidate.source.file
        ]
        for module, candidate in best.items()
    }
    is_as_good = partial(_is_as_good, folders=folders, assignment=assignment.name)
    started = sum(candidate.progress is WorkState.STARTED for candidate in best.values())
    taken = {module: candidate.source for module, candidate in best.items()}
    doubted = {
        module: [rival.source.file for rival in found[module] if is_as_good(rival, chosen)]
        for module, chosen in best.items()
    }
    bases = [candidate.base for candidate in best.values()]
    base = home if home in bases or not bases else bases[0]
    return Choice(taken, base, passed_over, doubted, started)


def _named_for(
    module: str, files: Sequence[File], wanted: Mapping[str, Sequence[str]], reader: CodeReader
) -> list[File]:
    name = posixpath.basename(module)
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
        source = reader.source(file)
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
    named: Mapping[str, list[File]], wanted: Mapping[str, Sequence[str]], reader: CodeReader
) -> dict[str, list[Candidate]] | None:
    """Take the work without reading more, if it is rightly named and above every rival."""
    folders = {file.folder for files in named.values() for file in files}
    top = min(folders, key=len, default=())
    depth = len(top)
    if any(folder[:depth] != top for folder in folders):
        return None
    found = {}
    for module, stubs in wanted.items():
        exact = [
            file for file in named[module] if len(file.folder) == depth and file.name == module
        ]
        source = reader.source(exact[0]) if exact else None
        candidate = source and _assess(source, module, stubs, named=True)
        if not candidate or candidate.progress is not WorkState.STARTED:
            return None
        found[module] = [candidate]
    return found


def _candidates(
    module: str,
    assignment: Assignment,
    files: Sequence[File],
    named: Mapping[str, list[File]],
    reader: CodeReader,
) -> list[Candidate]:
    wanted, reserved = assignment.hand_in, assignment.reserved_names
    stubs = wanted[module]
    by_name = [
        candidate
        for file in named[module][:MAX_CANDIDATES]
        if (source := reader.source(file))
        and (candidate := _assess(source, module, stubs, named=True))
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
        if not (source := reader.source(file)):
            continue
        code = source.as_module(module, stubs)
        # Two modules may ask for one name, and each needs an answer of its own.
        theirs = {stub for other in wanted if file in named[other] for stub in wanted[other]}
        defined = sum(stub in code.defined and stub not in theirs for stub in stubs)
        # A helper may define one of the names by chance. One is enough only with no other hope.
        only_hope = not by_name and file not in claimed and (source.is_notebook or len(others) == 1)
        is_written = posixpath.basename(code.path or "") == posixpath.basename(module)
        if is_written or (defined and (only_hope or 2 * defined > len(stubs))):
            by_content.append(_assess(source, module, stubs, named=False))
    return by_name + by_content


def _may_hold_work(file: File, files: Sequence[File], reserved: Collection[str]) -> bool:
    if len(files) == 1:
        return not file.is_archive and file.name not in reserved
    if file.is_reserved(reserved) or not may_be_code(file.name):
        return False
    return declares_code(file.name) or file.size <= _LARGEST_UNDECLARED_CODE


def _assess(source: StudentCode, module: str, stubs: Sequence[str], named: bool) -> Candidate:
    source = source.as_module(module, stubs)
    finished = len(source.finished(stubs))
    exact = source.file.name == posixpath.basename(module)
    base = base_of(source.file, module)
    if source.file.name == "__init__.py" and base == source.file.folder:
        exact = False  # Outside its folder, an __init__.py could belong to any package.
    if any(stub in source.defined for stub in stubs):
        progress = WorkState.STARTED if finished else WorkState.UNTOUCHED
    elif not stubs or (exact and source.imports):
        progress = WorkState.STARTED  # The answers may be imported from a helper.
    else:
        progress = WorkState.UNRELATED
    return Candidate(source, base, named, exact, progress, finished)


def _folder_ranks(
    found: Mapping[str, list[Candidate]], assignment: str
) -> dict[Parts, tuple[int, ...]]:
    """Rank the folders that hold work, so that copies of it are not mixed. Lower is better."""
    started: dict[Parts, dict[str, Candidate]] = {}
    for module, candidates in found.items():
        for candidate in sorted(candidates, key=lambda candidate: _rank(candidate, ())):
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
    return is_level and _rank(rival, ()) == _rank(chosen, ())


def _rank(candidate: Candidate, home: Parts) -> tuple[int, ...]:
    """Lower is better. Ties keep the order of the files."""
    file = candidate.source.file
    return (
        candidate.progress,
        not candidate.named,
        candidate.base != home,
        -shared_depth(candidate.base, home),
        len(file.parts),
        not candidate.exact,
        -candidate.finished,
        candidate.source.is_notebook,
        -copy_number(file.name),
    )
