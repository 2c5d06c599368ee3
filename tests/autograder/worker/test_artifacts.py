"""Tests read the file that was handed in, wherever it was saved."""

import pickle
import sys

import pytest

from autograder.intake.samples import notebook
from helpers import bench, run, small_course, write_files

REFERENCE = "def predict(x):\n    # BEGIN SOLUTION\n    return 3 * x\n    # END SOLUTION\n"
TEST = "def test_it(student, expect):\n    expect.close(student.work.predict(2), 6)\n"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    course = small_course(tmp_path_factory.mktemp("c"), REFERENCE, TEST, 'artifacts = ["m.bin"]')
    write_files(course, {"solutions/small/m.bin": "unused"})
    with bench("small", course) as opened:
        yield opened


def score(small, folder, files):
    report = small.grade(write_files(folder, files))
    return [result.passed for result in report.results]


@pytest.mark.parametrize("path", ["m.bin", "out/m.bin"])
def test_saving_over_an_artifact_on_import_is_undone(small, tmp_path, path):
    work = notebook(
        f"import pickle\nfile = open('{path}', 'wb')\npickle.dump(0, file)\nfile.close()",
        f"early = pickle.load(open('{path}', 'rb'))",
        f"def predict(x):\n    return x * min(early, pickle.load(open('{path}', 'rb')))",
    )
    assert score(small, tmp_path, {"work.ipynb": work, path: pickle.dumps(3)}) == [True]


@pytest.mark.parametrize("heading", ["", "# NOT GRADED\n"])
def test_a_class_that_was_pickled_in_main_loads(small, tmp_path, heading):
    model = "class Model:\n    factor = 3\n"
    saving = f"import pickle\n{model}pickle.dump(Model(), open('m.bin', 'wb'))"
    assert run(sys.executable, "-c", saving, cwd=tmp_path).returncode == 0
    predict = (
        "import pickle\ndef predict(x):\n    return x * pickle.load(open('m.bin', 'rb')).factor"
    )
    assert score(small, tmp_path, {"work.ipynb": notebook(heading + model, predict)}) == [True]


def test_checkpoints_from_any_gpu_load_on_the_cpu():
    pytest.importorskip("torch")
    script = """if True:
        import io, torch
        from tensormark._worker.packages import load_checkpoints_onto
        load_checkpoints_onto("cpu")
        for device in ("cuda:0", "cuda:3", "mps"):
            torch.serialization.location_tag = lambda _: device
            torch.save(torch.ones(1), file := io.BytesIO())
            print(torch.load(io.BytesIO(file.getvalue())).device)
    """
    assert run(sys.executable, "-c", script).stdout.split() == ["cpu"] * 3
