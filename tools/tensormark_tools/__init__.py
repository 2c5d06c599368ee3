"""The instructor's side of tensormark: `Course`, which docs/api.md describes, and the command.

Every module below this one is private.
"""

from tensormark_tools._api import Course

__all__ = ["Course"]
