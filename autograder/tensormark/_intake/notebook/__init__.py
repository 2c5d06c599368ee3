"""Turn a notebook into a Python module."""
