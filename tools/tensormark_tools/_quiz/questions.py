"""Turn a snippet into a question. Its answer is what the lines give on the values stated."""

from __future__ import annotations

import ast
import itertools
import random
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal, NamedTuple

from tensormark._worker.edits.operators import mutations, with_fields
from tensormark_tools._quiz.glossary import is_round
from tensormark_tools._quiz.samples import invent_shapes, invent_values
from tensormark_tools._quiz.snippets import Snippet
from tensormark_tools._quiz.work import Evaluate

QuestionKind = Literal["value", "shape", "change"]
KINDS: tuple[QuestionKind, ...] = ("value", "shape", "change")
LETTERS, MAX_PARTS = "ABCD", 3
Slot = tuple[str, QuestionKind]  # A problem, and the kind of question about it.
_Draw = list[str]  # Python for the value of each given.
_Mutant = tuple[tuple[int, str], list[ast.stmt]]  # A line and its new text, and the whole body.
_VALUE_DRAWS, _GOOD_DRAWS, _MAX_MUTANTS = 16, 3, 16
# New lengths keep neighbours' answers apart, but only the test's own are sure to fit together.
_KEPT_LENGTHS = (0, 0, 0.6, 0.6, 0.8, 0.8, 1)
_MAX_STATED, _MAX_ANSWERED = 18, 6  # Numbers in a question's values, and in one answer.


class Asked(NamedTuple):
    """Something whose value or shape a question is about."""

    place: Literal["part", "return", "statement", "loop"]
    line: int
    text: str


@dataclass(frozen=True)
class QuizQuestion:
    """Its files and lines are as the student knows them."""

    problem: str
    kind: QuestionKind
    file: str
    lines: list[tuple[int, str]]
    facts: dict[str, str]
    asked: list[Asked]
    answer: str
    notes: dict[str, str | None]  # From the glossary.
    outcome: str = ""  # What one of the options leads to.
    options: Sequence[tuple[int, str]] = ()  # A line, and its new statement.


