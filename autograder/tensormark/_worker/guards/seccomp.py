"""Deny sockets, signals to other processes and ways to outlive a test, with a seccomp filter."""

from __future__ import annotations

import ctypes
import errno
import functools
import os
import struct

from tensormark._worker.guards.kernel import prctl

_ARCHITECTURES = {"x86_64": (0, 0xC000003E), "aarch64": (1, 0xC00000B7)}
# Each call's number on x86_64 and on aarch64, where it has one.
_NUMBERS = {
    "socket": (41, 198),
    "connect": (42, 203),
    "socketpair": (53, 199),
    "kill": (62, 129),
    "fcntl": (72, 25),
    "ioctl": (16, 29),
    "truncate": (76, 45),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "ptrace": (101, 117),
    "setpgid": (109, 154),
    "setsid": (112, 157),
    "rt_sigqueueinfo": (129, 138),
    "setpriority": (141, 140),
    "tkill": (200, 130),
    "tgkill": (234, 131),
    "shmget": (29, 194),
    "semget": (64, 190),
    "msgget": (68, 186),
    "add_key": (248, 217),
    "keyctl": (250, 219),
    "fchmodat": (268, 53),
    "unshare": (272, 97),
    "rt_tgsigqueueinfo": (297, 240),
    "prlimit64": (302, 261),
    "process_vm_readv": (310, 270),
    "process_vm_writev": (311, 271),
    "pidfd_send_signal": (424, 424),
    "io_uring_setup": (425, 425),
    "pidfd_getfd": (438, 438),
    "fchmodat2": (452, 452),
    "utime": (132, None),
    "utimes": (235, None),
    "futimesat": (261, None),
    "utimensat": (280, 88),
    "setxattr": (188, 5),
    "lsetxattr": (189, 6),
    "fsetxattr": (190, 7),
    "setxattrat": (463, 463),
    "removexattr": (197, 14),
    "lremovexattr": (198, 15),
    "fremovexattr": (199, 16),
    "removexattrat": (466, 466),
    "chown": (92, None),
    "fchown": (93, 55),
    "lchown": (94, None),
    "fchownat": (260, 54),
    "memfd_create": (319, 279),
    "memfd_secret": (447, 447),
    "mq_open": (240, 180),
}
_ALWAYS_DENIED = (
    *("connect", "io_uring_setup"),
    *("setsid", "setpgid"),  # All descendants stay in one process group, and die together.
    *("ptrace", "process_vm_readv", "process_vm_writev", "pidfd_getfd", "setpriority", "unshare"),
    *("shmget", "semget", "msgget", "mq_open", "add_key", "keyctl"),  # These outlast a test.
    "truncate",  # Early Landlock versions miss it.
    *("setxattr", "lsetxattr", "fsetxattr", "setxattrat", "memfd_secret"),
)
# Landlock does not cover a file's attributes, which its owner can change.
_DENIED_TO_THE_OWNER = (
    *("chmod", "fchmod", "fchmodat", "fchmodat2", "chown", "fchown", "lchown", "fchownat"),
    *("utime", "utimes", "futimesat", "utimensat"),
    *("removexattr", "lremovexattr", "fremovexattr", "removexattrat"),
)
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_ALLOW = (_RETURN, 0, 0, 0x7FFF0000)
_DENY = (_RETURN, 0, 0, 0x00050000 | errno.EPERM)
_X32_CALLS = 0x40000000
_UNIX, _STREAM = 1, 1
_F_SETOWN, _F_SETOWN_EX, _FIOSETOWN, _SIOCSPGRP = 8, 15, 0x8901, 0x8902

Instruction = tuple[int, int, int, int]


def _by_argument(
    position: int, values: list[int], match: Instruction, mask: int = 0xFFFFFFFF
) -> list[Instruction]:
    """Return `match` if the argument is one of `values`, and the other verdict if not."""
    tests = [
        (_IF_EQUAL, len(values) - index, 0, value & 0xFFFFFFFF)
        for index, value in enumerate(values)
    ]
    otherwise = _DENY if match == _ALLOW else _ALLOW
    return [(_LOAD, 0, 0, 16 + 8 * position), (_AND, 0, 0, mask), *tests, otherwise, match]


def install(*, gpu: bool, own_user: bool, signals_scoped: bool) -> None:
    code = compile_filter(gpu, own_user, None if own_user or signals_scoped else os.getpid())
    program = struct.pack("HP", len(code) // 8, ctypes.addressof(code))
    prctl(22, 2, program)  # PR_SET_SECCOMP, with a filter.


@functools.cache
def compile_filter(gpu: bool, own_user: bool, pid: int | None) -> ctypes.Array[ctypes.c_char]:
    """With a `pid`, signals may go only to that process and its group."""
    machine = os.uname().machine
    if machine not in _ARCHITECTURES or struct.calcsize("P") != 8:
        raise OSError(errno.ENOSYS, f"no filter for {machine}")
    rules = {name: [_DENY] for name in _ALWAYS_DENIED}
    # CUDA makes a local socket as it starts. It still cannot connect it to anything.
    rules["socket"] = _by_argument(0, [_UNIX], _ALLOW) if gpu else [_DENY]
    rules["socketpair"] = _by_argument(1, [_STREAM], _ALLOW, mask=0xF)
    rules["prlimit64"] = _by_argument(0, [0], _ALLOW)
    if not gpu:  # Such a file's memory is charged to no process. CUDA needs them.
        rules["memfd_create"] = [_DENY]
    if not own_user:  # The grader's files are this user's.
        rules |= {name: [_DENY] for name in _DENIED_TO_THE_OWNER}
    if pid is not None:
        for name in ("kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"):
            rules[name] = _by_argument(0, [0, pid, -pid], _ALLOW)
        rules["pidfd_send_signal"] = [_DENY]
        rules["fcntl"] = _by_argument(1, [_F_SETOWN, _F_SETOWN_EX], _DENY)
        rules["ioctl"] = _by_argument(1, [_FIOSETOWN, _SIOCSPGRP], _DENY)

    column, architecture = _ARCHITECTURES[machine]
    program = [(_LOAD, 0, 0, 4), (_IF_EQUAL, 1, 0, architecture), _DENY]
    program += [(_LOAD, 0, 0, 0), (_IF_AT_LEAST, 0, 1, _X32_CALLS), _DENY]
    for name, body in rules.items():
        if (number := _NUMBERS[name][column]) is not None:
            program += [(_IF_EQUAL, 0, len(body), number), *body]
    program.append(_ALLOW)
    return ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
