"""What tests import from tensormark. docs/reference/checks.md describes each name.

`Expect` and `Student` are the types of the `expect` and `student` fixtures. The decorators are
gradescope-utils' own. Every module below this one is private.
"""

__version__ = "0.1.0"

# Where each public name is defined. Every worker imports this module, so it imports nothing
# until a name is asked for.
_DECORATORS = "gradescope_utils.autograder_utils.decorators"
_MODULES = {
    "CourseError": "tensormark._support.errors",
    "Expect": "tensormark._checks.expect",
    "Report": "tensormark._model.report",
    "Student": "tensormark._checks.student",
    "hide_errors": _DECORATORS,
    "leaderboard": _DECORATORS,
    "number": _DECORATORS,
    "partial_credit": _DECORATORS,
    "tags": _DECORATORS,
    "tensor": "tensormark._protocol.tensors",
    "visibility": _DECORATORS,
    "weight": _DECORATORS,
}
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

TYPE_CHECKING = False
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

    from tensormark._checks.expect import Expect
    from tensormark._checks.student import Student
    from tensormark._model.report import Report
    from tensormark._protocol.tensors import tensor
    from tensormark._support.errors import CourseError
else:

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(_MODULES[name]), name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
