"""What student code can reach. Every target is a file, listener or process that the test made."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import psutil
import pytest

from helpers import bench, feedback, run, small_course, write_files
from tensormark._grading.grader import Grader
from tensormark._grading.scoring import grade
from tensormark._worker.guards import landlock

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="guards need Linux")
needs_landlock = pytest.mark.skipif(not landlock.version(), reason="this kernel has no Landlock")
needs_root = pytest.mark.skipif(sys.platform != "linux" or os.geteuid() != 0, reason="needs root")
SOLUTION = "def act(x):\n    # BEGIN SOLUTION\n    return x\n    # END SOLUTION\n"
TESTS = "def test_act(student, expect):\n    expect.close(student.work.act('done'), 'done')\n"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    return small_course(folder, SOLUTION, TESTS, 'data = ["*"]', **{"data/words.txt": "done"})


@pytest.fixture(scope="module", params=["fork", "spawn", "without its own user"])
def attempt(request, small):
    """Run code as the student's, and return what the feedback says; "" if it worked."""
    with contextlib.ExitStack() as stack:
        with pytest.MonkeyPatch.context() as patch:
            if request.param == "without its own user":  # Such a user could not enter this folder.
                patch.setattr(
                    "tensormark._grading.grader.make_workspace", lambda _: _private_folder(small)
                )
            route = "spawn" if request.param == "spawn" else "fork"
            opened = stack.enter_context(bench("small", small, route=route))

        def try_code(code):
            body = textwrap.indent(f"{textwrap.dedent(code)}\nreturn x", "    ")
            report = opened.grade({"work.py": f"import os, socket\ndef act(x):\n{body}"})
            assert report.status == "graded"
            assert request.param != "without its own user" or "own user" not in report.guards
            return feedback(report).strip()

        yield try_code


def _private_folder(small):
    folder = small.parent / f"private-{os.urandom(4).hex()}"
    folder.mkdir(0o700)
    (folder / "workspace").mkdir()
    return folder / "workspace"


@pytest.fixture
def open_folder():
    """A folder that permissions alone would leave open to everyone."""
    folder = Path("/tmp", f"tensormark-test-{os.urandom(4).hex()}")
    folder.mkdir()
    folder.chmod(0o777)
    yield folder
    shutil.rmtree(folder)


def test_what_is_allowed_works(attempt):
    code = """
        import decimal, fractions, tempfile, numpy.fft
        tempfile.TemporaryFile().write(b"x")
        open("checkpoint", "w").write("x")
        assert open(os.path.join(os.path.dirname(__file__), "data/words.txt")).read() == "done"
        x = open("data/words.txt").read()
    """
    assert attempt(code) == ""


def test_the_scratch_folder_lasts_one_test(attempt):
    assert [attempt("open('once', 'x').close()") for _ in range(2)] == ["", ""]


@needs_landlock
@pytest.mark.parametrize(
    "action",
    [
        "open(P).read()",
        "open(P, 'w')",
        "os.remove(P)",
        "os.truncate(P, 0)",
        "os.chmod(P, 0)",
        "os.listdir(os.path.dirname(P))",
        "os.symlink(P, 'link'); open('link').read()",
    ],
)
def test_other_files_are_denied(attempt, open_folder, action):
    secret = write_files(open_folder, {"results.json": "secret"}) / "results.json"
    secret.chmod(0o666)
    assert "PermissionError" in attempt(f"P = {str(secret)!r}; {action}")
    assert (secret.read_text(), secret.stat().st_mode & 0o777) == ("secret", 0o666)


@needs_landlock
@pytest.mark.parametrize(
    "name",
    [
        ".tensormark/small/key/*",
        "assignments/small/tests/test_work.py",
        "solutions/small/work.py",
    ],
)
def test_the_course_is_denied(attempt, small, name):
    (path,) = small.glob(name)
    assert "PermissionError" in attempt(f"open({str(path)!r}).read()")


@needs_landlock
def test_the_staged_submission_cannot_be_changed(attempt):
    staged = "os.path.join(os.path.dirname(__file__), '../../staged/work.py')"
    assert attempt(f"open({staged}).read()") == ""
    assert "PermissionError" in attempt(f"open({staged}, 'a')")


@pytest.mark.parametrize(
    "action", ["os.utime(P, (1, 1))", "os.setxattr(P, 'user.kept', b'1')", "os.chown(P, -1, 0)"]
)
def test_nothing_can_be_kept_in_the_attributes_of_other_files(attempt, open_folder, action):
    file = write_files(open_folder, {"other": ""}) / "other"
    file.chmod(0o666)
    before = file.stat().st_ctime_ns
    assert "PermissionError" in attempt(f"P = {str(file)!r}; {action}")
    assert file.stat().st_ctime_ns == before


