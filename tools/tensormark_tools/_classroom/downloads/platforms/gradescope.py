"""Gradescope's "Export Submissions": a folder for each submission, and a YAML file of names."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any

from tensormark._gradescope.metadata import as_number, as_table
from tensormark._support.errors import CourseError
from tensormark._support.text import printable
from tensormark_tools._classroom.downloads.handins import Attempt, Download, Handin, Person
from tensormark_tools._classroom.downloads.items import Item
from tensormark_tools._classroom.downloads.times import stored_time

PLATFORM = "Gradescope"
_METADATA = "submission_metadata.yml"
_BULKY = re.compile(r""" +["']?:(?:results|history)["']?:""")
_RESULTS = re.compile(r"""["']?:results["']?:(?: [!&]\S+)*\s*""")
_POLICY_LINE = re.compile(
    r"(?:(?:extra_data|late|attempts):(?: [!&]\S+)*"
    r"|(?:days|percent|deadline|kept_from): [^*|>].*)\s*"
)
_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)[.\d]* ?(Z|[-+]\d\d:\d\d)")


def read(items: list[Item]) -> Download | None:
    rest = {item.name: item for item in items}
    if (metadata := rest.pop(_METADATA, None)) is None:
        return None
    records = _records(metadata)
    submitters = {folder: _submitters(record) for folder, record in records.items()}
    owners: dict[str, set[str]] = {}
    for sid, name, email in (one for group in submitters.values() for one in group):
        owners.setdefault(sid, set()).add(email.casefold() or name)
    handins, superseded, seen = [], [], set()
    for folder in sorted(records, key=lambda name: _moment(records[name]), reverse=True):
        if not submitters[folder]:
            continue
        students = []
        for place, (sid, name, email) in enumerate(submitters[folder], 1):
            # Student ids are typed in, so they can be missing or shared.
            id_ = sid if sid and len(owners[sid]) == 1 else email or f"{folder}-{place}"
            if id_ not in seen:
                seen.add(id_)
                students.append(Person(id_, name, email))
        work = [rest.pop(folder)] if folder in rest else []
        if students:
            group = folder if len(submitters[folder]) > 1 else ""
            handin = Handin(students, [Attempt.of(*work, submitted=_time(records[folder]))], group)
            handins.append(_with_policies(handin, records[folder]))
        else:
            superseded += [item.shown for item in work]
    unassigned = [item.shown for item in rest.values()]
    return Download(
        platform=PLATFORM, handins=handins, unassigned=unassigned, superseded=superseded
    )


def _with_policies(handin: Handin, record: dict[str, Any]) -> Handin:
    late = _policy(record, "late")
    percent = min(max(as_number(late.get("percent")) or 0, 0), 100)
    days = as_number(late.get("days"))
    is_refused = "kept_from" in _policy(record, "attempts")
    return replace(
        handin,
        late=bool(percent or days),
        late_percent=percent,
        late_days=None if days is None else int(days),
        deadline=_text(late, "deadline"),
        is_refused=is_refused,
        kept_score=as_number(record.get(":score")) if is_refused else None,
    )


def _records(metadata: Item) -> dict[str, dict[str, Any]]:
    import yaml

    try:
        # Gradescope writes it, in UTF-8, and it can be too large to hold whole.
        with io.TextIOWrapper(metadata.open(), "utf-8-sig", "replace") as lines:
            text = printable("".join(_without_bulk(lines)))
        # BaseLoader makes only strings, so an id keeps its leading zeros.
        records = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or {}
        return {folder: dict(record or {}) for folder, record in records.items()}
    except Exception as error:  # From the zip, from the YAML, or from its shape.
        raise CourseError(
            f"{metadata.shown} is damaged, so the students cannot be named. Export the "
            "submissions again, or remove that file to grade them under their folders' names."
        ) from error


def _without_bulk(lines: Iterable[str]) -> Iterator[str]:
    """Drop what is nearly all of the file, and often not valid YAML: the tests' results."""
    skipping = results = None  # The indents of the keys that this line is under.
    for line in lines:
        content = line.lstrip(" ")
        indent = len(line) - len(content)
        if skipping is not None and (
            indent > skipping or not content.strip() or (indent == skipping and content[0] == "-")
        ):
            continue
        if line.rstrip() in ("...", "---", ""):
            continue
        if results is not None and indent > results:
            wanted = bool(_POLICY_LINE.fullmatch(content))
        else:
            results = indent if _RESULTS.fullmatch(content) else None
            wanted = results is not None or not _BULKY.match(line)
        skipping = None if wanted else indent
        if wanted:
            yield line


def _policy(record: dict[str, Any], name: str) -> dict[str, Any]:
    """Return what tensormark's autograder noted about one of the assignment's policies."""
    return as_table(as_table(as_table(record.get(":results")).get("extra_data")).get(name))


def _submitters(record: dict[str, Any]) -> list[tuple[str, str, str]]:
    people = [one for one in record.get(":submitters") or () if isinstance(one, dict)]
    return [(_text(one, ":sid"), _text(one, ":name"), _text(one, ":email")) for one in people]


def _text(mapping: dict[str, Any], key: str) -> str:
    value = mapping.get(key)
    return value.strip() if isinstance(value, str) and value not in ("null", "~") else ""


def _time(record: dict[str, Any]) -> str:
    match = _TIME.match(_text(record, ":created_at"))
    return f"{match[1]} {match[2]}{match[3].replace('Z', '+00:00')}" if match else ""


def _moment(record: dict[str, Any]) -> float:
    return time.timestamp() if (time := stored_time(_time(record))) else 0.0
