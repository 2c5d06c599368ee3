"""Turn an assignment into its starter and its two zips."""

from typing import TYPE_CHECKING

from tensormark._support import import_on_use

if TYPE_CHECKING:
    from tensormark_tools._build.contents import RUNTIME_PREFIX, autograder_files, student_files
    from tensormark_tools._build.leaks import find_leaks
    from tensormark_tools._build.release import make_release, write_release
else:
    __getattr__ = import_on_use(__name__)

__all__ = [
    "RUNTIME_PREFIX",
    "autograder_files",
    "find_leaks",
    "make_release",
    "student_files",
    "write_release",
]
