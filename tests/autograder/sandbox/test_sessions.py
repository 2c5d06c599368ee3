"""Right code runs as it does at home, state lasts one test, and the host's faults are ours."""

import shutil
import textwrap
from types import SimpleNamespace

import pytest

from helpers import bench, feedback, small_course, write_files
from tensormark._grading.grader import Grader
from tensormark._grading.scoring import grade
from tensormark._intake.pipeline import read_submission
from tensormark._intake.result import Submission
from tensormark._model.jobs import Job, Setup
from tensormark._protocol.guards import Guard, UnguardedError
from tensormark._sandbox.meter import HostError, TimeAccount
from tensormark._sandbox.replies import cause_of_death
from tensormark._sandbox.session import GradingSession

SOLUTION = """\
def act(x):
    # BEGIN SOLUTION
    return x
    # END SOLUTION
"""
TESTS = """
    import pytest

    @pytest.mark.parametrize("x", [1, 2, 3, 4])
    def test_act(student, expect, x):
        expect.close(student.work.act(x), x)
"""
HANGS = {
    "loop that catches all": "while True:\n    try:\n        while True: pass\n    except: pass",
    "loop in C": "sum(range(10**18))",
    "sleep": "time.sleep(3600)",
}
BUSY = "end = time.process_time() + {}\nwhile time.process_time() < end: pass"


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    settings = "[limits]\ncpu_seconds = 0.5\nwall_seconds = 6"
    return small_course(tmp_path_factory.mktemp("course"), SOLUTION, TESTS, settings)


@pytest.fixture(scope="module")
def forked(small):
    with bench("small", small) as opened:
        yield opened


@pytest.fixture(scope="module", params=["fork", "spawn", "portable"])
def any_route(request, small):
    with bench("small", small, route=request.param) as opened:
        yield opened


def work(top="", body="pass"):
    indented = textwrap.indent(textwrap.dedent(body), "    ")
    return f"import os, time\n{textwrap.dedent(top)}\ndef act(x):\n{indented}\n    return x\n"


def passes(report):
    return [result.passed for result in report.results]


def test_each_test_starts_from_the_folder_and_globals_that_importing_left(any_route):
    top = "SEEN = []\nopen('made.txt', 'w').write('import')"
    body = """
        assert not SEEN and not os.path.exists("new") and not os.listdir(os.environ["HOME"])
        assert [open(f).read() for f in ("made.txt", "a.txt", "sub/b.txt")] == ["import", "a", "b"]
        SEEN.append(x), os.makedirs("new/deep"), open(os.path.expanduser("~/x"), "w").close()
        open("made.txt", "w").write("IMPORT"), open("a.txt", "w").write("A")
        os.remove("sub/b.txt"), os.rmdir("sub"), open("sub", "w").close()
        open(__file__, "w").close()
    """
    report = any_route.grade({"work.py": work(top, body), "a.txt": "a", "sub/b.txt": "b"})
    assert (passes(report), feedback(report).strip()) == ([True] * 4, "")


def test_a_slow_import_runs_whole_and_once_even_across_a_crash(forked):
    top = f"TABLE = {{}}\nfor t in [TABLE]:\n{textwrap.indent(BUSY.format(0.7), '    ')}\n"
    top += "    t['id'] = os.urandom(8).hex()"
    body = "print(TABLE['id'], flush=True)\nif x == 2: os._exit(1)\nreturn None"
    report = forked.grade({"work.py": work(top, body)})
    (printed,) = {result.output for result in report.results}
    assert (len(printed), report.notes) == (16, [])


@pytest.mark.parametrize(
    "pool", ["concurrent.futures.ThreadPoolExecutor(1)", "multiprocessing.Pool(1)"]
)
def test_threads_and_processes_that_importing_starts_serve_the_tests(forked, pool):
    top = f"import concurrent.futures, multiprocessing\nPOOL = {pool}\nlist(POOL.map(abs, [1]))"
    report = forked.grade({"work.py": work(top, "(x,) = POOL.map(abs, [x])")})
    assert passes(report) == [True] * 4


def test_a_file_that_importing_left_open_is_read_from_the_same_place_in_each_test(forked):
    report = forked.grade({"work.py": work("F = open('a')", "assert F.read() == 'a'"), "a": "a"})
    assert passes(report) == [True] * 4


