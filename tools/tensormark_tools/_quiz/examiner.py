"""Choose the problems and kinds of question for a whole class, and the questions for one sheet."""

from __future__ import annotations

import ast
import itertools
import random
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace

from tensormark._grading.grader import Grader
from tensormark._model.key import Key
from tensormark._source.parsing import parse
from tensormark._support.errors import CourseError
from tensormark_tools._course.config import suggestion
from tensormark_tools._course.source import AssignmentSource
from tensormark_tools._quiz.glossary import Glossary
from tensormark_tools._quiz.questions import KINDS, MAX_PARTS, QuizQuestion, Setter, Slot
from tensormark_tools._quiz.snippets import Cutter, Snippet
from tensormark_tools._quiz.work import Evaluate, Samples, StoredWork

_TESTS = 2  # Of each problem. Only these run on students' code.
_MANY_CALLS = 40  # A test with more, such as a gradient check, is slow for what it shows.
_MORE_PROBLEMS = 3  # Tested at once, when those of the plan have not filled a sheet.
_ATTEMPTS = 4  # At a planned question, so that unlucky numbers do not change the problem.
_LONG_STEPS = 3
_MAX_SNIPPETS = 20  # Tried for one problem and kind.


@dataclass(frozen=True)
class Syllabus:
    """What is the same for the whole class."""

    title: str
    seed: int
    key: Key
    starter: set[str]  # The statements that every student was given.
    tests: dict[str, list[str]]  # The public tests to run, by problem, the preferred problem first.
    plan: list[Slot]


def make_syllabus(
    source: AssignmentSource, key: Key, grader: Grader, chosen: Sequence[str], count: int, seed: int
) -> Syllabus:
    """Plan to ask students what the reference could be asked."""
    assignment, rng = source.assignment, random.Random(str(seed))
    known = [problem.id for problem in assignment.problems]
    for name in (name for name in chosen if name not in known):
        raise CourseError(f'{assignment.name} has no problem "{name}"{suggestion(name, known)}.')
    # A problem is likelier to come early if it has more points.
    ranks = {one.id: rng.expovariate(one.points or 1) for one in assignment.problems}
    cases = [one for one in key.cases if one.public and not (one.slow or one.id in key.shortfalls)]
    tests = {
        one.id: [case.id for case in cases if case.problem == one.id]
        for one in sorted(assignment.problems, key=lambda one: ranks[one.id])
        if one.id in chosen or (one.covers and not (chosen or one.extra_credit))
    }
    nodes = (node for text in source.starter.values() for node in ast.walk(parse(text)))
    starter = {ast.unparse(node) for node in nodes if isinstance(node, ast.stmt)}
    blank = [("", kind) for kind in itertools.islice(itertools.cycle(KINDS), count)]
    with ExitStack() as cleanup:
        reference = StoredWork(grader, key, source.reference, {}, cleanup)
        reference.observe(tests)
        # The plan may rely only on the tests that students' code will get.
        reference.samples = {p: _best_tests(own, key) for p, own in reference.samples.items()}
        tests = {problem: list(reference.samples[problem]) for problem in tests}
        syllabus = Syllabus(assignment.title, seed, key, starter, tests, blank)
        found = ask(syllabus, reference, tests, "")
    # A student's code may give more questions than the reference does.
    return replace(syllabus, plan=[(one.problem, one.kind) for one in found] + blank[len(found) :])


def _best_tests(samples: dict[str, Samples], key: Key) -> dict[str, Samples]:
    def rank(test: str) -> tuple[bool, int]:
        useful = sum(one.has_distinct_axes for one in samples[test].values())
        return len(key.recordings[test].calls) > _MANY_CALLS, -useful

    best = sorted(samples, key=rank)[:_TESTS]
    return {test: samples[test] for test in samples if test in best}


