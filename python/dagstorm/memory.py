"""Refusing at once what would only be killed later."""

import math
import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from dagstorm.errors import DataError

_ALWAYS_FITS = 32e6
_CONTROL_GROUPS = Path("/sys/fs/cgroup")
_MEMBERSHIPS = Path("/proc/self/cgroup")
_VERSIONS = (
    # The controller, which also names the folder; the file of the cap; and the figure of what is in use.
    ("", "memory.max", "anon"),
    ("memory", "memory.limit_in_bytes", "total_rss"),
)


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
    with suppress(OSError):
        room += _room_in_control_groups()
    return max(0, min(room))


def _room_in_control_groups() -> Iterator[int]:
    for controllers, own in re.findall(r"^\d+:(.*?):/(.*)", _MEMBERSHIPS.read_text(), re.MULTILINE):
        for controller, cap, use in _VERSIONS:
            # A container may see its own group as the root.
            for group in (Path(own), *Path(own).parents) if controller in controllers.split(",") else ():
                folder = _CONTROL_GROUPS / controller / group
                # A group without a cap says "max".
                with suppress(OSError, KeyError, ValueError):
                    yield int((folder / cap).read_text()) - _figures(folder / "memory.stat")[use]


def _figures(path: Path) -> dict[str, int]:
    return {
        name: int(figure) for name, figure in re.findall(r"^(\w+):?\s+(\d+)", path.read_text(), re.MULTILINE)
    }


def _size(count: float) -> str:
    return f"{count / 1e9:,.1f} GB" if count >= 1e9 else f"{count / 1e6:.0f} MB"
