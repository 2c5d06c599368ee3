"""The untrusted side: imports a submission, runs calls and returns values."""

from typing import TYPE_CHECKING

from tensormark._support import import_on_use

if TYPE_CHECKING:
    from tensormark._worker.calls import perform
    from tensormark._worker.edits.operators import AXIS_KEYWORDS, Mutation, detached, mutations
    from tensormark._worker.errors import describe
    from tensormark._worker.examples import fix_examples
    from tensormark._worker.loader import Loader
    from tensormark._worker.packages import prepare_packages
    from tensormark._worker.state import preserved, seed_generators
else:
    __getattr__ = import_on_use(__name__)

__all__ = [
    "AXIS_KEYWORDS",
    "Loader",
    "Mutation",
    "describe",
    "detached",
    "fix_examples",
    "mutations",
    "perform",
    "prepare_packages",
    "preserved",
    "seed_generators",
]
