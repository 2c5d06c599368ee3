"""Read the cells of a notebook. The schema is not checked."""

import json
import re
from typing import Any, NamedTuple

from tensormark._intake.limits import Unreadable
from tensormark._intake.text import clean

_CELL_LIST = re.compile(r'"cells"\s*:\s*\[')


class NotebookCell(NamedTuple):
    number: int  # Counts cells of every type from 1.
    is_code: bool
    source: str
    stored: dict[str, Any] | None = None  # As in the file, with outputs and attachments.


def looks_like_notebook(name: str, text: str) -> bool:
    if name.lower().endswith(".ipynb") and (
        text.lstrip()[:1] in ("", "{") or _CELL_LIST.search(text)
    ):
        return True
    return re.match(r'\s*\{\s*"', text) is not None and any(
        key in text for key in ('"cells"', '"nbformat"')
    )


def read_cells(text: str) -> list[NotebookCell]:
    try:
        notebook, _ = json.JSONDecoder(strict=False).raw_decode(text, max(text.find("{"), 0))
        sheets = notebook.get("worksheets") or [notebook]  # Format 3 has worksheets.
        cells = [cell for sheet in sheets for cell in sheet["cells"]]
    except json.JSONDecodeError as error:
        cause = (
            "has an unresolved Git conflict" if "\n<<<<<<< " in text else "is cut short or damaged"
        )
        raise Unreadable(
            f"the notebook {cause} (line {error.lineno} of its JSON). "
            "Hand in a copy that opens in Jupyter or Colab"
        ) from error
    except (ValueError, RecursionError, AttributeError, LookupError, TypeError) as error:
        raise Unreadable("the notebook is damaged, and has no list of cells") from error
    return [_cell(number, raw) for number, raw in enumerate(cells, 1) if isinstance(raw, dict)]


def _cell(number: int, raw: dict[str, Any]) -> NotebookCell:
    source = raw.get("source", raw.get("input"))  # Format 3 calls code "input".
    if isinstance(source, list):
        source = "".join(line for line in source if isinstance(line, str))
    source = clean(source) if isinstance(source, str) else ""
    return NotebookCell(number, raw.get("cell_type", "code") == "code", source, raw)
