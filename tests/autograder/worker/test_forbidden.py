"""A problem's `forbidden` names, under any alias."""

import pytest

from helpers import bench, edit, feedback, tensormark, write_files

SOLUTION = """
    import numpy as np


    def squash(x):
        # BEGIN SOLUTION
        return 1 - 2 / (np.exp(2 * x) + 1)
        # END SOLUTION


    def free(x):
        # BEGIN SOLUTION
        return np.tanh(x)
        # END SOLUTION


    class Tally:
        def __init__(self, words):
            # BEGIN SOLUTION
            self.words = words
            # END SOLUTION

        def total(self):
            # BEGIN SOLUTION
            return len(self.words)
            # END SOLUTION
"""
TESTS = """
    from gradescope_utils.autograder_utils.decorators import tags

    @tags("squash")
    def test_squash(student, expect):
        expect.close(student.work.squash(0.5), student.work.free(0.5))
        expect.close(student.work.squash(0.5), student.adapters.oracle(0.5))

    @tags("squash")
    def test_zero(student, expect):
        expect.close(student.work.squash(0), 0)

    @tags("free")
    def test_free(student, expect):
        expect.like_reference(student.work.free(0.5))

    @tags("tally")
    def test_tally(student, expect):
        expect.close(student.adapters.total("abb"), 3)
"""
ADAPTERS = """
    import collections, numpy, work
    def oracle(x): return numpy.tanh(x)
    def total(words): return min(work.Tally(words).total(), collections.Counter(words).total())
"""
CONFIG = """
    format = 1
    title = "Bans"
    files = ["work.py"]
    [[problems]]
    id = "squash"
    title = "Squash"
    points = 2
    covers = ["work.squash"]
    forbidden = ["numpy.tanh", "math.tanh", "statistics.mean"]
    [[problems]]
    id = "free"
    title = "Free"
    points = 1
    covers = ["work.free"]
    [[problems]]
    id = "tally"
    title = "Tally"
    points = 1
    covers = ["work.Tally"]
    forbidden = ["collections.Counter"]
"""
RIGHT = "return 1 - 2 / (np.exp(2 * x) + 1)"
USES = {
    "plain": "def squash(x): return np.tanh(x)",
    "alias": "from numpy import tanh as t\ndef squash(x): return t(x)",
    "other module": "from numpy._core.umath import tanh\ndef squash(x): return tanh(x)",
    "by name": "def squash(x): return getattr(__import__('math'), 'ta' + 'nh')(x)",
    "helper": "def squash(x): return free(x)",
    "swallowed": f"def squash(x):\n    try: np.tanh('a')\n    except: pass\n    {RIGHT}",
    "some inputs": "def squash(x): return x and np.tanh(x)",
    "passed on": "def squash(x): return next(map(np.tanh, [x]))",
    "renamed": "squash = np.tanh",
    "partial": "import functools\nsquash = functools.partial(np.tanh)",
}
CLASS_USES = {
    "renamed": "from collections import Counter as Tally",
    "subclass": "import collections\nclass Tally(collections.Counter): pass",
    "held": "import collections as c\nTally.total = lambda self: c.Counter(self.words).total()",
    "earlier": "import collections as c\nC = c.Counter('abb')\nTally.total = lambda _: C.total()",
}


def write_course(folder):
    files = {"assignment.toml": CONFIG, "README.md": "", "adapters.py": ADAPTERS}
    write_files(folder / "assignments/bans", files | {"tests/test_work.py": TESTS})
    return write_files(folder, {"solutions/bans/work.py": SOLUTION})


@pytest.fixture(scope="module", params=["fork", "portable"])
def bans(request, tmp_path_factory):
    course = write_course(tmp_path_factory.mktemp("course"))
    with bench("bans", course, route=request.param) as opened:
        yield opened


def scores(bans, addition):
    report = bans.grade({"work.py": f"{bans.reference['work.py']}\n{addition}\n"})
    return [problem.score for problem in report.problems], feedback(report)


