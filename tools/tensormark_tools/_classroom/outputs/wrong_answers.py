"""Group students who give the same wrong values, where no recorded mistake explains them."""

from __future__ import annotations

from array import array
from collections.abc import Hashable
from dataclasses import dataclass, field

from tensormark._grading.diagnosis import is_telling
from tensormark._model.report import ProblemResult


@dataclass(frozen=True)
class SharedAnswer:
    problem: str
    test: str  # The first that fails, with what the first student was told there.
    message: str
    values: array[float]
    slack: array[float]
    handins: list[list[str]] = field(default_factory=list)  # The students' ids.

    @property
    def ids(self) -> list[str]:
        return [id_ for handin in self.handins for id_ in handin]


class WrongAnswers:
    def __init__(self) -> None:
        self._by_pattern: dict[Hashable, list[SharedAnswer]] = {}

    def add(self, problem: ProblemResult, ids: list[str]) -> None:
        failures = problem.wrong_values
        # With advice, the wrong values may come from the earlier problem that it names.
        if problem.mistake or problem.advice or not is_telling(failures):
            return
        pattern = tuple(
            (test, *((seen["size"],) if isinstance(seen, dict) else seen for seen in checks))
            for test, checks in failures.items()
        )
        signatures = [
            seen for checks in failures.values() for seen in checks if isinstance(seen, dict)
        ]
        values = array("d", (value for signature in signatures for value in signature["values"]))
        known = self._by_pattern.setdefault(pattern, [])
        answer = next((answer for answer in known if _matches(values, answer)), None)
        if answer is None:
            slack = (
                s["atol"] + s["rtol"] * abs(value) for s in signatures for value in s["values"]
            )
            first = next(result for result in problem.results if result.case.id in failures)
            answer = SharedAnswer(
                problem.problem.title, first.case.name, first.message, values, array("f", slack)
            )
            known.append(answer)
        answer.handins.append(ids)

    def shared(self) -> list[SharedAnswer]:
        """Return the answers of more than one submission, the commonest first."""
        answers = (one for known in self._by_pattern.values() for one in known)
        return sorted(
            (one for one in answers if len(one.handins) > 1), key=lambda one: -len(one.ids)
        )


def _matches(values: array[float], answer: SharedAnswer) -> bool:
    # The last value is a mean, which sets most answers apart at once.
    return abs(values[-1] - answer.values[-1]) <= answer.slack[-1] and all(
        abs(a - b) <= slack for a, b, slack in zip(values, answer.values, answer.slack, strict=True)
    )
