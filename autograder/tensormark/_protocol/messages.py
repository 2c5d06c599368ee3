"""Every message between the scorer and the processes under it, with the types of its fields.

    scorer -> new interpreter   Start            Started | Raised
    scorer -> template          Fork, End        Forked, Ended
    scorer -> worker            Settings         Confined
                                Load             Loaded
                                Begin            Begun
                                Call             Returned
                                ListReached      Reached
                                TryEdit          Ready
                                ListEdits        Edits
                                Screen           Screened
                                StartTracing     Ready
                                ListTraced       Traced
                                Finish           Ended | Stayed

After `Confined`, student code may be writing the replies. Any of them may be `Raised`, or `Ended`
if the test's process has died.
"""

import contextlib
import functools
import types
import typing
from typing import Any, NamedTuple, TypeVar

from tensormark._protocol.codec import CodecError, decode, encode

OUT_OF_TIME = 97  # The exit statuses with which a worker's own watchdog ends it.
OUT_OF_MEMORY = 98
SUITE_RUNNER = "tensormark._worker.suites.runner"
UNSURE = "?"  # In `Screened`: an edit that must be tried, whatever others did.
# Nearly all messages are a `Call` or a `Returned` whose value is encoded already. Such a value
# travels bare, after these bytes, with which no encoded message starts.
_BARE = bytes(4)

Place = tuple[str, int]  # A file, relative to the submission, and a line.
Message = TypeVar("Message", bound=tuple[Any, ...])


class Start(NamedTuple):
    preload: list[str]
    forbidden: list[str]  # By any problem.
    device: str
    guarded: bool
    secrets: list[str]
    user: int | None
    path: list[str]  # Its `sys.path`.
    is_template: bool  # If so its requests come on a socket. Otherwise it becomes a worker.


class Started(NamedTuple):
    device: str
    user: int | None


class Fork(NamedTuple):
    """Comes with the new process's three pipes."""


class Forked(NamedTuple):
    pid: int


class End(NamedTuple):
    pid: int


class Ended(NamedTuple):
    status: int  # If the test ran in the worker itself, 0 means that another may follow.


class Settings(NamedTuple):
    staged: str  # The submission, which the worker can only read.
    scratch: str  # The one folder that it can write to.
    root: str  # Where in `scratch` it copies the submission.
    home: str  # Where in `root` Python starts.
    modules: dict[str, str]  # The path in `root` of each required module, handed in or not.
    stubs: dict[str, list[str]]
    pythonpath: list[str]  # Source folders, under `home`.
    artifacts: list[str]  # The paths in `root` of those that were handed in.
    swaps: dict[str, dict[str, list[str]]]  # The reference's definitions, in a second run.
    forks: bool  # Whether each test gets a process of its own.
    stacks: str  # The file that takes stack dumps.
    progress: str  # The file that holds the latest `Running`.
    signals: str  # The file that takes each `Signal`.
    memory_mb: float
    driver_mb: float
    file_mb: float
    processes: float
    reply_bytes: int
    input_seed: int
    stream_shift: int
    with_reach: bool


class Confined(NamedTuple):
    guards: list[str]
    threads: int


class Allowance(NamedTuple):
    """Precedes each request where the scorer cannot measure the worker. It gets no reply."""

    cpu_seconds: float
    wall_seconds: float


class Load(NamedTuple):
    skipped: list[Place]
    until: Place | None = None  # If set, only that notebook is imported, and only that far.
    resumes: bool = False  # Whether to go on from the last `until`, and not start anew.


class Running(NamedTuple):
    """The top-level statement that is running, or line 0 if none is."""

    file: str
    line: int


class Loaded(NamedTuple):
    incidents: list[tuple[str, int, str]]
    alone: bool  # Whether it left no thread or process running, so that a fork loses nothing.


class Begin(NamedTuple):
    seed: int
    forbidden: list[str]  # By the test's problem, to the code that it covers.
    covers: list[str]


class Begun(NamedTuple):
    pid: int


class Call(NamedTuple):
    request: bytes


class Returned(NamedTuple):
    value: bytes
    changed: list[str]  # The names of the arguments that the call changed.


class ListReached(NamedTuple):
    """Asks which functions have run."""


class Reached(NamedTuple):
    functions: list[Place] | None


class Edit(NamedTuple):
    """A small change to one statement of the student's. It travels inside other messages."""

    file: str
    line: int  # From here to `last_line` is where it could be typed.
    last_line: int
    effect: str  # Whether it "adds" to the code, "removes" some or "changes" some.
    is_own: bool  # Whether the problem covers its function, which may instead be a helper.
    statement_line: int
    column: int
    text: str  # The new statement.


class TryEdit(NamedTuple):
    """Starts a test anew in the same process. Without an edit, the lines that run are noted."""

    edit: Edit | None
    files: list[str]  # The student's own.
    steps: int  # How many lines of those may run, or 0 for any number.
    seed: int


