"""How a model is stored: as JSON that states its format."""

from __future__ import annotations

import json
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from tensormark._support.errors import CourseError
from tensormark._support.files import read_versioned
from tensormark_tools._output.files import refresh

RUN_AGAIN = "Delete it, and run grade-class again: the marks are kept."
_Model = TypeVar("_Model", bound="Stored")


class Stored(BaseModel):
    """So far each format has only added fields, so defaults read the older ones."""

    model_config = ConfigDict(defer_build=True)
    FILE: ClassVar[str]  # Its path within the folder that the methods are given.
    FORMAT: ClassVar[int]

    @classmethod
    def read(cls: type[_Model], folder: Path, advice: str = RUN_AGAIN) -> _Model:
        path, older = folder / cls.FILE, dict.fromkeys(range(1, cls.FORMAT), dict)
        try:
            return cls.model_validate(read_versioned(path, cls.FORMAT, older, advice))
        except ValidationError as error:
            raise CourseError(f"{path} is missing or damaged. {advice}") from error

    @classmethod
    def read_or_new(cls: type[_Model], folder: Path) -> _Model:
        """For a file that need not exist yet. One that is damaged is still an error."""
        return cls.read(folder) if (folder / cls.FILE).exists() else cls()

    @classmethod
    def try_reading(cls: type[_Model], folder: Path) -> _Model | None:
        """For a file that can be done without, or made again."""
        with suppress(CourseError):
            return cls.read(folder)
        return None

    def write(self, folder: Path) -> None:
        # pydantic's own JSON refuses the broken Unicode that student code can print.
        text = json.dumps({"format": self.FORMAT, **self.model_dump()})
        refresh(folder / self.FILE, text.encode())
