"""The trusted supervisor of student code: it starts workers, meters them and reads replies."""

from typing import TYPE_CHECKING

from tensormark._support import import_on_use

if TYPE_CHECKING:
    from tensormark._sandbox.connection import Connection
    from tensormark._sandbox.explanations import explain
    from tensormark._sandbox.folders import Folders
    from tensormark._sandbox.launcher import Launcher
    from tensormark._sandbox.meter import HostError
    from tensormark._sandbox.replies import StudentError, clean, read_reply
    from tensormark._sandbox.session import GradingSession
    from tensormark._sandbox.trials import Trials
else:
    __getattr__ = import_on_use(__name__)

__all__ = [
    "Connection",
    "Folders",
    "GradingSession",
    "HostError",
    "Launcher",
    "StudentError",
    "Trials",
    "clean",
    "explain",
    "read_reply",
]
