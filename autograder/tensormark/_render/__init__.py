"""Show a report: in the terminal, or as Gradescope's results.json."""
