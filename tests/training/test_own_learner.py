"""Learners from outside morph, and Lightning's callbacks and loggers."""

import sys

import pandas as pd
import pytest
import torch

import morph
from morph import Inflector, MorphError, runs
from morph.sweep.worker import attempt
from tests.manual import OWN_LEARNER, write_files
from tests.training.fitting import fit, stop_after

ODD = """
import socket
from morph import Hypothesis

class Odd:
    not_identity = ("workers",)

    def __init__(self, habit, workers=1):
        self.habit = habit

    def fit(self, train, dev, run):
        run.log(1, {"train/words": len(train)})
        if self.habit == "connects":
            self.line = socket.socket()
        if self.habit == "overwrites":
            (run.folder / "model.pt").write_text("mine")
        return None if self.habit == "forgets" else self

    def predict(self, examples, beam=1):
        assert not any(example.form or example.group or example.spelling for example in examples)
        answers = {"tabs": [Hypothesis('"a\\tb\\nc')], "strings": "word", "silent": [], "lost": [("a", float("nan"))]}
        return [answers.get(self.habit, [Hypothesis("a")]) for _ in examples[self.habit == "skips" :]]
"""


@pytest.fixture
def own(job, tmp_path, monkeypatch):
    folder = tmp_path / "mine"
    write_files(OWN_LEARNER, tmp_path)
    (folder / "odd.py").write_text(ODD)
    (folder / "model" / "odd.yaml").write_text("name: odd\n_target_: odd.Odd\nhabit: none\nworkers: 1\n")
    monkeypatch.syspath_prepend(folder)
    yield lambda *overrides, **options: job(*overrides, "--config-dir", folder, **options)
    for name in ("odd", "endings", "recurrent"):
        sys.modules.pop(name, None)


def test_a_users_learner_gets_remedies_and_loggers_and_opens_only_on_trust(own):
    attempt(made := own("model=endings", "remedy=best", "logger=csv"))
    accuracy = made.folder.facts()["metrics"]["test/accuracy"]
    assert accuracy > 0.4 and pd.read_csv(made.folder.path / "metrics.csv")["test/accuracy"].max() == pytest.approx(
        accuracy
    )
    with pytest.raises(MorphError, match="pass --trust"):
        Inflector(made.folder.path)
    inflector, stored = Inflector(made.folder.path, trust=True), morph.load_study(made.folder.path).conditions[0]
    assert inflector.inflect(stored.predictions.lemma) == stored.predictions.prediction.tolist()
    with pytest.raises(MorphError, match="Endings has no method score"):
        inflector.score(["かく"], ["かいた"])


@pytest.mark.parametrize(("habit", "answer"), [("tabs", '"a\tb\nc'), ("silent", ""), ("connects", "a")])
def test_any_answer_is_stored_as_it_was_given(own, habit, answer):
    attempt(made := own("model=odd", f"model.habit={habit}"))
    assert set(morph.load_study(made.folder.path).conditions[0].predictions.prediction) == {answer}
    assert (made.folder.path / runs.MODEL).exists() == (habit != "connects")
    assert ("cannot be pickled" in str(made.folder.facts()["notes"])) == (habit == "connects")


@pytest.mark.parametrize(
    ("habit", "message"),
    [
        ("forgets", "fit must return a model"),
        ("skips", r"gave \d+ answers for \d+ examples"),
        ("strings", "a list of Hypothesis"),
        ("lost", "NaN"),
        ("overwrites", "that name is morph's"),
    ],
)
def test_a_learner_that_breaks_the_interface_is_told_how(own, habit, message):
    with pytest.raises(MorphError, match=message):
        attempt(own("model=odd", f"model.habit={habit}"))


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        (["model=odd", "+model.size=3"], "model=odd: .*unexpected keyword argument 'size'"),
        (["model=odd", "model._target_=odd.Even"], "cannot import odd.Even"),
        (["model=rules", "callbacks=early_stopping"], "takes no trainer options or callbacks"),
        (["+trainer.max_steps=5"], "use recipe.steps="),
        (["+trainer.overfit_batches=1"], "cannot honour overfit_batches"),
    ],
)
def test_what_cannot_be_honoured_is_refused_before_training(own, overrides, message):
    with pytest.raises(MorphError, match=message):
        own(*overrides)


def test_identity_follows_the_learners_code_and_not_its_place(own, tmp_path):
    def name(*overrides):
        return own("model=odd", *overrides).folder.path.name

    before = name()
    (tmp_path / "mine" / "moved.py").write_text(ODD)
    (tmp_path / "mine" / "edited.py").write_text(ODD.replace('"a"', '"b"'))
    assert before == name("model._target_=moved.Odd") == name("model.workers=8") == name("logger=csv")
    assert len({before, name("model._target_=edited.Odd"), name("model.habit=tabs")}) == 3


def test_a_users_network_learns_and_resumes_exactly(own):
    whole, run = fit(own("model=recurrent", "model.hidden=8", steps=12, evaluations=2))
    made = own("model=recurrent", "model.hidden=8", steps=12, evaluations=2)
    with pytest.raises(InterruptedError):
        fit(made, track=stop_after(6))
    attempt(made)
    resumed = Inflector(made.folder.path, trust=True)._model
    assert all(map(torch.equal, whole.parameters(), resumed.parameters())) and not resumed.training
    assert run.facts["training"]["steps"] == 12


def test_early_stopping_stops_and_is_part_of_the_identity_but_a_watcher_is_not(job):
    impatient = "callbacks=early_stopping", "callbacks.early_stopping.patience=1", "recipe.learning_rate=1e-30"
    watcher = "+callbacks.keep._target_=pytorch_lightning.callbacks.ModelCheckpoint"
    stopped, watched = job(*impatient), job(watcher)
    assert fit(stopped)[1].facts["training"]["steps"] == 11
    assert "callbacks" in stopped.identity and watched.identity == job().identity
    fit(watched)
    assert [path.name for path in watched.folder.path.rglob("epoch*.ckpt")] == ["epoch=3-step=23.ckpt"]


def test_loggers_write_in_the_runs_folder_and_lose_nothing_on_resuming(job):
    made = job("logger=[csv,tensorboard]", "trainer.log_every_n_steps=4")
    with pytest.raises(InterruptedError):
        fit(made, track=stop_after(12))
    attempt(made)
    logged = pd.read_csv(made.folder.path / "metrics.csv")
    assert logged.step[logged["train/loss"].notna()].tolist() == [4, 8, 12, 16, 20]
    assert logged.step[logged["dev/accuracy"].notna()].tolist() == [5, 11, 17, 23, 23]
    assert list(made.folder.path.glob("tensorboard/events.*")) and not made.settings.uses_wandb
