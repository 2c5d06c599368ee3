"""The schema of assignment.toml. docs/reference/assignments.md describes each key."""

from __future__ import annotations

import difflib
import posixpath
import re
import sys
from dataclasses import fields
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, TypeVar

from packaging.requirements import InvalidRequirement, Requirement
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    model_validator,
)

from tensormark._intake.containers.junk import is_junk
from tensormark._intake.names import module_of
from tensormark._model.assignment import RELEASE_NAMES, Limits
from tensormark._support.errors import CourseError
from tensormark._support.modules import import_name
from tensormark_tools._course.layout import parse_toml
from tensormark_tools._course.markers import marker_key

FORMAT = 1
COLAB_NOTEBOOK = "colab.ipynb"
_TAKEN = {
    *RELEASE_NAMES,
    *(COLAB_NOTEBOOK, "tensormark.py", "setup.sh", "run_autograder", "Dockerfile", "starter"),
}


def _matching(pattern: str, wanted: str) -> AfterValidator:
    def validate(text: str) -> str:
        if not re.fullmatch(pattern, text):
            raise ValueError(f'"{text}" should be {wanted}')
        return text

    return AfterValidator(validate)


def _inside(path: str) -> str:
    if not path or re.search(r"^/|\\|:|(^|/)\.\.?(/|$)", path):
        raise ValueError(f'"{path}" should be a relative path, with / between folders and no ".."')
    return path


def is_free_name(name: str) -> bool:
    top = name.partition("/")[0]
    if top == "data" and name.endswith(".py"):  # A package, which shares the folder of the data.
        return True
    module = f"{top}.py" if "/" in name and name.endswith(".py") else module_of(top)
    return not ({top, module} & _TAKEN or module.removesuffix(".py") in sys.stdlib_module_names)


def _free(name: str) -> str:
    if not is_free_name(name):
        top = name.partition("/")[0]
        raise ValueError(f'"{top}" is a name that the release or Python itself uses. Rename it')
    return name


def _handed_in(path: str) -> str:
    if skipped := next((part for part in path.split("/") if is_junk(part, "", ())), None):
        raise ValueError(f'grading skips whatever is called "{skipped}". Rename it')
    return path


def _artifact(path: str) -> str:
    if path.endswith((".py", ".ipynb")):
        raise ValueError(f'"{path}" is code, which belongs under `files`')
    if re.search(r'[*?<>|"]|//|/$', path):
        raise ValueError(f'"{path}" should name one file')
    return path


def _distinct(files: list[str]) -> list[str]:
    if all(name.endswith(".md") for name in files):
        raise ValueError("at least one should be a module or a notebook")
    if len({import_name(module_of(name)).lower() for name in files}) < len(files):
        raise ValueError("two of them name the same module")
    if "__init__.py" in files:
        raise ValueError('"__init__.py" needs its package, as in "pkg/__init__.py"')
    return files


def _markers(pair: list[str]) -> list[str]:
    if len(pair) != 2 or len({marker_key(line) for line in pair} - {None, ""}) != 2:
        raise ValueError('should be two comments, as in ["# BEGIN YOUR CODE", "# END YOUR CODE"]')
    return pair


def _source_folders(folders: list[str]) -> list[str]:
    """Take folders as pytest's setting has them. The top folder is always on the path."""
    plain = (posixpath.normpath(folder) for folder in folders)
    return [_inside(folder) for folder in plain if folder != "."]


def _requirement(text: str) -> str:
    try:
        Requirement(text)
    except InvalidRequirement:
        raise ValueError(f'"{text}" should be a requirement such as "torch>=2.2"') from None
    return text


def _hundredths(points: float) -> float:
    if abs(points * 100 - round(points * 100)) > 1e-6:
        raise ValueError("should have at most two decimals")
    return points


def _limits(limits: dict[str, float]) -> dict[str, float]:
    known = [field.name for field in fields(Limits)]
    for name in limits.keys() - known:
        raise ValueError(f'"{name}" is not a limit{suggestion(name, known)}')
    return limits


def _quoted_names(extensions: object) -> object:
    if isinstance(extensions, dict) and any(isinstance(one, dict) for one in extensions.values()):
        raise ValueError('put each name in quotes, as in "student@example.edu" = 48')
    return extensions


