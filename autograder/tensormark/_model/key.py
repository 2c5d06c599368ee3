"""The key: the list of tests, the reference's values for them, and the mistakes' signatures."""

from __future__ import annotations

import json
from dataclasses import dataclass, field, replace
from fractions import Fraction
from pathlib import Path
from typing import Any, TypedDict

from tensormark._model.assignment import (
    CARRY_FOLDER,
    HIDDEN_FOLDER,
    KEY_PATH,
    MANIFEST_PATH,
    Assignment,
    load_assignment,
)
from tensormark._support.files import read_versioned, versioned_bytes

FORMAT = 2
VISIBILITIES = ("visible", "after_due_date", "after_published", "hidden")  # Ever stricter.

# One entry per check: True if it passed, the signature of a telling wrong value, or else False.
Observations = list[Any]
# By file and top-level name: the statements that define it, after its imports and helpers.
Definitions = dict[str, dict[str, list[str]]]
_CARRY_FORMAT = 1
_CARRY_PATH = f"{CARRY_FOLDER}definitions.json"


@dataclass(frozen=True)
class Case:
    """One collected test."""

    id: str
    name: str
    problem: str
    points: Fraction
    visibility: str
    number: str
    tags: list[str]
    hide_errors: str | None = None
    slow: bool = False
    protected: bool = True  # False in an existing suite, which runs beside the student's code.
    withheld: bool = False  # Its suite holds a test that is not visible, so students get none.

    @property
    def public(self) -> bool:
        return not (self.withheld or self.id.startswith(HIDDEN_FOLDER))


class RecordedCall(TypedDict):
    """One call of the reference. In a release, a fingerprint that could be an answer is empty."""

    inputs: str  # This and `result` are fingerprints. A random result has none.
    result: str
    precision: str  # The coarsest among the arrays that it got and the scalars that it gave.
    is_random: bool
    is_compared: bool  # Its result went to `like_reference`, so the key holds it anyway.


@dataclass(frozen=True)
class Recording:
    """What the reference did in one test."""

    # By label: the encoded value given to `like_reference`, and how many calls led to it.
    values: dict[str, dict[str, Any]] = field(default_factory=dict)
    # By function called: the types and shapes that it returned.
    forms: dict[str, list[str]] = field(default_factory=dict)
    # For a visible test of an existing suite: the other tests that its worker must not get.
    omitted: list[str] | None = None
    calls: list[RecordedCall] = field(default_factory=list)
    # For a test of a suite: the limits from its marks, and its problem if that forbids any call.
    limits: dict[str, float] = field(default_factory=dict)
    forbidding: str = ""
    replaced: list[str] = field(default_factory=list)  # Comparisons that the suite patches.
    objects: list[str] = field(default_factory=list)  # The functions that returned handles.
    # By label: the fingerprint of each value that the test read from a handle for its own use.
    reads: dict[str, str] = field(default_factory=dict)
    # By call: the places in its result that held objects, or the names of a module's parameters.
    names: dict[str, list[str]] = field(default_factory=dict)

    def for_students(self) -> Recording:
        """Keep only the fingerprints that `like_reference` needs or that its values give away."""
        needed = max((record.get("calls", 0) for record in self.values.values()), default=0)
        calls = [call.copy() for call in self.calls]
        for index, call in enumerate(calls):
            call["inputs"] = call["inputs"] if index < needed else ""
            call["result"] = call["result"] if call["is_compared"] else ""
        return replace(self, calls=calls, reads={})


@dataclass(frozen=True)
class KnownMistake:
    """What one mistake did in the public tests of one problem. Tests not listed passed."""

    mistake: str
    hint: str
    problem: str
    failures: dict[str, Observations]
    # The same with twice its constant, if it has one that students would each choose differently.
    varied: dict[str, Observations] = field(default_factory=dict)
    stubs: list[str] = field(default_factory=list)  # Those that it replaces, as "MLP.forward".


@dataclass(frozen=True)
class Key:
    sources: str  # A hash of everything that the key was made from.
    cases: list[Case]
    recordings: dict[str, Recording]
    signatures: list[KnownMistake] = field(default_factory=list)
    withheld_points: dict[str, Fraction] = field(default_factory=dict)  # By problem, in a release.
    # A hash of all in the course and in tensormark that can change an outcome of the tests.
    # Mistakes, points and titles cannot.
    tests_digest: str = ""
    # The reference's credit in the tests that it does not pass. Only existing suites have any.
    shortfalls: dict[str, float] = field(default_factory=dict)
    carry: Definitions = field(default_factory=dict)  # For `carry_forward`. These are solutions.
    release: str = ""  # The version of the student.zip that goes with it, if one was built.

    def for_students(self) -> Key:
        """Return the key with nothing of the hidden tests but their total points."""
        withheld: dict[str, Fraction] = {}
        for case in self.cases:
            if not case.public:
                withheld[case.problem] = withheld.get(case.problem, 0) + case.points
        cases = [case for case in self.cases if case.public]
        recordings = {case.id: self.recordings[case.id].for_students() for case in cases}
        return Key(self.sources, cases, recordings, self.signatures, withheld, release=self.release)


def dump_key(key: Key) -> bytes:
    """Write no indentation, which would take json ten times as long."""

    def plain(value: object) -> object:
        return str(value) if isinstance(value, Fraction) else vars(value)

    return json.dumps({"format": FORMAT, **vars(key)}, default=plain, allow_nan=False).encode()


def load_key(path: Path) -> Key:
    stored = read_versioned(path, FORMAT)
    stored["cases"] = [Case(**one | {"points": Fraction(one["points"])}) for one in stored["cases"]]
    stored["recordings"] = {test: Recording(**one) for test, one in stored["recordings"].items()}
    stored["signatures"] = [KnownMistake(**one) for one in stored["signatures"]]
    withheld = stored["withheld_points"]
    stored["withheld_points"] = {id_: Fraction(one) for id_, one in withheld.items()}
    return Key(**stored)


def carry_files(key: Key) -> dict[str, bytes]:
    """In `autograder.zip` the definitions lie apart from the key."""
    stored = versioned_bytes(_CARRY_FORMAT, {"definitions": key.carry})
    return {_CARRY_PATH: stored} if key.carry else {}


def load_release(folder: Path) -> tuple[Assignment, Key]:
    """Open an unpacked `student.zip` or `autograder.zip`."""
    key = load_key(folder / KEY_PATH)
    if (folder / _CARRY_PATH).exists():
        key = replace(key, carry=read_versioned(folder / _CARRY_PATH, _CARRY_FORMAT)["definitions"])
    return load_assignment(folder / MANIFEST_PATH, folder, folder), key
