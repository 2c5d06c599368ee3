"""A hand-in as a set of fragments: the shapes of its terms, less those of the starter."""

from __future__ import annotations

from array import array
from collections.abc import Collection, Iterable
from pathlib import PurePosixPath
from typing import NamedTuple

from tensormark._source.parsing import code_lines
from tensormark._support.text import printable
from tensormark_tools._similarity.findings import Code
from tensormark_tools._similarity.flow import FlowReader, Routine

MAX_CHARACTERS = 200_000  # Of one hand-in's code, without comments, docstrings and indentation.
MAX_LINES, MAX_TEXT = 10_000, 1_000_000  # Of one file.
_LONGEST_LINE = 2000  # A longer one is data.


class Fragments(NamedTuple):
    hashes: array[int]
    is_whole: bool  # False if some of the code is past a limit.


class Starter:
    """The code that every student was given."""

    def __init__(self, files: Code) -> None:
        self._texts = set(files.values())
        self._modules = _module_names(files)
        read = [(name, _within_limits({name: text})[0][name]) for name, text in files.items()]
        self._lines = {line.strip() for _, lines in read for line in lines}
        # What is dead in a stub comes alive when the stub is filled in.
        readers = (FlowReader(*file, self._modules, (), keep_dead=True) for file in read)
        self._hashes = shapes_in(routine for reader in readers for routine in reader.routines())

    def changed(self, files: Code) -> Code:
        return {name: text for name, text in files.items() if text not in self._texts}

    def routines(self, files: Code) -> tuple[list[Routine], bool]:
        """Return a hand-in's routines, and whether all of its code was read."""
        read, is_whole = _within_limits(self.changed(files))
        own = self._modules | _module_names(files)
        readers = (FlowReader(*file, own, self._lines, keep_dead=False) for file in read.items())
        return [routine for reader in readers for routine in reader.routines()], is_whole

    def fragments(self, files: Code) -> Fragments:
        routines, is_whole = self.routines(files)
        return Fragments(array("q", sorted(shapes_in(routines) - self._hashes)), is_whole)


def _within_limits(files: Code) -> tuple[dict[str, list[str]], bool]:
    """Return as many of each file's `code_lines` as may be read, and whether that is all."""
    read: dict[str, list[str]] = {name: [] for name in files}
    room, is_whole = MAX_CHARACTERS, True
    for name, text in files.items():
        code = code_lines(printable(text[:MAX_TEXT]))
        for line in code[:MAX_LINES]:
            kept = line if len(line) <= _LONGEST_LINE else ""
            if (room := room - len(kept.lstrip())) < 0:
                break
            read[name].append(kept)
        is_whole &= len(read[name]) == len(code) and len(text) <= MAX_TEXT
    return read, is_whole


def shapes_in(routines: Iterable[Routine]) -> set[int]:
    return {shape for one in routines for term in one.terms for shape, _ in term.fragments()}


def _module_names(paths: Collection[str]) -> set[str]:
    return {part for path in paths for part in PurePosixPath(path).with_suffix("").parts}
