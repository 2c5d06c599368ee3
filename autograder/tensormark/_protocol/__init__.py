"""What crosses between the scorer and a worker: the codec, and the requests and replies."""

from tensormark._protocol.codec import CodecError, Opaque, decode, encode
from tensormark._protocol.messages import OUT_OF_MEMORY, OUT_OF_TIME, SUITE_RUNNER, Reply, TestEnded
from tensormark._protocol.tensors import TensorArray, tensor, to_torch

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
    "tensor",
    "to_torch",
]
