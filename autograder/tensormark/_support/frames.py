"""Length-prefixed messages on a pipe."""

from typing import IO


class FrameTooLargeError(Exception):
    pass


def write_frame(pipe: IO[bytes], message: bytes) -> None:
    pipe.write(len(message).to_bytes(8, "little"))
    pipe.write(message)
    pipe.flush()


def read_frame(pipe: IO[bytes], limit: float = float("inf")) -> bytes:
    """Read one message from a buffered pipe, or raise EOFError."""
    prefix = pipe.read(8)
    size = int.from_bytes(prefix, "little")
    if size > limit:
        raise FrameTooLargeError
    message = pipe.read(size)
    if len(prefix) < 8 or len(message) < size:
        raise EOFError
    return message
