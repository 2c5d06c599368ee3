"""Take, once in the template, the slow first steps that every fork would otherwise repeat."""

from __future__ import annotations

import encodings.utf_8_sig  # noqa: F401
import sys
from typing import Any

import numpy as np

from tensormark._protocol import decode, encode
from tensormark._worker.calls import perform
from tensormark._worker.state import seed_generators
from tensormark._worker.statements import compile_statements

_ROUNDS = 10  # Python rewrites a function's bytecode once it has run this often.


def warm_up() -> None:
    """Nothing here starts a thread: operations are tiny, and autograd's engine is left alone."""
    torch = sys.modules.get("torch")
    for _ in range(_ROUNDS):
        seed_generators(0, "cpu")
        compile_statements("import a\ndef f(x): return a.b(x)", "warm-up")
        matrix = np.array([[0.5, 1.0], [2.0, 3.0]])
        values = [np.exp(matrix @ matrix).mean(axis=1), {"a": (1, b"")}, _torch_work(torch, matrix)]
        request = {"module": "builtins", "name": "list", "args": [values], "kwargs": {}}
        encode(perform(decode(encode(request)), 2**20))


def warm_up_accelerator(device: str) -> None:
    """Load the GPU's libraries before the guards close and a test is charged for their memory."""
    torch = sys.modules["torch"]
    nn = torch.nn
    layers = nn.Embedding(8, 8), nn.Linear(8, 8), nn.Tanh(), nn.Dropout(), nn.LayerNorm(8)
    model = nn.Sequential(*layers).to(device)
    words = torch.randperm(8, device=device)
    nn.functional.cross_entropy(model(words), words).backward()


def _torch_work(torch: Any, matrix: Any) -> list[Any]:
    results = []
    for dtype in (torch.float32, torch.float64) if torch else ():
        inputs = torch.tensor(matrix.tolist(), dtype=dtype) + torch.as_tensor(matrix, dtype=dtype)
        logits = torch.tanh(torch.nn.Linear(2, 2, dtype=dtype)(inputs) @ inputs)
        results.append(torch.nn.functional.cross_entropy(logits, inputs.argmax(dim=1)).mean())
    return results
