"""Refusing at once what would only be killed later."""

import math
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

from dagstorm.errors import DataError

_ALWAYS_FITS = 32e6
_CONTROL_GROUP = Path("/sys/fs/cgroup")


def require_memory(needed: float, job: str, advice: str = "Use fewer columns or rows") -> None:
    """`needed` counts the bytes beyond those already in use."""
    if not fits(needed):
        raise DataError(
            f"{job} needs about {_size(needed)} of memory, and {_size(free_memory())} is free. "
            f"{advice}, or allow more memory."
        )


def fits(needed: float) -> bool:
    return needed < _ALWAYS_FITS or needed < free_memory()


def free_memory() -> float:
    """The least that the machine, the container and the process's own limits leave."""
    if sys.platform == "win32":
        return math.inf
    if sys.platform != "linux":
        return os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    import resource

    room = [math.inf]
    with suppress(OSError, KeyError):
        room.append(1024 * _figures(Path("/proc/meminfo"))["MemAvailable"])
    for limit, use in ((resource.RLIMIT_AS, "VmSize"), (resource.RLIMIT_DATA, "VmData")):
        if (cap := resource.getrlimit(limit)[0]) != resource.RLIM_INFINITY:
            with suppress(OSError, KeyError):
                room.append(cap - 1024 * _figures(Path("/proc/self/status"))[use])
    with suppress(OSError, IndexError):
        own = (
            _CONTROL_GROUP / re.findall(r"^0::/(.*)", Path("/proc/self/cgroup").read_text(), re.MULTILINE)[0]
        )
        for group in (own, *own.parents[: len(own.parts) - len(_CONTROL_GROUP.parts)]):
            # A group without a cap says "max".
            with suppress(OSError, KeyError, ValueError):
                room.append(int((group / "memory.max").read_text()) - _figures(group / "memory.stat")["anon"])
    return max(0, min(room))


def _figures(path: Path) -> dict[str, int]:
    return {
        name: int(figure) for name, figure in re.findall(r"^(\w+):?\s+(\d+)", path.read_text(), re.MULTILINE)
    }


def _size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