@pytest.mark.parametrize("use", USES)
def test_a_use_fails_its_whole_problem_and_no_other(bans, use):
    earned, message = scores(bans, USES[use])
    assert earned == [0, 1, 1]
    assert f"This problem forbids {'math' if use == 'by name' else 'numpy'}.tanh" in message
    assert "at work.py:" in message


@pytest.mark.parametrize("use", CLASS_USES)
def test_a_class_is_forbidden_however_it_is_used(bans, use):
    earned, message = scores(bans, CLASS_USES[use])
    assert earned == [2, 1, 0]
    assert "forbids collections.Counter" in message
    assert "at work.py:" in message


@pytest.mark.parametrize(
    "addition",
    [
        "from collections import Counter\nprint(squash(1) - np.tanh(1), Counter('a'))",
        "import statistics\nTally.total = lambda t: len(t.words) * len(statistics.multimode('a'))",
    ],
)
def test_comparing_with_it_and_a_librarys_own_calls_are_fine(bans, addition):
    assert scores(bans, addition)[0] == [2, 1, 1]


DECORATORS = {
    "function": "def logged(f): return lambda *args: f(*args)",
    "class": "class logged:\n  def __init__(self, f): self.f = f\n"
    "  def __call__(self, x): return self.f(x)",
}


@pytest.mark.parametrize("kind", DECORATORS)
def test_a_shared_decorator_does_not_share_the_ban(bans, kind):
    decorate = f"{DECORATORS[kind]}\nsquash, free = logged(squash), logged(free)"
    assert scores(bans, decorate)[0] == [2, 1, 1]
    assert scores(bans, f"{USES['plain']}\n{decorate}")[0] == [0, 1, 1]


@pytest.mark.parametrize(("squash", "earned"), [("squash", 2), ("np.tanh", 0)])
def test_a_shared_base_class_does_not_share_the_ban(bans, squash, earned):
    layers = f"""
class Layer:
    def __call__(self, x): return self.forward(x)
class Squash(Layer):
    forward = staticmethod({squash})
class Free(Layer):
    forward = np.tanh
squash, free = Squash(), Free()
"""
    assert scores(bans, layers)[0] == [earned, 1, 1]


def test_a_watched_function_can_be_copied_and_pickled(bans):
    copied = "import copy, pickle\nfree = copy.deepcopy(pickle.loads(pickle.dumps(np.tanh)))"
    assert scores(bans, f"del free\n{copied}")[0] == [2, 1, 1]


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("numpy.tnah", "is no library's function or class"),
        ("numpy.linalg", "is not a function or class"),
        ("numpy.ndarray.dot", "cannot be watched"),
        ("numpy.exp", "This problem forbids numpy.exp"),
    ],
)
def test_build_refuses_a_ban_that_cannot_hold(tmp_path, name, cause):
    edit(write_course(tmp_path) / "assignments/bans/assignment.toml", "math.tanh", name)
    result = tensormark("build", cwd=tmp_path)
    assert result.returncode == 2
    assert cause in result.stderr


def test_scripted_code_may_use_another_problems_ban_but_not_its_own(tmp_path):
    pytest.importorskip("torch")
    config = write_course(tmp_path) / "assignments/bans/assignment.toml"
    edit(config, '"math.tanh"', '"torch.tanh"')
    edit(config, "files =", 'requirements = ["torch"]\npreload = ["torch"]\nfiles =')
    scripted = "import torch\n@torch.jit.script\ndef {}(x: float):\n    return {}"
    tanh = "float(torch.tanh(torch.tensor(x, dtype=torch.float64)))"
    with bench("bans", tmp_path) as bans:
        assert scores(bans, scripted.format("free", tanh))[0] == [2, 1, 1]
        assert scores(bans, scripted.format("squash", tanh))[0] == [0, 1, 1]
