"""The whole folder is staged, and its modules import as they did at home."""

import pytest

from autograder.intake.samples import BOTH, MLP, OPTIM, STARTER, zipped
from tensormark._intake import limits

ONE = "ONE = 1\n"


@pytest.mark.parametrize("pack", [dict, zipped])
def test_everything_is_staged_in_its_own_place(take, pack):
    names = ["model.pth", "a.pdf", "w.npz", "data/mine.txt", "tests/cases.json", "src/check.py"]
    files = {f"hw/{name}": "1" for name in names} | {"hw/mlp.py": MLP, "up.bin": "2"}
    taken = take(pack(files))
    assert (set(taken.files), taken.intake.notes) == ({"mlp.py", *names}, ())
    assert (taken.intake.home, taken.intake.modules) == ("hw", {"mlp.py": "hw/mlp.py"})
    assert taken.python("open('../up.bin').read()") == "2"


def test_whatever_is_left_out_is_named(take, monkeypatch):
    monkeypatch.setattr(limits, "MAX_KEPT_FILES", 2)
    names = ["a.txt", "deep/b.txt", "deep/u.py", "what?.txt", "sitecustomize.py", "tensormark/x.py"]
    taken = take(zipped({"mlp.py": MLP} | dict.fromkeys(names, "")))
    assert set(taken.files) == {"mlp.py", "a.txt", "deep/u.py"}
    assert all((name in taken.said) != (name in taken.files) for name in names)


def test_a_folder_around_the_work_may_have_any_name(take):
    taken = take(zipped({"due 12:00?/mlp.py": MLP, "due 12:00?/w.txt": ""}))
    assert (set(taken.files), taken.intake.notes) == ({"mlp.py", "w.txt"}, ())


def test_resubmitted_data_and_helpers_get_the_names_that_the_code_uses(take):
    module = f"from .tools import ONE\nW = 'w.npz'\n{MLP}"
    data = {"w-1.npz": "old", "w-2.npz": "new", "shard-1.bin": ""}
    taken = take({"mlp-2.py": module, "tools-2.py": ONE, **data})
    assert (taken.python("ONE"), taken.files["work/w.npz"]) == ("1", b"new")
    assert "work/shard.bin" not in taken.files


@pytest.mark.parametrize(
    ("path", "statement", "others", "home"),
    [
        ("hw/mlp.py", "from .u import ONE", {"hw/__init__.py": "", "hw/u.py": ONE}, ""),
        ("a/hw/mlp.py", "from . import u; ONE = u.ONE", {"a/hw/u.py": ONE}, "a"),
        ("a/p/q/mlp.py", "from ..u import *", {"a/p/u.py": ONE}, "a"),
        ("p/q/mlp.py", "from .v import *", {"p/q/v.py": "from ..u import *", "p/u.py": ONE}, ""),
        ("a/p/q/mlp.py", "from p.u import *", {"a/p/u.py": ONE}, "a"),
        ("mlp.py", "from .u import ONE", {"u.py": ONE}, ""),
        ("q/mlp.py", "from ..u import ONE", {"u.py": ONE}, ""),
        ("mlp.py", "from course.u import ONE", {"u.py": ONE, "__init__.py": ""}, ""),
        ("1st try.v2/mlp (1).py", "from .u import ONE", {"1st try.v2/u.py": ONE}, ""),
        ("code/mlp.py", "from .u import ONE", {"code/u.py": ONE}, ""),
        ("mlp/mlp.py", "from .u import ONE", {"mlp/u.py": ONE}, ""),
        ("hw/mlp.py", "from u import ONE", {"hw/__init__.py": "", "hw/u.py": ONE}, "hw"),
        ("json/mlp.py", "import json.decoder; ONE = 1", {}, "json"),
    ],
)
def test_a_module_is_imported_from_above_its_top_package(take, path, statement, others, home):
    taken = take({path: f"{statement}\n{MLP}", **others})
    assert (taken.intake.home, taken.python("ONE")) == (home, "1")


def test_modules_at_two_levels_of_a_package_stay_there_and_come_from_one_copy(take):
    files = {"p/optim.py": OPTIM, "p/nets/mlp.py": f"from ..optim import *\n{MLP}"}
    other = {"z/p/optim.py": OPTIM.replace("1", "9"), "z/p/nets/mlp.py": STARTER}
    taken = take({f"hw/{name}": text for name, text in files.items()} | other, BOTH)
    assert taken.intake.modules == {"mlp.py": "hw/p/nets/mlp.py", "optim.py": "hw/p/optim.py"}
    assert taken.python("step(1)") == "0"


@pytest.mark.parametrize("folder", ["pkg/", "hw/pkg/", "", "hw/"])
def test_a_required_module_may_lie_in_a_package(take, folder):
    files = {f"{folder}mlp.py": f"from .u import ONE\n{MLP}", f"{folder}u.py": ONE}
    taken = take(files, {"pkg/mlp.py": ["softmax"]})
    assert taken.python("__name__, ONE", "pkg/mlp.py") == "('pkg.mlp', 1)"


def test_required_modules_of_one_name_are_told_apart_by_their_packages(take):
    wanted = {"a/ops.py": ["step"], "b/ops.py": ["step"]}
    taken = take({"a/ops.py": OPTIM, "b/ops.py": f"{OPTIM}{ONE}"}, wanted)
    assert (taken.names, taken.intake.notes) == ({name: name for name in wanted}, ())


def test_only_the_works_own_imports_fetch_helpers_from_other_folders(take):
    taken = take({"mlp.py": MLP, "tests/test_mlp.py": "import tools", "tests/tools.py": ""})
    assert ("tools.py" in taken.files, taken.intake.notes) == (False, ())
