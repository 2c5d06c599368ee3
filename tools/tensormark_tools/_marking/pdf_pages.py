"""Draw the PDF on standard input, and print its pages as pictures in JSON.

A browser's viewer would run the PDF's scripts. This runs as a program of its own, so that a
damaged or costly file cannot stop the server.
"""

import base64
import io
import json
import sys

import pypdfium2

_MOST_PAGES = 40  # docs/reference/marking.md states this.
_LONGER_SIDE_PIXELS = 1600


def main() -> None:
    document, pictures = pypdfium2.PdfDocument(sys.stdin.buffer.read()), []
    document.init_forms()  # Otherwise what was typed into a form's fields is not drawn.
    for number in range(min(len(document), _MOST_PAGES)):
        page, picture = document[number], io.BytesIO()
        drawn = page.render(scale=_LONGER_SIDE_PIXELS / max(page.get_size()))
        drawn.to_pil().convert("RGB").save(picture, "JPEG", quality=85)
        pictures.append(f"data:image/jpeg;base64,{base64.b64encode(picture.getvalue()).decode()}")
    json.dump({"pictures": pictures, "pages": len(document)}, sys.stdout)


if __name__ == "__main__":
    main()
