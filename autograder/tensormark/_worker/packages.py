"""Import the assignment's packages once, choose the device, and fit torch to both."""

from __future__ import annotations

import functools
import importlib
import sys
from typing import Any

from tensormark._support.errors import CourseError


def prepare_packages(preload: list[str], device: str) -> str:
    """Return the device to use. Nothing here starts a thread or CUDA, so forking stays safe."""
    for name in preload:
        try:
            importlib.import_module(name)
        except ImportError as error:
            raise CourseError(
                f"This assignment needs {name}, which cannot be imported ({error}). "
                f"Install it for {sys.executable}."
            ) from error
    torch = sys.modules.get("torch")
    if torch is None:
        return "cpu"
    if "torch.optim" in preload:
        _build_first_optimiser(torch)
    _keep_data_loading_in_process(torch)
    return choose_device(torch, device)


def choose_device(torch: Any, requested: str) -> str:
    if requested == "cpu":
        return requested
    present = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    if requested == "auto":
        return next((name for name, found in present.items() if found), "cpu")
    if not present[requested]:
        raise CourseError(f"torch finds no {requested} device here. Use --device auto or cpu.")
    return requested


def start_accelerator(device: str) -> None:
    """Load the GPU's libraries before the guards close and a test is charged for their memory."""
    torch = sys.modules["torch"]
    nn = torch.nn
    layers = nn.Embedding(8, 8), nn.Linear(8, 8), nn.Tanh(), nn.Dropout(), nn.LayerNorm(8)
    model = nn.Sequential(*layers).to(device)
    words = torch.randperm(8, device=device)
    nn.functional.cross_entropy(model(words), words).backward()


def load_checkpoints_onto(device: str) -> None:
    """Have torch put tensors that were saved on any GPU on the device that grading uses."""
    if hasattr(sys.modules.get("torch"), "serialization"):
        _register_restorer(sys.modules["torch"].serialization, device)


@functools.cache
def _register_restorer(serialization: Any, device: str) -> None:
    def restore(storage: Any, location: str) -> Any:
        if location in ("cpu", "meta", device):
            return None  # torch's own rules apply.
        return serialization.default_restore_location(storage, device)

    serialization.register_package(1, lambda storage: None, restore)  # torch's own start at 10.


def _build_first_optimiser(torch: Any) -> None:
    """The first one takes seconds of imports, which every fork would otherwise repeat."""
    parameter = torch.zeros(1, requires_grad=True)
    parameter.grad = torch.zeros(1)
    optimiser = torch.optim.SGD([parameter], lr=0.1)
    optimiser.step()
    optimiser.zero_grad()


def _keep_data_loading_in_process(torch: Any) -> None:
    """Make `num_workers` harmless: loader processes need sockets, which are denied."""
    loader = torch.utils.data.DataLoader
    initialise = loader.__init__

    @functools.wraps(initialise)
    def without_workers(self: Any, *args: Any, **options: Any) -> None:
        for name in ("prefetch_factor", "persistent_workers", "multiprocessing_context", "timeout"):
            options.pop(name, None)
        options.pop("num_workers", None)
        initialise(self, *args, **options)

    loader.__init__ = without_workers
