"""Gather the code to compare: this class's, and that of earlier years' downloads."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import ExitStack, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from tensormark._support.digests import digest
from tensormark_tools._classroom.downloads.handins import Download, Handin, Person
from tensormark_tools._classroom.downloads.items import open_download
from tensormark_tools._classroom.downloads.layouts import read_download
from tensormark_tools._classroom.downloads.unpacking import HandinFiles
from tensormark_tools._classroom.running.batch import Batch
from tensormark_tools._classroom.running.reading import read_handin
from tensormark_tools._classroom.store.folder import ClassFolder
from tensormark_tools._similarity.findings import Code, ComparedWork


def class_works(folder: ClassFolder, people: Mapping[str, Person]) -> list[ComparedWork]:
    """`people` have the gradebook's names, by id."""
    works = []
    for handin in folder.download.handins:
        read = partial(folder.code, handin.students[0])
        if code := read():
            labels = {one.id: people.get(one.id, one).label for one in handin.students}
            works.append(ComparedWork(labels, digest([ascii(code)]), read))
    return works


def open_earlier(
    paths: Sequence[Path], modules: Sequence[str], assignment: str, cleanup: ExitStack
) -> dict[str, Download]:
    """Name each earlier download, to tell it from the others. All last until `cleanup` closes."""
    resolved, found = sorted({path.resolve() for path in paths}), {}
    for path in resolved:
        root = cleanup.enter_context(open_download(path))
        download = read_download(root, modules, assignment, f"--earlier {path}")
        found[_shortest_name(path, resolved)] = download
    return found


def _shortest_name(path: Path, paths: Sequence[Path]) -> str:
    """Platforms give every year's download the same name."""
    length = 1
    while sum(one.parts[-length:] == path.parts[-length:] for one in paths) > 1:
        length += 1
    return "/".join(path.parts[-length:])


def earlier_works(batch: Batch, downloads: dict[str, Download]) -> list[ComparedWork]:
    works = []
    for name, download in downloads.items():
        for handin in download.handins:
            people = (replace(one, id=f"{name}/{one.id}") for one in handin.students)
            stamp = HandinFiles(handin.attempts).fingerprint
            labels = {one.id: one.label for one in people}
            works.append(ComparedWork(labels, stamp, partial(_code_of, batch, handin)))
    return works


def _code_of(batch: Batch, handin: Handin) -> Code:
    with suppress(OSError), ExitStack() as cleanup:
        return read_handin(batch, handin.attempts, cleanup).code
    return {}
