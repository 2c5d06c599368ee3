"""Run the tests on many implementations: the pool of graders, the cache, and the key."""

from typing import TYPE_CHECKING

from tensormark._support import import_on_use

if TYPE_CHECKING:
    from tensormark_tools._runs.debugging import run_in_pytest
    from tensormark_tools._runs.keys import grade_in_course, load_current, store_key
    from tensormark_tools._runs.mistakes import as_implementation
    from tensormark_tools._runs.pool import GraderPool, usable_cores
    from tensormark_tools._runs.recording import (
        ReferenceFailsError,
        does_as_well,
        losses,
        record_key,
        record_reference,
        shortfall_warnings,
        with_signatures,
    )
    from tensormark_tools._runs.runner import Implementation, Outcomes, Runner, device_in_use
else:
    __getattr__ = import_on_use(__name__)

__all__ = [
    "GraderPool",
    "Implementation",
    "Outcomes",
    "ReferenceFailsError",
    "Runner",
    "as_implementation",
    "device_in_use",
    "does_as_well",
    "grade_in_course",
    "load_current",
    "losses",
    "record_key",
    "record_reference",
    "run_in_pytest",
    "shortfall_warnings",
    "store_key",
    "usable_cores",
    "with_signatures",
]
