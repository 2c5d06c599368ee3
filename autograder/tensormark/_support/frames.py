"""Length-prefixed messages on a pipe."""

from typing import IO

PREFIX_BYTES = 8


class FrameTooLargeError(Exception):
    pass


def as_frame(message: bytes) -> bytes:
    return len(message).to_bytes(PREFIX_BYTES, "little") + message


def write_frame(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(as_frame(message))
    pipe.flush()


def read_frame(pipe: IO[bytes], limit: float = float("inf")) -> bytes:
    """Read one message from a buffered pipe, or raise EOFError."""
    prefix = pipe.read(PREFIX_BYTES)
    size = int.from_bytes(prefix, "little")
    if size > limit:
        raise FrameTooLargeError
    message = pipe.read(size)
    if len(prefix) < PREFIX_BYTES or len(message) < size:
        raise EOFError
    return message
