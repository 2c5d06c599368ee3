import os
import re
import sys
import zipfile

import pytest

from helpers import edit, tensormark, write_files
from tensormark._gradescope.metadata import Metadata
from tensormark._support.errors import CourseError
from tensormark_tools._build.release import make_release, write_release
from tensormark_tools._course.layout import Layout
from tensormark_tools._rehearse.measure import PeakUse, run_measured
from tensormark_tools._rehearse.rehearsal import rehearse
from tensormark_tools._rehearse.sizing import choose_sizing
from tensormark_tools._rehearse.uploads import first_submission, upload

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(os.name != "posix", reason="Gradescope's scripts need bash"),
]


@pytest.fixture
def built(course):
    layout = Layout(course, "demo")
    write_release(make_release(layout), course / "dist")
    return layout


def test_a_rehearsal_shows_both_pages_and_names_the_settings(built):
    finished = tensormark(
        "rehearse", "demo", "solutions/demo", cwd=built.course, env={"PIP_COMPILE": "0"}
    )
    assert finished.returncode == 0, finished.stderr
    setup, student, staff, settings = re.split(r"== .* ==", finished.stdout)
    assert "Self-test passed" in setup
    assert "Total: not shown" in student
    assert "any batch size" not in student
    assert "Total: 100 / 100" in staff
    assert "any batch size" in staff
    assert "Warning" not in staff
    assert "Container: 0.5 CPU, 0.75 GB (the default)" in settings
    assert re.search(r"Peak memory: [1-9]\d+ MB.*\nCPU time: .*\nContainer.*\nTimeout: ", settings)


def test_a_zip_that_is_stale_damaged_or_missing_is_not_rehearsed(built):
    archive = built.course / "dist/demo/autograder.zip"
    for spoil, message in (
        (lambda: edit(built.config, "points = 50", "points = 40"), "is stale"),
        (lambda: archive.write_bytes(b"junk"), "is damaged"),
        (archive.unlink, "There is no"),
    ):
        spoil()
        with pytest.raises(CourseError, match=f"{message}.*tensormark build demo"):
            rehearse(built, built.solution, None, None, print)


def test_a_wrong_interpreter_or_metadata_file_is_named(built):
    with pytest.raises(CourseError, match=r"no-such-python should be Python 3\.10"):
        rehearse(built, built.solution, "no-such-python", None, print)
    with pytest.raises(CourseError, match=r"assignment\.toml is not valid JSON"):
        rehearse(built, built.solution, None, built.config, print)


def test_uploads_arrive_as_gradescope_delivers_them(tmp_path):
    work = write_files(tmp_path / "work", {"inner/a.py": "", ".git/HEAD": "", "bad.zip": "junk"})
    (work / "link.py").symlink_to(work / "inner/a.py")
    with zipfile.ZipFile(tmp_path / "work.zip", "w") as archive:
        archive.writestr("inner/a.py", "")
    for number, (submission, names) in enumerate(
        [
            (work, {"inner", "inner/a.py", "bad.zip"}),
            (tmp_path / "work.zip", {"inner", "inner/a.py"}),
            (work / "inner/a.py", {"a.py"}),
        ]
    ):
        upload(submission, folder := tmp_path / str(number))
        assert {path.relative_to(folder).as_posix() for path in folder.rglob("*")} == names
    with pytest.raises(CourseError, match="cannot be unpacked"):
        upload(work / "bad.zip", tmp_path / "bad")


def test_the_usual_metadata_is_a_readable_submission_on_time():
    metadata = Metadata(first_submission(90, 10))
    assert metadata.submitted < metadata.due == metadata.members[0].due
    assert (metadata.autograder_points, metadata.total_points) == (90, 100)


def test_memory_and_cpu_time_include_descendants(tmp_path):
    child = "import time; held = b'x' * 2**27\nwhile time.process_time() < 0.6: pass"
    write_files(tmp_path, {"script": f'#!/bin/sh\n"{sys.executable}" -c "{child}"\ntrue'})
    (tmp_path / "script").chmod(0o755)
    usage = run_measured([tmp_path / "script"], tmp_path, dict(os.environ), tmp_path / "log", 600)
    assert 128 < usage.peak_mb < 200
    assert usage.cpu_seconds > 0.5


@pytest.mark.parametrize(
    ("peak_mb", "cpu_seconds", "total_seconds", "chosen"),
    [
        (500, 30, 540, (768, 10, True)),
        (700, 30, 540, (1536, 10, True)),
        (500, 150, 540, (768, 10, True)),
        (500, 151, 540, (768, 20, True)),
        (500, 30, 1500, (768, 30, True)),
        (500, 700, 2340, (1536, 40, True)),
        (6000, 30, 540, (6144, 10, False)),
    ],
)
def test_the_smallest_settings_with_headroom_are_chosen(
    peak_mb, cpu_seconds, total_seconds, chosen
):
    sizing = choose_sizing(PeakUse(peak_mb, cpu_seconds, cpu_seconds, False), total_seconds)
    assert (sizing.memory_mb, sizing.minutes, sizing.fits) == chosen