def _moment(due: object) -> object:
    if not isinstance(due, datetime):
        raise ValueError("should be a date and a time, unquoted: 2026-03-02T23:59:00")
    return due


def _format(version: int) -> int:
    if version != FORMAT:
        raise ValueError(f"this tensormark reads format {FORMAT}, not {version}")
    return version


Points = Annotated[float, Field(ge=0, le=1e6, allow_inf_nan=False), AfterValidator(_hundredths)]
Percent = Annotated[float, Field(gt=0, le=100, allow_inf_nan=False)]
Duration = Annotated[float, Field(ge=0, le=1e6, allow_inf_nan=False)]
RelativePath = Annotated[str, AfterValidator(_inside)]
Module = Annotated[
    str, _matching(r"[A-Za-z_]\w*\.py", 'a module such as "mlp.py"'), AfterValidator(_free)
]
Work = Annotated[
    RelativePath,
    _matching(
        r"([A-Za-z_]\w*/)*[A-Za-z_]\w*\.py|[A-Za-z_]\w*\.ipynb|\w[\w-]*\.md",
        'a module such as "mlp.py" or "pkg/ops.py", a notebook, or a Markdown file',
    ),
    AfterValidator(_free),
    AfterValidator(_handed_in),
]
Artifact = Annotated[
    RelativePath, AfterValidator(_free), AfterValidator(_handed_in), AfterValidator(_artifact)
]
Requirements = list[Annotated[str, AfterValidator(_requirement)]]
Title = Annotated[str, Field(min_length=1)]
Format = Annotated[int, AfterValidator(_format)]


class Table(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)


class ProblemConfig(Table):
    id: Annotated[str, _matching(r"\w[\w.-]*", "letters, digits, _, . or -")]
    title: Title
    points: Points
    covers: list[str]
    needs: list[str] = []
    extra_credit: bool = False
    at_check: bool = False
    tests: list[str] = []
    forbidden: list[
        Annotated[str, _matching(r"\w+(\.\w+)*", 'a name such as "torch.optim.AdamW"')]
    ] = []


class RubricItemConfig(Table):
    text: Title
    points: Annotated[float, Field(ge=-1e6, le=1e6), AfterValidator(_hundredths)]


class WrittenConfig(Table):
    id: Annotated[str, _matching(r"\w([\w.-]{0,98}\w)?", "letters, digits, _, . or -")]
    title: Title
    points: Annotated[Points, Field(gt=0)]
    rubric: list[RubricItemConfig] = []


class LateConfig(Table):
    percent_per_day: Percent | None = None
    percent_per_hour: Percent | None = None
    left_to_term: bool = False
    grace_minutes: Duration = 0
    max_percent: Percent = 100
    extension_hours: Annotated[dict[str, Duration], BeforeValidator(_quoted_names)] = {}
    # For grade-class alone: Gradescope has its own, so this is no part of the policy.
    due: Annotated[datetime | None, BeforeValidator(_moment), Field(exclude=True)] = None

    @model_validator(mode="after")
    def _has_one_price(self) -> LateConfig:
        if (self.percent_per_day is None) == (self.percent_per_hour is None):
            raise ValueError("should have either percent_per_day or percent_per_hour")
        return self


class AttemptsConfig(Table):
    limit: Annotated[int, Field(ge=1)]
    per_hours: Annotated[Duration, Field(gt=0)] | None = None


class ManualConfig(Table):
    points: Annotated[Points, Field(gt=0)]


class Config(Table):
    format: Format
    title: Title
    files: Annotated[list[Work], Field(min_length=1), AfterValidator(_distinct)]
    supplied: list[Annotated[RelativePath, AfterValidator(_free)]] = []
    pythonpath: Annotated[list[str], AfterValidator(_source_folders)] = []
    markers: Annotated[list[str], AfterValidator(_markers)] = []
    models: list[
        Annotated[str, _matching(r"(\w[\w.-]*/)?\w[\w.-]*", 'a name such as "org/model"')]
    ] = []
    artifacts: list[Artifact] = []
    read_only: list[str] = []
    experiment: Module | None = None
    data: list[RelativePath] = []
    hidden_data: list[RelativePath] = []
    requirements: Requirements = []
    student_requirements: Requirements = []
    preload: list[Annotated[str, _matching(r"\w+(\.\w+)*", "a module's name")]] = []
    leave_out: list[str] = []
    not_secret: list[str] = []
    carry_forward: bool = False
    find_line: bool = False
    limits: Annotated[
        dict[str, Annotated[float, Field(gt=0, le=1e6, allow_inf_nan=False)]],
        AfterValidator(_limits),
    ] = {}
    late: LateConfig | None = None
    attempts: AttemptsConfig | None = None
    manual: ManualConfig | None = None
    problems: Annotated[list[ProblemConfig], Field(min_length=1)] = []  # Suites need none.
    written: list[WrittenConfig] = []

    @property
    def code_files(self) -> list[str]:
        return [name for name in self.files if not name.endswith(".md")]

    @property
    def preloads_torch(self) -> bool:
        return any(module.partition(".")[0] == "torch" for module in self.preload)


