"""Sharing a machine's GPUs among a sweep's workers."""

import itertools
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from morph.networks.devices import gpu_count


@contextmanager
def claim(choice: str, slots: Path | None) -> Iterator[torch.device]:
    """The least busy GPU, going by the lock files that a sweep's workers hold in `slots`; or the CPU."""
    count = gpu_count(choice)
    if count < 2 or slots is None:
        yield torch.device("cuda", 0) if count else torch.device("cpu")
        return
    for slot in itertools.count():
        lock = FileLock(slots / f"{slot}.lock")
        with suppress(Timeout):
            lock.acquire(blocking=False)
            break
    try:
        yield torch.device("cuda", slot % count)
    finally:
        lock.release()
