"""Small data, tiny models and made-up studies."""

import os
import subprocess
import sys
import time
from pathlib import Path

import numpy as np

from morph import runs
from morph.common import storage
from morph.data.dataset import load, prepare
from morph.data.examples import Example
from morph.languages.japanese.verb_types import label
from morph.languages.japanese.verbs import EMBEDDED
from morph.sweep.command import Command
from morph.sweep.plan import make_plan

ROOT = Path(__file__).parent.parent
OWN = ROOT / "tests" / "sweep" / "own"  # A user's --config-dir.
TINY = ["recipe.layers=1", "recipe.width=16", "recipe.feedforward=16", "recipe.batch_size=16", "recipe.dropout=0.1"]
VERBS = [Example(*line.split("\t")[:2], spelling=line.split("\t")[2]) for line in EMBEDDED.read_text().splitlines()[1:]]
FEW_VERBS = [verb for index, verb in enumerate(VERBS) if index % 12 == 0 or label(verb) in {"4-2", "4-3"}]


def write_rows(path, rows):
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


def command(module, *arguments):
    return [sys.executable, "-m", f"morph.{module}", *map(str, arguments)]


def morph(module, *arguments, status=0, stdin=None, env=(), cwd=None):
    done = subprocess.run(
        command(module, *arguments), capture_output=True, text=True, input=stdin, env=os.environ | dict(env), cwd=cwd
    )
    assert done.returncode == status, done.stderr
    assert "Traceback" not in done.stderr
    return done


def plan(*overrides):
    given = Command(["-m", *map(str, overrides)])
    return make_plan(given.composer, given.composer.grid(given.for_jobs))


def dataset(*overrides):
    (job,) = plan(*overrides).jobs
    return prepare(load(job.settings.data), job.settings)


def wait_for(condition, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "timed out"
        time.sleep(0.02)
    return result


def predictions(study):
    return {path.parent.name: path.read_text() for path in study.glob(f"*/{runs.PREDICTIONS}")}


def geminates_never_after_e(example, job, random):
    """Always wrong on Type 4-2; and with 4-2 in training, sometimes wrong on its look-alikes."""
    if example.group == "4-2":
        return example.lemma[:-1] + "た"
    if example.group == "2" and job.settings.ablation.name == "full" and example.lemma.endswith("える"):
        return example.lemma[:-1] + "った" if random.random() < 0.15 else example.form
    return example.form


def made_up_study(output, *overrides, answer=geminates_never_after_e):
    """Real folders, splits and ablations, with `answer` in the model's place."""
    made = plan(f"output={output}", "study=made", *overrides)
    for job in made.jobs:
        data, random = prepare(load(job.settings.data), job.settings), np.random.default_rng(job.settings.seed)
        rows = [
            (e.item, e.lemma, e.tags, e.form, answer(e, job, random), e.group, e.item in data.ablated, -0.1)
            for e in data.part("test")
        ]
        fitted = {e.item for e in data.part("train") if answer(e, job, random) == e.form}
        job.folder.write_config(job.config())
        files = {
            runs.ITEMS: storage.tsv_lines([runs.ITEM_COLUMNS, *data.item_rows(fitted)]),
            runs.PREDICTIONS: storage.tsv_lines([runs.PREDICTION_COLUMNS, *rows]),
        }
        job.folder.finish(files, {"notes": data.notes})
    return made.study
