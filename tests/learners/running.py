"""Whole runs of one learner, in this process."""

import pandas as pd

from morph import runs
from morph.sweep.worker import attempt
from tests.helpers import plan


def planned(output, data, *overrides):
    return plan(f"output={output}", "study=s", f"data.path={data}", "wandb.mode=disabled", *overrides).jobs


def finished(job):
    job.folder.path.mkdir(parents=True, exist_ok=True)
    attempt(job)
    return job


def table(job, name=runs.PREDICTIONS):
    return pd.read_csv(job.folder.path / name, sep="\t", dtype=str, keep_default_na=False)