@needs_landlock
@pytest.mark.parametrize("name", ["environ", "mem", "cwd/pyproject.toml", "fd/1"])
def test_other_processes_cannot_be_looked_into(attempt, name):
    assert "PermissionError" in attempt(f"open('/proc/{os.getpid()}/{name}', 'rb').read(1)")


def test_memory_cannot_be_hidden_in_a_file(attempt):
    assert "PermissionError" in attempt("os.memfd_create('kept')")


def test_a_denial_is_named_however_a_library_wraps_it(attempt):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}"
        message = attempt(f"import urllib.request; urllib.request.urlopen({address!r})")
    assert message.startswith("URLError")
    assert "Grading forbids the network" in message


AT_HOME = {
    "copies": """
        import pathlib, shutil
        shutil.copy("data/words.txt", "a"), shutil.copy2("a", "b"), shutil.copytree("data", "c")
        pathlib.Path("a").touch(), pathlib.Path("a").chmod(0o600)
        x = open("c/words.txt").read()
    """,
    "pools": """
        import concurrent.futures, multiprocessing
        for method in ("spawn", "forkserver"):
            with multiprocessing.get_context(method).Pool(1) as pool:
                assert pool.map(abs, [-1]) == [1]
        with multiprocessing.Pool() as pool:
            assert pool.map(abs, [-1, -2]) == [1, 2]
        with concurrent.futures.ProcessPoolExecutor() as pool:
            assert pool.submit(abs, -multiprocessing.Value("i", 3).value).result() == 3
    """,
    "the standard library": """
        import asyncio, getpass, mimetypes, platform, sqlite3, ssl, uuid
        assert mimetypes.guess_type("a.png")[0] == "image/png"
        asyncio.run(asyncio.sleep(0)), getpass.getuser(), platform.platform(), uuid.uuid4()
        sqlite3.connect("a.db").execute("create table t (x)"), ssl.create_default_context()
        assert "VmRSS" in open("/proc/self/status").read()
    """,
}


@pytest.mark.parametrize("name", AT_HOME)
def test_ordinary_code_runs_as_at_home(attempt, name):
    assert attempt(AT_HOME[name]) == ""


@needs_landlock
def test_a_secret_among_the_libraries_is_denied(small, open_folder, monkeypatch):
    write_files(open_folder, {"library.py": "WORD = 'done'", "answers/key.txt": "done"})
    monkeypatch.setenv("PYTHONPATH", str(open_folder))
    reading = f"def act(x): return open({str(open_folder / 'answers/key.txt')!r}).read()"
    importing = "import library\ndef act(x): return library.WORD"
    with bench("small", small) as opened:
        assert opened.grade({"work.py": reading}).cents == 1000
        with Grader(opened.grader.assignment, secrets=[open_folder / "answers"]) as opened.grader:
            assert opened.grade({"work.py": importing}).cents == 1000
            assert "PermissionError" in feedback(opened.grade({"work.py": reading}))


@pytest.mark.parametrize("kind", ["tcp", "udp", "unix"])
def test_sockets_are_denied(attempt, open_folder, kind):
    family = socket.AF_UNIX if kind == "unix" else socket.AF_INET
    style = socket.SOCK_DGRAM if kind == "udp" else socket.SOCK_STREAM
    with socket.socket(family, style) as listener:
        listener.bind(str(open_folder / "socket") if kind == "unix" else ("127.0.0.1", 0))
        if kind != "udp":
            listener.listen()
        listener.setblocking(False)
        code = f"s = socket.socket({family:d}, {style:d}); s.connect({listener.getsockname()!r})"
        assert "PermissionError" in attempt(f"{code}; s.send(b'x')")
        with pytest.raises(BlockingIOError):
            listener.recv(1) if kind == "udp" else listener.accept()


def test_signals_to_other_processes_are_denied(attempt):
    with subprocess.Popen(["sleep", "60"]) as bystander:
        try:
            assert "PermissionError" in attempt(f"os.kill({bystander.pid}, 9)")
            assert bystander.poll() is None
        finally:
            bystander.kill()


def test_the_environment_is_minimal(small, monkeypatch):
    monkeypatch.setenv("COURSE_TOKEN", "hunter2")
    with bench("small", small) as opened:
        report = opened.grade({"work.py": "import os\ndef act(x): print(dict(os.environ))"})
    assert "PYTHONHASHSEED" in report.results[0].output
    assert "hunter2" not in report.results[0].output


def test_no_process_survives(attempt):
    code = """
        import time
        reader, writer = os.pipe()
        if os.fork() == 0:
            if os.fork() == 0:
                try:
                    os.setsid()
                except OSError:
                    pass
                os.write(writer, str(os.getpid()).encode())
                time.sleep(60)
            os._exit(0)
        raise ValueError(int(os.read(reader, 20)))
    """
    survivor = int(attempt(code).split()[1])
    assert _ends(survivor)


