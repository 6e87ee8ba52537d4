"""Training steps of `pgt` with AdamW, timed inside each tool's own command."""

import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import NamedTuple

import torch

from benchmarks import peer
from benchmarks.measure import CORES, measure
from benchmarks.peer import PeerRun, Size, write_rows
from benchmarks.result import ROUNDS, Result
from benchmarks.words import paradigms, planned
from morph.networks.devices import gpu_count, has_native_bf16

TIMER = Path(__file__).parent / "step_timer.py"
PAPERS = Size(4, 256, 1024, 4, 0.3, 400, 20_000, 0.001)
MEDIUM = Size(3, 192, 768, 4, 0.25, 192, 5000, 0.0015)
FINNISH_LENGTHS = range(5, 19)


class Speed(NamedTuple):
    examples: float  # A second, over all processes.
    megabytes: float


def compare(scratch: Path, arguments: Namespace) -> Iterator[Result]:
    own, theirs = _race(scratch / "papers", [], PAPERS)
    yield _speeds("A step at the papers' size", own, theirs, 2)
    yield Result("… peak memory (MB)", [s.megabytes for s in own], [s.megabytes for s in theirs], 1, True)

    made_up = ((example.lemma, example.form, example.tags) for example in paradigms(10_000, FINNISH_LENGTHS))
    path = arguments.finnish or write_rows(scratch / "nouns.tsv", made_up)
    words = "Finnish" if arguments.finnish else "made-up nouns"
    data = ["data=table", f"data.path='{path}'"]
    yield _speeds(f"A step at 3+3 layers, width 192, on {words}", *_race(scratch / "medium", data, MEDIUM), 2)
    if gpu_count("auto"):
        name = f"A step at the papers' size on one {torch.cuda.get_device_name()}"
        yield _speeds(name, *_race(scratch / "gpu", [], PAPERS, "gpu"), 10)


def _speeds(work: str, own: list[Speed], theirs: list[Speed], bar: float) -> Result:
    return Result(f"{work} (examples/s)", [s.examples for s in own], [s.examples for s in theirs], bar)


def _race(folder: Path, data: list[str], size: Size, device: str = "cpu") -> tuple[list[Speed], list[Speed]]:
    """morph runs as it does by default, a process a core. The peer first tries each layout and precision."""
    ((_, dataset),) = planned(*data)
    on_gpu = device == "gpu"

    def timed(commands: list[list[object]], threads: int) -> Speed:
        measured = measure(*([command] for command in commands), threads=threads, on_gpu=on_gpu)
        rates = (float(re.findall(r"steps a second: (\S+)", output)[0]) for output in measured.outputs)
        return Speed(size.batch_size * sum(rates), measured.megabytes)

    def own(number: int) -> Speed:
        options = [*data, "recipe=paper", *size.overrides(), f"device={device}", f"output={folder}", "logger=none"]
        command = [sys.executable, TIMER, "morph.train", *options, f"study=round{number}"]
        return timed([[*command, f"seed={seed}"] for seed in range(1 if on_gpu else CORES)], threads=1)

    def theirs(threads: int, precision: str) -> Speed:
        parts = dataset.part("train"), dataset.part("dev")
        runs = [PeerRun(folder / f"peer-{n}", *parts, size, precision, device) for n in range(CORES // threads)]
        return timed([[peer.PYTHON, TIMER, *run.fit()] for run in runs], threads)

    precisions = ["32", "bf16-mixed"] if has_native_bf16(torch.device("cuda" if on_gpu else "cpu")) else ["32"]
    layouts = [CORES] if on_gpu else sorted({1, CORES})
    choices: list[Callable[[], Speed]] = [partial(theirs, threads, each) for threads in layouts for each in precisions]
    quickest = max(choices, key=lambda choice: choice().examples)
    rounds = [(own(number), quickest()) for number in range(ROUNDS)]
    return [speed for speed, _ in rounds], [speed for _, speed in rounds]
