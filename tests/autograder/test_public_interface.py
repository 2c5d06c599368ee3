"""The names that `tensormark` promises."""

import inspect
import sys

from gradescope_utils.autograder_utils import decorators

import tensormark
from helpers import run


def test_every_name_is_there_and_documented():
    assert tensormark.weight is decorators.weight
    assert all(getattr(tensormark, name).__doc__ for name in tensormark.__all__)


def test_every_check_is_documented_and_takes_a_label_and_a_hint():
    checks = [check for name, check in inspect.getmembers(tensormark.Expect) if name[0] != "_"]
    assert checks
    for check in checks:
        assert check.__doc__
        assert {"label", "hint"} <= inspect.signature(check).parameters.keys()


def test_importing_tensormark_imports_nothing_else():
    code = "import sys; was = {*sys.modules}; import tensormark; print(*{*sys.modules} - was)"
    assert run(sys.executable, "-c", code).stdout.split() == ["tensormark"]
