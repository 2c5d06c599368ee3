"""A course with the small assignment that `tensormark new` writes, and made-up work for it."""

import csv
import shutil
import zipfile
from dataclasses import dataclass
from pathlib import Path

import pytest
from click.testing import CliRunner

from tensormark_tools._classroom.store.locking import open_class
from tensormark_tools._classroom.store.marks.changes import MarkChange
from tensormark_tools._classroom.store.marks.journal import Journal
from tensormark_tools._cli import main
from tensormark_tools._course.layout import Layout
from tensormark_tools._course.scaffold import new_assignment
from tensormark_tools._runs.keys import load_current


@dataclass
class Course:
    folder: Path

    def __post_init__(self):
        self.right = (self.folder / "solutions/hw/losses.py").read_text()
        self.summed = self.right.replace("np.mean", "np.sum")  # The recorded mistake.
        self.halved = self.right.replace("return 2 * ", "return ")  # One that has no name.

    def invoke(self, *arguments):
        arguments = ["--course", self.folder, *arguments]
        return CliRunner().invoke(main, [*map(str, arguments)], catch_exceptions=False)

    def grade_class(self, download, out, *options):
        """Return what was printed, and require success."""
        result = self.invoke("grade-class", "hw", download, "--out", out, *options)
        assert result.exit_code == 0, result.output
        return result.output

    def refusal(self, download, out, *options):
        result = self.invoke("grade-class", "hw", download, "--out", out, *options)
        assert result.exit_code == 2, result.output
        return result.output

    def copy(self, folder):
        return Course(Path(shutil.copytree(self.folder, folder)))

    @staticmethod
    def grades(out):
        with (out / "grades.csv").open(encoding="utf-8-sig", newline="") as stream:
            return {row["id"]: row for row in csv.DictReader(stream)}

    def scores(self, out):
        return {id_: row["score"] for id_, row in self.grades(out).items()}


@pytest.fixture(scope="session")
def class_course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    for part in ("assignments", "solutions"):
        (folder / part).mkdir()
    new_assignment(folder, "hw")
    load_current(Layout(folder, "hw"))
    return Course(folder)


@pytest.fixture(scope="session")
def decide():
    def change(out, key, value):
        """Set a mark as the marking page does, and return the value that it had."""
        folder, changes = open_class(out), Journal(out).read()
        question_now = folder.terms.renamed.get(key[1], key[1])
        seen = folder.marks(changes).latest.get((key[0], question_now, *key[2:]), [])
        if value and key[0] in ("override", "manual"):
            student = next(one for one in folder.download.students if one.id == key[1])
            value = {"code": folder.record(student).work} | value
        id_, replaces = f"c{len(changes):04}", [one.id for one in seen]
        new = [MarkChange(id=id_, marker="ta", time=id_, key=key, value=value, replaces=replaces)]
        Journal(out).append(
            new + folder.marks(changes + new).missing_starts(folder.terms.questions)
        )
        return seen[-1].value.model_dump() if seen and seen[-1].value else None

    return change


@pytest.fixture(scope="session")
def write_zip():
    def write(path, files):
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, content in files.items():
                archive.writestr(name, content)
        return path

    return write
