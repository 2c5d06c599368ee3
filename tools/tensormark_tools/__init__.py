"""The instructor's side of tensormark: `Course`, which docs/api.md describes, and the command.

Every module below this one is private.
"""

from typing import TYPE_CHECKING

from tensormark._support import import_on_use

if TYPE_CHECKING:
    from tensormark_tools._api import Course
else:
    __getattr__ = import_on_use(__name__)

__all__ = ["Course"]


def __dir__() -> list[str]:
    return __all__
