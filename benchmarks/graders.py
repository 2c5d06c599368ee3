"""How each tool grades the workload: by its fastest documented route that needs no Docker.

Setting up an assignment is not timed, for any tool. The others run with one torch thread in each
of `jobs` processes, as tensormark does, and only tensormark is made to write feedback pages.
"""

from __future__ import annotations

import json
import os
import shutil
import sqlite3
import sys
import time
from abc import ABC, abstractmethod
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import Any

from workload import (
    NAME,
    TENSORMARK,
    Submission,
    Workload,
    assertions,
    build_course,
    reference,
    run,
    write,
    write_class,
)

Command = tuple[list[str | Path], Path]  # With the folder to run it in.


class Tool(ABC):
    # Jupyter picks a kernel's ports before it binds them, so kernels that start together can
    # collide. A tool that uses kernels gets another try, and the failed one's time does not count.
    tries = 1

    def __init__(self, workload: Workload, home: Path, peers: Path, jobs: int) -> None:
        self.workload, self.home, self.jobs = workload, home, jobs
        self.scripts = peers / ("Scripts" if os.name == "nt" else "bin")
        self.env: dict[str, str] | None = {
            **os.environ,
            "PATH": f"{self.scripts}{os.pathsep}{os.environ['PATH']}",
            **dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1"),
            **dict.fromkeys(("IPYTHONDIR", "JUPYTER_DATA_DIR"), str(home / "jupyter")),
        }
        home.mkdir()
        self.set_up()

    def measure(self, submissions: list[Submission]) -> tuple[float, dict[str, float]]:
        """Grade in a new folder. Return the seconds from start to exit, and the scores."""
        for _ in range(self.tries - 1):
            try:
                return self._measure_once(submissions)
            except SystemExit as failure:
                print(f"{failure}\nTrying {type(self).__name__} again.", file=sys.stderr)
        return self._measure_once(submissions)

    def _measure_once(self, submissions: list[Submission]) -> tuple[float, dict[str, float]]:
        folder = self.home / "run"
        commands = self.lay_out(submissions, folder)
        try:
            start = time.perf_counter()
            with ThreadPoolExecutor(self.jobs) as pool:
                list(pool.map(lambda command: run(command[0], command[1], self.env), commands))
            return time.perf_counter() - start, self.scores(folder)
        finally:
            shutil.rmtree(folder)

    def shares(self, submissions: list[Submission]) -> list[list[Submission]]:
        return [submissions[at :: self.jobs] for at in range(min(self.jobs, len(submissions)))]

    @abstractmethod
    def set_up(self) -> None: ...

    @abstractmethod
    def lay_out(self, submissions: list[Submission], folder: Path) -> list[Command]: ...

    def scores(self, folder: Path) -> dict[str, float]:
        return {id_: results["score"] for id_, results in _results(folder).items()}


class Tensormark(Tool):
    def set_up(self) -> None:
        self.env = None
        build_course(self.workload, self.home)

    def lay_out(self, submissions: list[Submission], folder: Path) -> list[Command]:
        download = write_class(submissions, folder / "download")
        arguments: list[str | Path]
        if len(submissions) == 1:
            own = download / submissions[0].id
            arguments = ["grade", NAME, own, "--json", own / "results.json"]
        else:
            arguments = ["grade-class", NAME, download, "--out", folder / "out"]
            arguments += ["--jobs", str(self.jobs)]
        return [([*TENSORMARK, *arguments], self.home)]

    def scores(self, folder: Path) -> dict[str, float]:
        self.guards = {", ".join(one["extra_data"]["guards"]) for one in _results(folder).values()}
        return super().scores(folder)


class GradescopeUtils(Tool):
    """unittest with JSONTestRunner, in a process for each submission, as on Gradescope."""

    def set_up(self) -> None:
        tests = "".join(
            f"    @weight(1)\n    def test_{name}(self):\n        {statement}\n\n"
            for name, statement in assertions(self.workload, "work.").items()
        )
        write(
            self.home / "run_tests.py",
            f"import sys\nimport unittest\n{self.workload.imports}"
            "from gradescope_utils.autograder_utils.decorators import weight\n"
            "from gradescope_utils.autograder_utils.json_test_runner import JSONTestRunner\n"
            "sys.path.insert(0, '.')\nimport work\n\n"
            f"class Tests(unittest.TestCase):\n{tests}"
            "with open('results.json', 'w') as stream:\n"
            "    suite = unittest.defaultTestLoader.loadTestsFromTestCase(Tests)\n"
            "    JSONTestRunner(stream=stream).run(suite)\n",
        )

    def lay_out(self, submissions: list[Submission], folder: Path) -> list[Command]:
        write_class(submissions, folder)
        command: list[str | Path] = [self.scripts / "python", self.home / "run_tests.py"]
        return [(command, folder / submission.id) for submission in submissions]


