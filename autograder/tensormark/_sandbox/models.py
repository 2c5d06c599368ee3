"""Fetch an assignment's pretrained models, and offer workers those alone."""

from __future__ import annotations

import contextlib
import importlib
import os
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from tensormark._model.assignment import Model
from tensormark._support.errors import CourseError


def hub_environment(workspace: Path) -> dict[str, str]:
    """Return the variables that make Hugging Face's libraries load from the workspace."""
    return {
        "HF_HUB_CACHE": str(workspace / "models"),
        "HF_HUB_OFFLINE": "1",  # Any other model then fails at once, without retries.
        "HF_HUB_DISABLE_PROGRESS_BARS": "1",
        "TOKENIZERS_PARALLELISM": "false",  # A worker that has started threads cannot fork.
    }


def offer_models(models: Iterable[Model], workspace: Path) -> None:
    """Lay out a cache that holds only these models, since the user's own holds their token too."""
    cache = Path(hub_environment(workspace)["HF_HUB_CACHE"])
    for model in models:
        top = cache / "--".join(["models", *model.name.split("/")])
        (top / "refs").mkdir(parents=True)
        (top / "refs/main").write_text(model.revision)
        for name, source in _fetch(model).items():
            _link(source, top / "snapshots" / model.revision / name)
    for path in (cache, *cache.rglob("*")) if cache.exists() else ():
        if not path.is_symlink():
            path.chmod(0o755 if path.is_dir() else 0o644)  # A worker may be another user.


@contextlib.contextmanager
def asking_the_hub(model: str) -> Iterator[Any]:
    """Give the hub's client, and explain its failures."""
    try:
        hub = importlib.import_module("huggingface_hub")
    except ImportError as error:
        raise CourseError(
            f"The model {model} needs huggingface_hub. Install it for {sys.executable}."
        ) from error
    try:
        yield hub
    except Exception as error:  # Its network errors share no base class.
        cause = str(error).strip().partition("\n")[0]
        raise CourseError(
            f"The model {model} cannot be had from Hugging Face. Check its name and your "
            f"connection, and run `hf auth login` if it is private or gated. ({cause})"
        ) from error


def _fetch(model: Model) -> dict[str, Path]:
    """Return each file's place in the user's cache. Only a missing one needs the network."""
    places = {}
    with asking_the_hub(model.name) as hub:
        for name in model.files:
            path = hub.try_to_load_from_cache(model.name, name, revision=model.revision)
            if not isinstance(path, str):  # On a terminal, the client adds a progress bar.
                print(f"Downloading {model.name}: {name}", file=sys.stderr, flush=True)
                path = hub.hf_hub_download(model.name, name, revision=model.revision)
            places[name] = Path(path).resolve()
    return places


def _link(source: Path, target: Path) -> None:
    """Root's workers run as another user, who could not follow a symbolic link into root's home."""
    target.parent.mkdir(parents=True, exist_ok=True)
    is_root = sys.platform == "linux" and os.geteuid() == 0
    try:
        (os.link if is_root or os.name == "nt" else os.symlink)(source, target)
    except OSError:
        shutil.copyfile(source, target)
