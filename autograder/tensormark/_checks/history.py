"""Compare a test's calls with the reference's, to decide whose fault a crash is.

A test does the same for everyone until a result differs. So if a call's inputs differ before any
result does, the key is stale. If a result differs first, the student's code caused what follows.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from tensormark._checks.values.describe import form_of
from tensormark._checks.values.fingerprints import Fingerprint, fingerprint
from tensormark._checks.values.precision import coarsest, precision_of
from tensormark._model.key import RecordedCall, Recording
from tensormark._protocol.calls import TORCH_HELPERS, WORKER_HELPERS
from tensormark._protocol.codec import decode
from tensormark._protocol.nesting import leaves

_MAX_FORMS = 8  # For each function; a sampler's results come in many lengths.
_MAX_SCALARS = 16  # In each result, of those that are traced back to their call.
_SMALL_BYTES = 4096
_WITH_STATE = ("adapters", WORKER_HELPERS, TORCH_HELPERS)


@dataclass
class _PastCall:
    name: str
    request: bytes
    precision: str  # As in RecordedCall.
    # A small result is kept, and gets its fingerprint only if the test goes wrong.
    returned: Fingerprint | tuple[Any] | None

    @cached_property
    def result(self) -> Fingerprint | None:
        kept = self.returned
        return kept if kept is None or isinstance(kept, Fingerprint) else fingerprint(kept[0])

    @cached_property
    def inputs(self) -> Fingerprint:
        is_small = len(self.request) <= 4 * _SMALL_BYTES
        return (_remembered_inputs if is_small else _inputs)(self.request, self.precision)


class History:
    def __init__(self, expected: Recording | None, recording: Recording) -> None:
        """Without `expected`, the calls are the reference's, and are written to `recording`."""
        self.is_reference = expected is None
        self.reference = expected or recording
        self.calls: list[_PastCall] = []
        self.forms = recording.forms if self.is_reference else {}
        self._scalars: dict[complex, str] = {}  # The precision of the call that returned each.
        self.latest: Any = None  # The latest call's result.
        self._reads: Counter[str] = Counter()
        self._odd_reads: list[tuple[int, str]] = []  # Each with the number of calls before it.

    def add(
        self,
        name: str,
        request: bytes,
        result: Any,
        scalar_types: Sequence[str] = (),
        drew: bool = False,
    ) -> None:
        """`scalar_types` and `drew` (random numbers) are known only for the reference."""
        if recorded := self._recorded(len(self.calls)):
            found = _summary(result) if recorded["result"] else None
            call = _PastCall(name, request, recorded["precision"], found)
        else:
            asked = _asked(request)
            is_adapter, has_floats = asked.get("module") == "adapters", _has_floats(asked)
            # An adapter or object that is given no floats may work on those of an earlier call.
            has_state = "handles" in asked or asked["module"] in _WITH_STATE
            goes_on = has_state and not has_floats and self.calls
            precision = self.calls[-1].precision if goes_on else precision_of(asked)
            call = _PastCall(name, request, coarsest([precision, *scalar_types]), None)
            if self.is_reference:
                # An adapter that is given floats draws initial weights only to replace them.
                self._record(call, result, is_random=drew and not (is_adapter and has_floats))
        self.calls.append(call)
        self.latest = result
        self._scalars |= dict.fromkeys(_scalars_in(result), call.precision)
        forms = self.forms.setdefault(name, [])
        if len(forms) < _MAX_FORMS and (form := form_of(result)) not in forms:
            forms.append(form)

    def _record(self, call: _PastCall, result: Any, is_random: bool) -> None:
        # Tighter than for inputs, so that a result that changes later inputs counts as changed.
        found = fingerprint(result, precision_of(result, call.precision), share=0.01)
        self.reference.calls.append(
            RecordedCall(
                inputs=str(call.inputs),
                result="" if is_random else str(found),
                precision=call.precision,
                is_random=is_random,
                is_compared=False,
            )
        )

    def may_return_objects(self, name: str) -> bool:
        """True if the reference's function returned objects, or if there is no recording."""
        return self.is_reference or not self.reference.forms or name in self.reference.objects

    def next_call(self) -> str:
        return f"#{len(self.calls) + 1}"

    def note_objects(self, name: str, result: Any) -> None:
        """The latest call returned objects, and this is its result with handles for them."""
        self.latest = result
        if self.is_reference and name not in self.reference.objects:
            self.reference.objects.append(name)

    def note_read(self, label: str, value: Any) -> None:
        """Note a value that the test read from a handle. A wrong value explains a later crash.

        Reads are kept apart from calls, since right code may need another number of reads.
        """
        self._reads[label] += 1
        address = f"{label} #{self._reads[label]}"
        found = fingerprint(value, precision_of(value, self.precision_behind(value)), share=0.01)
        if self.is_reference:
            self.reference.reads[address] = str(found)
        elif address not in self.reference.reads:  # A release omits them: they may be answers.
            self._odd_reads.append((len(self.calls), f"{label} may be wrong"))
        elif not found.matches(self.reference.reads[address], types=True):
            self._odd_reads.append((len(self.calls), f"{label} is not what the reference had"))

    def note_compared(self, value: Any) -> None:
        """The key holds this value of the reference's, so a release may hold its fingerprint."""
        if self.reference.calls and value is self.latest:
            self.reference.calls[-1]["is_compared"] = True

    def precision_behind(self, value: Any) -> str:
        """Return the precision of the inputs that a value's plain floats were computed from."""
        known = {self._scalars[one] for one in _scalars_in(value) if one in self._scalars}
        return coarsest(known or (call.precision for call in self.calls))

    def has_inputs_of(self, record: dict[str, Any]) -> bool:
        """Tell whether the calls so far are those that led to a recorded value."""
        same_count = record["calls"] == len(self.calls)
        return same_count and all(map(self._same_inputs, range(len(self.calls))))

    def first_difference(self, crashed: bool) -> str:
        """Describe the result that made this test go another way than the reference's, if any.

        Another type or another random draw can explain a crash. Neither can explain other inputs,
        since right code may differ in both ways.
        """
        doubt, agreed = "", len(self.calls)
        for index, call in enumerate(self.calls):
            recorded = self._recorded(index)
            if recorded is None or not self._same_inputs(index):
                agreed = index
                break
            if recorded["is_random"] and not crashed:
                continue
            if call.result is None:  # It was random, or a release lacks it as it may be an answer.
                doubt = f"what {call.name} returned may be wrong"
            elif not call.result.matches(recorded["result"], types=crashed):
                differs = f"what {call.name} returned is not what the reference returned"
                return self._odd_form() or differs
        odd_read = next((text for calls, text in self._odd_reads if calls <= agreed), "")
        # A random object's numbers stay in the worker, so only its form can change other inputs.
        return self._odd_form(objects_only=not (crashed or doubt)) or odd_read or doubt

    def _odd_form(self, objects_only: bool = False) -> str:
        """Describe a result that had a type or shape which the reference's never had."""
        for name, forms in self.forms.items() if objects_only else reversed(self.forms.items()):
            if objects_only and name not in self.reference.objects:
                continue
            usual = self.reference.forms.get(name, [])
            for form in forms:
                if usual and form not in usual:
                    return f"{name} returned {form}, where {usual[0]} was expected"
        return ""

    def _recorded(self, index: int) -> RecordedCall | None:
        calls = self.reference.calls
        return calls[index] if index < len(calls) else None

    def _same_inputs(self, index: int) -> bool:
        recorded = self._recorded(index)
        if recorded is None:
            return False
        return not recorded["inputs"] or self.calls[index].inputs.matches(recorded["inputs"])


def _summary(result: Any) -> Fingerprint | tuple[Any]:
    if isinstance(result, np.ndarray) and result.nbytes <= _SMALL_BYTES:
        return (result.copy(),)  # The test may write to its own.
    return (result,) if result is None or isinstance(result, (int, float)) else fingerprint(result)


def _inputs(request: bytes, precision: str) -> Fingerprint:
    return fingerprint(_asked(request), precision)


_remembered_inputs = lru_cache(2048)(_inputs)  # Every student gets the same inputs.


def _asked(request: bytes) -> dict[str, Any]:
    """Return the part of a request that is the same for the reference and for a student."""
    asked: dict[str, Any] = decode(request)
    del asked["how"]
    if handles := asked.pop("handles"):  # Their slots and nouns follow the student's code.
        asked["handles"] = [handle[2:] for handle in handles]
    return asked


def _scalars_in(value: Any) -> list[complex]:
    items = list(value.values()) if isinstance(value, dict) else value
    items = items[:_MAX_SCALARS] if isinstance(items, (list, tuple)) else [items]
    return [item for item in items if isinstance(item, (float, complex))]


def _has_floats(value: Any) -> bool:
    return any(isinstance(one, np.ndarray) and one.dtype.kind in "fc" for one in leaves(value))