def suggestion(word: str, choices: list[str]) -> str:
    return "".join(
        f' (did you mean "{close}"?)' for close in difflib.get_close_matches(word, choices, 1)
    )


Schema = TypeVar("Schema", bound=BaseModel)


def read_toml(path: Path, schema: type[Schema]) -> Schema:
    try:
        return schema.model_validate(parse_toml(path))
    except ValidationError as error:
        raise CourseError(
            "\n".join(f"{path}: {_explain(one)}." for one in error.errors())
        ) from error


def _explain(error: Any) -> str:
    place = "".join(
        f"[{part + 1}]" if isinstance(part, int) else f".{part}" for part in error["loc"]
    )
    if error["type"] == "extra_forbidden":
        known = [name for table in Table.__subclasses__() for name in table.model_fields]
        problem = f"unknown key{suggestion(error['loc'][-1], known)}"
        if error["loc"][-1] in known:
            problem = "this key belongs elsewhere; top-level keys go above the first [table]"
    elif error["type"] == "missing":
        problem = "this key is required"
    else:
        problem = error["msg"].removeprefix("Value error, ").replace("Input should", "should")
    return f"{place[1:]}: {problem}"


def read_config(path: Path) -> Config:
    config = read_toml(path, Config)
    for name in config.supplied:
        if module_of(name) in map(module_of, config.files):
            raise CourseError(f'{path}: supplied: "{name}" is in files too, and would ship solved.')
    for name in (name for name in config.artifacts if name in (*config.files, *config.supplied)):
        raise CourseError(f'{path}: artifacts: "{name}" is listed as a file to ship too.')
    listed = [*map(module_of, config.files), *config.supplied]
    for name in (name for name in listed if name.endswith(".py")):
        if inside := next((one for one in config.files if one.startswith(f"{name[:-3]}/")), None):
            raise CourseError(f'{path}: "{name}" has the name of the package of "{inside}".')
    for folder in config.pythonpath:
        if not any(name.startswith(f"{folder}/") for name in listed):
            raise CourseError(f'{path}: pythonpath: no file that is listed lies in "{folder}".')
    modules: dict[str, str] = {}
    for name in (name for name in listed if name.endswith(".py") and config.pythonpath):
        if (other := modules.setdefault(import_name(name, config.pythonpath), name)) != name:
            raise CourseError(f'{path}: pythonpath: "{other}" and "{name}" are the same module.')
    for key, names in (("read_only", config.read_only), ("experiment", [config.experiment])):
        for name in (name for name in names if name and name not in config.supplied):
            raise CourseError(f'{path}: {key}: list "{name}" under supplied too.')
    earlier: list[str] = []
    for number, problem in enumerate(config.problems, 1):
        if problem.id in earlier:
            raise CourseError(f'{path}: problems[{number}].id: "{problem.id}" is used twice.')
        for needed in problem.needs:
            if needed not in earlier:
                cause = f'"{needed}" is not an earlier problem{suggestion(needed, earlier)}'
                raise CourseError(f"{path}: problems[{number}].needs: {cause}.")
        earlier.append(problem.id)
    taken = {id_.lower() for id_ in earlier} | ({"manual"} if config.manual else set())
    for number, question in enumerate(config.written, 1):
        if question.id.lower() in taken:
            cause = f'"{question.id}" is used twice, among problems, questions and [manual]'
            raise CourseError(f"{path}: written[{number}].id: {cause}.")
        taken.add(question.id.lower())
    return config
