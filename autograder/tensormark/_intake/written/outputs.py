"""The outputs of a notebook's cell, as Markdown."""

import json
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any, NamedTuple

from tensormark._support.digests import digest
from tensormark._support.text import printable, shorten

Embedded = dict[str, tuple[str, str]]  # Each image's type and stored text, by its link.

MAX_PRINTED = 10_000
_IMAGE_TYPES = ("image/svg+xml", "image/png", "image/jpeg", "image/gif", "image/webp")
# Format 3 keeps these beside the output's other keys, under short names.
_SHORT_TYPES = {
    "html": "text/html",
    "jpeg": "image/jpeg",
    "latex": "text/latex",
    "png": "image/png",
    "svg": "image/svg+xml",
    "text": "text/plain",
}
_COLAB_HINT = "application/vnd.google.colaboratory.intrinsic+json"  # It draws nothing.
_NOT_TEXT = re.compile(
    r"<(script|style|svg|button)\b.*?(?:</\1\s*>|\Z)|<!--.*?(?:-->|\Z)", re.DOTALL | re.IGNORECASE
)
_TAG_BUT_IMAGE = re.compile(r"<(?!img)[^<>]*>", re.IGNORECASE)
_ACTIVE = re.compile(r"<(?:script|svg|iframe|video|audio|canvas|object|embed)\b", re.IGNORECASE)
_STYLER_RULE = re.compile(r"#T_\w+ *[{,]")


class CellOutput(NamedTuple):
    markdown: str
    is_result: bool = False  # A plot or prose can be an answer by itself, and a log cannot.
    unshown: str = ""  # The hash of the whole output, if `markdown` lacks some of it.


def read_outputs(stored: Any, embedded: Embedded) -> Iterator[CellOutput]:
    """Images are added to `embedded`."""
    outputs = map(as_table, stored if isinstance(stored, list) else ())
    for kind, run in groupby(outputs, lambda output: output.get("output_type")):
        if kind == "stream":  # A log is stored in many pieces.
            yield _printed("".join(_joined(output.get("text")) for output in run))
        elif kind in ("error", "pyerr"):
            yield from (_printed(f"{one.get('ename')}: {one.get('evalue')}") for one in run)
        else:
            for output in run:
                short = {full: output[key] for key, full in _SHORT_TYPES.items() if key in output}
                yield _displayed(as_table(output.get("data")) or short, embedded)


def _displayed(bundle: dict[str, Any], embedded: Embedded) -> CellOutput:
    """Take the first format that can be drawn without a script, in Jupyter's order."""
    page = _joined(bundle.get("text/html"))
    if shown := _html(page):
        return shown
    for kind in "text/markdown", "text/latex":
        if text := _joined(bundle.get(kind)).strip():
            return CellOutput(text, is_result=True)
    if link := embed(bundle, embedded):
        return CellOutput(f"![]({link})", is_result=True)
    plain = _printed(_joined(bundle.get("text/plain")))
    others = sorted(bundle.keys() - {"text/plain", "text/html", _COLAB_HINT})
    if _ACTIVE.search(page):
        others.append("text/html")
    if not others:
        return plain
    name = f"*[An output that cannot be drawn here: `{printable(others[0])[:80]}`]*"
    is_progress_bar = "widget-view" in others[0] and "%|" in plain.markdown
    whole = _hash(json.dumps(bundle, sort_keys=True))
    return CellOutput(f"{name}\n\n{plain.markdown}".strip(), not is_progress_bar, whole)


def _html(page: str) -> CellOutput | None:
    """Return None if nothing is left without scripts. The rest is sanitised when it is shown."""
    static = _NOT_TEXT.sub("", page)
    if not _TAG_BUT_IMAGE.sub("", static).strip():
        return None
    # Markdown ends a block of HTML at a blank line.
    lines = [line for line in static.split("\n") if line.strip()]
    block = "\n".join(["<div>", *lines, "</div>"])
    # The only scripts beside a data frame are those of Colab's buttons.
    is_active = bool(_ACTIVE.search(page)) and "dataframe" not in static
    if is_active or _STYLER_RULE.search(page):
        remark = "*[The colours and scripts of this output are left out.]*"
        return CellOutput(f"{block}\n\n{remark}", is_active or "<img" in block, _hash(page))
    return CellOutput(block, "<img" in block)


def _printed(text: str) -> CellOutput:
    # A progress bar draws over its line after a carriage return.
    lines = (line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n"))
    text = printable("\n".join(lines).replace("\b", "")).rstrip().lstrip("\n")
    unshown = _hash(text) if len(text) > MAX_PRINTED else ""
    return CellOutput(fenced(shorten(text, MAX_PRINTED)), unshown=unshown)


def fenced(text: str, language: str = "") -> str:
    """Return a code block whose fence is longer than any in the text, or "" for no text."""
    fence = "`" + max(re.findall("`{3,}", text), key=len, default="``")
    return f"{fence}{language}\n{text}\n{fence}" if text.strip() else ""


def embed(bundle: dict[str, Any], embedded: Embedded) -> str:
    """Keep the bundle's image, and return the link to it, or "" if it has none."""
    if not (kind := next((kind for kind in _IMAGE_TYPES if kind in bundle), "")):
        return ""
    link = f"embedded:{len(embedded)}"
    embedded[link] = kind, _joined(bundle[kind])
    return link


def as_table(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def _joined(value: Any) -> str:
    parts = value if isinstance(value, list) else [value or ""]
    return "".join(part if isinstance(part, str) else json.dumps(part) for part in parts)


def _hash(text: str) -> str:
    return digest([text.encode(errors="replace")])
