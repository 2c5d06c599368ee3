"""The instructor's side of tensormark: the command, and `Course` (see docs/reference/api.md).

Every module below this one is private.
"""

from tensormark_tools._api import Course

__all__ = ["Course"]
