"""The state of one test on one submission: its calls so far, and what its checks found."""

from __future__ import annotations

import base64
import zlib
from collections import Counter, deque
from contextlib import AbstractContextManager
from typing import Any, Literal, NamedTuple, NoReturn, Protocol

from tensormark._checks.history import History
from tensormark._checks.invocations import Invocation
from tensormark._checks.raises import StudentRaised, TestFailed
from tensormark._checks.values.pictures import curve_in
from tensormark._checks.values.signatures import signature_of_error
from tensormark._model.jobs import Outcome
from tensormark._model.key import Recording
from tensormark._model.pictures import Curve
from tensormark._protocol.calls import TORCH_HELPERS, Reply, TestEnded
from tensormark._protocol.codec import decode, encode

Concern = Literal["", "raises", "changes", "gradient"]  # The tracer's mark that bears on a failure.

_KEPT_RESULTS = 8  # To trace a checked value back to its call.


class Caller(Protocol):
    """Reaches student code: in a worker, or under plain pytest in this process."""

    def call(self, name: str, request: bytes) -> Reply: ...

    def elsewhere(self) -> AbstractContextManager[Caller]: ...


class Replay(NamedTuple):
    """What it takes to bring a test's first failure about again."""

    requests: list[bytes]
    call: Invocation | None  # The one that failed.
    concern: Concern
    before_call: int  # How many of the requests come before the call that failed.


def seed_for(test: str, input_seed: int) -> int:
    return zlib.crc32(test.encode(), input_seed)


