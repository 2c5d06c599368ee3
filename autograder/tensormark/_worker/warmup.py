"""Make forks cheap. Each step here shows in benchmarks/peers.py. None starts a thread."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import mmap
import sys
from typing import Any

import numpy as np

from tensormark._protocol.codec import encode
from tensormark._protocol.messages import Begin, Call, Finish, Load, pack, unpack
from tensormark._worker.calling.calls import perform
from tensormark._worker.leftovers import Leftovers
from tensormark._worker.loading.loader import compile_statements
from tensormark._worker.state import seed_generators

_ROUNDS = 10  # Python rewrites a function's bytecode once it has run this often.
_HUGE_PAGE = 2 * 2**20
_MADV_COLLAPSE = 25  # Since Linux 6.1.


@functools.cache  # A template that the importer forked has taken them already.
def take_first_steps() -> None:
    """Run once, here, what every fork would otherwise be the first to run."""
    request = {"module": "builtins", "name": "list", "args": [[np.ones((2, 2))]], "kwargs": {}}
    for _ in range(_ROUNDS):
        seed_generators(0, "cpu")
        Leftovers("warm-up", [sys.modules[__name__]], ["import numpy"]).are_none()
        compile_statements("import a\ndef f(x): return a.b(x)", "warm-up")
        for message in (Load([]), Begin(0, [], []), Finish(), Call(encode(request))):
            unpack(pack(message), type(message))
        pack(perform(encode(request), 2**20))
        encode(_torch_steps(sys.modules["torch"]) if "torch" in sys.modules else None)


def _torch_steps(torch: Any) -> list[Any]:
    """These are tiny, and leave autograd's engine alone, so that no thread starts."""
    results = []
    for dtype in (torch.float32, torch.float64):
        inputs = torch.tensor([[0.5, 1.0]], dtype=dtype) + torch.as_tensor(np.ones(2), dtype=dtype)
        logits = torch.tanh(torch.nn.Linear(2, 2, dtype=dtype)(inputs))
        results.append(torch.nn.functional.cross_entropy(logits, inputs.argmax(dim=1)))
    return results


def use_huge_pages() -> None:
    """Gather the heap into 2 MB pages, so that a fork has 512 times fewer to copy and to free.

    That takes longer than it would save one submission, so only a pool's importer does it.
    """
    libc = ctypes.CDLL(None)
    resident = ctypes.create_string_buffer(_HUGE_PAGE // mmap.PAGESIZE or 1)
    with contextlib.suppress(OSError), open("/proc/self/maps", "rb") as maps:
        for span, mode, _, _, _, *name in [line.split() for line in maps]:
            if mode != b"rw-p" or name not in ([], [b"[heap]"]):
                continue
            start, end = (int(address, 16) for address in span.split(b"-"))
            for page in range(start + -start % _HUGE_PAGE, end - _HUGE_PAGE + 1, _HUGE_PAGE):
                place = ctypes.c_void_p(page), ctypes.c_size_t(_HUGE_PAGE)
                libc.mincore(*place, resident)
                if resident.raw.count(0) < len(resident) // 2:  # Mostly unused would waste it.
                    libc.madvise(*place, _MADV_COLLAPSE)
