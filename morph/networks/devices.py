"""Which device and precision a network gets."""

import os
import warnings
from functools import cache

import torch

from morph.common.errors import MorphError, describe, tell

_NARROWEST_IN_BF16 = 64  # On a CPU, narrower models spend more on converting than they save.


def _gpu_trouble() -> str | None:
    """Torch counts cards that it cannot use, such as those too old for its build, so try one."""
    try:
        with warnings.catch_warnings(action="ignore"):  # The error below says the same in one line.
            square = torch.ones(2, 2, device="cuda")
            (square @ square).sum().item()
    except (RuntimeError, AssertionError) as error:
        return f"torch {torch.__version__} cannot run on this GPU ({describe(error)[:200]})"
    return None


@cache
def gpu_count(choice: str) -> int:
    """The GPUs to use, for a `choice` of auto, cpu or gpu."""
    if choice not in {"auto", "cpu", "gpu"}:
        raise MorphError(f"the device is {choice!r}; choose from auto, cpu and gpu")
    count = 0 if choice == "cpu" else torch.cuda.device_count()
    trouble = _gpu_trouble() if count else None
    if choice == "gpu" and (trouble or not count):
        raise MorphError(f"device=gpu, but {trouble or 'PyTorch finds no GPU here'}")
    if trouble:
        tell(f"note: using the CPU, as {trouble}")
    return 0 if trouble else count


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
