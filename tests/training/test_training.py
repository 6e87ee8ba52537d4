import errno
import math
import os
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

from morph import Hypothesis, MorphError, runs
from morph.data.examples import Example, RightForms
from morph.data.patterns import change
from morph.languages.japanese.verb_types import label
from morph.learners import remedies
from morph.learners.transformer import TransformerLearner
from morph.networks import devices
from morph.sweep.devices import claim
from morph.sweep.tracking import Tracker
from morph.sweep.worker import attempt
from morph.training.answers import fitted
from morph.training.metrics import InflectionMetrics
from morph.training.muon import Muon
from tests.helpers import FEW_VERBS, write_rows
from tests.training.fitting import CPU, fit, ingredients, same_weights, stop_after


def test_runs_that_share_a_seed_start_alike(job):
    choices = ("seed=0", "ablation=regular_only", "replicate=1", "seed=1")
    full, ablated, redrawn, other = (fit(job(choice, "recipe.learning_rate=1e-30", steps=1))[0] for choice in choices)

    def start(model):
        return model.network.pointer.weight

    assert full.vocabulary.characters == ablated.vocabulary.characters
    assert torch.equal(start(full), start(ablated)) and torch.equal(start(full), start(redrawn))
    assert not torch.equal(start(full), start(other))


@pytest.mark.parametrize("model", ["pgt", "lst"])
def test_a_resumed_fit_repeats_no_step_and_ends_in_the_same_place(job, model):
    whole, whole_run = fit(job(f"model={model}"))
    made, steps = job(f"model={model}"), []
    with pytest.raises(InterruptedError):
        fit(made, track=stop_after(12))
    resumed, run = fit(made, track=lambda step, metrics: steps.append(step))
    assert sorted(set(steps)) == [17, 23]
    assert same_weights(whole, resumed) and (run.curves, run.facts) == (whole_run.curves, whole_run.facts)


@pytest.mark.parametrize("harm", [lambda data: data[:5000], lambda data: data[:20_000] + bytes(512) + data[20_512:]])
def test_a_damaged_checkpoint_is_set_aside_and_the_run_starts_again(job, harm):
    made = job()
    with pytest.raises(InterruptedError):
        fit(made, track=stop_after(12))
    resume = made.folder.path / runs.RESUME
    resume.write_bytes(harm(resume.read_bytes()))
    model, run = fit(made)
    assert same_weights(model, fit(job())[0]) and "started again" in run.notes[0]


@pytest.mark.parametrize(("selection", "step"), [("fit", 17), ("dev", 5)])
def test_dev_accuracy_picks_only_among_the_best_fitted_evaluations(job, monkeypatch, selection, step):
    on_train_then_dev = iter([0.9, 0.99, 1, 0.96, 1, 0.97, 1, 0.95])
    monkeypatch.setattr(InflectionMetrics, "compute", lambda self: {"accuracy": next(on_train_then_dev)})
    model, run = fit(job(f"recipe.selection={selection}", "recipe.schedule=inverse_sqrt"))
    assert run.facts["training"]["best_step"] == step
    monkeypatch.undo()
    after_five_steps, _ = fit(job("recipe.schedule=inverse_sqrt", steps=5, evaluations=1))
    assert same_weights(model, after_five_steps) == (step == 5)


def test_muon_steps_as_torchs_does():
    torch.manual_seed(0)
    ours = [torch.nn.Parameter(torch.randn(shape)) for shape in ((24, 8), (8, 24), (24, 8))]
    theirs = [torch.nn.Parameter(matrix.detach().clone()) for matrix in ours]
    reference = torch.optim.Muon(theirs, 0.1, weight_decay=0.1, momentum=0.8, adjust_lr_fn="match_rms_adamw")
    optimizers = [Muon(ours, 0.1, weight_decay=0.1), reference]
    for _ in range(3):
        for own, other in zip(ours, theirs, strict=True):
            own.grad = other.grad = torch.randn_like(own)
        for optimizer in optimizers:
            optimizer.step()
    torch.testing.assert_close(ours, theirs, atol=0.005, rtol=0)