class Setter:
    """Sets one snippet's question. Each public method gives None if there is no good one."""

    def __init__(
        self, slot: Slot, snippet: Snippet, rng: random.Random, evaluate: Evaluate
    ) -> None:
        self._slot, self._snippet, self._rng, self._evaluate = slot, snippet, rng, evaluate
        self._glossary = snippet.cutter.glossary

    def results(self) -> QuizQuestion | None:
        """Ask for other steps too, since one result alone often follows from the names."""
        good = [(draw, last) for draw, last in self._solved() if not self._is_guessable(last, draw)]
        steps = list(self._snippet.cutter.steps_of(self._snippet)) if good else []
        self._rng.shuffle(steps)
        good = good[:_GOOD_DRAWS]
        answers = iter(self._answers([(step, draw) for draw, _ in good for step in steps]))
        found = (self._with_steps([(one, next(answers)) for one in steps], *at) for at in good)
        # In a spreadsheet, a cell that starts with a minus sign would be a formula.
        usable = (one for one in found if not one.answer.startswith("-"))
        return max(usable, key=lambda one: len(one.asked), default=None)

    def _with_steps(self, steps: list[tuple[Snippet, str]], draw: _Draw, last: str) -> QuizQuestion:
        parts = {_numbers(last): (self._snippet, last)}
        for step, answer in steps:
            # Beside a new shape, it takes thought to see which step keeps a stated one.
            is_fair = self._glossary.for_shapes or not self._is_guessable(answer, draw)
            if _numbers(answer) and is_fair and len(parts) < MAX_PARTS:
                parts.setdefault(_numbers(answer), (step, answer))
        chosen = self._rng.sample(list(parts.values()), len(parts))
        chosen.sort(key=lambda part: part[0].target.lineno)
        labelled = (f"({letter}) {part[1]}" for letter, part in zip("abc", chosen, strict=False))
        asked, answer = [step for step, _ in chosen], "; ".join(labelled) if chosen[1:] else last
        return self._question(draw, asked, answer, [step.body for step in asked])

    def change(self) -> QuizQuestion | None:
        mutants = list(dict(self._mutants()).items())
        mutants = self._rng.sample(mutants, min(len(mutants), _MAX_MUTANTS))
        solved = self._solved()[:_GOOD_DRAWS] if len(mutants) >= len(LETTERS) else []
        return next(filter(None, (self._choice(mutants, *one) for one in solved)), None)

    def _choice(self, mutants: list[_Mutant], draw: _Draw, right: str) -> QuizQuestion | None:
        results = self._run([(self._snippet.program(b), _arguments(draw)) for _, b in mutants])
        # No two options give the same numbers, even in another arrangement.
        distinct = {
            _numbers(outcome): (*mutant, outcome)
            for mutant, outcome in zip(mutants, map(_written_out, results), strict=True)
            if outcome and _numbers(outcome) != _numbers(right) and outcome not in mutant[0][1]
        }
        if len(distinct) < len(LETTERS):
            return None
        chosen = self._rng.sample(list(distinct.values()), len(LETTERS))
        options, bodies, outcomes = zip(*sorted(chosen, key=lambda one: one[0][0]), strict=True)
        made = self._rng.randrange(len(LETTERS))
        shown = [(self._snippet.cutter.module.line(line), text) for line, text in options]
        found = self._question(draw, [self._snippet], LETTERS[made], [self._snippet.body, *bodies])
        return replace(found, outcome=outcomes[made], options=shown)

    def _solved(self) -> list[tuple[_Draw, str]]:
        """Return values to state, each with the snippet's answer."""
        samples = list(self._snippet.givens.values())
        if self._glossary.for_shapes:
            draws = [invent_shapes(samples, self._rng, kept) for kept in _KEPT_LENGTHS]
        else:
            draws = [invent_values(samples, self._rng) for _ in range(_VALUE_DRAWS)]
            draws = [one for one in draws if len(_numbers(_arguments(one))) <= _MAX_STATED]
        answers = self._answers([(self._snippet, draw) for draw in draws])
        return [pair for pair in zip(draws, answers, strict=True) if pair[1]]

    def _answers(self, cases: list[tuple[Snippet, _Draw]]) -> list[str]:
        """Return each result as a student would write it, or "" if there is none to ask for."""
        trials = [(snippet.program(snippet.body), _arguments(draw)) for snippet, draw in cases]
        write = _written_shape if self._glossary.for_shapes else _written_out
        return list(map(write, self._run(trials)))

    def _is_guessable(self, answer: str, draw: _Draw) -> bool:
        """Tell whether it is stated, or is one number repeated, or a few zeros and ones."""
        numbers = _numbers(answer)
        if self._glossary.for_shapes:
            return answer in _arguments(draw) or set(numbers) <= {1}
        stated = _numbers(_arguments(draw))
        is_stated = any(stated[at : at + len(numbers)] == numbers for at in range(len(stated)))
        is_repeated = len(numbers) > 1 and len(set(numbers)) == 1
        return is_stated or is_repeated or (set(numbers) <= {0, 1} and len(numbers) < 4)

    def _mutants(self) -> Iterator[_Mutant]:
        body = self._snippet.body
        own = body if self._snippet.returns else body[:-1]
        for statement in (node for one in own for node in ast.walk(one)):
            if not isinstance(statement, (ast.Assign, ast.AugAssign, ast.Return, ast.Expr)):
                continue
            for node in ast.walk(statement):
                for _, new in mutations(node):
                    changed = _swapped(statement, node, new)
                    if None not in self._glossary.notes([changed]).values():
                        text = ast.unparse(changed).replace("\0", "")
                        yield (statement.lineno, text), _swapped(body, statement, changed)

    def _run(self, trials: list[tuple[str, str]]) -> list[Any]:
        nodes = (node for one in self._snippet.quoted for node in ast.walk(one))
        used = {node.id for node in nodes if isinstance(node, ast.Name)}
        known = filter(self._glossary.knows, used & self._glossary.imports.keys())
        imports = {name: self._glossary.imports[name] for name in known}
        return self._evaluate(trials, imports, self._glossary.for_shapes)

    def _question(
        self, draw: _Draw, asked: list[Snippet], answer: str, bodies: list[list[ast.stmt]]
    ) -> QuizQuestion:
        """`bodies` hold all the statements that a student has to work through."""
        snippet, glossary = self._snippet, self._glossary
        facts, parts = dict(zip(snippet.givens, draw, strict=True)), list(map(_asked, asked))
        notes = glossary.notes(itertools.chain(*bodies))
        layers = (one.kind for one in snippet.givens.values() if one.is_layer)
        notes |= {one: glossary.explain(one) for one in layers}
        return QuizQuestion(*self._slot, snippet.file, snippet.lines, facts, parts, answer, notes)


def _asked(snippet: Snippet) -> Asked:
    module, last = snippet.cutter.module, snippet.quoted[-1]
    line, text = module.line(last.lineno), module.text_of(snippet.target)
    if snippet.is_part:
        return Asked("part", module.line(snippet.target.lineno), text)
    if snippet.returns:
        return Asked("return", line, "")
    return Asked("loop" if isinstance(last, ast.For) else "statement", line, text)


def _arguments(draw: _Draw) -> str:
    return f"[{', '.join(draw)}]"


def _written_out(result: Any) -> str:
    """Return "" for a result that nobody would reach by hand."""
    if isinstance(result, bool):
        return str(result)
    if isinstance(result, (int, float)):
        return f"{round(result, 2) + 0:g}" if is_round(result) else ""  # -0.0 + 0 is 0.0.
    if not isinstance(result, list) or not 0 < len(result) <= _MAX_ANSWERED:
        return ""
    items = list(map(_written_out, result))
    text = f"[{', '.join(items)}]"
    return text if all(items) and len(_numbers(text)) <= _MAX_ANSWERED else ""


def _numbers(text: str) -> tuple[float, ...]:
    numbers = re.findall(r"-?[\d.]+", text.replace("True", "1").replace("False", "0"))
    return tuple(map(float, numbers))


def _written_shape(shape: Any) -> str:
    is_shape = isinstance(shape, tuple) and all(type(n) is int and 0 < n < 1000 for n in shape)
    return str(shape) if is_shape else ""


def _swapped(tree: Any, old: ast.AST, new: ast.AST) -> Any:
    if tree is old:
        return new
    if isinstance(tree, list):
        return [_swapped(one, old, new) for one in tree]
    if not isinstance(tree, ast.AST):
        return tree
    return with_fields(tree, **{f: _swapped(value, old, new) for f, value in ast.iter_fields(tree)})
