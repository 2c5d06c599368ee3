"""terms.json: what the course says about the total, beyond the tests."""

from __future__ import annotations

from dataclasses import dataclass

from tensormark._model.assignment import GRADER_FOLDER
from tensormark._model.policies import Late
from tensormark_tools._classroom.store.answers import as_addresses
from tensormark_tools._course.layout import Layout
from tensormark_tools._output.stored import Stored


@dataclass(frozen=True)
class MarkingGuide:
    """A written question, with all that its marker needs."""

    id: str
    title: str
    points: float
    rubric: list[tuple[str, float]]  # The course's items, as `Marks.rubric` takes them.
    prompt: str  # Markdown, as `model_answer` is.
    model_answer: str
    figures: dict[str, str]  # Of both, as addresses, by the names that they link to.


class Terms(Stored):
    FILE, FORMAT = f"{GRADER_FOLDER}/terms.json", 2
    questions: list[MarkingGuide] = []
    renamed: dict[str, str] = {}  # Each question's id, by any that it had before.
    late: Late | None = None
    due: str = ""  # In ISO 8601. Without an offset, it is the platform's local time.
    # Of `[manual]`. None in results of format 1, which did not say whether there are any.
    manual_points: float | None = 0
    sources: str = ""  # A hash of the course's files.


def current_terms(layout: Layout, before: Terms) -> Terms:
    """Read the course only if it has changed, since that takes longer than the rest of a rerun."""
    if (sources := layout.sources_digest()) == before.sources:
        return before
    from tensormark_tools._course.config import read_config
    from tensormark_tools._course.questions import read_model_answers
    from tensormark_tools._course.source import read_source

    config = read_config(layout.config)
    models = read_model_answers(read_source(layout).assignment) if config.written else {}
    questions = []
    for table in config.written:
        prompt, model, figures = models[table.id]
        rubric = [(item.text, item.points) for item in table.rubric]
        heading = table.id, table.title, table.points
        questions.append(MarkingGuide(*heading, rubric, prompt, model, as_addresses(figures)))
    return Terms(
        questions=questions,
        renamed=_renamed(before, questions),
        late=Late(**config.late.model_dump()) if config.late else None,
        due=config.late.due.isoformat() if config.late and config.late.due else "",
        manual_points=config.manual.points if config.manual else 0,
        sources=sources,
    )


def _renamed(before: Terms, questions: list[MarkingGuide]) -> dict[str, str]:
    """A question that appears as another goes, with the same words or title, is that question."""
    old_ids, ids = ({one.id for one in some} for some in (before.questions, questions))
    now = {
        old.id: new.id
        for old in before.questions
        for new in questions
        if old.id not in ids and new.id not in old_ids
        if old.title == new.title or (old.prompt and old.prompt == new.prompt)
    }
    earlier = {old: now.get(new, new) for old, new in before.renamed.items()}
    return {old: new for old, new in (earlier | now).items() if old not in ids}