@pytest.mark.slow
def test_torch_may_train_on_several_threads_and_compile_at_the_top_level(tmp_path):
    top = """
        import torch, tqdm
        torch.set_num_threads(2)
        W = torch.ones(300, 300, requires_grad=True)
        @torch.compile
        def step(): (W @ W).exp().sum().backward()
        for _ in tqdm.trange(2): step()
    """
    course = small_course(tmp_path, SOLUTION, TESTS, 'preload = ["torch", "torch.optim"]')
    with bench("small", course) as opened:
        report = opened.grade({"work.py": work(top, "step()")})
    assert (passes(report), report.notes) == ([True] * 4, [])


@pytest.mark.parametrize("hang", HANGS)
@pytest.mark.slow
def test_a_hang_on_one_input_takes_no_time_from_the_others(forked, hang):
    body = f"if x == 1:\n{textwrap.indent(HANGS[hang], '    ')}\n{BUSY.format(0.25)}"
    report = forked.grade({"work.py": work(body=body)})
    assert passes(report) == [False, True, True, True]
    assert "act was still running after 0.5 s" in feedback(report)
    assert "at work.py:" in feedback(report)


def test_a_crash_is_described_and_costs_one_test(any_route):
    report = any_route.grade({"work.py": work(body="if x == 2: os.abort()")})
    assert passes(report) == [True, False, True, True]
    assert "it aborted" in feedback(report)
    assert "at work.py:4" in feedback(report)


@pytest.mark.parametrize(
    ("status", "dump", "cause"),
    [
        (3, "Fatal Python error: Aborted", "aborted"),
        (3, "", "exited with status 3"),
        (0xC0000005, "Windows fatal exception: access violation", "access violation"),
        (0xC00000FD, "", "stack overflow"),
    ],
)
def test_crashes_on_windows_are_told_apart(status, dump, cause):
    assert cause in cause_of_death(status, dump)


def test_the_functions_that_each_test_reaches_are_recorded(any_route, tmp_path):
    top = "def odd(): pass\ndef never(): pass"
    write_files(tmp_path, {"work.py": work(top, "x % 2 and odd()\nx == 4 and os.system('')")})
    tests = [case.id for case in any_route.key.cases]
    with read_submission(any_route.grader.assignment, tmp_path) as taken:
        run = any_route.grader.run(taken, Job(tests, any_route.key.recordings, with_reach=True))
    reached = [run.outcomes[test].reached for test in tests]
    odd, act = (("work.py", line) for line in (2, 4))
    assert reached == [[odd, act], [act], [odd, act], None]


def test_a_deadline_is_the_hosts_fault_unless_the_code_used_the_time():
    account = TimeAccount(540, lambda: None)
    account.restart(1e-9)
    with pytest.raises(HostError, match="too busy"):
        account.is_used_up()
    account.spent = 1
    assert account.is_used_up()


def test_the_total_counts_the_codes_time_and_not_the_clock():
    account = TimeAccount(1e-9, lambda: None)
    assert not account.is_used_up()
    account.spent = 1
    assert account.is_used_up()


def test_a_failure_on_a_full_disk_is_the_hosts(forked, tmp_path, monkeypatch):
    setup = Setup(forked.grader.assignment, "cpu", "fork", tmp_path, ())
    session = GradingSession(
        SimpleNamespace(setup=setup, count_session=list), Submission(forked.layout.solution)
    )
    session.rule_out_a_full_disk("OSError: [Errno 28] No space left on device")
    monkeypatch.setattr(shutil, "disk_usage", lambda path: SimpleNamespace(free=0))
    session.rule_out_a_full_disk("")
    with pytest.raises(HostError, match="is full"):
        session.rule_out_a_full_disk("RuntimeError: file write failed")


def test_no_code_runs_where_a_required_guard_is_missing(forked, tmp_path):
    ran = tmp_path / "ran"
    submission = write_files(tmp_path / "work", {"work.py": work(f"open({str(ran)!r}, 'w')")})
    assignment = forked.grader.assignment
    grader = Grader(assignment, route="portable", required=[Guard.FILES])
    with grader, pytest.raises(UnguardedError, match="no other files"):
        grade(grader, forked.key, submission)
    assert not ran.exists()
