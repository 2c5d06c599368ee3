"""See through what browsers, editors, file managers and course sites do to a file's name."""

import re
import unicodedata

from tensormark._intake.limits import LONGEST_NAME

_EXTENSIONS = ("py", "pyw", "py3", "ipynb", "txt", "json")
_EXTENSION = rf"\.(?:{'|'.join(_EXTENSIONS)})"
_COPY = "(?:copy|copie|copia|cópia|kopie|kopia|копия|副本|コピー)"
_PREFIX = (
    rf"(?:{_COPY} (?:\(\d+\) )?(?:of|de|di|von|van) ){{0,4}}"
    r"(?:.*\d{3}[_-]|.*_(?:file|attempt[-_\d]*)_|.* - )?"  # Canvas, Moodle, Blackboard, Brightspace
    rf"(?:{_COPY}[ _](?:of|de|di|von|van)[ _]){{0,4}}"
)
# Each piece starts differently and digits are never split, so matching does not backtrack.
_SUFFIX = (
    rf"(?:{_EXTENSION}|[ _-]*(?:\([^()]*\)|\[\d+\]|{_COPY})|[ _-]+(?:v?\d+(?!\d)|final)| (?=\.|$))*"
)


def may_be_code(name: str) -> bool:
    _, dot, extension = name.lower().rpartition(".")
    return not dot or extension.strip() in _EXTENSIONS or declares_code(name)


def declares_code(name: str) -> bool:
    """Tell whether the name says .py or .ipynb, even with a .txt or .json added after that."""
    ending = name.lower()[-LONGEST_NAME:]
    return re.search(r"\.(?:py|ipynb)\b(?!.*\.(?!txt$|json$))", ending) is not None


def module_of(name: str) -> str:
    """The file that is imported for a required one, which may be a notebook."""
    return re.sub(r"\.ipynb$", ".py", name)


def is_named_for(name: str, module: str) -> bool:
    """Tell whether `name` is the file name `module`, or what became of it."""
    return name == module or _is_renamed(name, module_of(module).removesuffix(".py"), "")


def is_copy_of(name: str, original: str) -> bool:
    """Tell the same of a file that is not code, and so must have kept its extension."""
    stem, dot, extension = original.partition(".")
    return name == original or _is_renamed(name, stem, dot + extension)


def _is_renamed(name: str, stem: str, extension: str) -> bool:
    if stem.lower() not in name.lower() or len(name) > LONGEST_NAME:
        return False
    # In `w.tar (1).gz` the mark comes before the last extension only.
    ending = "".join(_SUFFIX + re.escape(f".{part}") for part in extension.lower().split(".")[1:])
    pattern = _PREFIX + re.escape(stem.lower()) + (ending or _SUFFIX)
    return re.fullmatch(pattern, unicodedata.normalize("NFKC", name).lower().strip()) is not None


def copy_number(name: str) -> int:
    """The counter in `mlp (2).py` or `mlp-2.py`, which grows with each download or upload."""
    counter = re.search(r"[ _(\[v-](\d{1,3})[)\]]?(?:\.[A-Za-z]+)*$", name[-LONGEST_NAME:])
    return int(counter[1]) if counter else 0


def without_copy_mark(name: str) -> str:
    """`weights.npz`, for Canvas's `weights-1.npz` or a browser's `weights (1).npz`."""
    return re.sub(r"(?:-\d{1,3}| ?\(\d{1,3}\)){1,3}((?:\.\w+){0,2})$", r"\1", name) or name


def mentions(folder: str, assignment: str) -> bool:
    """Whether a folder is named for an assignment: `hw1`, `HW_1` or `ann-hw1`, but not `hw10`."""
    words = re.findall(r"[^\W\d_]+|\d+", assignment)
    pattern = rf"(?<![^\W_]){'[ _-]?'.join(words)}(?![^\W_])"
    return bool(words) and re.search(pattern, folder, re.IGNORECASE) is not None
