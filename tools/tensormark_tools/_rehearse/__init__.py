"""Run a built `autograder.zip` the way Gradescope would, without Docker."""

from tensormark_tools._rehearse.rehearsal import rehearse
from tensormark_tools._rehearse.views import describe

__all__ = ["describe", "rehearse"]
