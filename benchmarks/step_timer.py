"""Run a module or a script, print its optimiser steps a second, and stop. It times either tool, in either venv."""

import os
import runpy
import sys
import time

from torch.optim.optimizer import register_optimizer_step_post_hook

WARM_UP_STEPS = 4
TIMED_STEPS = 6

times: list[float] = []


def tick(*_: object) -> None:
    times.append(time.perf_counter())
    if len(times) == WARM_UP_STEPS + TIMED_STEPS:
        print(f"\nsteps a second: {TIMED_STEPS / (times[-1] - times[WARM_UP_STEPS - 1])}", flush=True)
        os._exit(0)


if __name__ == "__main__":
    register_optimizer_step_post_hook(tick)
    sys.argv = sys.argv[1:]
    sys.path[0] = ""
    (runpy.run_path if os.sep in sys.argv[0] else runpy.run_module)(sys.argv[0], run_name="__main__")
