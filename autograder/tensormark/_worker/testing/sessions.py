"""Open a pytest session that no settings file and no installed plugin affects."""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

import pytest
from _pytest.config import _prepareconfig

_UNUSED_PLUGINS = ("doctest", "faulthandler", "junitxml", "pastebin")


def common_options(scratch: Path) -> list[str]:
    """Return pytest's options for the folder tests/ in the working folder."""
    top = "tests" if os.path.isdir("tests") else "."  # Written questions alone need no tests.
    (scratch / "pytest.ini").write_bytes(b"")
    options = ["-c", str(scratch / "pytest.ini"), f"--basetemp={scratch / 'tmp'}"]
    return [*options, "--rootdir=.", f"--confcutdir={top}", "--capture=no", "--tb=short"]


def open_session(scratch: Path, arguments: list[str], plugin: object) -> pytest.Session:
    """Take the first steps of `pytest.main`, which would not return until the session ended."""
    os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    options = [*common_options(scratch), "--color=no"]
    options += [f"-pno:{name}" for name in _UNUSED_PLUGINS]
    # pytest goes on reporting to the stream that it finds now.
    with contextlib.redirect_stdout(open(os.devnull, "w")):
        config = _prepareconfig([*options, *arguments], [plugin])
        config._do_configure()
    session = pytest.Session.from_config(config)
    config.hook.pytest_sessionstart(session=session)
    return session
