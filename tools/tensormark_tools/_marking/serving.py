"""Run the marking page's server until it is stopped."""

from __future__ import annotations

import secrets
import signal
import socket
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from werkzeug.serving import WSGIRequestHandler, make_server

from tensormark._support.digests import digest
from tensormark._support.errors import CourseError
from tensormark_tools._marking.app import marking_app
from tensormark_tools._marking.desk import Desk

_HOST = "127.0.0.1"
_PORTS = range(20_000, 30_000)  # Below those that systems hand out for outgoing connections.


class _QuietHandler(WSGIRequestHandler):
    def log(self, type: str, message: str, *args: Any) -> None:
        """Addresses hold the token, so they stay out of logs."""


def serve_marking(
    folder: Path, marker: str, port: int | None, announce: Callable[[str], None]
) -> str:
    """Serve until Ctrl-C or SIGTERM. Then bring the grades up to date, and say what is left."""
    desk = Desk(folder, marker.encode(errors="replace").decode())
    token = secrets.token_urlsafe(24)
    with _listen(folder, port) as listener:
        port = listener.getsockname()[1]
        app = marking_app(desk, token)
        server = make_server(
            _HOST, port, app, threaded=True, request_handler=_QuietHandler, fd=listener.fileno()
        )
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with desk.totals.running():
            with suppress(KeyboardInterrupt):
                announce(f"http://{_HOST}:{port}/?token={token}")
                server.serve_forever()
            summary = desk.summary()
    return f"{summary}\nThe grades in {folder} are up to date.".lstrip()


def _listen(folder: Path, port: int | None) -> socket.socket:
    if port is None:
        # A browser keeps unsaved changes by port, so after a crash the same one finds them again.
        usual = _PORTS[int(digest([str(folder.resolve())]), 16) % len(_PORTS)]
        with suppress(OSError):
            return socket.create_server((_HOST, usual))
    try:
        return socket.create_server((_HOST, port or 0))
    except OSError as error:
        raise CourseError(
            f"Port {port} cannot be used: {error.strerror}. Choose another."
        ) from None
