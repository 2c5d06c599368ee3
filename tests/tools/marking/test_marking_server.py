"""The marking server: what it keeps, and whom it answers."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.parse import urlsplit

import psutil
import pytest

from helpers import edit, tensormark
from tensormark_tools._classroom.store.marks.journal import Journal
from tensormark_tools._classroom.store.marks.ledger import Marks

pytestmark = pytest.mark.slow


def add_item(server, name):
    server.save(["item", "why", name], {"text": name, "points": -1})
    return name


def items(out):
    return {item.text for item in Marks(Journal(out).read()).rubric("why", 6).items}


def test_markers_at_once_lose_nothing(graded, serve):
    servers = [serve(graded.out, "--marker", name) for name in ("ta1", "ta1", "ta2")]
    with ThreadPoolExecutor(6) as pool:
        saved = set(pool.map(lambda at: add_item(servers[at % 3], f"item {at}"), range(90)))
    assert items(graded.out) == saved and len(saved) == 90
    for server in servers:
        assert len(server.ask("sheet", question="why")["rubric"]["items"]) == 92


def test_a_kill_during_saves_loses_nothing_that_was_acknowledged(graded, serve):
    saved = []

    def keep_saving(server, prefix, enough):
        with suppress(OSError, HTTPException, ValueError):
            for at in range(10_000):
                saved.append(add_item(server, f"{prefix} {at}"))
                if at == 5:
                    enough.set()

    for run in range(3):
        server, enough = serve(graded.out, "--marker", "ta1"), threading.Event()
        with ThreadPoolExecutor(4) as pool:
            for thread in range(4):
                pool.submit(keep_saving, server, f"{run} {thread}", enough)
            is_busy = enough.wait(60)
            server.kill()
        assert is_busy and items(graded.out) >= set(saved)


def test_the_grades_follow_while_it_runs(graded, serve):
    server = serve(graded.out)
    for question in ("why", "curve"):
        server.save(server.entry(question, "s1")["key"], {"award": "full"})
    deadline = time.monotonic() + 60
    while graded.column("hw", "gradebook.csv").get("s1") != "110" and time.monotonic() < deadline:
        time.sleep(0.1)
    assert graded.column()["s1"] == graded.column("hw", "gradebook.csv")["s1"] == "110"


def test_manual_points_count_and_wait_for_a_look_at_changed_work(graded, serve):
    config = graded.folder / "course/assignments/hw/assignment.toml"
    config.write_text(config.read_text() + "\n[manual]\npoints = 5\n")
    graded.grade()
    server = serve(graded.out)
    code = server.ask("work", student="s5")["hash"]
    server.save(["manual", "s5"], {"points": "4.5", "code": code})
    assert "Students: 1 of 5 marked." in server.stop()
    assert graded.column()["s5"] == "104.5"
    edit(graded.folder / "download/s5/losses.py", "np.mean", "np.average")
    graded.grade()
    assert graded.column()["s5"] == ""
    assert serve(graded.out).entry("", "s5")["state"] == "conflict"


def test_unsound_changes_are_refused_one_by_one(graded, serve):
    reason = {"reason": "Appeal"}
    sent = [
        (["override", "s1", "loss"], {"points": 51, **reason}),
        (["override", "s1", "loss"], {"points": 5, "reason": " "}),
        (["override", "s1", "lost"], {"points": 5, **reason}),
        (["override", "s9", "loss"], {"points": 5, **reason}),
        (["item", "why", "a"], {"text": "a", "points": "NaN"}),
        (["grade", "s1"], {"points": 5}),
        (["override", "s1", "loss"], {"points": 5, **reason}),
    ]
    changes = [
        {"id": str(at), "key": key, "value": value, "replaces": []}
        for at, (key, value) in enumerate(sent)
    ]
    refusals = serve(graded.out).ask("changes", changes, question="why")["refusals"]
    assert len(refusals) == 6 and refusals[0] == "51 points are more than 50."
    assert (
        Marks(Journal(graded.out).read()).points(("override", "s1", "loss"), "", None).points == 5
    )


def test_only_this_machine_with_the_token_is_answered(graded, serve):
    server = serve(graded.out)
    sockets = psutil.Process(server.process.pid).net_connections()
    assert {one.laddr.ip for one in sockets if one.status == "LISTEN"} == {"127.0.0.1"}
    change = [{"id": "a", "key": ["start", "why"], "value": {"start": "zero"}, "replaces": []}]
    port = urlsplit(server.address).port
    for request in (
        {"token": ""},
        {"token": "wrongé"},
        {"headers": {"Host": f"example.invalid:{port}"}},
        {"headers": {"Origin": "http://example.invalid"}},
        {"headers": {"Origin": "null"}},
        {"headers": {"Sec-Fetch-Site": "cross-site"}},
    ):
        for path, body in (("", None), ("api/course", None), ("api/changes", change)):
            with pytest.raises(HTTPError, match="403"):
                server.open(path, body, question="why", **request)
    assert not (graded.out / "marks").exists()
    with server.open("") as reply:
        assert "default-src 'none'; script-src 'self'" in reply.headers["Content-Security-Policy"]
    answer = {"question": "curve", "student": "s1", "hash": server.entry("curve", "s1")["hash"]}
    with server.open("figure", name="figure-1.svg", **answer) as reply:
        assert reply.headers["Content-Disposition"] == "attachment"
        assert reply.headers["Content-Security-Policy"].startswith("sandbox; default-src 'none'")


def test_a_folder_without_results_and_a_port_in_use_are_named(graded, serve, tmp_path):
    result = tensormark("mark", tmp_path)
    assert result.returncode == 2 and "holds no finished results" in result.stderr
    port = urlsplit(serve(graded.out).address).port
    result = tensormark("mark", graded.out, "--port", port)
    assert result.returncode == 2 and f"Port {port} cannot be used" in result.stderr