class Ready(NamedTuple):
    """The edit, or the tracer, is in place."""


class ListEdits(NamedTuple):
    covers: list[str]
    others: list[str]  # What other problems cover, which is no helper.
    given: list[str]
    most: int


class Edits(NamedTuple):
    edits: list[Edit]
    lines: list[Place]  # Those that ran.
    steps: int


class Screen(NamedTuple):
    """Asks what a failing test's calls give under each edit. The rest is as in `TryEdit`."""

    edits: list[Edit]
    calls: list[bytes]
    misses: list[tuple[float, float, float]]  # A wrong number, the right one, and its tolerance.
    files: list[str]
    steps: int
    seed: int


class Screened(NamedTuple):
    # For each edit, "" if it cannot pass the test, UNSURE, or a text that equal results share.
    marks: list[str] | None


class StartTracing(NamedTuple):
    """Asks that the test's later calls be traced."""

    files: list[str]  # The student's own.
    covers: list[str]  # Of the test's problem, and of those that it builds on.
    others: list[str]  # Of all other problems.
    watches_arguments: bool  # Whether to mark the line that changes one.


class ListTraced(NamedTuple):
    """Asks what has been traced."""


# Its name, which is "" for a condition or a result, and a few words on it.
TracedValue = tuple[str, str]


class TracedLine(NamedTuple):
    first: int
    last: int
    visits: int
    values: list[list[TracedValue]]  # What it made the first few times.
    mark: str  # "", "raises", "NaN", "unused", "changes" or "gradient".
    about: list[TracedValue]


class TracedRun(NamedTuple):
    file: str
    name: str  # As in `covers`.
    line: int
    call: int  # Which `Call` it ran in, counting from 1.
    arguments: list[TracedValue]
    lines: list[TracedLine]


class Traced(NamedTuple):
    runs: list[TracedRun]  # One for each function, in the order in which they began.
    is_cut_short: bool  # Whether so many lines ran that the tracer stopped the code.


class Finish(NamedTuple):
    """Ends a test."""

    may_stay: bool = False  # Whether the test's own process may serve the next test too.


class Stayed(NamedTuple):
    """The test left nothing behind, and its process waits for `Begin` or another `Finish`."""


class Signal(NamedTuple):
    """A signal for one of the worker's own processes, which its guards do not let it send."""

    pid: int
    number: int


class Frame(NamedTuple):
    file: str  # Relative to the submission.
    line: int
    function: str


class Raised(NamedTuple):
    kind: str
    message: str
    frames: list[Frame]  # Outermost first.
    catchable: tuple[list[str], str] | None = None  # As in `TestEnded`.


REQUESTS = (  # What a worker takes once it is confined.
    *(Allowance, Load, Begin, Call, ListReached, Finish),
    *(TryEdit, ListEdits, Screen, StartTracing, ListTraced),
)


def pack(message: tuple[Any, ...]) -> bytes:
    if isinstance(message, Call) or (isinstance(message, Returned) and not message.changed):
        return _BARE + message[0]
    return encode([type(message).__name__, *message])


def unpack(packed: bytes, *kinds: type[Message], limit: float = float("inf")) -> Message:
    """Return a message of one of these kinds, each field of its type, or raise CodecError."""
    if packed.startswith(_BARE) and len(packed) <= limit:
        value = packed[len(_BARE) :]
        bare: Any = Call(value) if Call in kinds else Returned(value, [])
        if isinstance(bare, kinds):
            return bare
    parts = decode(packed, limit)
    if isinstance(parts, list) and parts and isinstance(parts[0], str):
        for kind in kinds:
            if kind.__name__ == parts[0]:
                return typing.cast(Message, as_type(parts[1:], kind))
    raise CodecError("it is not the message that was expected")


@functools.cache
def _field_types(kind: type) -> Any:
    return types.GenericAlias(tuple, tuple(typing.get_type_hints(kind).values()))


def as_type(value: Any, hint: Any) -> Any:
    """Return plain data as a type such as `list[Edit] | None`, or raise CodecError."""
    if type(value) is hint or (hint is float and type(value) is int):
        return value
    if hasattr(hint, "_fields"):
        return hint(*as_type(value, _field_types(hint)))
    origin, parts = getattr(hint, "__origin__", None), getattr(hint, "__args__", [])
    if origin is list and isinstance(value, list):
        return [as_type(item, parts[0]) for item in value]
    if origin is tuple and isinstance(value, (list, tuple)) and len(value) == len(parts):
        return tuple(map(as_type, value, parts))
    if origin is dict and isinstance(value, dict):
        return {as_type(key, parts[0]): as_type(item, parts[1]) for key, item in value.items()}
    for part in parts if isinstance(hint, types.UnionType) else ():
        with contextlib.suppress(CodecError):
            return as_type(value, part)
    raise CodecError("it has a field of the wrong type")
