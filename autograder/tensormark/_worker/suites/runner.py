"""In the worker: what the scorer calls to load one suite, list its tests and run each of them."""

from __future__ import annotations

import inspect
import traceback
import unittest
from pathlib import Path
from typing import Any, NoReturn

import pytest
from _pytest.skipping import evaluate_skip_marks, evaluate_xfail_marks

from tensormark._protocol.messages import Raised, pack
from tensormark._support.text import shorten
from tensormark._worker.errors import UnavailableError, describe, summarise
from tensormark._worker.suites.comparisons import COMPARISONS
from tensormark._worker.suites.session import Ending, PytestSession
from tensormark._worker.suites.surroundings import SuiteFolder, redirect_file_checks
from tensormark._worker.suites.unittests import UnittestItem
from tensormark._worker.testing.decorators import describe_test, owners_of, take_scores
from tensormark._worker.testing.examples import fix_examples

_UNITTEST_MARKS = ("__unittest_skip__", "__unittest_expecting_failure__")


class _Suite:
    root: str
    folder: SuiteFolder
    session: PytestSession
    items: dict[str, pytest.Item]


_suite = _Suite()  # A worker serves one suite, and is then ended.


def prepare(root: str, home: str, handed_in: list[str] | None) -> None:
    _suite.root, _suite.folder = root, SuiteFolder(Path(home))
    redirect_file_checks(Path(home), handed_in)


def add_file(name: str, content: str | bytes) -> None:
    _suite.folder.add(name, content)


def load(file: str, is_unittest: bool) -> None:
    if is_unittest:
        _suite.folder.spread_data()
    _suite.folder.open_to_imports(file)
    _suite.session = PytestSession(file, is_unittest)
    _suite.items = {_label(item): item for item in _suite.session.items}
    fix_examples(owner for item in _suite.session.items for owner in owners_of(item))
    for item in _suite.session.items:
        COMPARISONS.remember_suite(getattr(item, "module", None), _holder_of(item))


def list_tests() -> list[tuple[Any, ...]]:
    """Describe the tests, in the order in which they run."""
    if not (_suite.session.collection.passed or _suite.session.collection.skipped):
        _explain_collection()
    return [_description(label, item) for label, item in _suite.items.items()]


def run_test(label: str) -> tuple[Any, ...]:
    """Return whether it was skipped, and its error, details, share and leaderboard entry.

    The last value names the means of comparison that had been replaced.
    """
    if label not in _suite.items:
        _explain_collection()
    item = _suite.items[label]
    replaced = COMPARISONS.replaced(_suite.root)
    ending = _suite.session.run(item)
    replaced |= COMPARISONS.replaced(_suite.root)
    error = None if ending.passed else pack(_described(ending))
    details = _details(ending.error) if ending.error and not isinstance(item, UnittestItem) else []
    share, entry = take_scores(item)
    void = item.result.void if isinstance(item, UnittestItem) else ending.skipped
    return ending.skipped, error, details, None if void else share, entry, sorted(replaced)


def _label(item: pytest.Item) -> str:
    """A parameter may be the path of a data file, and the working folder differs in each run."""
    folder = str(_suite.folder.path).encode("unicode_escape").decode()  # As pytest writes it.
    return item.nodeid.partition("::")[2].replace(folder, ".")


def _holder_of(item: pytest.Item) -> type:
    return type(item.test) if isinstance(item, UnittestItem) else owners_of(item)[-1] or object


def _description(label: str, item: pytest.Item) -> tuple[Any, ...]:
    """Return the fields of the scorer's record of a suite's test."""
    given, method, holder = describe_test(item, label), owners_of(item)[0], _holder_of(item)
    if isinstance(item, UnittestItem):
        given = given._replace(name=item.test.shortDescription() or item.test._testMethodName)
    ignored = any(getattr(one, mark, False) for one in (holder, method) for mark in _UNITTEST_MARKS)
    function = inspect.unwrap(method)
    return (
        tuple(given),
        not (ignored or evaluate_skip_marks(item) or evaluate_xfail_marks(item)),
        issubclass(holder, unittest.TestCase),
        str(getattr(function, "__module__", "")).rpartition(".")[2],
        getattr(function, "__qualname__", ""),
    )


def _explain_collection() -> NoReturn:
    ending = _suite.session.collection
    if ending.passed:
        raise UnavailableError("The suite did not create this test for your code.")
    if ending.error is None:
        raise UnavailableError(_described(ending).message)
    frames = traceback.extract_tb(ending.error.__traceback__)
    if any(frame.filename.startswith(_suite.root) for frame in frames):
        raise ending.error
    own = _own_frames(ending.error)
    place = f"{Path(own[-1].filename).name}:{own[-1].lineno}: " if own else ""
    raise UnavailableError(f"{place}{summarise(ending.error)}")


def _described(ending: Ending) -> Raised:
    if isinstance(ending.error, pytest.FixtureLookupError):
        return Raised("exception", f"There is no fixture named {ending.error.argname}.", [])
    if ending.error:
        return describe(ending.error, _suite.root)
    lead = "The test was skipped" if ending.skipped else "The test failed"
    return Raised("exception", f"{lead}: {ending.reason}", [])


def _details(error: BaseException) -> list[str]:
    """Return the test's own line, and the error's notes, where Hypothesis puts its example."""
    places = [
        f"in {Path(frame.filename).name}:{frame.lineno}: {shorten(frame.line or '', 160)}"
        for frame in _own_frames(error)
        if frame.name.startswith("test")
    ]
    return [*places[-1:], *map(str, getattr(error, "__notes__", [])[:3])]


def _own_frames(error: BaseException) -> list[traceback.FrameSummary]:
    frames, tests = traceback.extract_tb(error.__traceback__), _suite.folder.path / "tests"
    return [frame for frame in frames if Path(frame.filename).is_relative_to(tests)]
