"""What a student runs in an unpacked release: `python check.py`, pytest, and notebook cells."""

from typing import TYPE_CHECKING

from tensormark._support import import_on_use

if TYPE_CHECKING:
    from tensormark._student.imports import NotebookFinder
    from tensormark._student.plugin import InProcess
else:
    __getattr__ = import_on_use(__name__)

__all__ = ["InProcess", "NotebookFinder"]
