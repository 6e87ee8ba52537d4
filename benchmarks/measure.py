"""Time whole commands."""

import os
import subprocess
import tempfile
import time
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import joblib

CORES = joblib.cpu_count()
Command = Sequence[object]


class Measured(NamedTuple):
    seconds: float
    megabytes: float  # The peak of the largest process.
    outputs: list[str]


def measure(*lanes: Sequence[Command], threads: int = CORES, on_gpu: bool = False) -> Measured:
    """Each lane's commands run in turn, with as many lanes at a time as the cores allow at `threads` each."""
    environment = os.environ | {"OMP_NUM_THREADS": str(threads), "WANDB_MODE": "offline"}
    if not on_gpu:
        environment["CUDA_VISIBLE_DEVICES"] = ""

    def run(command: Command) -> tuple[float, str]:
        with tempfile.TemporaryFile("w+") as output:
            process = subprocess.Popen(list(map(str, command)), stdout=output, stderr=output, env=environment)
            _, status, usage = os.wait4(process.pid, 0)
            process.returncode = os.waitstatus_to_exitcode(status)
            output.seek(0)
            if process.returncode:
                raise SystemExit(f"{command} failed:\n{output.read()[-3000:]}")
            return usage.ru_maxrss / 1024, output.read()

    started = time.perf_counter()
    with ThreadPoolExecutor(CORES // threads) as pool:
        results = [result for lane in pool.map(lambda commands: list(map(run, commands)), lanes) for result in lane]
    return Measured(time.perf_counter() - started, max(peak for peak, _ in results), [text for _, text in results])
