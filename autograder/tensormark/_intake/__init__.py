"""Find a student's work in whatever was handed in, and stage it as clean modules."""

from typing import TYPE_CHECKING

from tensormark._support import import_on_use

if TYPE_CHECKING:
    from tensormark._intake.answers import Answer, find_answers
    from tensormark._intake.cells import join_cells
    from tensormark._intake.documents import PLACEHOLDER, QUESTION_MARKER, cell_signs
    from tensormark._intake.files import ARCHIVE_SUFFIXES, File, try_writing
    from tensormark._intake.folders import disk_file, list_folder
    from tensormark._intake.junk import is_junk
    from tensormark._intake.limits import MAX_KEPT_BYTES, MB, Budget, Refusal, Unreadable
    from tensormark._intake.names import declares_code, is_named_for, module_of
    from tensormark._intake.notebooks import NotebookCell
    from tensormark._intake.notes import missing_note
    from tensormark._intake.pipeline import take_in
    from tensormark._intake.result import Intake
    from tensormark._intake.selection import select_files
    from tensormark._intake.sources import REDEFINED
    from tensormark._intake.syntax import statements_of
    from tensormark._intake.ungraded import as_python, is_ungraded
    from tensormark._intake.zips import entry_name, unpack_entries
else:
    __getattr__ = import_on_use(__name__)

__all__ = [
    "ARCHIVE_SUFFIXES",
    "MAX_KEPT_BYTES",
    "MB",
    "PLACEHOLDER",
    "QUESTION_MARKER",
    "REDEFINED",
    "Answer",
    "Budget",
    "File",
    "Intake",
    "NotebookCell",
    "Refusal",
    "Unreadable",
    "as_python",
    "cell_signs",
    "declares_code",
    "disk_file",
    "entry_name",
    "find_answers",
    "is_junk",
    "is_named_for",
    "is_ungraded",
    "join_cells",
    "list_folder",
    "missing_note",
    "module_of",
    "select_files",
    "statements_of",
    "take_in",
    "try_writing",
    "unpack_entries",
]
