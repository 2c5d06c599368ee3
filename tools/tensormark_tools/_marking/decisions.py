"""Add a row to adjustments.csv, or take back one that the page added. Every other cell stays."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

from tensormark._support.errors import CourseError
from tensormark._support.files import write_atomically
from tensormark_tools._classroom.grades.adjustments_file import COLUMNS, find_adjustments, read_rows
from tensormark_tools._classroom.grades.rules import ClassPeople
from tensormark_tools._classroom.people.names import plain
from tensormark_tools._classroom.people.sheets import Sheet, read_sheet
from tensormark_tools._classroom.store.folder import ClassFolder
from tensormark_tools._classroom.store.locking import take_lock
from tensormark_tools._output.files import share

FROM_THE_PAGE = "Added on the page"  # How the `notes` of the page's own rows begin.


def add_row(folder: ClassFolder, cells: Mapping[str, str]) -> None:
    """Columns that the file lacks are added on its right."""
    with _editing(folder) as sheet:
        header = sheet.rows[sheet.header]
        names = [plain(heading).replace("-", "_").replace(" ", "_") for heading in header]
        new = [name for name in cells if name not in names]
        header += new
        sheet.rows.append([_as_text(name, cells.get(name, "")) for name in names + new])


def remove_row(folder: ClassFolder, notes: str) -> None:
    """The page's rows are known by their `notes`, so that staff may sort the file."""
    with _editing(folder) as sheet:
        rows = read_rows(sheet.path).items()
        found = [number for number, cells in rows if cells["notes"] == notes]
        if not (found and notes.startswith(FROM_THE_PAGE)):
            raise CourseError(f"That row is no longer in {sheet.path.name}.")
        del sheet.rows[found[-1] - 1]


@contextmanager
def _editing(folder: ClassFolder) -> Iterator[Sheet]:
    """Give the file's rows to change, and save them if the class can be graded with them."""
    with ExitStack() as cleanup:
        take_lock(
            folder.path / ".adjustments.lock", cleanup, "Another marker is saving. Try again."
        )
        path = find_adjustments(folder.path)
        read_rows(path)  # Refuses a file that cannot be read.
        sheet = _read(path)
        yield sheet
        draft = path.with_name(".adjustments.draft")
        cleanup.callback(draft.unlink, missing_ok=True)
        _write(draft, sheet)
        try:
            ClassPeople(folder, adjustments=draft)
        except CourseError as error:
            reason = str(error).replace(str(draft), path.name)
            raise CourseError(f"Nothing was changed. {reason}") from error
        write_atomically(path, draft.read_bytes())
        share(folder.path)


def _read(path: Path) -> Sheet:
    with suppress(FileNotFoundError, CourseError):  # It is missing, or has no cells.
        return read_sheet(path)
    return Sheet(path, [list(COLUMNS[:5])], 0, ",", encoding="utf-8-sig")


def _write(path: Path, sheet: Sheet) -> None:
    """Keep the file's encoding, unless that cannot hold the new row."""
    with suppress(UnicodeEncodeError):
        path.write_bytes(sheet.saved_alike(sheet.rows))
        if read_sheet(path).rows == sheet.rows:
            return
    path.write_bytes(replace(sheet, encoding="utf-8-sig").saved_alike(sheet.rows))


def _as_text(column: str, cell: str) -> str:
    """Keep a spreadsheet from taking a cell for a formula. The reader drops what this adds."""
    if not cell.startswith(("=", "+", "-", "@")):
        return cell
    return f"'{cell}" if column in ("id", "same_as") else f" {cell}"
