"""What crosses between the scorer and a worker: the codec, and the requests and replies."""

from tensormark._protocol.codec import CodecError, Opaque, TensorArray, decode, encode
from tensormark._protocol.messages import OUT_OF_MEMORY, OUT_OF_TIME, SUITE_RUNNER, Reply, TestEnded

__all__ = [
    "OUT_OF_MEMORY",
    "OUT_OF_TIME",
    "SUITE_RUNNER",
    "CodecError",
    "Opaque",
    "Reply",
    "TensorArray",
    "TestEnded",
    "decode",
    "encode",
]
