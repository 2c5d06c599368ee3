"""What a release's first notebook cell calls. Only the standard library is sure to be there."""

from __future__ import annotations

import importlib
import os
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from tensormark._model.shipment import stamp_of
from tensormark._student.update import update_from_nearby
from tensormark._support.requirements import installed_version

# An assignment may ask for these so that students can open its notebook, which they have by now.
_JUPYTER = ("ipykernel", "ipython", "jupyter", "jupyterlab", "nbclassic", "notebook")


def set_up(folder: Path, notebook: str = "") -> Callable[..., None]:
    """Enter an unpacked release, update it, install what it lacks, and return `check`."""
    if changes := update_from_nearby(folder):
        print(*changes, sep="\n")
        for module in [name for name in sys.modules if name.partition(".")[0] == "tensormark"]:
            del sys.modules[module]  # The new release has its own.
        importlib.invalidate_caches()
        return importlib.import_module(__name__).set_up(folder, notebook)  # type: ignore[no-any-return]
    os.chdir(folder)
    if str(folder) not in sys.path:
        sys.path.insert(0, str(folder))
    requirements = (folder / "requirements.txt").read_text("utf-8").splitlines()
    # Never what is there already: replacing Colab's numpy or torch would need a restart.
    if missing := [line for line in requirements if _is_missing(line)]:
        print(f"Installing {', '.join(missing)} ...", flush=True)
        command = [sys.executable, "-m", "pip", "install", "--quiet", *missing]
        result = subprocess.run(command, capture_output=True, text=True, errors="replace")
        if result.returncode:
            raise SystemExit(f"pip could not install them:\n{result.stderr[-2000:]}")
        importlib.invalidate_caches()

    from tensormark._student.live import Checker

    checker = Checker(folder, notebook)
    print(stamp_of(checker.key.release))
    print(f"Ready, in {folder}. check() runs the public tests; check(problem) those of one:")
    print(", ".join(f'"{problem.id}"' for problem in checker.assignment.problems))
    return checker.check


def _is_missing(requirement: str) -> bool:
    name = re.match(r"\w[\w.-]*", requirement)
    return name is not None and name[0].lower() not in _JUPYTER and not installed_version(name[0])
