"""Record which revision and files of each pretrained model an assignment uses."""

from __future__ import annotations

from dataclasses import asdict
from pathlib import PurePosixPath

from tensormark._model.assignment import Model
from tensormark._sandbox.models import asking_the_hub
from tensormark._support.errors import CourseError
from tensormark._support.files import json_bytes, read_versioned, write_atomically
from tensormark_tools._course.layout import Layout

FORMAT = 1
_LOCK = "models.lock"
# A repository often holds its weights several times. Each folder gives the first kind that it has.
_WEIGHTS = (".safetensors", ".bin", ".pt", ".pth")
_SETTINGS = (".json", ".txt", ".model", ".spm", ".codes", ".tiktoken", ".jinja", ".yaml", ".py")
_EXPORTS = {"coreml", "onnx", "openvino", "original", "runs"}


def locked_models(layout: Layout, names: list[str]) -> list[Model]:
    """Return the recorded models. The hub is asked only about one that is new."""
    if not names:
        return []
    path, locked = layout.assignment / _LOCK, []
    try:
        if path.exists():
            locked = [Model(**model) for model in read_versioned(path, FORMAT)["models"]]
    except (KeyError, TypeError) as error:
        raise CourseError(f"{path} is damaged. Delete it, and it is made again.") from error
    known = {model.name: model for model in locked}
    models = [known.get(name) or _latest(name) for name in dict.fromkeys(names)]
    if models != locked:
        write_atomically(path, json_bytes({"format": FORMAT, "models": [*map(asdict, models)]}))
    return models


def _latest(name: str) -> Model:
    with asking_the_hub(name) as hub:
        found = hub.model_info(name)
    return Model(name, found.sha, needed_files([one.rfilename for one in found.siblings or ()]))


def needed_files(names: list[str]) -> list[str]:
    """Choose the files of a repository that loading it into torch needs."""
    paths = [path for path in map(PurePosixPath, names) if _EXPORTS.isdisjoint(path.parts)]
    needed = [path for path in paths if path.suffix in _SETTINGS]
    for folder in {path.parent for path in paths}:
        weights = [path for path in paths if path.parent == folder and path.suffix in _WEIGHTS]
        kind = min((path.suffix for path in weights), key=_WEIGHTS.index, default=None)
        needed += [path for path in weights if path.suffix == kind]
    return sorted(map(str, needed))
