"""Confine a worker on Linux with all that the host permits. See docs/reference/threat-model.md."""

from __future__ import annotations

import contextlib
import glob
import mimetypes
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from tensormark._protocol.guards import Guard
from tensormark._protocol.messages import Settings
from tensormark._support.procfs import adopt_orphans, kilobytes, tasks_of_user
from tensormark._worker.guards import identity, kernel, landlock, seccomp, standins

_SYSTEM = (
    *("/usr/lib", "/usr/lib64", "/usr/share", "/usr/bin", "/usr/local/lib", "/usr/local/share"),
    *("/lib", "/lib64", "/bin", "/etc/ld.so.cache", "/dev/random", "/dev/urandom", "/dev/zero"),
    *("/etc/localtime", "/etc/timezone", "/etc/os-release", "/etc/fonts", "/etc/ssl/certs"),
    *("/etc/ssl/openssl.cnf", "/sys/devices/system/cpu", "/sys/fs/cgroup"),
    *map(str, mimetypes.knownfiles),
)
# All of /proc would show other programs' command lines, and any password in them.
_PROC = (
    "cpuinfo",
    "filesystems",
    "loadavg",
    "meminfo",
    "stat",
    "sys",
    "uptime",
    "version",
    "vmstat",
)
_GPU_SYSTEM = (
    "/sys",
    "/usr/local/cuda",
    "/proc/bus",
    "/proc/devices",
    "/proc/driver",
    "/proc/modules",
)
_GPU_DEVICES = ("/dev/nvidia[0-9]*", "/dev/nvidiactl", "/dev/nvidia-uvm", "/dev/kfd", "/dev/dxg")
_SHARED_USER_SLACK = 512  # Room for the user's other programs; the scorer counts exactly.


class Guards:
    """Probed once, in the template, and applied in each worker."""

    def __init__(self, secrets: list[str], device: str, user: int | None) -> None:
        self.gpu = device != "cpu"
        self.devices = [path for name in _GPU_DEVICES for path in glob.glob(name) if self.gpu]
        self.landlock = landlock.version()
        with contextlib.suppress(ImportError):
            import resource  # noqa: F401 - Once here, and not in every worker.
        self.readable: list[str] = []
        self.listable: list[str] = []
        prefixes = {sys.prefix, sys.base_prefix}
        python = [
            *sys.path,
            *(f"{prefix}/{part}" for prefix in prefixes for part in ("lib", "bin")),
        ]
        python += [f"{sys.prefix}/pyvenv.cfg", *os.environ.get("LD_LIBRARY_PATH", "").split(":")]
        roots = {*python, *_SYSTEM, *(_GPU_SYSTEM if self.gpu else ())}
        roots.update(f"/proc/{name}" for name in _PROC)
        # A model's files may be links into the user's cache.
        if models := os.environ.get("HF_HUB_CACHE"):
            roots.update(map(str, [models, *Path(models).rglob("*")]))
        self.allow_around(roots, [Path(secret) for secret in secrets])
        standins.allow_process_pools()
        standins.explain_refused_sockets()
        self.user = user if user is not None and identity.prepare_for(user, self.devices) else None
        self.other_tasks = 0 if self.user else tasks_of_user(os.getuid()) + _SHARED_USER_SLACK
        with contextlib.suppress(OSError):
            seccomp.compile_filter(self.gpu, self.user is not None, None)  # Forks find it cached.

    def allow_around(self, roots: set[str], secrets: list[Path]) -> None:
        """Allow all under `roots` but the secrets. Landlock has no rule that denies."""
        paths = {Path(root).resolve() for root in roots if os.path.isabs(root)}
        pending = [path for path in paths if path.exists() and not paths & set(path.parents)]
        while pending:
            path = pending.pop()
            if path in secrets:
                pending += [inner for inner in paths if path in inner.parents]
            elif any(path in secret.parents for secret in secrets):
                self.listable.append(str(path))
                with contextlib.suppress(OSError):
                    pending += [entry for entry in path.iterdir() if _may_be_imported(entry)]
            else:
                self.readable.append(str(path))

    def apply(self, settings: Settings) -> list[str]:
        """Confine this process for good, and return the guards that took effect."""
        active = [Guard.ENVIRONMENT]
        with contextlib.suppress(OSError), open("/proc/self/oom_score_adj", "w") as score:
            score.write("1000")  # If the container runs out of memory, this process goes first.
        with _attempt(active, Guard.RESOURCES):
            self.limit_resources(settings)
        files = self.file_rules(settings) if self.landlock else None
        if self.user is None:
            standins.ignore_file_attributes(settings.scratch)
            standins.send_signals_through(settings.signals)
        else:
            identity.become(self.user)
            active.append(Guard.USER)
        kernel.give_up_privileges()
        adopt_orphans()
        scoped = False
        if files is not None:
            with _attempt(active, Guard.FILES):
                files.enforce()
                scoped = self.landlock >= landlock.SCOPED_SINCE
        with _attempt(active, Guard.SYSTEM_CALLS):
            seccomp.install(gpu=self.gpu, own_user=self.user is not None, signals_scoped=scoped)
        return [guard.value for guard in active]

    def file_rules(self, settings: Settings) -> landlock.Ruleset:
        rules = landlock.Ruleset(self.landlock)
        os.open("/proc/self", os.O_PATH)  # Kept open, or the kernel may forget its rule.
        rules.allow([*self.readable, settings.staged, "/proc/self"], landlock.READ)
        rules.allow([*self.listable, "/proc"], landlock.LIST)
        rules.allow([settings.scratch, os.devnull, *self.devices], landlock.WRITE)
        return rules

    def limit_resources(self, settings: Settings) -> None:
        import resource

        limits = {
            resource.RLIMIT_CORE: 0,
            resource.RLIMIT_FSIZE: settings.file_mb * 2**20,
            resource.RLIMIT_NPROC: self.other_tasks + settings.processes + 2,
        }
        data = kilobytes("self", "status", "VmData") * 1024
        if data and not self.gpu:  # CUDA reserves far more than it uses; the scorer still polls.
            limits[resource.RLIMIT_DATA] = data + settings.memory_mb * 2**20
        for kind, wanted in limits.items():
            ceiling = resource.getrlimit(kind)[1]
            value = int(wanted if ceiling == resource.RLIM_INFINITY else min(wanted, ceiling))
            resource.setrlimit(kind, (value, value))


def _may_be_imported(entry: Path) -> bool:
    return not entry.is_symlink() or entry.is_file()  # A link to a folder could lead to a secret.


@contextlib.contextmanager
def _attempt(active: list[Guard], guard: Guard) -> Iterator[None]:
    with contextlib.suppress(OSError, ImportError):
        yield
        active.append(guard)
