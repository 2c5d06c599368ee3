"""Who may use the server: a browser on this machine that has the token, and no other site."""

from __future__ import annotations

import base64
import hashlib
import hmac
from urllib.parse import urlsplit

from flask import Flask, Response, abort, request

from tensormark_tools._output.pages import report_script

_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; frame-src 'self'; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'"
)
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": _PAGE_POLICY,
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # The page's address holds the token.
    "X-Content-Type-Options": "nosniff",
}
# The report is shown in a frame, and no script but its own may run there.
_SCRIPT_HASH = base64.b64encode(hashlib.sha256(report_script().encode()).digest()).decode()
_OUTPUT_POLICY = (
    f"default-src 'none'; script-src 'sha256-{_SCRIPT_HASH}'; style-src 'unsafe-inline'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'self'"
)


def guard(app: Flask, token: str) -> None:
    @app.before_request
    def refuse_strangers() -> None:
        # Another site can point a name of its own at 127.0.0.1. Any port will do, for SSH's sake.
        if urlsplit(f"//{request.host}").hostname not in ("127.0.0.1", "localhost"):
            abort(403, "This server answers only to 127.0.0.1 and localhost.")
        is_foreign = request.headers.get("Sec-Fetch-Site") in ("cross-site", "same-site")
        follows_link = request.path == "/" and request.headers.get("Sec-Fetch-Mode") == "navigate"
        if request.origin not in (None, f"http://{request.host}") or (
            is_foreign and not follows_link
        ):
            abort(403, "This server refuses requests from other sites.")
        # The report's links are relative, so its token is in the path.
        given = (request.view_args or {}).get("token") or request.args.get("token", "")
        # The page's scripts and styles are the same for everybody, and hold nothing of a class.
        if request.endpoint != "static" and not hmac.compare_digest(given.encode(), token.encode()):
            abort(403, "Open the address that tensormark mark printed. It changes with each start.")

    @app.after_request
    def restrict(response: Response) -> Response:
        response.headers.update(_HEADERS)
        if request.endpoint in ("figure", "download"):
            # An <img> runs no script. These keep an SVG from being opened as a page that could.
            response.headers["Content-Security-Policy"] = (
                "sandbox; default-src 'none'; style-src 'unsafe-inline'; img-src data:"
            )
            response.headers.setdefault("Content-Disposition", "attachment")
        if request.endpoint == "output":
            response.headers["Content-Security-Policy"] = _OUTPUT_POLICY
        return response
