"""The ten runs of the default sweep, from the command's start to its predictions."""

import math
import sys
from argparse import Namespace
from collections.abc import Iterator
from dataclasses import fields
from pathlib import Path

import morph
from benchmarks.measure import CORES, measure
from benchmarks.peer import PeerRun, Size, write_rows
from benchmarks.result import ROUNDS, Result
from benchmarks.words import planned
from morph.data.dataset import Dataset
from morph.training.recipe import sized

SWEEP = ["seed=0,1,2,3,4", "ablation=full,minus_4_2"]
RARE, MOST_MISSED = "4-2", 5
# The cheapest settings found that miss at most 5% of the rare training verbs; docs/performance.md has the search.
OWN_CHEAPEST = [
    *Size(1, 64, 64, 4, 0.0, 128, 600, 0.008).overrides(),
    "recipe.position_shift=0",
    "recipe.evaluations=1",
]
PEER_CHEAPEST = Size(1, 96, 96, 4, 0.0, 128, 900, 0.004)
PEER_RATE = 0.003  # At morph's default size. Its AdamW needs a lower rate than Muon does.


def compare(scratch: Path, _: Namespace) -> Iterator[Result]:
    jobs = planned(*SWEEP)
    recipes = [sized(job.settings.recipe, dataset.part("train", ablate=False)) for job, dataset in jobs]
    alike = [{field.name: getattr(recipe, field.name) for field in fields(Size)} for recipe in recipes]
    same_sizes = [Size(**size | {"learning_rate": PEER_RATE}) for size in alike]
    datasets = [dataset for _, dataset in jobs]
    yield from _race(scratch / "same", "at the same size and steps", [], datasets, same_sizes, 2)
    cheapest = [PEER_CHEAPEST] * len(jobs)
    yield from _race(scratch / "cheap", "each at its cheapest that fits", OWN_CHEAPEST, datasets, cheapest, 3)


def _race(
    folder: Path,
    name: str,
    overrides: list[str],
    datasets: list[Dataset],
    sizes: list[Size],
    bar: float,
) -> Iterator[Result]:
    """Each round is morph's whole sweep, and then a share of the peer's runs, scaled up to its whole sweep."""
    lanes = []
    for number, (dataset, size) in enumerate(zip(datasets, sizes, strict=True)):
        run = PeerRun(folder / f"peer-{number}", dataset.part("train"), dataset.part("dev"), size, seed=number)
        words = write_rows(run.folder / "words.txt", ((example.lemma,) for example in _asked(dataset)))
        lanes.append([run.fit(), run.predict(words)])
    waves = [lanes[start : start + CORES] for start in range(0, len(lanes), CORES)]
    share = math.ceil(len(waves) / ROUNDS)
    own, peer = [], []
    for number in range(ROUNDS):
        command = [sys.executable, "-m", "morph.train", "-m", *SWEEP, *overrides, f"output={folder}"]
        own.append(measure([[*command, f"study=round{number}"]], threads=1).seconds)
        part = waves[number * share : (number + 1) * share] or waves
        peer.append(sum(measure(*wave, threads=1).seconds for wave in part) * len(waves) / len(part))

    tables = morph.diagnose(morph.load_study(folder / "round0")).tables
    own_missed = 100 * tables["groups"].query("group == @RARE and not ablated").training_error_rate.item()
    peer_accuracy, peer_missed = _peer_scores(folder, datasets)
    # A peer that misses more would need longer to fit, which could only raise the ratio.
    yield Result(f"The default sweep, {name} (s)", own, peer, bar, True, is_valid=own_missed <= MOST_MISSED)
    yield Result(f"… Type {RARE} training verbs missed (%)", [own_missed], [peer_missed])
    yield Result("… mean test accuracy (%)", [100 * tables["accuracy"].accuracy.mean()], [peer_accuracy])


def _asked(dataset: Dataset) -> list[morph.Example]:
    retained = [example for example in dataset.part("test") if example.item not in dataset.ablated]
    return retained + [example for example in dataset.part("train") if example.group == RARE]


def _peer_scores(folder: Path, datasets: list[Dataset]) -> tuple[float, float]:
    """As strings: yoyodyne's own metric lets an unknown character match an unknown character."""
    is_right: dict[str, list[bool]] = {"test": [], "train": []}
    for number, dataset in enumerate(datasets):
        forms = (folder / f"peer-{number}" / "words.out").read_text(encoding="utf-8").splitlines()
        for example, form in zip(_asked(dataset), forms, strict=True):
            is_right[example.split].append(form == example.form)
    tested, fitted = (100 * sum(outcomes) / len(outcomes) for outcomes in is_right.values())
    return tested, 100 - fitted
