"""Late penalties and attempt limits, from metadata as Gradescope writes it and as it might."""

from datetime import datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from helpers import edit, valid_results
from tensormark._gradescope.attempts import AttemptHistory
from tensormark._gradescope.lateness import charge_lateness
from tensormark._gradescope.metadata import Metadata
from tensormark._model.key import Case, Key
from tensormark._model.policies import Attempts, Late
from tensormark._support.errors import CourseError
from tensormark._support.files import json_bytes
from tensormark_tools._course.config import read_config

DUE = "2026-03-07T23:59:00.000000-08:00"  # The night before Pacific time moves to -07:00.
TEN_A_DAY = Late(10)
KEY = Key(
    "",
    [Case(name, name, "p", 50, name, "1", []) for name in ("visible", "after_published")],
    {},
)


def after(**delta):
    return (datetime.fromisoformat(DUE) + timedelta(**delta)).isoformat(timespec="microseconds")


def user(email="a@example.edu", due=DUE, sid=None):
    return {"email": email, "sid": sid, "assignment": {"due_date": due}}


def metadata(submitted, **changes):
    usual = {"assignment": {"due_date": DUE}, "users": [user()], "previous_submissions": []}
    return Metadata({"created_at": submitted, **usual, **changes})


def late_score(submitted, policy=TEN_A_DAY, score=80, **changes):
    results = {"score": score, "extra_data": {}}
    charge_lateness(results, policy, metadata(submitted, **changes))
    return results["score"]


@pytest.mark.parametrize(
    ("submitted", "score"),
    [
        (after(days=-1), 80),
        (DUE, 80),
        (after(microseconds=1), 72),
        (after(days=1), 72),
        (after(days=1, microseconds=1), 64),
        (after(days=30), 0),
        ("2026-03-08T07:59:00Z", 80),
        ("2026-03-08T07:59:01Z", 72),
        ("2026-03-08T13:29:00+05:30", 80),
        ("2026-03-08 13:29:00.000001000 +0530", 72),
        ("2026-03-09T00:59:00.000000-07:00", 72),  # 24 hours later, though the clock moved 25.
        ("2026-03-09T01:00:00.000000-07:00", 64),
    ],
)
def test_each_started_day_costs_its_percentage_in_any_time_zone(submitted, score):
    assert late_score(submitted) == score


def test_grace_moves_every_days_boundary():
    policy = Late(10, grace_minutes=15)
    times = [after(minutes=15), after(minutes=15, seconds=1), after(days=1, minutes=15)]
    assert [late_score(time, policy) for time in times] == [80, 72, 72]


def test_the_penalty_has_a_cap_and_rounds_in_the_students_favour():
    assert late_score(after(days=9), Late(10, max_percent=25)) == 60
    assert late_score(after(hours=1), score=33.33) == 30
    assert late_score(after(hours=1), score=1.1) == 0.99


@pytest.mark.parametrize(
    ("users", "score"),
    [
        ([user()], 56),
        ([user(due=after(days=2))], 72),
        ([user(due=after(days=-5))], 56),
        ([user("B@Example.edu")], 72),
        ([user(sid="1234")], 64),
        ([user(sid=1234)], 64),
        ([user("b@example.edu", due=after(days=2))], 72),  # Granted twice, and counted once.
        ([user(), user("c@example.edu", due=after(days=3))], 80),
        ([user(sid="1234"), user("b@example.edu"), user()], 72),
        ([{"email": "a@example.edu"}], 56),
    ],
)
def test_the_best_extension_of_any_group_member_counts(users, score):
    policy = Late(10, extension_hours={"b@example.edu": 48, "1234": 24})
    assert late_score(after(days=3), policy, users=users) == score


@pytest.mark.parametrize(
    "changes",
    [
        {"created_at": None},
        {"created_at": "2026-03-20T00:00:00"},
        {"created_at": "2026-13-20T00:00:00Z"},
        {"assignment": None, "users": [user(due=None)]},
        {"assignment": {"due_date": "1970-01-01T00:00:00Z"}, "users": [user(due=None)]},
        {"users": []},
        {"users": [user(), None]},
        {"users": [user(), user(due="next week")]},
    ],
    ids=str,
)
def test_odd_metadata_brings_no_penalty(changes):
    assert late_score(after(days=3), **changes) == 80