class Floor(GradescopeUtils):
    """gradescope-utils behind a warm fork: no isolation, and state shared by a student's tests."""

    _DRIVER = (
        "import gc, os, sys, unittest\n{imports}"
        "from gradescope_utils.autograder_utils import decorators, json_test_runner\n"
        "tests = compile(open(sys.argv[1]).read(), 'tests', 'exec')\n"
        "gc.freeze()\n"
        "for folder in sys.argv[2:]:\n"
        "    if os.fork() == 0:\n"
        "        os.chdir(folder)\n"
        "        exec(tests, dict(__name__='tests'))\n"
        "        os._exit(0)\n"
        "    os.wait()\n"
    )

    def lay_out(self, submissions: list[Submission], folder: Path) -> list[Command]:
        write_class(submissions, folder)
        imports = self.workload.imports
        if "torch.optim" in self.workload.preload:  # The first optimiser imports much more.
            imports += "torch.optim.SGD([torch.zeros(1, requires_grad=True)]).step()\n"
        start: list[str | Path] = [
            self.scripts / "python",
            "-c",
            self._DRIVER.format(imports=imports),
        ]
        return [
            ([*start, self.home / "run_tests.py", *(folder / one.id for one in share)], folder)
            for share in self.shares(submissions)
        ]


class Otter(Tool):
    """otter.api.grade_submission, which is `otter run` without importing Otter for each student."""

    tries = 3
    _DRIVER = (
        "import json, os, sys\nfrom otter.api import grade_submission\n"
        "for folder in sys.argv[2:]:\n"
        "    graded = grade_submission(os.path.join(folder, 'work.py'), sys.argv[1], quiet=True)\n"
        "    with open(os.path.join(folder, 'results.json'), 'w') as stream:\n"
        "        json.dump({'score': graded.total}, stream)\n"
    )

    def set_up(self) -> None:
        given = "np, torch" if self.workload.preload else "np"
        for name, statement in assertions(self.workload, "").items():
            write(
                self.home / "tests" / f"{name}.py",
                f"from otter.test_files import test_case\n\nOK_FORMAT = False\nname = {name!r}\n\n"
                f"@test_case(points=1)\ndef test_values({given}, {name}):\n    {statement}\n",
            )
        run([self.scripts / "otter", "generate"], self.home, self.env)

    def lay_out(self, submissions: list[Submission], folder: Path) -> list[Command]:
        write_class(submissions, folder)
        python, autograder = self.scripts / "python", self.home / "autograder.zip"
        return [
            ([python, "-c", self._DRIVER, autograder, *(folder / one.id for one in share)], folder)
            for share in self.shares(submissions)
        ]


class Nbgrader(Tool):
    """`nbgrader autograde` is serial, so each job gets its own course and part of the class."""

    tries = 3

    def set_up(self) -> None:
        self.course = self.home / "course"
        cells = [_cell("work", reference(self.workload).replace("# ", "### "), solution=True)]
        for name, statement in assertions(self.workload, "").items():
            cells.append(_cell(name, statement, grade=True, locked=True, points=1))
        kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
        notebook = {"nbformat": 4, "nbformat_minor": 4, "metadata": {"kernelspec": kernel}}
        write(self.course / "source" / NAME / "work.ipynb", json.dumps(notebook | {"cells": cells}))
        write(self.course / "nbgrader_config.py", "c.CourseDirectory.course_id = 'course'\n")
        run([self.scripts / "nbgrader", "generate_assignment", NAME], self.course, self.env)

    def lay_out(self, submissions: list[Submission], folder: Path) -> list[Command]:
        released = json.loads((self.course / "release" / NAME / "work.ipynb").read_bytes())
        commands: list[Command] = []
        for number, share in enumerate(self.shares(submissions)):
            course = shutil.copytree(self.course, folder / str(number))
            for submission in share:
                released["cells"][0]["source"] = submission.source
                path = course / "submitted" / submission.id / NAME / "work.ipynb"
                write(path, json.dumps(released))
            commands.append(([self.scripts / "nbgrader", "autograde", NAME], course))
        return commands

    def scores(self, folder: Path) -> dict[str, float]:
        query = (
            "SELECT a.student_id, SUM(g.auto_score) FROM grade g"
            " JOIN submitted_notebook n ON g.notebook_id = n.id"
            " JOIN submitted_assignment a ON n.assignment_id = a.id GROUP BY a.student_id"
        )
        scores: dict[str, float] = {}
        for path in folder.glob("*/gradebook.db"):
            with closing(sqlite3.connect(path)) as database:
                scores |= dict(database.execute(query).fetchall())
        return scores


TOOLS: dict[str, type[Tool]] = {
    "tensormark": Tensormark,
    "otter": Otter,
    "nbgrader": Nbgrader,
    "gradescope-utils": GradescopeUtils,
    "floor": Floor,
}


def _results(folder: Path) -> dict[str, dict[str, Any]]:
    return {
        path.parent.name: json.loads(path.read_bytes()) for path in folder.rglob("results.json")
    }


def _cell(name: str, source: str, **marks: object) -> dict[str, Any]:
    defaults = dict.fromkeys(("grade", "solution", "locked", "task"), False)
    metadata = {"nbgrader": {**defaults, "grade_id": name, "schema_version": 3, **marks}}
    empty: dict[str, Any] = {"outputs": [], "execution_count": None}
    return {"cell_type": "code", "source": source, "metadata": metadata, **empty}
