"""The benchmarks' assignments: functions with one test each, and classes that hand them in."""

from __future__ import annotations

import os
import random
import subprocess
import sys
import textwrap
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

NAME = "bench"
TENSORMARK = [sys.executable, "-c", "from tensormark_tools._cli import main; main()"]
RTOL, ATOL = 1e-6, 1e-9
_BUG_RATE = 0.2
# pip compiles what it installs, but not an editable install, which would be compiled in every run.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


@dataclass(frozen=True)
class Task:
    name: str
    shapes: Mapping[str, tuple[int, ...]]  # Of its arguments.
    body: str
    bug: tuple[str, str]  # A replacement in the body that fails the test.
    uses_torch: bool = False

    def definition(self, body: str) -> str:
        return f"def {self.name}({', '.join(self.shapes)}):\n{textwrap.indent(body, '    ')}\n"

    @property
    def inputs(self) -> list[Any]:
        rng = np.random.RandomState(sum(self.name.encode()))
        return [rng.normal(size=shape).round(3).tolist() for shape in self.shapes.values()]

    def call(self, prefix: str, arguments: list[str]) -> str:
        """Return an expression that calls the function on lists, and gives an array."""
        wrap = "torch.tensor({}, dtype=torch.float64)" if self.uses_torch else "np.array({})"
        call = f"{prefix}{self.name}({', '.join(map(wrap.format, arguments))})"
        return f"{call}.detach().numpy()" if self.uses_torch else call


_BATCH = (4, 5)
_X, _XY = {"x": _BATCH}, {"x": _BATCH, "y": _BATCH}
_LAYER = {"x": _BATCH, "w": (5, 3), "b": (3,)}
_SMALL = [
    Task("relu", _X, "return np.maximum(x, 0.0)", ("maximum", "minimum")),
    Task("sigmoid", _X, "return 1 / (1 + np.exp(-x))", ("-x", "x")),
    Task(
        "softmax",
        _X,
        "e = np.exp(x - x.max(axis=1, keepdims=True))\nreturn e / e.sum(axis=1, keepdims=True)",
        ("sum(axis=1", "sum(axis=0"),
    ),
    Task("squared_error", _XY, "return np.mean((x - y) ** 2)", ("mean", "sum")),
    Task("error_gradient", _XY, "return 2 * (x - y) / x.size", ("2 * ", "")),
    Task("affine", _LAYER, "return np.matmul(x, w) + b", (" + b", "")),
    Task("hidden_layer", _LAYER, "return torch.tanh(x @ w + b)", ("tanh", "sigmoid"), True),
    Task("log_probabilities", _X, "return torch.log_softmax(x, dim=1)", ("dim=1", "dim=0"), True),
    Task(
        "cross_entropy",
        _XY,
        "return torch.nn.functional.cross_entropy(x, y.argmax(dim=1))",
        ("argmax", "argmin"),
        True,
    ),
    Task(
        "weight_gradient",
        _LAYER,
        "w.requires_grad_()\ntorch.tanh(x @ w + b).square().mean().backward()\nreturn w.grad",
        ("mean", "sum"),
        True,
    ),
    Task(
        "linear_module",
        _LAYER,
        "layer = torch.nn.Linear(*w.shape, dtype=w.dtype)\n"
        "layer.load_state_dict({'weight': w.T, 'bias': b})\nreturn layer(x)",
        ("'bias': b", "'bias': -b"),
        True,
    ),
    Task(
        "descend",
        _XY,
        "for _ in range(10):\n"
        "    (slope,) = torch.autograd.grad((x.requires_grad_() - y).square().sum(), x)\n"
        "    x = x.detach() - 0.1 * slope\nreturn x",
        ("- 0.1", "+ 0.1"),
        True,
    ),
]


_TRAIN = Task(
    "train",
    {"x": (64, 8), "y": (64, 4)},
    "torch.manual_seed(0)\n"
    "layers = torch.nn.Linear(8, 64), torch.nn.Tanh(), torch.nn.Linear(64, 4)\n"
    "model = torch.nn.Sequential(*layers).double()\n"
    "optimizer = torch.optim.SGD(model.parameters(), lr=0.1)\n"
    "for _ in range(2000):\n"
    "    optimizer.zero_grad()\n"
    "    loss = torch.nn.functional.cross_entropy(model(x), y.argmax(dim=1))\n"
    "    loss.backward()\n"
    "    optimizer.step()\n"
    "return loss",
    ("lr=0.1", "lr=0.01"),
    True,
)


