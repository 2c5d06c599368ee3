"""Which files are graded, and what is staged beside them."""

import os
import subprocess
import sys

import pytest

from autograder.intake.samples import (
    BOTH,
    CLASS,
    MLP,
    OPTIM,
    SOFTMAX,
    STARTER,
    notebook,
    write_folder,
    zipped,
)
from tensormark._model.assignment import RELEASE_NAMES

OLD = MLP.replace("x + 1", "x + 100")
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs links and FIFOs")


def test_a_clean_folder_is_staged_unchanged_and_in_silence(take):
    taken = take({"mlp.py": MLP, "optim.py": OPTIM}, BOTH)
    assert taken.files == {"mlp.py": MLP.encode(), "optim.py": OPTIM.encode()}
    assert (taken.intake.notes, taken.intake.missing, taken.intake.refusal) == ((), (), None)
    assert taken.intake.origins["mlp.py"].locate(12) == "mlp.py:12"


def test_a_clean_folder_imports_nothing_heavy(tmp_path):
    write_folder(tmp_path, {"in/mlp.py": MLP, "in/mlp.ipynb": notebook(MLP), "out/.keep": ""})
    script = (
        "import sys, pathlib; from tensormark._intake.pipeline import take_in;"
        "from tensormark._model.assignment import Assignment;"
        "asked = Assignment('', '', None, None, {'mlp.py': ['softmax']}, [], [], [], []);"
        "take_in(asked, pathlib.Path('in'), pathlib.Path('out'));"
        "print({'numpy', 'tarfile'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path).strip() == b"set()"


@pytest.mark.parametrize("pack", [dict, zipped])
@pytest.mark.parametrize("folder", ["", "a/b/", "DL (Fall) [v2]/Zoë O'Test/", "data/", "env/"])
def test_wrapping_junk_and_release_files_are_passed_over_in_silence(take, pack, folder):
    junk = [
        "__MACOSX/mlp.py", "._mlp.py", ".ipynb_checkpoints/mlp.py", ".git/mlp.py", "mlp.py~",
        "__pycache__/mlp.pyc", "py311/pyvenv.cfg", "py311/lib/mlp.py", "conda/conda-meta/history",
        "conda/ssl/mlp.py", "adapters.py", "conftest.py", "README.md", "_grader/tensormark/mlp.py",
    ]  # fmt: skip
    taken = take(pack({folder + name: OLD for name in junk} | {f"{folder}mlp.py": MLP}))
    assert taken.files == {"mlp.py": MLP.encode()}
    assert taken.intake.notes == ()


@pytest.mark.parametrize(
    "name",
    [
        "mlp (1).py", "mlp(1).py", "MLP.py", "mlp.PY", "mlp.py.txt", "mlp.py.py", "mlp-2.py",
        "mlp copy.py", "mlp copy 2.py", "mlp - Copy (2).py", "Copy of mlp.py", "mlp.txt", "mlp",
        "doejane_123_456_mlp.py", "doejane_LATE_123_456_mlp-1.py", "mlp.py (1)", "my answers.py",
    ],
)  # fmt: skip
def test_a_renamed_file_is_taken_and_the_student_told(take, name):
    taken = take({name: MLP, "utils.py": "def other(): pass\n"})
    assert taken.text() == MLP
    assert taken.intake.notes == (f"{name} was graded as mlp.py.",)


@pytest.mark.parametrize(
    ("name", "content"),
    [("mlp.py", MLP), ("answer.dat", MLP), ("Copy of hw.ipynb", notebook(MLP))],
)
def test_a_single_file_is_a_submission(take, name, content):
    taken = take(content, BOTH, name=name)
    assert (taken.text(), taken.intake.missing) == (MLP, ("optim.py",))


@pytest.mark.parametrize(
    ("winner", "others"),
    [
        ("mlp.py", {"mlp (1).py": OLD}),
        ("mlp.py", {"mlp.ipynb": notebook(OLD)}),
        ("mlp.py", {"old/mlp.py": OLD}),
        ("mlp (1).py", {"mlp.py": STARTER}),
        ("mlp (1).py", {"mlp.py": ""}),
        ("mlp (1).py", {"mlp.py": b"%PDF-1.7"}),
        ("mlp (10).py", {"mlp (2).py": OLD}),
        ("mlp-1.py", {"mlp-2.py": SOFTMAX}),
        ("work/mlp.py", {"mlp.py": STARTER}),
        ("hw (2)/mlp.py", {"hw/mlp.py": OLD}),
        ("solved.py", {"mlp.py": STARTER}),
    ],
)
def test_between_copies_the_rule_picks_one_and_names_the_rest(take, winner, others):
    taken = take({winner: MLP, **others})
    assert (taken.names["mlp.py"], taken.text()) == (winner, MLP)
    assert f"and not {next(iter(others))}" in taken.said


def test_a_raise_left_under_the_answer_is_not_an_untouched_stub(take):
    solved = STARTER.replace("    raise", "    return 1\n    raise", 1)
    assert take({"mlp.py": STARTER, "mlp (1).py": solved}).text() == solved


def test_partial_work_is_not_completed_from_a_references_variants(take):
    variants = {"alternatives/x/mlp.py": MLP, "alternatives/x/optim.py": OPTIM}
    taken = take({"mlp.py": STARTER, "mistakes/a.py": OPTIM, **variants}, BOTH)
    assert taken.files == {"mlp.py": STARTER.encode()}
    assert taken.intake.notes == ("optim.py is missing from the submission.",)


def test_the_starter_takes_nothing_from_beside_it_or_from_release_files(take, tmp_path):
    course = write_folder(
        tmp_path / "course", {"mlp.py": MLP, "starter/mlp.py": STARTER, "starter/adapters.py": MLP}
    )
    assert take(course / "starter").text() == STARTER
    assert take(course / "starter" / "mlp.py").text() == STARTER


def test_modules_come_from_the_most_complete_folder(take):
    taken = take({"a/mlp.py": OLD, "b/mlp.py": MLP, "b/optim.py": OPTIM}, BOTH)
    assert taken.names == {"mlp.py": "b/mlp.py", "optim.py": "b/optim.py"}


def test_modules_spread_over_folders_bring_their_helpers(take):
    taken = take({"a/mlp.py": MLP, "a/u.py": "", "b/optim.py": OPTIM, "b/v.py": ""}, BOTH)
    assert set(taken.files) == {"mlp.py", "optim.py", "u.py", "v.py"}
    assert "b/optim.py was graded as optim.py" in taken.said


def test_a_module_that_imports_its_answers_is_kept(take):
    taken = take({"mlp.py": "from impl import *\n", "impl.py": MLP})
    assert taken.names == {"mlp.py": "mlp.py", "impl.py": "impl.py"}


def test_one_shared_name_does_not_make_a_helper_the_module(take):
    taken = take({"optim.py": OPTIM + SOFTMAX, "a.py": SOFTMAX, "b.py": CLASS}, BOTH)
    assert taken.intake.missing == ("mlp.py",)


def test_helpers_packages_and_small_data_are_staged(take):
    files = {"mlp.py": MLP, "pkg/__init__.py": "", "pkg/data/w.npy": b"\0\r\n", "u.py": "a = 1\n"}
    taken = take({f"hw/{name}": content for name, content in files.items()})
    assert set(taken.files) == set(files)
    assert taken.files["pkg/data/w.npy"] == b"\0\r\n"
    assert set(taken.names) == {"mlp.py", "pkg/__init__.py", "u.py"}


def test_imported_helpers_get_their_names_back(take):
    taken = take(
        {
            "mlp-1.py": f"import utils, check\n{MLP}",
            "utils-1.py": "from plots import show\n",
            "check-1.py": "",
            "plots.ipynb": notebook("show = 1"),
            "scratch.ipynb": notebook("x = 1"),
        }
    )
    assert taken.names == {
        "mlp.py": "mlp-1.py",
        "utils.py": "utils-1.py",
        "utils-1.py": "utils-1.py",
        "check-1.py": "check-1.py",
        "plots.py": "plots.ipynb",
    }
    assert not set(taken.files) & set(RELEASE_NAMES)


def test_nothing_staged_can_replace_a_module_on_any_file_system(take):
    names = ["MLP.py", "mlp/__init__.py", "mlp.py/x.txt", "Utils.py", "utils.py", "nul.txt"]
    taken = take(zipped({"mlp.py": MLP} | dict.fromkeys(names, "")))
    assert taken.files == {"mlp.py": MLP.encode(), "utils.py": b""}


def test_a_large_checkpoint_is_left_out_unread(take, tmp_path):
    folder = write_folder(tmp_path / "hw", {"mlp.py": MLP})
    with (folder / "model.pt").open("wb") as stream:
        stream.truncate(300 << 20)
    taken = take(folder)
    assert set(taken.files) == {"mlp.py"}
    assert "Left out: model.pt" in taken.said


@pytest.mark.parametrize(
    ("submission", "name", "cause"),
    [
        ({}, "", "No file was handed in"),
        ({"report.pdf": b"%PDF-1.7"}, "", "report.pdf"),
        ({"mlp.py": b"{\\rtf1"}, "", "rich text"),
        (b"%PDF-1.7", "hw.pdf", "it is a PDF"),
        (zipped({"word/document.xml": ""}), "hw.docx", "Word document"),
        (zipped({}), "hw.zip", "No file was handed in"),
        (b"", "hw.zip", "damaged"),
        (b"PK\x03\x04 and no more", "hw.zip", "damaged"),
    ],
)
def test_a_submission_without_code_is_refused_with_the_cause(take, submission, name, cause):
    intake = take(submission, name=name).intake
    assert intake.missing == ("mlp.py",)
    assert "missing mlp.py" in intake.refusal
    assert cause in intake.refusal


def test_a_path_that_does_not_exist_is_refused(take, tmp_path):
    assert "gone could not be read" in take(tmp_path / "gone").intake.refusal


@posix_only
@pytest.mark.parametrize(("link", "target"), [("optim.py", "other/optim.py"), ("more", "other")])
def test_a_link_that_leaves_the_folder_is_refused(take, tmp_path, link, target):
    write_folder(tmp_path, {"other/optim.py": OPTIM, "hw/mlp.py": MLP})
    (tmp_path / "hw" / link).symlink_to(tmp_path / target)
    taken = take(tmp_path / "hw", BOTH)
    assert f"{link} points outside" in taken.intake.refusal
    assert taken.files == {}


@posix_only
def test_inner_links_loops_fifos_and_an_environments_links_do_no_harm(take, tmp_path):
    folder = write_folder(tmp_path / "hw", {"v2.src": MLP, "pyvenv.cfg": "", "bin/activate": ""})
    links = {"mlp.py": "v2.src", "here": ".", "loop": "loop", "bin/python": sys.executable}
    for link, target in links.items():
        (folder / link).symlink_to(target)
    os.mkfifo(folder / "pipe.py")
    taken = take(folder)
    assert taken.text() == MLP
    assert "pipe.py could not be read" in taken.said
    assert "regular file" in take(folder / "pipe.py").intake.refusal


def test_notes_are_few_short_and_printable(take):
    helpers = {f"d\x1b{'x' * 200}/{number}.py": "" for number in range(50)}
    helpers |= {f"h{number}.py": b"# \xe9" for number in range(50)}
    notes = take(zipped({"mlp.py": MLP, **helpers})).intake.notes
    assert len(notes) == 20
    assert all(len(note) <= 500 and note.isprintable() for note in notes)


def test_one_wanted_module_is_never_a_copy_of_another(take):
    taken = take({"part_2.py": OPTIM}, {"part.py": ["softmax"], "part_2.py": ["step"]})
    assert taken.intake.missing == ("part.py",)


def test_an_imported_helper_is_found_in_another_folder_unless_one_is_beside(take):
    beside = {"src/mlp.py": f"import utils, pkg.a\n{MLP}", "src/pkg/a.py": ""}
    taken = take({**beside, "lib/utils.py": "", "lib/pkg.py": "", "lib/unused.py": ""})
    assert set(taken.files) == {"mlp.py", "pkg/a.py", "utils.py"}


def test_an_empty_module_is_pointed_out(take):
    assert take({"mlp.py": "\n"}).intake.notes == ("mlp.py is empty.",)


@pytest.mark.parametrize("folder", ["hw1", "HW_1", "ann-hw1/src"])
def test_the_folder_named_for_the_assignment_wins(take, folder):
    taken = take({"hw0/mlp.py": OLD, "hw10/mlp.py": OLD, f"{folder}/mlp.py": SOFTMAX})
    assert (taken.text(), taken.intake.doubts) == (SOFTMAX, ())


@pytest.mark.parametrize("other", [{"b/mlp.py": OLD}, {"hw1/mlp.py": STARTER}])
def test_a_choice_that_may_be_wrong_is_reported_to_staff(take, other):
    doubt = f"a/mlp.py was graded as mlp.py, but {next(iter(other))} may be what was meant."
    assert take({"a/mlp.py": MLP, **other}).intake.doubts == (doubt,)


def test_identical_copies_get_no_note_and_differing_ones_share_one(take):
    work = {"mlp.py": MLP, "optim.py": OPTIM}
    same = take(work | {f"old/{name}": text for name, text in work.items()}, BOTH).intake
    assert (same.notes, same.doubts) == ((), ())
    (note,) = take(work | {f"old/{name}": OLD for name in work}, BOTH).intake.notes
    assert note.startswith("mlp.py, optim.py were graded, and not old/mlp.py, old/optim.py.")
