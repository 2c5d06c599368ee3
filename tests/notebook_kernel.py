"""Run notebooks in a real kernel."""

import re

import click
import nbformat
from nbclient import NotebookClient


def read_notebook(content):
    return nbformat.reads(content.decode(), 4)


def code(source):
    return nbformat.v4.new_code_cell(source)


def execute(notebook, folder):
    """Run every cell, errors or not, in a folder that does not hold the notebook."""
    place = {"metadata": {"path": str(folder)}}
    return NotebookClient(notebook, timeout=600, allow_errors=True, resources=place).execute()


def printed(cell):
    return click.unstyle("".join(output.get("text", "") for output in cell.get("outputs", ())))


def errors(notebook):
    outputs = (output for cell in notebook.cells for output in cell.get("outputs", ()))
    return [f"{one.ename}: {one.evalue}" for one in outputs if one.output_type == "error"]


def verdicts(text):
    """Map each problem in a summary to its word and its points."""
    lines = re.findall(r"^(PASS|FAIL|TODO)  ([\w.-]+): .* ([\d.]+ / [\d.]+)", text, re.MULTILINE)
    return {problem: (word, points) for word, problem, points in lines}