def test_metrics_by_group():
    examples = [Example("x", "ab", group=group, item=str(n)) for n, group in enumerate("aaabc")]
    metric = InflectionMetrics("abcd", RightForms(examples))
    metric.update(["ab", "ab"], examples[:2])
    metric.update(["ab", "", "x"], examples[2:], ablated={"4"})
    found = metric.compute()
    assert (found["accuracy"], found["accuracy_all"], found["edit_distance"]) == (0.75, 0.6, 0.5)
    assert [found[f"{name}/b"] for name in ("count", "accuracy", "error_share", "disparity_ratio")] == [1, 0, 1, 4]
    assert found["accuracy/c"] == 0 and math.isnan(found["disparity_ratio/c"]) and math.isnan(found["accuracy/d"])


def test_any_listed_form_is_right_in_training_too():
    class Dreamt:
        def reproduces(self, examples):
            return [example.form == "dreamt" for example in examples]

    examples = [Example("dream", "dreamed"), Example("dream", "dreamt"), Example("walk", "walked")]
    metric = InflectionMetrics([""], RightForms(examples))
    metric.update(["dreamt"] * 3, examples)
    assert metric.counts() == [("", 3, 1)] and fitted(Dreamt(), examples) == [True, True, False]


def test_divergence_is_a_recorded_failure(job):
    made = job("recipe.learning_rate=1e30")
    with pytest.raises(MorphError, match="diverged to NaN"):
        attempt(made)
    assert "NaN" in made.folder.status()["cause"] and not made.folder.finished


def test_a_full_disk_is_a_clear_error_and_leaves_no_partial_file(job, monkeypatch):
    real_fsync, made = os.fsync, job("model=rules")

    def full(descriptor):
        if runs.MODEL in os.readlink(f"/proc/self/fd/{descriptor}"):  # noqa: PTH115
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        real_fsync(descriptor)

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(MorphError, match=r"model\.pt: No space left on device"):
        attempt(made)
    assert {path.name for path in made.folder.path.iterdir()} == {runs.CONFIG, runs.STATUS}


def test_data_edited_while_a_job_waits_is_refused(job, tmp_path):
    path = write_rows(tmp_path / "own.tsv", [(verb.lemma, verb.form) for verb in FEW_VERBS])
    made = job(data=[f"data.path={path}"])
    write_rows(path, [(verb.lemma, verb.form) for verb in FEW_VERBS[1:]])
    with pytest.raises(MorphError, match="changed after the sweep began"):
        attempt(made)


def test_a_covered_test_file_gets_a_submission(job, tmp_path):
    for name, numbers in (("x.trn", range(20)), ("x.dev", range(20, 24))):
        write_rows(tmp_path / name, [(f"w{n}", "N;PL", f"w{n}s") for n in numbers])
    write_rows(tmp_path / "x.covered.tst", [("zebra", "N;PL"), ("ant", "N;PL")])
    attempt(made := job("model=rules", data=["data=sigmorphon", f"data.path={tmp_path}/x"]))
    assert (made.folder.path / runs.SUBMISSION).read_text() == "zebra\tN;PL\tzebras\nant\tN;PL\tants\n"


class Impressionable:
    """Right on every word just when it is shown invented ones, or just when it is not."""

    def __init__(self, needs_invented):
        self.needs_invented = needs_invented

    def fit(self, train, dev, run):
        self.is_right = self.needs_invented in (None, any(not example.item for example in train))
        self.forms = {example.lemma: example.form for example in dev}
        return self

    def predict(self, examples, beam=1):
        wrong = [Hypothesis("x"), Hypothesis("y")]
        return [[Hypothesis(self.forms.get(e.lemma, "x")), *wrong] if self.is_right else wrong for e in examples]


@pytest.mark.parametrize(("needs_invented", "is_kept"), [("true", True), ("false", False), ("null", False)])
def test_best_keeps_invented_words_only_if_they_help_on_dev(job, needs_invented, is_kept):
    learner = [f"model._target_={__name__}.Impressionable", f"+model.needs_invented={needs_invented}"]
    attempt(made := job("model=rules", *learner, "remedy=best"))
    stored, real = made.folder.facts(), len(ingredients(made)[0])
    assert stored["trial"]["kept"] == is_kept == (stored["training"]["examples"] > real)
    assert stored["metrics"]["dev/accuracy"] > 0.9 and made.labels["remedy"] == "best"


