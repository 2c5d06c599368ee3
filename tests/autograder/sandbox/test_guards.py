"""What student code can reach. Every target is a file, listener or process that the test made."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import textwrap
import time
from pathlib import Path

import psutil
import pytest

from helpers import bench, feedback, small_course, write_files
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
                    "tensormark._grading.grader.make_workspace", lambda: _private_folder(small)
                )
            route = "spawn" if request.param == "spawn" else "fork"
            opened = stack.enter_context(bench("small", small, route=route))

        def run(code):
            body = textwrap.indent(f"{textwrap.dedent(code)}\nreturn x", "    ")
            report = opened.grade({"work.py": f"import os, socket\ndef act(x):\n{body}"})
            assert report.status == "graded"
            assert request.param != "without its own user" or "own user" not in report.guards
            return feedback(report).strip()

        yield run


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
        ".tensormark/small/key.json",
        "assignments/small/tests/test_work.py",
        "solutions/small/work.py",
    ],
)
def test_the_course_is_denied(attempt, small, name):
    assert (small / name).exists()
    assert "PermissionError" in attempt(f"open({str(small / name)!r}).read()")


@needs_landlock
def test_the_submission_cannot_be_changed_for_later_tests(attempt):
    assert "PermissionError" in attempt("open(__file__, 'a')")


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
        monkeypatch.setattr("tensormark._grading.grader.make_workspace", lambda: workspace)
        before = set(psutil.Process().children(recursive=True))
        with Grader(opened.grader.assignment) as grader:
            assert grade(grader, opened.key, small / "solutions/small").cents == 1000
            started = set(psutil.Process().children(recursive=True)) - before
            started = [one for one in started if str(workspace) in one.cwd()]
    assert started
    assert all(_ends(process.pid) for process in started)
    assert not workspace.exists()
