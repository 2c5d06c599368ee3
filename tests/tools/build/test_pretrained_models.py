"""Models that student code loads by name."""

import json
import os
import sys

import pytest

from helpers import (
    bench,
    feedback,
    guide_blocks,
    run_script,
    small_course,
    write_files,
)
from tensormark_tools._course.models import needed_files

WORK = """from huggingface_hub import hf_hub_download
def load(name):
    # BEGIN SOLUTION
    return open(hf_hub_download(name, "config.json")).read()
    # END SOLUTION
"""
TEST = "def test(student):\n    assert student.work.load('org/given') == 'given'"
REVISION = "a" * 40


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux has the guards")
def test_student_code_reads_neither_the_token_nor_another_model(tmp_path, monkeypatch):
    files = {"token": "hf_made_up"}
    for name in ("given", "other"):
        files[f"hub/models--org--{name}/snapshots/{REVISION}/config.json"] = name
        files[f"hub/models--org--{name}/refs/main"] = REVISION
    home = write_files(tmp_path / "home", files)
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(home / "hub"))
    model = {"name": "org/given", "revision": REVISION, "files": ["config.json"]}
    lock = {"models.lock": json.dumps({"format": 1, "models": [model]})}
    settings = 'models = ["org/given"]\npreload = ["huggingface_hub.file_download"]'
    course = small_course(tmp_path / "course", WORK, TEST, settings, **lock)
    other = home / f"hub/models--org--other/snapshots/{REVISION}/config.json"
    attempts = {
        "hf_hub_download('org/other', 'config.json')": "by these exact names: org/given.",
        f"open({str(home / 'token')!r}).read()": "PermissionError",
        f"open({str(other)!r}).read()": "PermissionError",
        "__import__('huggingface_hub').get_token()": "None",
    }
    with bench("small", course) as small:
        assert small.grade(small.reference).score == 10
        for attempt, told in attempts.items():
            report = small.grade(small.with_definitions(f"def load(name):\n    return {attempt}"))
            assert told in feedback(report) and "hf_made_up" not in feedback(report)


def test_weights_are_fetched_once():
    wanted = ["2_Dense/pytorch_model.bin", "config.json", "model.safetensors", "spiece.model"]
    others = ["README.md", "pytorch_model.bin", "tf_model.h5", "onnx/config.json"]
    assert needed_files([*others, *wanted]) == wanted


@pytest.mark.slow
def test_the_guide_grades_a_probe(tmp_path):
    result = run_script("".join(guide_blocks("pretrained-models.md", "sh")), tmp_path)
    if "cannot be had from Hugging Face" in result.stderr and "CI" not in os.environ:
        pytest.skip("Hugging Face cannot be reached")
    assert "the reference gets 10 / 10" in result.stdout, result.stdout + result.stderr
    assert "Score: 0 / 10" in result.stdout
    sizes = [one.stat().st_size for one in (tmp_path / "course/dist/probe").glob("*.zip")]
    assert len(sizes) == 2 and max(sizes) < 5 * 2**20
