"""The state of one test on one submission: its calls so far, and what its checks found."""

from __future__ import annotations

import base64
import zlib
from collections import Counter
from contextlib import AbstractContextManager
from typing import Any, NoReturn, Protocol

from tensormark._checks.history import History
from tensormark._model import Outcome, Recording
from tensormark._protocol import Opaque, Reply, TestEnded, decode, encode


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
        self.history = History(expected, self.outcome.recording)
        self.seed = seed
        self.subject = "your code"  # The function called last.
        self.had_inputs = False  # Whether that call did. An adapter may keep an earlier one's.
        self.changed: dict[str, None] = {}  # As an ordered set of phrases.
        self._uses: Counter[str] = Counter()  # Of each label, by `like_reference`.

    def call(self, caller: Caller, module: str, name: str, args: Any, kwargs: Any) -> Any:
        asked = {"module": module, "name": name, "args": args, "kwargs": kwargs}
        recording = self.history.is_reference
        request = encode(asked | {"recording": recording})
        if b'["opaque",' in request and _holds_opaque(decode(request)):
            raise TypeError(f"the arguments of {module}.{name} must be plain data. Use an adapter")
        self.subject = name
        self.had_inputs = bool(args or kwargs) or (module == "adapters" and self.had_inputs)
        try:
            reply = caller.call(name, request)
        except TestEnded as ending:
            self.outcome.cause = ending.cause
            self.stop(str(ending))
        owner = "Your code" if module == "adapters" else name
        self.changed |= {f"{owner} changed its argument {key}": None for key in reply.changed}
        if not recording:
            self.history.add(name, request, reply.value)
            return reply.value
        encoded, scalar_types, drew = reply.value
        result = decode(encoded)
        self.history.add(name, request, result, scalar_types, drew)
        return result

    def reference_value(self, actual: Any, label: str) -> tuple[Any, bool]:
        """Return what the reference had for `actual`, and whether it had the same inputs."""
        self._uses[label] += 1
        address, history = f"{label} #{self._uses[label]}", self.history
        if history.is_reference:
            history.note_compared(actual)
            history.reference.values[address] = {
                "value": base64.b64encode(encode(actual)).decode(),
                "calls": len(history.calls),
                "is_answer": not self.had_inputs,
            }
        record = history.reference.values.get(address)
        same_inputs = history.is_reference or bool(record and history.has_inputs_of(record))
        if record is None or not (same_inputs or history.first_difference(crashed=False)):
            self.stop_for_other_inputs(label)
        return decode(base64.b64decode(record["value"])), same_inputs

    def stop_for_other_inputs(self, label: str) -> NoReturn:
        """End the test as the student's failure if a result of theirs led here, or else as ours."""
        if difference := self.history.first_difference(crashed=False):
            self.outcome.fed_back = not self.outcome.failures
            self.stop(f"The test could not go on: {difference}, and its later steps use that.")
        message = (
            f'the inputs that lead to "{label}" are not those that the reference had. '
            "They may depend only on rng, literals and data files."
        )
        if not self.outcome.failures:
            self.outcome.fault = f"{self.outcome.test}: {message}"
        raise TestEnded(message)

    def fail(self, message: str, signature: object = None) -> None:
        self.outcome.observations.append(signature or False)
        if message not in self.outcome.failures:
            self.outcome.failures.append(message)

    def stop(self, message: str) -> NoReturn:
        self.fail(message)
        raise TestEnded(message)


def _holds_opaque(value: Any) -> bool:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, (list, tuple)):
        return any(map(_holds_opaque, value))
    return isinstance(value, Opaque)
