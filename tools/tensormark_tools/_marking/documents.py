"""Show a file that a student handed in, as text or as pictures. Neither can run a script."""

from __future__ import annotations

import base64
import json
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

from tensormark._intake.limits import Unreadable
from tensormark._intake.written.documents import Document, as_text, read_document
from tensormark._support.text import decode_text, shorten
from tensormark_tools._classroom.store.answers import as_addresses
from tensormark_tools._course.markdown import render_markdown
from tensormark_tools._output.pages import render_html

_PICTURES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".svg")
_LONGEST_TEXT = 200_000
_PDF_SECONDS = 30


def document_html(name: str, content: bytes) -> str:
    suffix = Path(name.lower()).suffix
    if suffix == ".pdf":
        return _pdf_html(content)
    if suffix in _PICTURES:
        return render_html("document", pictures=as_addresses({suffix: content}).values())
    if b"\0" in content[:1000] and not content.startswith((b"\xff\xfe", b"\xfe\xff")):
        return render_html("document", note="This kind of file cannot be shown here.")
    text = decode_text(content)[0]
    if suffix == ".ipynb":
        with suppress(Unreadable):
            notebook = read_document(name.lower(), text)
            cells = shorten(as_text(notebook.lines), _LONGEST_TEXT)
            return render_markdown(cells, _notebook_figures(notebook))
    return render_html("document", text=shorten(text, _LONGEST_TEXT))


def _notebook_figures(notebook: Document) -> dict[str, str]:
    """A notebook holds an SVG as its text, and any other picture in base64."""
    figures = {}
    for link, (kind, data) in notebook.embedded.items():
        if kind == "image/svg+xml" and "<" in data:
            data = base64.b64encode(data.encode(errors="replace")).decode()
        figures[link] = f"data:{kind};base64,{''.join(data.split())}"
    return figures


def _pdf_html(content: bytes) -> str:
    command = [sys.executable, str(Path(__file__).with_name("pdf_pages.py"))]
    try:
        run = subprocess.run(
            command, input=content, capture_output=True, timeout=_PDF_SECONDS, check=True
        )
    except subprocess.SubprocessError:
        note = "This PDF could not be drawn. It may be damaged, locked or very large."
        return render_html("document", note=note)
    drawn = json.loads(run.stdout)
    pictures, note = drawn["pictures"], ""
    if len(pictures) < drawn["pages"]:
        note = f"These are the first {len(pictures)} of its {drawn['pages']} pages."
    return render_html("document", pictures=pictures, note=note)
