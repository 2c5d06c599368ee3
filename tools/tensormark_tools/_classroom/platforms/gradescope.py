"""Gradescope's "Export Submissions": a folder for each submission, and a YAML file of names."""

from __future__ import annotations

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from typing import Any

from tensormark._support import CourseError, printable
from tensormark_tools._classroom.download import Item
from tensormark_tools._classroom.roster import Handin, Roster, Student

PLATFORM = "Gradescope"
_METADATA = "submission_metadata.yml"
_BULKY = re.compile(r""" +["']?:(?:results|history)["']?:""")
_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[ T](\d\d:\d\d:\d\d)[.\d]* ?(Z|[-+]\d\d:\d\d)")


def read(items: list[Item]) -> Roster | None:
    rest = {item.name: item for item in items}
    if (metadata := rest.pop(_METADATA, None)) is None:
        return None
    records = _records(metadata)
    submitters = {folder: _submitters(record) for folder, record in records.items()}
    emails: dict[str, set[str]] = {}
    for sid, _, email in (one for group in submitters.values() for one in group):
        emails.setdefault(sid, set()).add(email)
    handins, superseded, seen = [], [], set()
    for folder in sorted(records, key=lambda name: _moment(records[name]), reverse=True):
        if not submitters[folder]:
            continue
        students = []
        for place, (sid, name, email) in enumerate(submitters[folder], 1):
            # Student ids are typed in, so they can be missing or shared.
            id_ = sid if sid and len(emails[sid]) == 1 else email or f"{folder}-{place}"
            if id_ not in seen:
                seen.add(id_)
                students.append(Student(id_, name, email))
        work = [rest.pop(folder)] if folder in rest else []
        if students:
            group = folder if len(submitters[folder]) > 1 else ""
            named = [("" if item.is_folder else item.name, item) for item in work]
            handins.append(Handin(students, named, group, submitted=_time(records[folder])))
        else:
            superseded += [item.shown for item in work]
    return Roster(PLATFORM, handins, [item.shown for item in rest.values()], superseded)


def _records(metadata: Item) -> dict[str, dict[str, Any]]:
    import yaml

    try:
        with io.TextIOWrapper(metadata.open(), "utf-8-sig", "replace") as lines:
            text = printable("".join(_without_results(lines)))
        # BaseLoader makes only strings, so an id keeps its leading zeros.
        records = yaml.load(text, getattr(yaml, "CBaseLoader", yaml.BaseLoader)) or {}
        return {folder: dict(record or {}) for folder, record in records.items()}
    except Exception as error:  # From the zip, from the YAML, or from its shape.
        raise CourseError(
            f"{metadata.shown} is damaged, so the students cannot be named. Export the "
            "submissions again, or remove that file to grade them under their folders' names."
        ) from error


def _without_results(lines: Iterable[str]) -> Iterator[str]:
    """Drop the results of every attempt, which are nearly all of the file, and document markers."""
    skipping = None
    for line in lines:
        content = line.lstrip(" ")
        indent = len(line) - len(content)
        if skipping is not None and (
            indent > skipping or not content.strip() or (indent == skipping and content[0] == "-")
        ):
            continue
        if line.rstrip() in ("...", "---"):
            continue
        skipping = indent if _BULKY.match(line) else None
        if skipping is None:
            yield line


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
    with suppress(ValueError):
        return datetime.fromisoformat(_time(record)).timestamp()
    return 0.0
