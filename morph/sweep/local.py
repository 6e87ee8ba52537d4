"""Workers on this machine. Each is a process of its own, so that one can be killed and the others go on."""

import multiprocessing
import os
import signal
import tempfile
import threading
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path

import psutil

from morph.common.errors import MorphError, hasten_exit
from morph.sweep.capacity import local_workers
from morph.sweep.plan import Job
from morph.sweep.worker import Lost, Outcome, Task, execute

_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class LocalWorkers:
    def __init__(self, n_jobs: object) -> None:
        if n_jobs not in (None, -1) and not (isinstance(n_jobs, int) and n_jobs > 0):
            raise MorphError(f"hydra.launcher.n_jobs={n_jobs}: give the number of runs at once")
        self._asked = n_jobs if isinstance(n_jobs, int) and n_jobs > 0 else None
        self._count = 1

    def check(self, jobs: Sequence[Job]) -> None:
        fitting = local_workers(jobs)
        self._count = self._asked or fitting

    def run(self, tasks: Sequence[Task], is_retry: bool) -> list[Outcome]:
        count = 1 if is_retry else min(self._count, len(tasks))  # A job lost for want of memory may fit alone.
        threads = max(task.job.settings.threads for task in tasks)
        waiting = deque(enumerate(tasks))
        outcomes: dict[int, Outcome] = {}
        started: list[_Worker] = []
        idle: list[_Worker] = []
        busy: dict[_Worker, int] = {}
        with tempfile.TemporaryDirectory() as gpu_slots:
            try:
                while waiting or busy:
                    while len(idle) < min(count - len(busy), len(waiting)):
                        started.append(_Worker(threads, Path(gpu_slots)))
                        idle.append(started[-1])
                    while idle and waiting:
                        worker, (index, task) = idle.pop(), waiting.popleft()
                        worker.give(task)
                        busy[worker] = index
                    while idle:
                        idle.pop().pipe.close()  # It ends, and its memory is free for the others.
                    wait([worker.pipe for worker in busy], timeout=1)
                    for worker in list(busy):
                        if (outcome := worker.outcome()) is not None:
                            outcomes[busy.pop(worker)] = outcome
                            if not isinstance(outcome, Lost):
                                idle.append(worker)
            except BaseException:
                for worker in started:
                    worker.kill()
                raise
            finally:
                for worker in started:
                    worker.pipe.close()
                for worker in started:
                    worker.end()
        return [outcomes[index] for index in range(len(tasks))]


class _Worker:
    def __init__(self, threads: int, gpu_slots: Path) -> None:
        context = multiprocessing.get_context("spawn")  # CUDA does not survive a fork.
        self.pipe, their_end = context.Pipe()
        self._process = context.Process(target=_serve, args=(their_end, gpu_slots))
        # A worker inherits both of these. Libraries read their thread limits as they load, before `_serve` is called.
        limits = {name: str(threads) for name in _THREAD_LIMITS if name not in os.environ}
        os.environ.update(limits)
        handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is left to the sweep, which stops its workers.
        try:
            self._process.start()
        finally:
            signal.signal(signal.SIGINT, handler)
            for name in limits:
                del os.environ[name]
        their_end.close()

    def give(self, task: Task) -> None:
        with suppress(ConnectionError):  # `outcome` will say that it is dead.
            self.pipe.send(task.pack())

    def outcome(self) -> Outcome | None:
        """None while it works."""
        is_alive = self._process.is_alive()
        with suppress(EOFError, OSError):
            if self.pipe.poll():
                return self.pipe.recv()
            if is_alive:
                return None
        self.end()
        status = self._process.exitcode or 0
        if status == -signal.SIGKILL:
            return Lost("its worker was killed, as happens when memory runs out")
        return Lost(f"its worker ended with {signal.strsignal(-status) if status < 0 else f'status {status}'}")

    def end(self) -> None:
        self._process.join(10)  # A thread that a learner left running would hold it for ever.
        self.kill()
        self._process.join()

    def kill(self) -> None:
        if self._process.is_alive():
            with suppress(psutil.Error):
                for child in psutil.Process(self._process.pid).children(recursive=True):
                    child.kill()
            self._process.kill()


def _serve(pipe: Connection, gpu_slots: Path) -> None:
    threading.Thread(target=_die_with_the_sweep, daemon=True).start()
    with suppress(EOFError, ConnectionError):
        while True:
            config_dir, packed = pipe.recv()
            pipe.send(execute(config_dir, packed, gpu_slots))
    hasten_exit()


def _die_with_the_sweep() -> None:
    multiprocessing.parent_process().join()  # type: ignore[union-attr]
    os._exit(1)
