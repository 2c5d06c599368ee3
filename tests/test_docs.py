"""The docs' commands and links work."""

import re
import sys

import pytest

from helpers import (
    REPOSITORY,
    guide_blocks,
    named_mistakes,
    run,
    run_script,
    tensormark,
    write_files,
)

PAGES = [*sorted(REPOSITORY.glob("*.md")), *sorted((REPOSITORY / "docs").rglob("*.md"))]


@pytest.mark.slow
def test_the_tutorial_runs(tmp_path):
    result = run_script("".join(guide_blocks("first-assignment.md", "sh")), tmp_path)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Mistakes: 2 of 2 named" in result.stdout
    assert "the reference gets 120 / 120" in result.stdout


def test_the_example_of_the_python_interface_runs(course):
    (block,) = re.findall(
        r"```python\n(.*?)```", (REPOSITORY / "docs/reference/api.md").read_text(), re.S
    )
    result = run(sys.executable, "-c", block, cwd=course)
    printed = "student.zip 100.0\nloss 0.0 of 50.0\ngradient 0.0 of 50.0\n"
    assert (result.stdout, result.stderr) == (printed, "")


def test_the_readme_shows_the_feedback_that_its_example_gets(course):
    (shown,) = re.findall(r"```\n(FAIL.*?)```", (REPOSITORY / "README.md").read_text(), re.S)
    work = (course / "solutions/demo/losses.py").read_text().replace("np.mean", "np.sum")
    write_files(course, {"losses.py": work})
    assert shown in tensormark("grade", "demo", "losses.py", cwd=course).stdout


@pytest.mark.slow
def test_the_demos_submission_has_its_one_bug(mlp):
    report = mlp.grade(REPOSITORY / "examples/sample_submission")
    assert named_mistakes(report) == {"adagrad_forgets"}
    assert 90 <= report.score < 100


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    broken, prose = [], re.sub(r"`[^`\n]+`", "", page.read_text())  # Code shows syntax.
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        path = page.parent / target if target else page
        headings = re.findall(r"^#+ (.*)", path.read_text(), re.MULTILINE) if anchor else []
        anchors = [re.sub(r"[^\w -]", "", text).lower().replace(" ", "-") for text in headings]
        if not path.exists() or (anchor and anchor not in anchors):
            broken.append(f"{target}#{anchor}")
    assert broken == []