@dataclass(frozen=True)
class Workload:
    tasks: list[Task]
    preload: list[str]

    @property
    def imports(self) -> str:
        return "import numpy as np\nimport torch\n" if self.preload else "import numpy as np\n"


WORKLOADS = {
    "mixed": Workload(_SMALL, ["torch"]),
    "numpy": Workload([task for task in _SMALL if not task.uses_torch], []),
    "training": Workload([*_SMALL, _TRAIN], ["torch", "torch.optim"]),
}


@dataclass(frozen=True)
class Submission:
    id: str
    source: str
    score: float  # One point for each function without its bug.


def make_class(workload: Workload, size: int) -> list[Submission]:
    """Make submissions with random bugs. No two files are the same."""
    submissions = []
    for number in range(size):
        rng, id_ = random.Random(number), f"s{number:04}"
        wrong = [task for task in workload.tasks if rng.random() < _BUG_RATE]
        bodies = (
            t.definition(t.body.replace(*t.bug) if t in wrong else t.body) for t in workload.tasks
        )
        source = "\n\n".join([f"{workload.imports}\nAUTHOR = {id_!r}\n", *bodies])
        submissions.append(Submission(id_, source, len(workload.tasks) - len(wrong)))
    return submissions


def write_class(submissions: list[Submission], folder: Path) -> Path:
    for submission in submissions:
        write(folder / submission.id / "work.py", submission.source)
    return folder


def reference(workload: Workload) -> str:
    marked = (
        task.definition(f"# BEGIN SOLUTION\n{task.body}\n# END SOLUTION") for task in workload.tasks
    )
    return "\n\n".join([workload.imports, *marked])


def assertions(workload: Workload, prefix: str) -> dict[str, str]:
    """Return each test as one statement, with the reference's value in it, for the other tools."""
    namespace: dict[str, Any] = {}
    exec(reference(workload), namespace)
    statements = {}
    for task in workload.tasks:
        arguments = [repr(value) for value in task.inputs]
        expected = eval(task.call("", arguments), namespace).tolist()
        call = task.call(prefix, arguments)
        statements[task.name] = f"np.testing.assert_allclose({call}, {expected}, {RTOL}, {ATOL})"
    return statements


def build_course(workload: Workload, course: Path) -> Path:
    """Write the assignment for tensormark, and record its key."""
    config = 'format = 1\ntitle = "Benchmark"\nfiles = ["work.py"]\n'
    config += f"requirements = {workload.preload[:1]}\npreload = {workload.preload}\n"
    adapters = f"{workload.imports}import work\n"
    tests = "from gradescope_utils.autograder_utils.decorators import tags\n"
    for task in workload.tasks:
        config += f'\n[[problems]]\nid = "{task.name}"\ntitle = "{task.name}"\npoints = 1\n'
        config += f'covers = ["work.{task.name}"]\n'
        adapters += "\n\n" + task.definition(f"return {task.call('work.', list(task.shapes))}")
        tests += (
            f'\n\n@tags("{task.name}")\ndef test_{task.name}(student, expect):\n'
            f'    """{task.name} gives the right values."""\n'
            f"    actual = student.adapters.{task.name}(*{task.inputs})\n"
            f"    expect.like_reference(actual, rtol={RTOL}, atol={ATOL})\n"
        )
    folder = course / "assignments" / NAME
    write(folder / "assignment.toml", config)
    write(folder / "README.md", "Fill in work.py.\n")
    write(folder / "adapters.py", adapters)
    write(folder / "tests" / "test_work.py", tests)
    write(course / "solutions" / NAME / "work.py", reference(workload))
    run([*TENSORMARK, "build", NAME], course)
    return course


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def run(command: list[str | Path], cwd: Path, env: dict[str, str] | None = None) -> None:
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    if done.returncode:
        shown = " ".join(map(str, command))[:300]
        raise SystemExit(f"{shown} failed:\n{done.stdout[-2000:]}{done.stderr[-4000:]}")
