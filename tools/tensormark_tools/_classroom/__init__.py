"""Grade a whole class: from a platform's download to a gradebook and a report."""

from typing import TYPE_CHECKING

from tensormark._support import import_on_use

if TYPE_CHECKING:
    from tensormark_tools._classroom.publishing import ClassResult
    from tensormark_tools._classroom.run import Options, grade_class
else:
    __getattr__ = import_on_use(__name__)

__all__ = ["ClassResult", "Options", "grade_class"]
