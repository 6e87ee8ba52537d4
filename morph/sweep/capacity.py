"""How many runs this machine can hold at once."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

import joblib
import psutil

from morph.sweep.plan import Job

# For control groups of version 2 and 1: the limit, the use, and the part of it that is only cached files.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", ("active_file", "inactive_file")),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", ("total_active_file", "total_inactive_file")),
}


def local_workers(jobs: Sequence[Job]) -> int:
    """As many as the cores, the free memory and any GPUs allow."""
    workers = min(
        joblib.cpu_count() // max(job.settings.threads for job in jobs),  # It heeds a container's quota.
        available_memory() // max(job.memory for job in jobs),
    )
    first = jobs[0].settings
    if first.device == "gpu" or (first.device == "auto" and shutil.which("nvidia-smi")):
        from morph.networks.devices import gpu_count  # It imports torch, which takes seconds.

        workers = min(workers, gpu_count(first.device) * first.runs_per_gpu or workers)
    return max(1, workers)


def available_memory(root: Path = Path("/")) -> int:
    """In bytes, within the limits of any container or Slurm job that holds this process."""
    return min([psutil.virtual_memory().available, *_room_in_control_groups(root)])


def _room_in_control_groups(root: Path) -> Iterator[int]:
    listing = root / "proc/self/cgroup"
    for line in listing.read_text().splitlines() if listing.exists() else []:
        _, controller, path = line.split(":", 2)
        if controller not in _CGROUP_FILES:
            continue
        limit, used, cached = _CGROUP_FILES[controller]
        own = Path(path.lstrip("/"))
        for group in (own, *own.parents):  # A limit on any group above binds too.
            folder = root / "sys/fs/cgroup" / controller / group
            with suppress(OSError, ValueError):  # There is no such file, or the limit is "max".
                room = int((folder / limit).read_text()) - int((folder / used).read_text())
                counts = dict(entry.split() for entry in (folder / "memory.stat").read_text().splitlines())
                yield room + sum(int(counts.get(name, 0)) for name in cached)
