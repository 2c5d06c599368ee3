"""What `student.zip` carries so that a student's machine can match the grader's."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from importlib import metadata

from packaging.requirements import Requirement
from packaging.version import Version

from tensormark._model.shipment import SHIPMENT_PATH, Shipment, dump_shipment, shipped_digest
from tensormark_tools._course.templates import Files

# The last torch for Intel Macs is 2.2.2, which cannot exchange arrays with numpy 2.
_INTEL_MAC = 'numpy<2; sys_platform == "darwin" and platform_machine == "x86_64"'


def platform_fixes(requirements: Sequence[str]) -> list[str]:
    return [_INTEL_MAC] if "torch" in _names(requirements) else []


def shipment_file(files: Files, graded_with: list[str], libraries: Sequence[str]) -> Files:
    versions = {}
    for name in sorted({"numpy", *_names(libraries)}):
        with suppress(metadata.PackageNotFoundError, ValueError):
            versions[name] = Version(metadata.version(name)).public
    digests = {name: shipped_digest(files[name]) for name in sorted(files)}
    return {SHIPMENT_PATH: dump_shipment(Shipment(graded_with, versions, digests))}


def _names(requirements: Sequence[str]) -> list[str]:
    return [Requirement(line).name.lower() for line in requirements]
