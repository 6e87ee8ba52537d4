"""Which device and precision a run gets."""

import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import torch
from filelock import FileLock, Timeout

from morph.common.errors import MorphError

_NARROWEST_IN_BF16 = 128  # On a CPU, narrower models spend more on converting than they save.


def gpu_count(choice: str) -> int:
    count = 0 if choice == "cpu" else torch.cuda.device_count()
    if choice == "gpu" and not count:
        raise MorphError("device=gpu, but PyTorch finds no GPU here")
    return count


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


def has_native_bf16(device: torch.device) -> bool:
    """Emulated bf16 is slower than fp32."""
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device)[0] >= 8
    limit = os.environ.get("ONEDNN_MAX_CPU_ISA", "ALL").upper()
    allowed = any(name in limit for name in ("ALL", "DEFAULT", "BF16", "FP16", "AMX", "AVX10"))
    return allowed and torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported()


def uses_bf16(precision: str, device: torch.device, width: int) -> bool:
    if precision != "auto":
        return precision == "bf16"
    return has_native_bf16(device) and (device.type == "cuda" or width >= _NARROWEST_IN_BF16)
