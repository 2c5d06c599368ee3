"""However a class is graded, and whatever is killed meanwhile, it gets what `grade` gives."""

import json
import signal
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

import pytest

from helpers import valid_results, write_files

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals"),
]
SIZE = 12
LOOPBACK = "127.0.0.1"


def verdicts(path):
    results = valid_results(path)
    tests = [(test["name"], test["score"], test.get("extra_data")) for test in results["tests"]]
    return results["score"], tests, results["extra_data"]["guards"]


def class_verdicts(out):
    return {path.parent.name: verdicts(path) for path in out.glob("students/*/results.json")}


@pytest.fixture(scope="module")
def graded_alone(class_course, tmp_path_factory):
    """A download, and what `grade` gives each student in it."""
    folder = tmp_path_factory.mktemp("agreement")
    kinds = [class_course.right, class_course.summed, class_course.halved]
    pause = "import time\ntime.sleep(0.03)\n"  # So that a kill finds work in progress.
    write_files(folder, {f"in/s{n}/losses.py": kinds[n % 3] + pause for n in range(SIZE)})
    for n in range(3):
        class_course.invoke("grade", "hw", folder / f"in/s{n}", "--json", folder / f"{n}.json")
    expected = {f"s{n}": verdicts(folder / f"{n % 3}.json") for n in range(SIZE)}
    assert len({score for score, *_ in expected.values()}) == 3
    return folder / "in", expected


@contextmanager
def started(*arguments, **options):
    with subprocess.Popen([sys.executable, *map(str, arguments)], text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def start_grading(course, download, out, *options):
    # A background job inherits an ignored SIGINT.
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from tensormark_tools._cli import main; main()"
    )
    arguments = ["grade-class", "hw", download, "--out", out, *options]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    return started("-c", program, *arguments, cwd=course.folder, **pipes)


def wait_for(condition, process):
    deadline = time.monotonic() + 180
    while not (value := condition()):
        assert process.poll() is None, process.communicate()[0]
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return value


def records(out):
    return list(out.glob("students/*/record.json"))


def similar(out):
    return [(out / name).read_bytes() for name in ("similar.csv", "similar/1.html")]


@pytest.fixture(scope="module")
def plain(class_course, graded_alone, tmp_path_factory):
    """The results of a run on this machine that nothing stopped."""
    out = tmp_path_factory.mktemp("plain")
    class_course.grade_class(graded_alone[0], out, "--jobs", 2)
    return out


def test_grade_class(graded_alone, plain):
    assert class_verdicts(plain) == graded_alone[1]


@pytest.mark.parametrize(("name", "status"), [("SIGKILL", -9), ("SIGINT", 130)])
def test_stopped_and_resumed(class_course, graded_alone, plain, tmp_path, name, status):
    download, expected = graded_alone
    with start_grading(class_course, download, tmp_path, "--jobs", 1) as process:
        wait_for(lambda: len(records(tmp_path)) >= 2, process)
        process.send_signal(getattr(signal, name))
        assert "Traceback" not in process.communicate()[0]
    kept = len(records(tmp_path))
    assert process.returncode == status and kept < SIZE
    printed = class_course.grade_class(download, tmp_path)
    assert f"{SIZE - kept} graded now, {kept} unchanged" in printed
    assert class_verdicts(tmp_path) == expected
    assert similar(tmp_path) == similar(plain)


def local_cluster(**options):
    return pytest.importorskip("distributed").LocalCluster(
        host=LOOPBACK,
        protocol="tcp://",
        dashboard_address=f"{LOOPBACK}:0",
        scheduler_kwargs={"dashboard": False},
        **options,
    )


def test_dask_cluster_that_loses_a_worker(class_course, graded_alone, plain, tmp_path):
    download, expected = graded_alone
    out = tmp_path / "out"
    with ExitStack() as stack:
        cluster = stack.enter_context(local_cluster(n_workers=0))
        address = cluster.scheduler_address
        workers = {}
        for name in ("doomed", "survivor"):
            options = ["--host", LOOPBACK, "--dashboard-address", f"{LOOPBACK}:0", "--no-dashboard"]
            options += ["--no-nanny", "--nthreads", 1, "--name", name]
            options += ["--local-directory", tmp_path / name]
            command = ["-m", "distributed.cli.dask_worker", address, *options]
            workers[name] = stack.enter_context(started(*command, cwd=tmp_path))
        wait_for(lambda: len(cluster.scheduler.workers) == 2, workers["doomed"])
        doomed = next(one for one in cluster.scheduler.workers.values() if one.name == "doomed")

        with start_grading(class_course, download, out, "--scheduler", address) as process:
            homes = [tmp_path / name for name in workers]
            wait_for(lambda: all(any(home.rglob("key.json")) for home in homes), process)
            wait_for(lambda: records(out) and doomed.processing, process)
            workers["doomed"].kill()
            printed = process.communicate()[0]
        assert process.returncode == 0, printed
        assert len(cluster.scheduler.workers) == 1
    assert class_verdicts(out) == expected
    assert similar(out) == similar(plain)
    shipped = [path.read_text() for path in (tmp_path / "doomed").rglob("release/**/*.py")]
    assert shipped and not any("np.mean((predictions" in text for text in shipped)
    assert not list((tmp_path / "survivor").rglob("key.json"))
    assert json.loads((out / "class.json").read_bytes())["cents"].keys() == expected.keys()


def test_an_address_that_is_none(class_course, graded_alone, tmp_path):
    pytest.importorskip("distributed")
    printed = class_course.refusal(
        graded_alone[0], tmp_path, "--scheduler", "nonsense://", "--unguarded"
    )
    assert "No Dask scheduler answers" in printed


def test_a_lost_scheduler(class_course, graded_alone, tmp_path):
    with local_cluster(n_workers=0) as cluster:
        options = ["--scheduler", cluster.scheduler_address]
        with start_grading(class_course, graded_alone[0], tmp_path, *options) as process:
            assert any("Waiting for Dask workers" in line for line in process.stdout)
            cluster.close()
            printed = process.stdout.read()
            assert process.wait() == 2
    assert "was lost" in printed and "Traceback" not in printed


def test_a_worker_of_another_version(class_course, graded_alone, tmp_path, monkeypatch):
    with local_cluster(n_workers=1, threads_per_worker=1, processes=False) as cluster:
        monkeypatch.setattr(
            "tensormark_tools._classroom.running.cluster.own_digest", lambda: "another"
        )
        options = ["--scheduler", cluster.scheduler_address]
        assert "another version" in class_course.refusal(graded_alone[0], tmp_path, *options)
    assert not records(tmp_path)


def test_a_worker_that_lacks_a_requirement_grades_nothing(class_course, tmp_path, monkeypatch):
    distributed = pytest.importorskip("distributed")
    asked = []

    def missing(_):
        # Dask may give every task to one worker, so the first one asked is the one that lacks it.
        name = distributed.get_worker().name
        asked.append(name)
        return ["scipy"] if name == asked[0] else []

    monkeypatch.setattr(
        "tensormark_tools._classroom.running.cluster_worker.missing_requirements", missing
    )
    download = write_files(tmp_path / "in", {f"s{n}.py": class_course.right for n in range(4)})
    with local_cluster(n_workers=2, threads_per_worker=1, processes=False) as cluster:
        options = ["--scheduler", cluster.scheduler_address]
        assert "lacks scipy" in class_course.grade_class(download, tmp_path / "out", *options)
    assert set(class_course.scores(tmp_path / "out").values()) == {"100"}
