"""The commands' exit codes and messages."""

import pytest

from helpers import edit, tensormark, valid_results, write_files


def test_grade_prints_feedback_and_writes_results_in_any_console(course, tmp_path):
    source = (course / "solutions/demo/losses.py").read_text().replace("np.mean", "np.sum")
    source = source.replace("    return float", "    print('🙂')\n    return float")
    folder = write_files(
        tmp_path / "DL (Fall) [v2]/Zoë O'Test", {"Losses (1).py": source.encode("utf-16")}
    )
    ascii_console = {"PYTHONIOENCODING": "ascii", "LC_ALL": "C", "PYTHONUTF8": "0"}
    arguments = ["grade", "demo", folder, "--json", tmp_path / "out/results.json"]
    result = tensormark("--course", course, *arguments, env=ascii_console)
    assert (result.returncode, result.stderr) == (0, "")
    assert "Recognised mistake: sum_for_mean" in result.stdout
    assert "Fix loss first" in result.stdout
    assert "Losses (1).py was graded as losses.py" in result.stdout
    results = valid_results(tmp_path / "out/results.json")
    # One example hides the bug. The gradient is right, and what the bug cost it is carried forward.
    assert (results["score"], results["tests"][-1]["score"]) == (58.33, 33.33)
    assert results["tests"][0]["extra_data"] == {"mistake": "sum_for_mean"}
    assert results["extra_data"]["device"] == "cpu"


def test_grade_refreshes_a_stale_or_damaged_key(course):
    def grades_in_full():
        return (
            "Score: 100 / 100" in tensormark("grade", "demo", "solutions/demo", cwd=course).stdout
        )

    assert grades_in_full()
    edit(course / "assignments/demo/tests/test_losses.py", "(2, 5)", "(2, 7)")
    assert grades_in_full()
    (stored,) = (course / ".tensormark/demo/key").iterdir()
    stored.write_text("{")
    assert grades_in_full()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["grade", "deno", "."], 'no assignment "deno". This course has: demo.'),
        (["grade", "demo", "missing.zip"], "does not exist"),
        (["grade", "demo", ".", "--device", "tpu"], "'tpu' is not one of"),
        (["grade", "demo", "solutions", "--json", "assignments/demo/README.md/x"], "README.md"),
        (["build", "--course", "solutions"], "is not a course"),
        (["build", "--out", "assignments/demo/README.md"], "is a file"),
        (["audit", "--seeds", "-1"], "not in the range"),
        (["init", "solutions"], "already exists"),
        (["new", "demo"], "already exists"),
        (["new", "../up"], "cannot name an assignment"),
    ],
)
def test_a_wrong_argument_gets_one_message(course, arguments, message):
    result = tensormark(*arguments, cwd=course)
    assert result.returncode == 2
    assert message in result.stderr
    assert result.stderr.count("Error:") == 1
    assert "Traceback" not in result.stderr
