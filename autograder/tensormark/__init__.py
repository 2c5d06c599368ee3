"""What tests import from tensormark. docs/checks.md describes each name.

`Expect` and `Student` are the types of the `expect` and `student` fixtures. The decorators are
gradescope-utils' own. Every module below this one is private.
"""

__version__ = "0.1.0"

__all__ = [
    "CourseError",
    "Expect",
    "Report",
    "Student",
    "hide_errors",
    "leaderboard",
    "number",
    "partial_credit",
    "tags",
    "tensor",
    "visibility",
    "weight",
]

TYPE_CHECKING = False  # Every worker imports this module, so it imports nothing until asked.
if TYPE_CHECKING:
    from gradescope_utils.autograder_utils.decorators import (
        hide_errors,
        leaderboard,
        number,
        partial_credit,
        tags,
        visibility,
        weight,
    )

    from tensormark._checks import Expect, Student
    from tensormark._model import Report
    from tensormark._protocol import tensor
    from tensormark._support import CourseError
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from tensormark._support import import_on_use

        return globals().setdefault(name, import_on_use(__name__)(name))

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
