"""The state of one test on one submission: its calls so far, and what its checks found."""

from __future__ import annotations

import zlib
from contextlib import AbstractContextManager
from typing import Any, NoReturn, Protocol

from tensormark._checks.describe import form_of
from tensormark._model import Outcome, Recording
from tensormark._protocol import Opaque, Reply, TestEnded, decode, encode

_MAX_FORMS = 8  # For each function; a sampler's results come in many lengths.


class Caller(Protocol):
    """Reaches student code: in a worker, or under plain pytest in this process."""

    def call(self, name: str, request: bytes) -> Reply: ...

    def elsewhere(self) -> AbstractContextManager[Caller]: ...


def seed_for(test: str, input_seed: int) -> int:
    return zlib.crc32(test.encode(), input_seed)


class TestState:
    __test__ = False  # Its name would otherwise have pytest collect it.

    def __init__(self, test: str, caller: Caller, expected: Recording | None, seed: int) -> None:
        """Without `expected`, the code under test is the reference, and is being recorded."""
        self.outcome = Outcome(test)
        self.caller = caller
        self.expected = expected
        self.seed = seed
        self.subject = "your code"  # The function called last.
        self.had_inputs = False  # Whether that call did. An adapter may keep an earlier one's.
        self.requests: list[bytes] = []
        self.changed: dict[str, None] = {}  # As an ordered set of phrases.
        self.forms = self.outcome.recording.forms if expected is None else {}

    def call(self, caller: Caller, module: str, name: str, args: Any, kwargs: Any) -> Any:
        request = encode({"module": module, "name": name, "args": args, "kwargs": kwargs})
        if b'["opaque",' in request and _holds_opaque(decode(request)):
            raise TypeError(f"the arguments of {module}.{name} must be plain data. Use an adapter")
        self.requests.append(request)
        self.subject = name
        self.had_inputs = bool(args or kwargs) or (module == "adapters" and self.had_inputs)
        try:
            reply = caller.call(name, request)
        except TestEnded as ending:
            self.outcome.cause = ending.cause
            self.stop(str(ending))
        owner = "Your code" if module == "adapters" else name
        self.changed |= {f"{owner} changed its argument {key}": None for key in reply.changed}
        forms = self.forms.setdefault(name, [])
        if len(forms) < _MAX_FORMS and (form := form_of(reply.value)) not in forms:
            forms.append(form)
        return reply.value

    def fail(self, message: str, signature: object = None) -> None:
        self.outcome.observations.append(signature or False)
        if message not in self.outcome.failures:
            self.outcome.failures.append(message)

    def stop(self, message: str) -> NoReturn:
        self.fail(message)
        raise TestEnded(message)

    def fault(self, message: str) -> NoReturn:
        """End the test as the grader's failure, unless a wrong answer may have led to it."""
        if not self.outcome.failures:
            self.outcome.fault = f"{self.outcome.test}: {message}"
        raise TestEnded(message)

    def surprise(self) -> str:
        """Describe a result that had a type or shape which the reference's never had."""
        for name, forms in reversed(self.forms.items()) if self.expected else ():
            usual = self.expected.forms.get(name, []) if self.expected else []
            for form in forms:
                if usual and form not in usual:
                    return f"{name} returned {form}, where {usual[0]} was expected"
        return ""


def _holds_opaque(value: Any) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple)):
        return any(map(_holds_opaque, value))
    return isinstance(value, Opaque)