def test_the_notice_does_not_depend_on_the_score():
    late = metadata(after(hours=30))
    notices = {charge_lateness({"score": s, "extra_data": {}}, TEN_A_DAY, late) for s in (0, 83.5)}
    assert len(notices) == 1
    assert "2 days late (due 2026-03-08 07:59 UTC), so 20%" in notices.pop()


def earlier(hours, score=None, **fields):
    entry = {"submission_time": after(hours=hours), "score": score, "autograder_error": False}
    return entry | fields


def history(previous, policy=None, hours=100):
    stored = metadata(after(hours=hours), previous_submissions=previous)
    return AttemptHistory(policy or Attempts(2), stored)


def kept_score(previous, policy=None, hours=100):
    kept = history(previous, policy, hours).kept_results(KEY)
    return kept and kept["score"]


@pytest.mark.parametrize(
    ("latest", "score"),
    [
        (earlier(2, 61.5), 61.5),
        (earlier(2, "61.5"), 61.5),
        (earlier(2, "0.0"), 0),
        (earlier(2, "61.5", results={"score": None, "tests": None}), 61.5),
        (earlier(2, None, results={"score": "61.5"}), 61.5),
        (earlier(2, None, results={"tests": [{"score": 60}, {"score": "1.5"}, {}]}), 61.5),
        (earlier(2, None, results=None), 99),
        (earlier(2, "NaN"), 99),
        (earlier(2, ""), 99),
    ],
)
def test_the_latest_known_score_stands(latest, score):
    assert kept_score([latest, earlier(1, 99)]) == score
    assert kept_score([earlier(1, 99), latest]) == score


@pytest.mark.parametrize(
    "other",
    [
        earlier(2, 0, autograder_error=True),
        earlier(2, 0, results={"extra_data": {"status": "grader_error"}}),
        earlier(2, 0, results={"extra_data": {"status": "no_submission"}}),
        earlier(2, 0, submission_time=None),
        earlier(100, 0),
        earlier(200, 0),
    ],
    ids=["platform", "grader", "empty", "undated", "itself", "regrade"],
)
def test_what_uses_no_attempt(other):
    assert kept_score([earlier(1, 50), other]) is None
    assert kept_score([earlier(0, 40), earlier(1, 50), other]) == 50


def test_a_free_submission_stays_free_once_its_results_are_no_longer_sent():
    failed = {"extra_data": {"status": "grader_error"}}
    assert "does not count" in history([], hours=1).count(failed)
    second = {"extra_data": {"status": "graded"}}
    notice = history([earlier(1, 0, results=failed)], hours=2).count(second)
    assert notice == "This is attempt 1 of 2."
    assert kept_score([earlier(1, 0), earlier(2, 50, results=second)]) is None


def test_with_no_earlier_score_at_all_the_work_is_graded():
    assert kept_score([earlier(1), earlier(2)]) is None


BOARD = [{"name": "Loss", "value": 0.5, "order": "asc"}]


class Term:
    """One student's submissions, an hour apart. Only the latest comes back with its results."""

    def __init__(self, limit):
        self.limit, self.entries = limit, []

    def history(self, hours=None):
        sent = [{**one, "results": None} for one in self.entries[:-1]] + self.entries[-1:]
        return history(sent, Attempts(self.limit), hours or len(self.entries) + 1)

    def add(self, results, **fields):
        score = results["score"] if results else 0
        self.entries.append(earlier(len(self.entries) + 1, score, results=results, **fields))
        return results

    def submit(self, score, status="graded"):
        now = self.history()
        if not (results := now.kept_results(KEY)):
            results = {"score": score, "extra_data": {"status": status}}
            results["leaderboard"] = BOARD if status == "graded" else []
            now.count(results)
        return self.add(results)

    def outage(self):
        self.add({"score": 0, "extra_data": {"status": "grader_error"}})

    def platform_error(self):
        self.add(None, autograder_error=True)


@pytest.mark.parametrize("fault", [Term.outage, Term.platform_error])
def test_faults_neither_use_attempts_nor_give_them_back(fault):
    term = Term(3)
    term.submit(10)
    term.submit(0, "no_submission")
    for _ in range(3):
        fault(term)
    assert [term.submit(score)["score"] for score in (20, 30, 40)] == [20, 30, 30]
    fault(term)
    assert term.submit(50)["score"] == 30


