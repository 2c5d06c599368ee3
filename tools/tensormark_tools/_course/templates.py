"""Fill in the templates that releases and new courses are made from."""

from __future__ import annotations

import jinja2

from tensormark_tools._course.layout import TOOLS_FOLDER, files_under, read_text

Files = dict[str, bytes]


def render(folder: str, **values: object) -> Files:
    """Fill in each template of a folder under templates/."""
    top = TOOLS_FOLDER / "templates" / folder
    environment = jinja2.Environment(
        keep_trailing_newline=True, trim_blocks=True, undefined=jinja2.StrictUndefined
    )
    return {
        path.relative_to(top).as_posix().removesuffix(".jinja"): (
            environment.from_string(read_text(path)).render(values).encode()
        )
        for path in files_under(top)
    }
