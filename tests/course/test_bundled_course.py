"""The bundled assignments, end to end."""

import io
import zipfile

import pytest

from helpers import REPOSITORY, bench
from tensormark._support.errors import CourseError
from tensormark_tools._build.release import make_release
from tensormark_tools._course.layout import files_under, find_assignments
from tensormark_tools._course.source import read_source

pytestmark = pytest.mark.slow

each_assignment = pytest.mark.parametrize(
    "layout", find_assignments(REPOSITORY), ids=lambda one: one.name
)


@each_assignment
def test_the_reference_gets_100_and_the_starter_0(layout):
    with bench(layout.name) as opened:
        reports = [opened.grade(layout.solution), opened.grade(layout.starter)]
    scores = [(report.status, report.cents, report.max_cents, report.notes) for report in reports]
    untrained = ["checkpoint.npz is missing from the submission."] * (layout.name == "transformer")
    assert scores == [("graded", 10000, 10000, []), ("graded", 0, 10000, untrained)]
    assert [report.points_by_hand for report in reports] == [10, 10]
    assert bool(reports[0].leaderboard) == (layout.name in ("nplm", "modern_nplm", "transformer"))


@each_assignment
def test_the_committed_starter_is_current(layout):
    files = files_under(layout.starter)
    committed = {path.relative_to(layout.starter).as_posix(): path.read_bytes() for path in files}
    assert committed == make_release(layout).starter, "Run `tensormark build`."


@pytest.mark.parametrize("name", ["mlp", "regularization", "word2vec"])
def test_no_key_holds_the_draws_of_an_unseeded_mistake(name):
    """They would change both zips at every build, and match no student's."""
    with bench(name) as opened:
        unseeded = {
            mistake.name
            for mistake in opened.source.mistakes()
            if any("default_rng()" in text for text in mistake.sources.values())
        }
    assert unseeded
    assert unseeded.isdisjoint(signature.mistake for signature in opened.key.signatures)


def secret_lines(layout):
    source = read_source(layout)
    starter = "\n".join(source.starter.values())
    lines = {
        line.split("  #")[0].strip()
        for text in source.reference.values()
        for line in text.split("\n")
    }
    lines -= {line.strip() for line in source.config.not_secret}
    return {line for line in lines if len(line) >= 16 and line not in starter and line[0] != "#"}


def shipped_text(layout):
    release, texts = make_release(layout), []
    # The definitions for carry_forward are meant to be there, in the autograder's zip alone.
    for content, exempt in (release.student_zip, ()), (release.autograder_zip, "_grader/carry/"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            names = [name for name in archive.namelist() if not name.startswith(exempt)]
            texts += map(archive.read, names)
    return b"\n".join(texts).decode(errors="replace").replace('\\"', '"')  # As notebooks escape it.


@each_assignment
def test_no_file_in_either_zip_holds_a_solution_line(layout):
    """Unlike the build's own scan, this one covers the runtime and the other assignments too."""
    secret = {line for other in find_assignments(REPOSITORY) for line in secret_lines(other)}
    assert len(secret_lines(layout)) > 30
    shipped = shipped_text(layout)
    assert {line for line in secret if line in shipped} == set()


def accelerator():
    import torch

    return (
        "cuda"
        if torch.cuda.is_available()
        else "mps"
        if torch.backends.mps.is_available()
        else None
    )


@pytest.mark.gpu
@pytest.mark.parametrize("name", ["nplm", "classifiers", "modern_nplm", "transformer"])
def test_the_same_thresholds_hold_on_a_gpu(name):
    if accelerator() is None:
        pytest.skip("no GPU")
    with bench(name, device="auto") as opened:
        report = opened.grade(opened.reference)
    assert (report.cents, report.device) == (10000, accelerator())


def test_a_missing_device_is_a_usage_error():
    absent = "mps" if accelerator() == "cuda" else "cuda"
    with (
        bench("nplm", device=absent) as nplm,
        pytest.raises(CourseError, match=f"no {absent} device"),
    ):
        nplm.grade(nplm.reference)


def test_torch_state_lasts_one_test_in_spawned_workers_too():
    """This is the route that GPU workers take."""
    spoil = "import torch; torch.set_default_dtype(torch.float16); torch.set_grad_enabled(False)"
    with bench("nplm", route="spawn") as nplm:
        sources = nplm.with_definitions(f"def set_seed(seed): {spoil}")
        report = nplm.grade(sources, public_only=True)
    assert {result.case.problem for result in report.results if not result.passed} == {"seed"}
