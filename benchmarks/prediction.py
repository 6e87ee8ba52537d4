"""Predicting new words, as whole commands, with models of morph's default size."""

import random
import sys
from argparse import Namespace
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from benchmarks.measure import CORES, measure
from benchmarks.peer import PeerRun, Size, write_rows
from benchmarks.result import ROUNDS, Result
from benchmarks.words import lemmas, planned

SIZE = Size(2, 64, 128, 2, 0.0, 64, 800, 0.004)
SHORT_WORDS, LONG_WORDS = 40_000, 20_000
LONG = range(24, 25)
BATCH_SIZES = (128, 512)


def compare(scratch: Path, _: Namespace) -> Iterator[Result]:
    ((_, verbs),) = planned()
    known, draw = [example.lemma for example in verbs.examples], random.Random(0).choice
    spliced = dict.fromkeys(draw(known)[:2] + draw(known)[2:] for _ in range(2 * SHORT_WORDS))
    yield from _race(scratch / "short", [], list(spliced)[:SHORT_WORDS], "Japanese verbs")

    nouns = ((lemma, lemma + ("t" if lemma[-1] in "aeiouyäö" else "et")) for lemma in lemmas(4000, LONG))
    data = ["data=table", f"data.path='{write_rows(scratch / 'long.tsv', nouns)}'"]
    yield from _race(scratch / "long", data, lemmas(LONG_WORDS, LONG, seed=1), "words of 24 letters")


def _race(folder: Path, data: list[str], words: list[str], name: str) -> Iterator[Result]:
    ((_, dataset),) = planned(*data)
    peer = PeerRun(folder / "peer", dataset.part("train"), dataset.part("dev"), SIZE)
    train = [
        sys.executable,
        "-m",
        "morph.train",
        *data,
        *SIZE.overrides(),
        f"output={folder}",
        "study=own",
        "logger=none",
    ]
    measure([train], [peer.fit()], threads=1)
    (run,) = (folder / "own").glob("pgt-*")
    own_command = [
        sys.executable,
        "-m",
        "morph.predict",
        run,
        write_rows(folder / "words.txt", zip(words, strict=True)),
    ]

    def theirs(threads: int, batch_size: int) -> float:
        count = CORES // threads
        parts = [write_rows(folder / f"part-{n}.txt", zip(words[n::count], strict=True)) for n in range(count)]
        return measure(*([peer.predict(part, batch_size)] for part in parts), threads=threads).seconds

    choices = [partial(theirs, threads, batch_size) for threads in sorted({1, CORES}) for batch_size in BATCH_SIZES]
    quickest = min(choices, key=lambda choice: choice())
    # morph's command is short, so each of its rounds is the mean of three.
    rounds = [(measure([own_command] * 3).seconds / 3, quickest()) for _ in range(ROUNDS)]
    own, peers = ([len(words) / seconds for seconds in times] for times in zip(*rounds, strict=True))
    yield Result(f"Predicting {len(words):,} {name}, whole command (words/s)", own, peers, 5)