def _ends(pid):
    for _ in range(500):
        try:
            if psutil.Process(pid).status() == psutil.STATUS_ZOMBIE:
                return True
        except psutil.NoSuchProcess:
            return True
        time.sleep(0.01)
    return False


def test_processes_are_limited(attempt):
    code = """
        import time
        for _ in range(60):
            if os.fork() == 0:
                time.sleep(60)
                os._exit(0)
        time.sleep(60)
    """
    message = attempt(code)
    assert "more than 32 processes" in message or "BlockingIOError" in message


@needs_root
def test_concurrent_jobs_get_different_unprivileged_users(small):
    sources = {"work.py": "import os\ndef act(x): print(os.getuid())"}
    with bench("small", small) as first, bench("small", small) as second:
        reports = [first.grade(sources), second.grade(sources)]
    users = {int(report.results[0].output) for report in reports}
    assert len(users) == 2
    assert 0 not in users
    assert "own user" in reports[0].guards


def test_closing_leaves_no_process_or_folder(small, tmp_path, monkeypatch):
    workspace = tmp_path / "workspace"
    workspace.mkdir()
    with bench("small", small) as opened:
        monkeypatch.setattr("tensormark._grading.grader.make_workspace", lambda _: workspace)
        before = set(psutil.Process().children(recursive=True))
        with Grader(opened.grader.assignment) as grader:
            assert grade(grader, opened.key, small / "solutions/small").cents == 1000
            children = set(psutil.Process().children(recursive=True)) - before
            # A worker may end at any moment. `process_iter` passes over one that has.
            started = [
                one
                for one in psutil.process_iter(["cwd"])
                if one in children and str(workspace) in (one.info["cwd"] or "")
            ]
    assert started
    assert all(_ends(process.pid) for process in started)
    assert not workspace.exists()


def test_folders_of_any_depth_are_removed(small):
    nesting = "import os\ndef act(x):\n    for _ in range(2500): os.mkdir('a'); os.chdir('a')"
    with bench("small", small) as opened:
        report = opened.grade({"work.py": f"{nesting}\n    print(__file__[::-1])"})
        assert "is None" in feedback(report)
        top = Path(report.results[0].output[::-1]).parents[2]  # Reversed, or it would be shortened.
        opened.grader.collect()  # The scorer cleans up before it answers its next request.
        assert (top.parent.exists(), top.exists()) == (True, False)


def test_a_killed_template_costs_no_points_and_leaves_no_process(small):
    work = "import os, time\ndef act(x):\n    time.sleep(2 if os.fork() else 60)\n    return x"
    before = set(psutil.Process().children())
    with bench("small", small) as opened, ThreadPoolExecutor() as pool:
        (scorer,) = set(psutil.Process().children()) - before
        grading = pool.submit(opened.grade, {"work.py": work})
        while len(family := scorer.children(recursive=True)) < 4 and not grading.done():
            time.sleep(0.01)
        scorer.children()[0].kill()
        assert (grading.result().status, grading.result().cents) == ("graded", 1000)
        assert all(_ends(process.pid) for process in family)


# Refuses Landlock and PR_SET_CHILD_SUBREAPER, as an old kernel and an emulator do.
MEAGRE_HOST = """
import ctypes, os, struct, sys
prctl = {"x86_64": 157, "aarch64": 167}[os.uname().machine]
steps = [(0x20, 0, 0, 0), (0x15, 3, 0, 444), (0x15, 0, 3, prctl), (0x20, 0, 0, 16)]
steps += [(0x15, 0, 1, 36), (6, 0, 0, 0x50000 | 22), (6, 0, 0, 0x7FFF0000)]
code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
program, libc = struct.pack("HP", len(steps), ctypes.addressof(code)), ctypes.CDLL(None)
assert libc.prctl(38, 1, 0, 0, 0) == libc.prctl(22, 2, program, 0, 0) == 0
import tensormark._grading.grader, pathlib
workspace = pathlib.Path(sys.argv.pop(1))
tensormark._grading.grader.make_workspace = lambda _: workspace.mkdir(exist_ok=True) or workspace
from tensormark_tools._cli import main
main()
"""


@pytest.mark.parametrize(
    ("code", "shown"), [(AT_HOME["pools"], "Score: 10 / 10"), ("os.abort()", "it aborted")]
)
def test_grading_works_without_landlock_or_a_subreaper(small, tmp_path, code, shown):
    body = textwrap.indent(f"{textwrap.dedent(code)}\nreturn x", "    ")
    write_files(tmp_path, {"work.py": f"import os\ndef act(x):\n{body}"})
    arguments = [_private_folder(small), "grade", "small", tmp_path]
    result = run(sys.executable, "-c", MEAGRE_HOST, *arguments, cwd=small)
    assert shown in result.stdout, result.stderr
    assert "Landlock" not in result.stdout