def ask(
    syllabus: Syllabus, work: StoredWork, passed: Collection[str], student: str
) -> list[QuizQuestion]:
    """Follow the plan. Where that fails, take another problem, and at last another kind."""
    planned = [problem for problem in dict(syllabus.plan) if problem in passed]
    order = planned + [one for one in syllabus.tests if one in passed and one not in planned]
    sheet, failures = dict[int, QuizQuestion](), Counter[tuple[Slot, bool]]()
    for count in range(len(planned), len(order) + _MORE_PROBLEMS, _MORE_PROBLEMS):
        work.observe({problem: syllabus.tests[problem] for problem in order[:count]})
        tries = _tries(syllabus.plan, sheet, order[:count], is_last=count >= len(order))
        with work.evaluator() as evaluate:
            for number, slot, is_strict in tries:
                failed = failures[slot, is_strict]
                if number in sheet or failed >= (_ATTEMPTS if slot in syllabus.plan else 1):
                    continue
                rng = random.Random(f"{syllabus.seed} {student} {number} {slot} {failed}")
                snippets = _snippets(syllabus, work, slot, rng, is_strict)
                if found := _question(slot, snippets, sheet.values(), rng, evaluate, is_strict):
                    sheet[number] = found
                else:
                    failures[slot, is_strict] += 1
        if len(sheet) == len(syllabus.plan):
            break
    return [sheet[number] for number in sorted(sheet)]


def _tries(
    plan: list[Slot], sheet: dict[int, QuizQuestion], problems: list[str], is_last: bool
) -> Iterator[tuple[int, Slot, bool]]:
    """Yield a place on the sheet, what to try there, and whether only a hard question will do.

    The best come first, and `sheet` fills meanwhile.
    """
    for _ in range(_ATTEMPTS):
        yield from ((n, slot, False) for n, slot in enumerate(plan) if slot[0] in problems)
    same_kind = [(n, (problem, kind)) for n, (_, kind) in enumerate(plan) for problem in problems]
    same_kind.sort(key=lambda one: one[1][1] == "value")  # Values are the easiest to find.
    for is_strict in (True, False) if is_last else (True,):
        for number, slot in same_kind:
            if all(one.problem != slot[0] for one in sheet.values()):
                yield number, slot, is_strict
    if is_last:
        slots = [(problem, kind) for kind in reversed(KINDS) for problem in problems]
        any_kind = itertools.product(range(len(plan)), slots)
        yield from ((number, slot, False) for number, slot in (*same_kind, *any_kind))


def _question(
    slot: Slot,
    snippets: Iterator[Snippet],
    sheet: Collection[QuizQuestion],
    rng: random.Random,
    evaluate: Evaluate,
    is_strict: bool,
) -> QuizQuestion | None:
    """Return the one with the most parts, which is the hardest to guess."""
    best: QuizQuestion | None = None
    if slot[1] == "shape" and any((one.problem, one.kind) == slot for one in sheet):
        return None  # A shape that one states could be the answer to the other.
    used = {(one.file, line) for one in sheet for line in one.lines}
    for snippet in itertools.islice(snippets, _MAX_SNIPPETS):
        if not snippet.lines or any((snippet.file, line) in used for line in snippet.lines):
            continue
        setter = Setter(slot, snippet, rng, evaluate)
        if found := setter.change() if slot[1] == "change" else setter.results():
            if found.options or len(found.asked) == MAX_PARTS:
                return found
            best = best if best and len(best.asked) >= len(found.asked) else found
    return None if is_strict and best and len(best.asked) == 1 else best


def _snippets(
    syllabus: Syllabus, work: StoredWork, slot: Slot, rng: random.Random, is_strict: bool
) -> Iterator[Snippet]:
    """Yield first those that have several steps, and more than arithmetic on single numbers."""
    (problem, kind), short = slot, []
    found = list(work.functions_of(problem))
    rng.shuffle(found)
    for samples in work.samples[problem].values():
        library = "torch" if any(one.kind == "tensor" for one in samples.values()) else "numpy"
        for module, function in found:
            glossary = Glossary(library, kind == "shape", module.names)
            cutter = Cutter(module, function, samples, glossary, syllabus.starter)
            for snippet in cutter.snippets(rng, parts=kind != "change"):
                has_arrays = any(one.kind != "number" for one in snippet.givens.values())
                if snippet.steps >= _LONG_STEPS and (has_arrays or kind == "change"):
                    yield snippet
                elif not is_strict:
                    short.append(snippet)
    yield from short
