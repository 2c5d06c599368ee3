"""The one error that commands print as a message and exit 2 for."""


class CourseError(Exception):
    """A usage error or a broken course. Its text says where, what and what to do."""
