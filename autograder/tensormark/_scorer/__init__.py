"""The pytest plugin that holds the tests and the key, and decides every verdict."""

from typing import TYPE_CHECKING

from tensormark._support import import_on_use

if TYPE_CHECKING:
    from tensormark._scorer.collect import id_of
else:
    __getattr__ = import_on_use(__name__)

__all__ = ["id_of"]
