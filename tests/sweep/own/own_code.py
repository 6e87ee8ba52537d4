"""What a user keeps beside their configuration files."""

import os
import signal
import time
from pathlib import Path

from hydra.experimental.callback import Callback

from morph import Hypothesis


class Endings:
    """Copies the change of the last training word with the same ending."""

    def __init__(self, length):
        self.length = length

    def fit(self, train, dev, run):
        obey(Path(os.environ.get("ORDERS", os.devnull), f"seed{run.seed}"), run)
        self.changes = {example.lemma[-self.length :]: example.form[len(example.lemma) - 1 :] for example in train}
        return self

    def predict(self, examples, beam=1):
        return [[Hypothesis(e.lemma[:-1] + self.changes.get(e.lemma[-self.length :], "た"))] for e in examples]


def obey(orders, run):
    """The test's orders for one seed lie in a file, where they are no part of the run's identity."""
    order = orders.read_text() if orders.exists() else ""
    if order.endswith("once"):
        orders.unlink()
    if order.startswith("die"):
        os.kill(os.getpid(), signal.SIGKILL)
    if order == "raise":
        raise KeyError("かく")
    if order == "wait":
        (run.folder / "waiting").touch()
        while orders.exists():
            time.sleep(0.05)


class Diary(Callback):
    def __init__(self, path):
        self.path = path

    def write(self, line):
        with Path(self.path).open("a") as diary:
            print(line, file=diary)

    def on_run_start(self, config, **_):
        self.write("run")

    def on_multirun_start(self, config, **_):
        self.write("multirun")

    def on_job_end(self, config, job_return, **_):
        self.write(f"{config.seed} {Path(config.hydra.runtime.output_dir).name} {job_return.return_value}")

    def on_multirun_end(self, config, **_):
        self.write("end")
