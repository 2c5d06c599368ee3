"""Zip and tar files: whole, nested, damaged, and past the limits."""

import gzip
import io
import random
import struct
import zipfile
from dataclasses import replace

import pytest

from autograder.intake.samples import BOTH, MLP, OPTIM, STARTER, notebook, tarred, zipped
from tensormark._intake import limits
from tensormark._intake.containers.archives import entry_name, unpack_entries

WORK = {"mlp.py": MLP, "optim.py": OPTIM}
METHODS = [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA]


class Pipe(io.BytesIO):
    """Makes zipfile put each entry's sizes after its data, as macOS does."""

    def seek(self, *_):
        raise OSError


def patch_last_entry(data, offset, layout, value):
    patched = bytearray(data)
    struct.pack_into(layout, patched, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(patched)


@pytest.mark.parametrize(
    "data",
    [zipped(WORK, method) for method in METHODS]
    + [tarred(WORK, mode) for mode in ("w", "w:gz", "w:bz2", "w:xz")],
    ids=["stored", "deflated", "bzip2", "lzma", "tar", "tar.gz", "tar.bz2", "tar.xz"],
)
def test_an_archive_is_known_by_its_content(take, data):
    taken = take(data, BOTH, name="upload")
    assert (taken.text(), taken.text("optim.py"), taken.intake.notes) == (MLP, OPTIM, ())


def test_archives_inside_are_opened_when_the_work_is_not_outside(take):
    inner = zipped({"hw.tgz": tarred({"./hw/mlp.py": MLP})})
    taken = take({"mlp.py": STARTER, "a.zip": inner})
    assert (taken.names["mlp.py"], taken.text()) == ("a.zip/hw.tgz/hw/mlp.py", MLP)


def test_an_archive_beside_the_work_stays_closed(take):
    taken = take({"mlp.py": MLP, "old.zip": zipped({"../x": ""})})
    assert set(taken.files) == {"mlp.py", "old.zip"}
    assert "old.zip" in taken.said


@pytest.mark.parametrize("name", ["submission.zip", "hw/submission-1.zip", "upload", "mlp.py"])
@pytest.mark.parametrize("beside", [{}, {"starter/mlp.py": STARTER}])
def test_packed_work_is_found_under_any_name(take, name, beside):
    taken = take({name: zipped({**WORK, "w.npz": "w"}), **beside}, BOTH)
    assert taken.files == {"mlp.py": MLP.encode(), "optim.py": OPTIM.encode(), "w.npz": b"w"}


def test_an_earlier_pack_beside_unfinished_work_is_passed_over_in_silence(take):
    work = {"mlp.py": MLP, "optim.py": "def step(x):\n    raise NotImplementedError\n"}
    taken = take({**work, "submission.zip": zipped({**work, "mlp.py": f"{MLP}# Old.\n"})}, BOTH)
    assert (set(taken.files), taken.text(), taken.intake.notes) == (set(work), MLP, ())


def test_archives_that_are_data_stay_whole_when_a_module_is_missing(take, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ENTRIES", 20)
    images = zipped({f"{number}.png": "" for number in range(30)})
    data = {
        "a.zip": images,
        "w.npz": images,
        "b.zip": zipped({"x": ""}),
        "c.gz": gzip.compress(b"c"),
    }
    taken = take({"mlp.py": MLP, **data}, BOTH)
    assert taken.files == {"mlp.py": MLP.encode(), **data}


@pytest.mark.parametrize(("kind", "magic"), [("RAR", b"Rar!\x1a\x07"), ("7z", b"7z\xbc\xaf'\x1c")])
def test_other_archives_are_named(take, kind, magic):
    for taken in take(magic + bytes(99)), take({"hw": magic + bytes(99)}):
        assert f"it is a {kind} archive. Hand in a zip" in taken.intake.refusal


@pytest.mark.parametrize("encoding", ["utf-8", "cp437"])
def test_unflagged_names_and_backslashes_are_understood(take, encoding):
    folder = "Zoë".encode(encoding)
    placeholder = "Q" * len(folder)
    data = zipped({f"{placeholder}\\mlp.py": MLP}).replace(placeholder.encode(), folder)
    assert take(data).names == {"mlp.py": "Zoë/mlp.py"}
    assert entry_name(zipfile.ZipFile(io.BytesIO(data)).infolist()[0]).startswith("Zoë")


@pytest.mark.parametrize(
    ("offset", "layout", "cause"), [(8, "<H", "password"), (16, "<I", "damaged")]
)
def test_an_unreadable_entry_costs_only_itself(take, offset, layout, cause):
    taken = take(patch_last_entry(zipped(WORK), offset, layout, 1), BOTH)
    assert (taken.text(), taken.intake.missing) == (MLP, ("optim.py",))
    assert cause in taken.said


def test_an_archive_cut_short_is_named_and_a_tar_yields_the_files_before_the_cut(take):
    files = {**WORK, "model.pt": random.Random(0).randbytes(50_000)}
    refusal = take(zipped(files)[:25_000], BOTH).intake.refusal
    assert "submission.zip could not be read: it is empty, damaged or cut short" in refusal
    taken = take(tarred(files)[:25_000], BOTH, name="hw.tgz")
    assert taken.files == {"mlp.py": MLP.encode(), "optim.py": OPTIM.encode()}
    assert "hw.tgz could not be read: it is damaged" in taken.said


def test_sizes_may_follow_the_data_as_macos_writes_them(take):
    assert take(zipped(WORK, stream=Pipe())).text() == MLP


def test_entries_of_a_download_are_unpacked_without_junk_or_damage(tmp_path):
    files = {"7/a/mlp.py": MLP, "7/__MACOSX/x": "", "7/" + "n" * 300: "", "7/optim.py": OPTIM}
    archive = zipfile.ZipFile(io.BytesIO(patch_last_entry(zipped(files), 16, "<I", 1)))
    entries = [(info.filename[2:], info) for info in archive.infolist()]
    unnamed, damaged = unpack_entries(archive, entries, tmp_path)
    assert [path.read_text("utf-8") for path in tmp_path.rglob("*") if path.is_file()] == [MLP]
    assert "was left out" in unnamed
    assert damaged == "optim.py could not be read: it is damaged."
    with pytest.raises(limits.Refusal, match="points outside"):
        unpack_entries(archive, [("../mlp.py", entries[0][1])], tmp_path)


@pytest.mark.parametrize("pack", [zipped, tarred])
@pytest.mark.parametrize("name", ["../x.py", "a/../../x.py", "/x.py", "..\\x.py", "C:\\x.py"])
def test_an_entry_that_points_outside_is_refused(take, pack, name):
    taken = take(pack({**WORK, name: ""}))
    assert "points outside" in taken.intake.refusal
    assert taken.files == {}


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_links_are_followed_inside_refused_outside_and_ignored_in_junk(take, pack):
    links = {"hw/mlp.py": "../v2.src", "venv/bin/python": "/usr/bin/python3"}
    assert take(pack({"v2.src": MLP, **links}, links=links)).text() == MLP
    for target in ("../../x", "/x"):
        data = pack({**WORK, "a/link": target}, links=["a/link"])
        assert "a/link points outside" in take(data).intake.refusal


def test_a_zip_that_declares_too_much_is_refused_unread(take):
    data = patch_last_entry(zipped({**WORK, "zeros": ""}), 24, "<I", 3 << 30)
    assert "limit of 1024 MB" in take(data).intake.refusal


@pytest.mark.parametrize("method", METHODS)
def test_a_header_that_understates_its_size_is_damage(take, method):
    data = patch_last_entry(zipped({"mlp.py": bytes(2 * limits.MB)}, method), 24, "<I", 10)
    assert "mlp.py could not be read: it is damaged" in take(data).intake.refusal


def test_a_tar_bomb_is_refused(take, monkeypatch):
    monkeypatch.setattr(limits, "MAX_READ_BYTES", limits.MB)
    assert "limit of 1 MB" in take(tarred({".junk": bytes(4 * limits.MB)})).intake.refusal


@pytest.mark.parametrize("pack", [dict, zipped, tarred])
def test_files_count_against_the_limit_and_junk_does_not(take, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_ENTRIES", 10)
    assert take(pack(WORK | {f"venv/lib/{n}.py": "" for n in range(20)})).text() == MLP
    crowded = pack(WORK | {f"images/{n}.png": "" for n in range(20)})
    assert "limit of 10 files" in take(crowded).intake.refusal


@pytest.mark.parametrize("pack", [zipped, tarred])
def test_a_huge_index_is_refused(take, monkeypatch, pack):
    monkeypatch.setattr(limits, "MAX_INDEX_BYTES", 1000)
    assert "too many files" in take(pack({f".git/{n}": "" for n in range(50)})).intake.refusal


def test_nesting_is_followed_up_to_the_limit(take):
    data = zipped(WORK)
    for _ in range(limits.MAX_ARCHIVE_DEPTH):
        data = zipped({"a.zip": data})
    assert take(data).text() == MLP
    assert "nests archives" in take(zipped({"a.zip": data})).intake.refusal
    assert "nests folders" in take(zipped({"a/" * 100 + "mlp.py": MLP})).intake.refusal


@pytest.mark.parametrize(
    "data",
    [zipped(WORK, method) for method in METHODS] + [tarred(WORK, "w"), notebook(MLP).encode()],
    ids=["stored", "deflated", "bzip2", "lzma", "tar", "notebook"],
)
def test_random_damage_gives_clean_text_or_a_refusal(take, data):
    rng = random.Random(0)
    for _ in range(60):
        damaged = bytearray(data[: rng.choice([len(data), rng.randrange(1, len(data))])])
        for _ in range(rng.randrange(4)):
            damaged[rng.randrange(min(len(damaged), 1500))] = rng.randrange(256)
        taken = take(bytes(damaged), BOTH, name="upload")
        assert bool(taken.intake.refusal) != bool(taken.intake.origins)
        assert not any({"\r", "\0"} & set(taken.text(path)) for path in taken.names)


def test_the_order_of_entries_does_not_matter(take):
    names = ["a/mlp.py", "A/mlp.py", "a/MLP.py", "b/mlp (1).py", "a/u.py", "a/U.py", "a/w.txt"]
    files = [(name, f"{MLP}# {name}\n") for name in names]
    rng = random.Random(0)
    first = take(zipped(dict(files)))
    for _ in range(10):
        other = take(zipped(dict(rng.sample(files, len(files)))))
        assert (replace(other.intake, folder=first.into), other.files) == (
            first.intake,
            first.files,
        )