class TestState:
    __test__ = False  # Otherwise pytest would collect this class, because of its name.

    def __init__(
        self, test: str, caller: Caller, expected: Recording | None, seed: int, modules: list[str]
    ) -> None:
        """Without `expected`, the code under test is the reference, and is being recorded."""
        self.outcome = Outcome(test)
        self.caller = caller
        self.history = History(expected, self.outcome.recording)
        self.seed = seed
        self.modules = modules
        self.caller_in_use = caller  # It differs during `expect.repeatable`'s second run.
        self.is_over = False
        self.draws = False  # Whether the first failure gets a picture.
        self.subject = "your code"  # The function called last.
        self.label = "the result of your code"  # What a check calls its result.
        self.had_inputs = False  # True if the latest call got inputs, or could use earlier ones.
        self.has_had_inputs = False  # True if any call so far was given inputs.
        # Phrases about changed arguments, each with the first call that it is true of.
        self.changed: dict[str, Invocation | None] = {}
        self.latest_call: Invocation | None = None
        # By message: a failure's call, how many requests lead to it, and its concern.
        self._failures: dict[str, tuple[Invocation | None, int, Concern]] = {}
        self._requests: list[bytes] = []
        self._right: set[int] = set()  # The calls after which a value was found to be right.
        self.checked_call: Invocation | None = None  # What gave the value now being checked.
        self._results: deque[tuple[Invocation, Any]] = deque(maxlen=_KEPT_RESULTS)
        self._address = self.label  # As `label`, but never with a name that a student chose.
        self.read_variable = False  # True if a module's variable was read since the latest call.
        self._uses: Counter[str] = Counter()  # How often `like_reference` has used each label.

    def begin_call(self, subject: str, label: str, address: str, had_inputs: bool) -> None:
        """Say what the checks that follow are about, unless they name it themselves."""
        self.subject, self.label, self._address = subject, label, f"the result of {address}"
        self.had_inputs, self.read_variable = had_inputs, False
        self.has_had_inputs |= had_inputs

    def call(self, caller: Caller, name: str, request: bytes, owner: str = "") -> Any:
        """Make a call, and add it to the history. `owner` is blamed for changed arguments."""
        __tracebackhide__ = True
        made = None
        if name == self.subject and caller is self.caller:
            made = self.latest_call = Invocation(
                name, request, len(self.history.calls), len(self._requests)
            )
        self.checked_call = made
        try:
            reply = self.send(caller, name, request)
        except StudentRaised:
            self.history.add(name, request, None)  # The test may go on.
            raise
        self.checked_call = None
        if made:
            self._results.appendleft((made, reply.value))
        for key in reply.changed:
            self.changed.setdefault(f"{owner} changed its argument {key}", made)
        if not self.history.is_reference:
            self.history.add(name, request, reply.value)
            return reply.value
        encoded, scalar_types, drew = reply.value
        result = decode(encoded)
        self.history.add(name, request, result, scalar_types, drew)
        return result

    def send(self, caller: Caller, name: str, request: bytes) -> Reply:
        __tracebackhide__ = True
        if caller is self.caller:
            self._requests.append(request)
        try:
            return caller.call(name, request)
        except TestEnded as ending:
            raised = ending.catchable and StudentRaised(ending, ending.catchable, self.outcome)
            self.outcome.cause = ending.cause
            self.fail(str(ending), signature_of_error(str(ending)), concern="raises")
            raise raised or TestFailed(str(ending)) from ending.__cause__

    def call_behind(self, value: Any) -> Invocation | None:
        """Return the recent call that returned this very value, alone or among others."""
        for call, result in self._results:
            parts = result.values() if isinstance(result, dict) else result
            is_few = isinstance(result, (dict, list, tuple)) and len(result) <= _KEPT_RESULTS
            if value is result or (is_few and any(value is part for part in parts)):
                return call
        return None

    @property
    def wants_picture(self) -> bool:
        return self.draws and not self.outcome.failures

    def latest_curve(self, value: float, bound: float) -> Curve | None:
        curves = (curve_in(result, call.name, value, bound) for call, result in self._results)
        return next(filter(None, curves), None)

    def returned_none(self, call: Invocation) -> bool:
        """True if a call returned None, or is an adapter's, which may pass on a function's None."""
        return call.module == "adapters" or any(
            one is call and result is None for one, result in self._results
        )

    def note_read(self, label: str, value: Any, is_variable: bool) -> None:
        self.history.note_read(label, value)
        self.read_variable |= is_variable
        self.had_inputs |= self.has_had_inputs and not is_variable

    def reference_value(self, actual: Any, label: str, is_answer: bool) -> tuple[Any, bool]:
        """Return what the reference had for `actual`, and whether it had the same inputs."""
        label, history = label or self._address, self.history
        self._uses[label] += 1
        address = f"{label} #{self._uses[label]}"
        if history.is_reference:
            history.note_compared(actual)
            history.reference.values[address] = {
                "value": base64.b64encode(encode(actual)).decode(),
                "calls": len(history.calls),
                "is_answer": is_answer,
            }
        record = history.reference.values.get(address)
        same_inputs = history.is_reference or bool(record and history.has_inputs_of(record))
        if record is None or not (same_inputs or history.first_difference(crashed=False)):
            self.stop_for_other_inputs(label)
        return decode(base64.b64decode(record["value"])), same_inputs

    def stop_for_other_inputs(self, label: str) -> NoReturn:
        """End the test: as a failure if a student's result caused this, or else as a fault."""
        if difference := self.history.first_difference(crashed=False):
            self.outcome.fed_back = not self.outcome.failures
            self.stop(f"The test could not go on: {difference}, and its later steps use that.")
        message = (
            f'the inputs that lead to "{label}" are not those that the reference had. '
            "They may depend only on rng, literals and data files."
        )
        if not self.outcome.failures:
            self.outcome.fault = f"{self.outcome.test}: {message}"
        raise TestFailed(message)

    def note_right(self) -> None:
        """The value that is being checked has proved right."""
        if call := self.checked_call or self.latest_call:
            self._right.add(call.number)

    def fail(self, message: str, signature: object = None, concern: Concern = "") -> None:
        self.outcome.observations.append(signature or False)
        if message not in self.outcome.failures:
            self.outcome.failures.append(message)
            last = self.latest_call and self.latest_call._replace(is_certain=False)
            call, checked = self.checked_call or last, self.checked_call
            sent = checked.sent + 1 if checked else len(self._requests)
            self._failures[message] = call, sent, concern
            if call and len(self.outcome.failures) == 1:
                self._say_which_call(call)
        self.checked_call = None

    def _say_which_call(self, call: Invocation) -> None:
        earlier = [at for at in range(call.number) if self.history.calls[at].name == call.name]
        if earlier and earlier[-1] in self._right:
            self.outcome.failures.append(
                f"This is call {len(earlier) + 1} of {call.name} in this test. "
                f"What was checked after call {len(earlier)} was right."
            )

    def replay(self) -> Replay:
        message = next(iter(self.outcome.failures), "")
        call, sent, concern = self._failures.get(message, (None, len(self._requests), ""))
        if not concern and call and call.module == TORCH_HELPERS:
            concern = "gradient"
        return Replay(self._requests[:sent], call, concern, call.sent if call else sent - 1)

    def stop(self, message: str) -> NoReturn:
        self.fail(message)
        raise TestFailed(message)
