"""What students bring by accident. It is skipped in silence, without being read or counted."""

from collections.abc import Collection

_JUNK = frozenset(
    {
        "__macosx",
        "__pycache__",
        "__pypackages__",
        "node_modules",
        "site-packages",
        "dist-packages",
        "pyvenv.cfg",
        "thumbs.db",
        "desktop.ini",
        # A reference solution is graded like a submission; its variants are not part of it.
        "alternatives",
        "mistakes",
    }
)
_JUNK_SUFFIXES = ("~", ".pyc", ".pyo", ".swp", ".egg-info", ".dist-info", ":zone.identifier")
_ENVIRONMENT_NAMES = frozenset({"venv", "env", "virtualenv"})
_ENVIRONMENT_PARTS = frozenset({"bin", "scripts", "lib", "lib64", "include", "share", "etc", "man"})

TELLING_NAMES = frozenset({"pyvenv.cfg", "conda-meta"})


def is_junk(name: str, folder_name: str, siblings: Collection[str]) -> bool:
    """Judge one file or folder. `siblings` need hold only the neighbours in `TELLING_NAMES`."""
    name = name.lower()
    if name.startswith(".") or name in _JUNK or name.endswith(_JUNK_SUFFIXES):
        return True
    if "conda-meta" in siblings:
        return True
    # Skip only the environment's own folders, since `python -m venv .` puts them beside the work.
    in_environment = "pyvenv.cfg" in siblings or folder_name.lower() in _ENVIRONMENT_NAMES
    return in_environment and name in _ENVIRONMENT_PARTS
