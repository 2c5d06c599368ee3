"""What `setup.sh` and `run_autograder` run. Students' releases leave this package out."""

from typing import TYPE_CHECKING

from tensormark._support import import_on_use

if TYPE_CHECKING:
    from tensormark._gradescope.lateness import (
        cents_after_penalty,
        days_late,
        deadline_of,
        percent_for,
    )
    from tensormark._gradescope.metadata import Submitter, as_number, as_table
    from tensormark._gradescope.run import METADATA_NAME, RESULTS_PATH
else:
    __getattr__ = import_on_use(__name__)

__all__ = [
    "METADATA_NAME",
    "RESULTS_PATH",
    "Submitter",
    "as_number",
    "as_table",
    "cents_after_penalty",
    "days_late",
    "deadline_of",
    "percent_for",
]
