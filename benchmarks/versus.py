"""Time morph and yoyodyne in one run, on the same data and cores. `make benchmark` installs the peer and runs this."""

import random
import re
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import pandas as pd
import torch

from benchmarks import peer
from benchmarks.measure import CORES, Measured, measure
from morph.languages.japanese.verbs import EMBEDDED
from morph.sweep.devices import has_native_bf16

TIMER = Path(__file__).parent / "step_timer.py"
SWEEP = ["seed=0,1,2,3,4", "ablation=full,minus_4_2"]
WORDS = 40_000
BATCHES = (128, 512)  # The peer predicts with the quicker. Each tool is credited with the best of as many tries.
LAYOUTS = sorted({1, CORES})  # Threads a process, with the cores filled.
PRECISIONS = ["32", "bf16-mixed"] if has_native_bf16(torch.device("cpu")) else ["32"]


class Result(NamedTuple):
    work: str
    own: float
    peer: float
    bar: float
    lower_is_better: bool = False

    @property
    def ratio(self) -> float:
        return self.peer / self.own if self.lower_is_better else self.own / self.peer


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, sep="\t", keep_default_na=False)


class Bench:
    def __init__(self, scratch: Path) -> None:
        self.scratch = scratch
        self.train = ["morph.train", f"output={scratch}"]
        # The rule learner is only a quick way to have each run's split written out.
        measure(
            [[sys.executable, "-m", *self.train, "-m", *SWEEP, "model=rules", "study=splits", "wandb.mode=disabled"]]
        )
        self.splits = sorted((scratch / "splits").glob("rules-*"))

    def peer_folder(self, name: str, split: Path, *settings: object) -> Path:
        items, folder = read(split / "items.tsv"), self.scratch / name
        for part in ("train", "dev", "test"):
            rows = items[(items.split == part) & ~items.ablated]
            peer.write_rows(folder / f"{part}.tsv", zip(rows.lemma, rows.gold, strict=True))
        peer.configure(folder, *settings)
        return folder

    def training(self) -> Iterator[Result]:
        def speed(measured: Measured) -> float:
            return peer.PAPER["batch"] * sum(
                float(re.findall(r"steps a second: (\S+)", text)[0]) for text in measured.outputs
            )

        for model in ("pgt", "lst"):
            own, theirs = [], []
            for threads in LAYOUTS:
                lanes = range(CORES // threads)
                command = [
                    sys.executable,
                    TIMER,
                    *self.train,
                    "recipe=paper",
                    f"model={model}",
                    f"threads={threads}",
                    "study=paper",
                ]
                own.append(measure(*([[*command, f"seed={lane}"]] for lane in lanes), threads=threads))
                for precision in PRECISIONS:
                    folders = [
                        self.peer_folder(f"paper-{lane}", self.splits[lane % 5], model, peer.PAPER, precision)
                        for lane in lanes
                    ]
                    theirs.append(measure(*([[peer.PYTHON, TIMER, *peer.fit(f)]] for f in folders), threads=threads))
            best, their_best = max(own, key=speed), max(theirs, key=speed)
            yield Result(f"Training at the paper's size, `{model}` (examples/s)", speed(best), speed(their_best), 3)
            yield Result(f"Peak memory of that run, `{model}` (MB)", best.megabytes, their_best.megabytes, 1, True)

    def small_precision(self) -> str:
        def speed(precision: str) -> float:
            folder = self.peer_folder("trial", self.splits[0], "pgt", peer.SMALL, precision)
            return float(measure([[peer.PYTHON, TIMER, *peer.fit(folder)]], threads=1).outputs[0].split()[-1])

        return max(PRECISIONS, key=speed) if len(PRECISIONS) > 1 else PRECISIONS[0]

    def sweep(self) -> Iterator[Result]:
        own = measure([[sys.executable, "-m", *self.train, "-m", *SWEEP, "study=sweep"]], threads=1)
        accuracy = read(self.scratch / "sweep" / "report" / "seeds.tsv").accuracy.mean()
        settings = "pgt", peer.SMALL, self.small_precision()
        folders = [self.peer_folder(f"run-{seed}", split, *settings, seed) for seed, split in enumerate(self.splits)]
        commands = [(peer.fit(f), peer.predict(f, f / "test.tsv", f / "out.txt", 256)) for f in folders]
        theirs = measure(*commands, threads=1)
        scores = [
            # As strings: yoyodyne's own metric lets an unknown character match an unknown character.
            pd.Series((f / "out.txt").read_text().splitlines())
            .eq([row.split("\t")[1] for row in (f / "test.tsv").read_text().splitlines()])
            .mean()
            for f in folders
        ]
        yield Result("The ten-run default sweep, whole command (s)", own.seconds, theirs.seconds, 4, True)
        yield Result("Its mean test accuracy (%)", 100 * accuracy, 100 * sum(scores) / len(scores), 1)
        untracked = measure([[sys.executable, "-m", *self.train, "-m", "seed=0,1", "wandb.mode=disabled"]], threads=1)
        yield Result(
            "Peak memory of one of its runs, both without W&B (MB)", untracked.megabytes, theirs.megabytes, 1, True
        )

    def prediction(self) -> Iterator[Result]:
        """Both models have the size of the peer's in the sweep. Each word is one verb's start and another's end."""
        lemmas, draw = read(EMBEDDED).lemma.tolist(), random.Random(0).choice
        words = list(dict.fromkeys((draw(lemmas)[:2] + draw(lemmas)[2:],) for _ in range(2 * WORDS)))[:WORDS]
        size = [f"recipe.{key}={peer.SMALL[key]}" for key in ("layers", "width", "feedforward", "heads")]
        measure([[sys.executable, "-m", *self.train, *size, "study=sized"]], threads=1)
        (run,) = (self.scratch / "sized").glob("pgt-*")
        command = [sys.executable, "-m", "morph.predict", run, peer.write_rows(self.scratch / "words.txt", words)]
        own, theirs = min(measure([command]).seconds for _ in range(len(LAYOUTS) * len(BATCHES))), []
        for threads in LAYOUTS:
            count = CORES // threads
            parts = [peer.write_rows(self.scratch / f"words-{lane}.txt", words[lane::count]) for lane in range(count)]
            for batch in BATCHES:
                commands = [
                    peer.predict(self.scratch / "run-0", part, part.with_suffix(".out"), batch) for part in parts
                ]
                theirs.append(measure(*([command] for command in commands), threads=threads).seconds)
        yield Result(f"Predicting {WORDS:,} words, whole command (words/s)", WORDS / own, WORDS / min(theirs), 5)


def main() -> int:
    print("| Work | morph | yoyodyne | Ratio | Must reach | Met |\n|---|--:|--:|--:|--:|---|", flush=True)
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch))
        for stage in (bench.training, bench.sweep, bench.prediction):
            for result in stage():
                missed |= result.ratio < result.bar
                figures = " | ".join(f"{value:,.{2 if value < 100 else 0}f}" for value in (result.own, result.peer))
                verdict = "yes" if result.ratio >= result.bar else "NO"
                print(f"| {result.work} | {figures} | {result.ratio:.2f}× | {result.bar}× | {verdict} |", flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
