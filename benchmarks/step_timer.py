"""Run a module or a script, print its optimiser steps a second, and stop. It times either tool, in either venv."""

import os
import runpy
import sys
import time

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

ON_GPU = torch.cuda.is_available()
WARM_UP_STEPS = 100 if ON_GPU else 3  # On a GPU, they include capturing.
TIMED_SECONDS = 12


class Timer:
    steps, started = 0, 0.0

    def tick(self, *_: object) -> None:
        self.steps += 1
        if self.steps == WARM_UP_STEPS:
            self.started = self.now()
        elif self.steps > WARM_UP_STEPS and time.perf_counter() - self.started > TIMED_SECONDS:
            print(f"\nsteps a second: {(self.steps - WARM_UP_STEPS) / (self.now() - self.started)}", flush=True)
            os._exit(0)

    @staticmethod
    def now() -> float:
        if ON_GPU:
            torch.cuda.synchronize()
        return time.perf_counter()


if __name__ == "__main__":
    register_optimizer_step_post_hook(Timer().tick)
    sys.argv = sys.argv[1:]
    sys.path[0] = ""
    if os.sep in sys.argv[0]:
        runpy.run_path(sys.argv[0], run_name="__main__")
    else:
        runpy.run_module(sys.argv[0], run_name="__main__", alter_sys=True)