def test_the_rival_of_a_remedy_on_trial_is_the_plain_run(job):
    on_trial, plain, remedied = job("remedy=best"), job("remedy=vote"), job("remedy=[hallucinate,vote]")
    for made in (on_trial, plain, remedied):
        attempt(made)
    trial = on_trial.folder.facts()["trial"]
    dev_accuracies = [made.folder.facts()["metrics"]["dev/accuracy"] for made in (plain, remedied)]
    assert [trial["dev_without"], trial["dev_with"]] == pytest.approx(dev_accuracies)
    winner = remedied if trial["kept"] else plain
    for name in (runs.PREDICTIONS, runs.CURVES):
        assert (on_trial.folder.path / name).read_bytes() == (winner.folder.path / name).read_bytes()
    assert not list(on_trial.folder.path.rglob(runs.RESUME))


class LongerThanItsRecipe(TransformerLearner):
    def fit(self, train, dev, run):
        return super().fit(train, dev, replace(run, recipe=run.recipe._replace(steps=2 * run.recipe.steps)))


def test_progress_and_curves_go_on_through_a_trial_at_the_learners_own_steps(job, monkeypatch):
    made = job(f"model._target_={__name__}.LongerThanItsRecipe", "remedy=best", steps=6)
    steps, shares = [], []

    def log(tracker, metrics):
        if "step" in metrics:
            steps.append(metrics["step"])
            shares.append(made.folder.status()["step"] / made.folder.status()["steps"])

    monkeypatch.setattr(Tracker, "log", log)
    attempt(made)
    assert steps == sorted(steps) and {12, 24} <= set(steps)
    assert shares == [step / 24 for step in steps]


def test_remedies_combine_and_curves_count_only_real_words(job):
    attempt(made := job("remedy=[hallucinate,oversample,vote]", "precision=bf16"))
    stored, real = made.folder.facts(), len(ingredients(made)[0])
    assert stored["training"]["examples"] > 2 * real and stored["provenance"]["precision"] == "bf16"
    assert sorted(made.labels["remedy"].split("+")) == ["hallucinate", "oversample", "vote"]
    curves = pd.read_csv(made.folder.path / runs.CURVES, sep="\t").query("split == 'train'")
    assert curves.groupby("step")["items"].sum().to_dict() == dict.fromkeys([5, 11, 17, 23], real)


def test_invented_words_inflect_like_their_models_and_rare_groups_are_repeated():
    examples = [verb._replace(group=label(verb)) for verb in FEW_VERBS] + [Example("machen", "gemacht", "PTCP", "de")]
    built = remedies.build({"hallucinate": {"amount": 3, "keep": 3, "power": 0.5}, "oversample": {"power": 0.5}})
    invented, copies = (remedy.resample(examples, np.random.default_rng(0)) for remedy in built.values())
    assert len({example.lemma for example in invented} - {example.lemma for example in examples}) > 2 * len(examples)
    assert all(label(example) == example.group for example in invented if example.group != "de")
    assert {change(e.lemma, e.form).name for e in invented if e.group == "de"} == {"0>ge- -en>-t"}
    assert set(copies) <= set(examples) and "1" not in {example.group for example in copies}


@pytest.fixture
def two_cards(monkeypatch):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    devices.gpu_count.cache_clear()
    yield
    devices.gpu_count.cache_clear()


def test_runs_spread_over_the_gpus(two_cards, monkeypatch, tmp_path):
    monkeypatch.setattr(devices, "_gpu_trouble", lambda: None)
    with claim("gpu", tmp_path) as first:
        with claim("gpu", tmp_path) as second, claim("gpu", tmp_path) as third:
            assert [first.index, second.index, third.index] == [0, 1, 0]
        with claim("auto", tmp_path) as again:
            assert again.index == 1


@pytest.mark.skipif(torch.cuda.is_available(), reason="needs a torch that cannot use a GPU")
def test_a_card_that_torch_cannot_use_is_passed_over_with_the_reason(two_cards, capsys):
    assert devices.gpu_count("auto") == 0 and "using the CPU, as torch" in capsys.readouterr().err
    with pytest.raises(MorphError, match=r"device=gpu, but torch .* cannot run on this GPU"):
        devices.gpu_count("gpu")


def test_a_cpu_gets_bf16_only_where_it_is_quicker(monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True)
    monkeypatch.delenv("ONEDNN_MAX_CPU_ISA", raising=False)
    assert devices.uses_bf16("auto", CPU, 256) == torch.backends.mkldnn.is_available()
    assert not devices.uses_bf16("auto", CPU, 48) and devices.uses_bf16("bf16", CPU, 48)
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    assert not devices.uses_bf16("auto", CPU, 256)
