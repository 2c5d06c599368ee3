"""A hand-in as a set of fragments: the shapes of its terms, less those of the starter."""

from __future__ import annotations

from array import array
from collections.abc import Collection, Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from tensormark_tools._similarity.flow import FlowReader, Routine
from tensormark_tools._similarity.parsing import ParsedFile, parse_files


class Fragments(NamedTuple):
    hashes: array[int]
    is_whole: bool  # False if some of the code is past a limit.


class Starter:
    """The code that every student was given."""

    def __init__(self, files: dict[str, str]) -> None:
        self._texts = set(files.values())
        parsed = [one for name, text in files.items() for one in parse_files({name: text})]
        self._modules = _module_names(files)
        self._lines = {line.strip() for file in parsed for line in file.lines}
        # What is dead in a stub comes alive when the stub is filled in.
        routines = [one for file in parsed for one in self._read(file, (), (), keep_dead=True)]
        self._hashes = {shape for routine in routines for shape in shapes_in(routine)}

    def routines(self, files: dict[str, str]) -> tuple[list[Routine], bool]:
        """Return a hand-in's routines, and whether all of its code was read."""
        changed = {name: text for name, text in files.items() if text not in self._texts}
        own, is_whole = _module_names(files), True
        routines: list[Routine] = []
        for file in parse_files(changed):
            routines += self._read(file, own, self._lines, keep_dead=False)
            is_whole &= file.is_whole
        return routines, is_whole

    def fragments(self, files: dict[str, str]) -> Fragments:
        routines, is_whole = self.routines(files)
        hashes = {shape for routine in routines for shape in shapes_in(routine)}
        return Fragments(array("q", sorted(hashes - self._hashes)), is_whole)

    def _read(
        self, file: ParsedFile, own: Collection[str], given: Collection[str], keep_dead: bool
    ) -> Iterator[Routine]:
        return FlowReader(file, self._modules.union(own), given, keep_dead).routines()


def shapes_in(routine: Routine) -> set[int]:
    return {shape for term in routine.terms for shape, _ in term.fragments()}


def _module_names(paths: Collection[str]) -> set[str]:
    return {part for path in paths for part in PurePosixPath(path).with_suffix("").parts}
