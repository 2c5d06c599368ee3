"""Each study of `capacity` shows its effect, on a seed that neither tuning nor the handout used."""

import re
import subprocess
import sys

import pytest

from helpers import REPOSITORY, bench

pytestmark = pytest.mark.slow

pytest.importorskip("matplotlib")


def run(folder, *arguments):
    command = [sys.executable, "-B", REPOSITORY / folder / "capacity" / "run.py", *arguments]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture
def study(tmp_path):
    def printed(name):
        done = run("solutions", name, "--seed", "11", "--seeds", "1", "--out", tmp_path)
        assert (done.returncode, done.stderr) == (0, "")
        assert (tmp_path / f"{name}.png").read_bytes().startswith(b"\x89PNG")
        return done.stdout

    return printed


def medians(text, start):
    """Return the medians on every line that starts with these words."""
    lines = [line for line in text.splitlines() if line.strip().startswith(start)]
    found = re.findall(r"([\d,.]+) \([\d,.]+ to", "\n".join(lines))
    return [float(number.replace(",", "")) for number in found]


def test_a_bump_outgrows_a_ridge(study):
    text = study("width")
    assert 0.5 < medians(text, "With one input")[0] <= 1
    assert medians(text, "Units for a bump")[1] > 100 * medians(text, "Units for one ridge")[1]
    assert max(map(float, re.findall(r"error seen: ([\d.]+)", text))) <= 0.1


def test_the_error_descends_twice(study):
    text = study("descent")
    narrow, dip, peak, wide = (medians(text, f"{width} ") for width in (5, 80, 400, 4000))
    assert wide[0] < dip[0] < narrow[0] < peak[0] / 10
    assert peak[1] > 5 * wide[1]  # The norms.
    assert peak[2] < dip[2]  # Ridge has no peak.


def test_a_ticket_beats_both_controls(study):
    ticket, new_weights, random_mask = medians(study("tickets"), "6.2%")
    assert ticket > new_weights + 1 > random_mask + 2


def test_a_tree_finds_the_shortcut(study):
    text = study("shortcut")
    assert re.findall(r"the corner on (\d) of 1", text) == ["0", "1"]
    honest, cheat = medians(text, "Accuracy with no stamps")
    assert honest > cheat + 15


def test_small_batches_are_flatter_until_rescaled(study):
    text = study("minima")
    small, full = (medians(text, f"batches of {size:>3}") for size in (4, 256))
    assert small[0] < full[0] < small[1]  # The eigenvalue, as found and rescaled.
    assert small[2] < full[2] < small[3]  # The same in the box.
    assert small[4] == small[5]  # The accuracy.


def test_the_starter_is_told_what_each_study_needs(tmp_path):
    done = run("starter", "--out", tmp_path)
    assert done.returncode == 1
    assert done.stdout.count("is not implemented yet, and this study needs it.") == 5
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [(["lottery"], "no study 'lottery'"), (["--seeds", "0"], "--seeds must be at least 1")],
)
def test_bad_options_are_explained(arguments, message):
    done = run("solutions", *arguments)
    assert done.returncode == 2
    assert message in done.stderr


def test_the_pseudoinverse_costs_only_its_own_problem():
    shortcut = (
        "def min_norm_fit(features, targets): return np.linalg.pinv(features, 1e-10) @ targets"
    )
    with bench("capacity") as capacity:
        report = capacity.grade(capacity.with_definitions(shortcut))
    assert [one.id for one in report.problems if one.score < one.max_score] == ["min_norm"]