def test_a_graded_zero_is_an_attempt():
    term = Term(2)
    assert [term.submit(score)["score"] for score in (0, 0, 50, 50)] == [0, 0, 0, 0]


def test_a_raised_limit_gives_just_that_many_attempts():
    term = Term(1)
    assert [term.submit(score)["score"] for score in (10, 20, 30)] == [10, 10, 10]
    term.limit = 2
    assert [term.submit(score)["score"] for score in (40, 50)] == [40, 40]


def test_the_leaderboard_entry_is_handed_on_or_known_to_be_lost():
    term = Term(2)
    term.submit(10)
    term.submit(0, "no_submission")
    term.limit = 1
    assert [term.submit(20)["leaderboard"] for _ in range(2)] == [BOARD, BOARD]
    term.platform_error()
    assert term.history().leaderboard is None


def test_a_regrade_reads_the_ledger_of_a_later_submission_and_does_not_count_it():
    term = Term(2)
    for score, status in (5, "grader_error"), (10, "graded"), (20, "graded"), (30, "graded"):
        term.submit(score, status)
    assert term.history(hours=3).kept_results(KEY) is None
    assert term.history(hours=4).kept_results(KEY)["score"] == 20


def test_attempts_come_back_and_a_refused_one_does_not_delay_that():
    daily, previous = Attempts(1, per_hours=24), [earlier(0, 50), earlier(20, 50)]
    assert kept_score(previous, daily, hours=23.99) == 50
    assert kept_score(previous, daily, hours=24) is None
    assert "from 2026-03-09 07:59 UTC" in history(previous, daily, 23).kept_results(KEY)["output"]


def test_kept_results_are_valid_and_hide_what_was_hidden(tmp_path):
    unset = dict.fromkeys(("number", "output", "status", "tags", "extra_data", "output_format"))
    tests = [
        {**unset, "name": "a", "score": 20, "max_score": 50, "visibility": "visible"},
        {**unset, "name": "b", "score": "41.5", "max_score": 50, "visibility": None},
    ]
    previous = [earlier(1), earlier(2, "61.5", results={"tests": tests, "leaderboard": None})]
    (tmp_path / "results.json").write_bytes(json_bytes(history(previous).kept_results(KEY)))
    kept = valid_results(tmp_path / "results.json")
    assert [test["visibility"] for test in kept["tests"]] == ["visible", "after_published"]
    assert "20 / 50" in kept["output"]
    assert "1.5" not in kept["output"]


def test_a_kept_score_without_its_tests_is_still_not_shown():
    kept = history([earlier(1), earlier(2, "61.5")]).kept_results(KEY)
    assert [test["visibility"] for test in kept["tests"]] == ["after_published"]


FIELDS = st.sampled_from(
    "assignment due_date email sid score results tests extra_data attempts free outline "  # noqa: SIM905
    "visibility status tags name value leaderboard autograder_error".split()
)
ANYTHING = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=5) | st.just(DUE),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(FIELDS, inner, max_size=4),
    max_leaves=12,
)


@given(users=ANYTHING, assignment=ANYTHING, results=ANYTHING)
def test_any_metadata_gives_a_score_that_can_be_written(users, assignment, results):
    assert late_score(after(days=1), users=users, assignment=assignment) in (72, 80)
    kept = history([earlier(1), earlier(2, 5, results=results)]).kept_results(KEY)
    assert json_bytes(kept)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ("[late]\ngrace_minutes = 5", "late: should have either percent_per_day or"),
        ("[late]\npercent_per_day = 110", "late.percent_per_day: should be less than"),
        ("[late]\npercent_per_day = 5\ngrace = 5", "late.grace: unknown key"),
        ("[late]\npercent_per_day = 5\nextension_hours = {a.b = 1}", "hours: put each name in"),
        ("[attempts]\nlimit = 0", "attempts.limit: should be greater than"),
        ("[manual]\npoints = '5'", "manual.points: should be a valid number"),
    ],
)
def test_a_wrong_policy_is_refused_by_its_key(course, table, message):
    config = course / "assignments/demo/assignment.toml"
    edit(config, "[[problems]]", f"{table}\n[[problems]]")
    with pytest.raises(CourseError, match=message):
        read_config(config)
