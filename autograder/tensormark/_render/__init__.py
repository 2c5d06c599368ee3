"""Show a report: in the terminal, or as Gradescope's results.json."""

from tensormark._render.results import RESULTS_FORMAT, to_results
from tensormark._render.terminal import failure_in_full, summary, tolerate_any_console

__all__ = ["RESULTS_FORMAT", "failure_in_full", "summary", "to_results", "tolerate_any_console"]
