"""The guards that can confine a worker. docs/reference/threat-model.md describes each."""

from enum import Enum

from tensormark._support.errors import CourseError


class Guard(str, Enum):
    """A value is the guard's name in reports and in stored runs, so it must not change."""

    ENVIRONMENT = "minimal environment"
    RESOURCES = "resource limits"
    USER = "own user"
    FILES = "no other files (Landlock)"
    SYSTEM_CALLS = "no network, outside signals or survivors (seccomp)"


class UnguardedError(CourseError):
    """This machine lacks a guard that was required. No student code has run."""
