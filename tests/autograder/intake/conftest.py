import itertools
import subprocess
import sys

import pytest

from autograder.intake.samples import WANTED, assignment_of, write_folder
from tensormark._intake.pipeline import take_in


class Taken:
    """An intake, with the files that it staged under its home."""

    def __init__(self, intake, into):
        self.intake, self.into, self.home = intake, into, into / intake.home
        self.said = " ".join(intake.notes)
        self.files = {
            path.relative_to(self.home).as_posix(): path.read_bytes()
            for path in self.home.rglob("*")
            if path.is_file()
        }
        origins = {into / path: origin.name for path, origin in intake.origins.items()}
        self.names = {
            name: origins[self.home / name] for name in self.files if name.endswith(".py")
        }

    def text(self, module="mlp.py"):
        return self.files[module].decode()

    def python(self, expression, module="mlp.py"):
        """Evaluate in a module that a fresh Python has imported from the home folder."""
        path = (self.into / self.intake.modules[module]).relative_to(self.home)
        name = ".".join(path.with_suffix("").parts)
        script = f"import {name} as module; print(eval({expression!r}, vars(module)))"
        command = [sys.executable, "-S", "-B", "-c", script]
        return subprocess.check_output(command, cwd=self.home, text=True).splitlines()[-1]

    def run(self, module="mlp.py"):
        namespace = {"__name__": __name__}
        exec(self.text(module), namespace)
        return namespace


@pytest.fixture
def take(tmp_path):
    """Take in a path, a dict of files as a folder, or bytes as a file called `name`."""
    numbers = itertools.count()

    def take(submission, wanted=WANTED, name="submission.zip", **options):
        work = tmp_path / f"run{next(numbers)}"
        (work / "into").mkdir(parents=True)
        if isinstance(submission, dict):
            submission = write_folder(work / "submission", submission)
        elif isinstance(submission, bytes | str):
            submission = write_folder(work, {name: submission}) / name
        intake = take_in(assignment_of(wanted, **options), submission, work / "into")
        return Taken(intake, work / "into")

    return take
