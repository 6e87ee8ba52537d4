"""What the benchmarks train on."""

import random

from morph import Example
from morph.data.dataset import Dataset, load, prepare
from morph.sweep.command import Command
from morph.sweep.plan import Job, make_plan

_LETTERS = "adeghijklmnoprstuvyäö"
_CASES = {"NOM": "", "GEN": "n", "INE": "ssa", "ELA": "sta", "ADE": "lla", "ABL": "lta", "ALL": "lle", "TRANS": "ksi"}


def planned(*overrides: str) -> list[tuple[Job, Dataset]]:
    """Each job of a sweep with its split, so that the peer can be given the same."""
    command = Command(["-m", *overrides])
    jobs = make_plan(command.composer, command.composer.grid(command.for_jobs)).jobs
    return [(job, prepare(load(job.settings.data), job.settings)) for job in jobs]


def lemmas(count: int, lengths: range, seed: int = 0) -> list[str]:
    draw = random.Random(seed)
    return ["".join(draw.choices(_LETTERS, k=draw.choice(lengths))) for _ in range(count)]


def paradigms(rows: int, lengths: range) -> list[Example]:
    """Made-up nouns with sixteen forms each."""
    cells = {f"N;{case};{n}": mark + suffix for case, suffix in _CASES.items() for n, mark in (("SG", ""), ("PL", "i"))}
    nouns = lemmas(rows // len(cells), lengths)
    return [Example(lemma, lemma + suffix, tags) for lemma in nouns for tags, suffix in cells.items()]
