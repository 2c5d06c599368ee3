"""Plumbing that needs only the standard library: text, files, digests, pipes and /proc."""

from tensormark._support.confinement import Confinement
from tensormark._support.decorators import Decorations, clear_scores, layers_of, read_decorators
from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark._support.files import json_bytes, read_versioned, remove_tree, write_atomically
from tensormark._support.frames import (
    PREFIX_BYTES,
    FrameTooLargeError,
    as_frame,
    read_frame,
    write_frame,
)
from tensormark._support.interpreter import (
    ONE_THREAD,
    RUNTIME_FOLDER,
    claim_standard_streams,
    command_for,
)
from tensormark._support.lazy import import_on_use
from tensormark._support.modules import import_name, packages_above
from tensormark._support.procfs import (
    Usage,
    adopt_orphans,
    children_of,
    kilobytes,
    tasks_of_user,
    thread_count,
    usage_of,
)
from tensormark._support.requirements import with_dependencies
from tensormark._support.text import decode_text, is_code, listing, points, printable, shorten

__all__ = [
    "ONE_THREAD",
    "PREFIX_BYTES",
    "RUNTIME_FOLDER",
    "Confinement",
    "CourseError",
    "Decorations",
    "FrameTooLargeError",
    "Usage",
    "adopt_orphans",
    "as_frame",
    "children_of",
    "claim_standard_streams",
    "clear_scores",
    "command_for",
    "decode_text",
    "digest",
    "import_name",
    "import_on_use",
    "is_code",
    "json_bytes",
    "kilobytes",
    "layers_of",
    "listing",
    "packages_above",
    "points",
    "printable",
    "read_decorators",
    "read_frame",
    "read_versioned",
    "remove_tree",
    "shorten",
    "tasks_of_user",
    "thread_count",
    "usage_of",
    "with_dependencies",
    "write_atomically",
    "write_frame",
]
