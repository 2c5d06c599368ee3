"""Files that a student added beside their answers, any of which could be part of an answer."""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress

from tensormark._intake.files import File
from tensormark._intake.limits import MAX_CANDIDATES, MAX_FIGURE_BYTES, MAX_FIGURES, Unreadable
from tensormark._intake.listing import Listing
from tensormark._intake.names import without_copy_mark
from tensormark._intake.notebook.reading import looks_like_notebook, read_cells
from tensormark._intake.text import read_source
from tensormark._model.assignment import GRADER_FOLDER

DOCUMENTS = (
    *(".pdf", ".doc", ".docx", ".odt", ".rtf", ".pages", ".html", ".htm", ".tex", ".typ"),
    *(".ppt", ".pptx", ".one", ".goodnotes", ".gdoc"),
)
MARKDOWN = (".md", ".markdown", ".rmd", ".qmd")
PICTURES = (
    *(".png", ".jpg", ".jpeg", ".gif", ".webp", ".svg"),
    *(".heic", ".heif", ".avif", ".bmp", ".tif", ".tiff"),
)
_PROJECT_FILE = re.compile(r"(?:readme|licen[cs]e|changelog|contributing)\.md|handout\.html")
# Most text files and notebooks are logs, data and experiments, so only their names tell.
_LIKE_A_WRITE_UP = re.compile(
    r"(?:answer|writ|report|solution|question|response|homework|hw|^q\d).*\.(?:txt|ipynb)$"
)
_QUOTED_NAME = re.compile(r"""(?<=['"/\\])[^'"/\\\n]+(?=['"])""")


def find_extras(
    listing: Listing, used: Collection[File], released: Collection[str]
) -> tuple[list[File], list[File]]:
    """Return write-ups, which may hold answers, and saved plots, which an answer may speak of.

    `used` were read for answers or shown in one. `released` are names in the release.
    """
    files = listing.files()
    added = [file for file in files if file.size and not is_released(file, released)]
    crowds = Counter((file.folder, _suffix(file)) for file in added)
    candidates = [
        file
        for file in added
        if file not in used
        and crowds[file.folder, _suffix(file)] <= 2 * MAX_FIGURES  # More make a data set.
        and (_is_readable_by_people(file) or listing.is_tried(file))
    ]
    if not candidates:
        return [], []
    in_code = _names_in_code([file for file in files if GRADER_FOLDER not in file.folder])
    handout = "".join(_text(file) for file in files[:MAX_CANDIDATES] if file.name == "README.md")
    write_ups, plots = [], []
    for file in candidates:
        if _suffix(file) in PICTURES and f"figures/{file.name}" in handout:
            continue
        if without_copy_mark(file.name) in in_code or _is_plot(file):
            plots.append(file)
        else:
            write_ups.append(file)
    return write_ups, plots


def is_released(file: File, released: Collection[str]) -> bool:
    """A release may lie at any depth in the submission."""
    tails = ("/".join(file.parts[depth:]) for depth in range(len(file.parts)))
    return file.is_reserved(released) or any(tail in released for tail in tails)


def _suffix(file: File) -> str:
    return "." + file.name.rpartition(".")[2].lower()


def _is_readable_by_people(file: File) -> bool:
    name = without_copy_mark(file.name).lower()
    if _PROJECT_FILE.fullmatch(name):
        return False
    kinds = (*DOCUMENTS, *MARKDOWN, *PICTURES)
    return name.endswith(kinds) or bool(_LIKE_A_WRITE_UP.search(name))


def _is_plot(file: File) -> bool:
    """Matplotlib signs the files that it saves, and nobody writes answers in an SVG."""
    if _suffix(file) == ".pdf" and file.size <= MAX_FIGURE_BYTES:
        with suppress(Unreadable):
            content = file.read()
            # LaTeX keeps the signature of a plot that a write-up includes, under /PTEX.
            return b"/Producer (Matplotlib" in content and b"/PTEX" not in content
    return _suffix(file) == ".svg" or b"matplotlib" in file.head.lower()


def _names_in_code(files: Sequence[File]) -> set[str]:
    """Return the last part of every quoted path in the submission's code."""
    names: set[str] = set()
    for file in [file for file in files if _suffix(file) in (".py", ".ipynb")][:MAX_CANDIDATES]:
        text = _text(file)
        with suppress(Unreadable):
            if looks_like_notebook(file.name, text):
                text = "\n".join(cell.source for cell in read_cells(text) if cell.is_code)
            code = (line for line in text.split("\n") if not line.lstrip().startswith("#"))
            names.update(_QUOTED_NAME.findall("\n".join(code)))
    return names


def _text(file: File) -> str:
    try:
        return read_source(file.read())[0]
    except Unreadable:
        return ""
