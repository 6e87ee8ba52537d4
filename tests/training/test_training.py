import errno
import json
import math
import os
from collections import Counter

import numpy as np
import pytest
import torch

from morph import runs
from morph.data.dataset import load, prepare
from morph.data.examples import Example
from morph.data.patterns import change
from morph.languages.japanese.verb_types import label
from morph.learners import remedies
from morph.models.vocabulary import Vocabulary
from morph.sweep import devices, run
from morph.sweep.worker import Worker
from morph.training.batching import Batches
from morph.training.datamodule import InflectionData
from morph.training.fit import fit, initial_model
from morph.training.metrics import InflectionMetrics
from tests.helpers import FEW_VERBS, TINY, plan, write_rows

CPU = torch.device("cpu")


@pytest.fixture
def job(verbs, tmp_path):
    def planned(*overrides, data=(f"data.path={verbs}",), wandb="disabled"):
        (made,) = plan(*data, f"output={tmp_path}", "recipe.steps=23", f"wandb.mode={wandb}", *TINY, *overrides).jobs
        made.folder.write_config(made.config())
        return made

    return planned


def data_of(job):
    return InflectionData(prepare(load(job.settings.data), job.settings), job.settings)


def attempt(job):
    return Worker([job], None, None).attempt(job)


def same_weights(first, second):
    return all(map(torch.equal, first.network.parameters(), second.network.parameters()))


def test_runs_that_share_a_seed_start_alike(job):
    full, ablated, redrawn, other = (
        data_of(job(o)) for o in ("seed=0", "ablation=regular_only", "replicate=1", "seed=1")
    )
    assert full.vocabulary.characters == ablated.vocabulary.characters and full.recipe == ablated.recipe
    assert same_weights(initial_model(full), initial_model(ablated))
    assert same_weights(initial_model(full), initial_model(redrawn))
    assert not same_weights(initial_model(full), initial_model(other))


def test_every_example_is_seen_equally_often_whatever_the_order_of_asking():
    def batches(seed):
        return Batches(FEW_VERBS[:50], Vocabulary.of(FEW_VERBS), 8, seed, CPU)

    rows = [batches([0, 0]).rows(step).tolist() for step in range(100)]
    assert set(Counter(row for batch in rows for row in batch).values()) == {16}
    backwards = batches([0, 0])
    assert [backwards.rows(step).tolist() for step in reversed(range(100))] == rows[::-1]
    assert batches([0, 1]).rows(0).tolist() != rows[0]


@pytest.mark.parametrize("model", ["pgt", "lst"])
def test_a_resumed_fit_repeats_no_step_and_ends_in_the_same_place(job, model):
    made, reports = job(f"model={model}"), []

    def fitted(resume, stop=math.inf):
        def report(step, metrics):
            if step > stop:
                raise InterruptedError
            reports.append((step, metrics.get("train/loss"), metrics.get("dev/accuracy")))

        return fit(data_of(made), CPU, False, made.folder.path / resume, report)

    whole, facts = fitted("whole.ckpt")
    expected = reports.copy()
    reports.clear()
    with pytest.raises(InterruptedError):
        fitted("cut.ckpt", stop=10)
    resumed, _ = fitted("cut.ckpt")
    assert reports == expected and expected[-1][0] == 23
    assert same_weights(whole, resumed)
    assert facts["best_step"] == max((accuracy, step) for step, _, accuracy in expected if accuracy is not None)[1]


def test_the_best_dev_weights_are_the_ones_tested(job, monkeypatch):
    def fitted(accuracies):
        scores = iter(accuracies)
        monkeypatch.setattr(InflectionMetrics, "compute", lambda self: {"accuracy": next(scores)})
        made = job()
        return fit(data_of(made), CPU, False, made.folder.path / f"{accuracies}.ckpt", lambda *_: None)

    (early, facts), (late, _) = fitted([0, 1, 0, 0]), fitted([0, 0, 0, 1])
    assert facts["best_step"] == 11 and not same_weights(early, late)


def test_metrics_by_group():
    examples = [Example("x", "ab", group=group, item=str(n)) for n, group in enumerate("aaabc")]
    metric = InflectionMetrics("abcd")
    metric.update(["ab", "ab"], examples[:2])
    metric.update(["ab", "", "x"], examples[2:], ablated={"4"})
    found = metric.compute()
    assert (found["accuracy"], found["accuracy_all"], found["edit_distance"]) == (0.75, 0.6, 0.5)
    assert [found[f"{name}/b"] for name in ("count", "accuracy", "error_share", "disparity_ratio")] == [1, 0, 1, 4]
    assert found["accuracy/c"] == 0 and math.isnan(found["disparity_ratio/c"]) and math.isnan(found["accuracy/d"])


def test_divergence_is_a_recorded_failure(job):
    made = job("recipe.learning_rate=1e30")
    assert "NaN" in attempt(made).failure
    assert "NaN" in made.folder.status()["cause"] and not made.folder.finished


def test_running_out_of_memory_is_a_recorded_failure(job, monkeypatch):
    monkeypatch.setattr(run, "fit", lambda *_: torch.empty(1 << 60))
    assert "RuntimeError" in attempt(job()).failure


def test_a_full_disk_is_a_clear_error_and_leaves_no_partial_file(job, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    made = job("model=rules")
    monkeypatch.setattr(os, "fsync", full)
    assert attempt(made).failure.endswith("model.pt: No space left on device")
    assert [path.name for path in made.folder.path.iterdir()] == [runs.CONFIG]


def test_data_edited_while_a_job_waits_is_refused(job, tmp_path):
    path = write_rows(tmp_path / "own.tsv", [(verb.lemma, verb.form) for verb in FEW_VERBS])
    made = job(data=[f"data.path={path}"])
    write_rows(path, [(verb.lemma, verb.form) for verb in FEW_VERBS[1:]])
    assert "changed after the sweep began" in attempt(made).failure


def test_trouble_with_wandb_costs_no_run(job, monkeypatch):
    import wandb

    monkeypatch.setattr(wandb, "init", lambda **_: 1 / 0)
    made = job("model=rules", wandb="auto")
    outcome = attempt(made)
    assert made.folder.finished and outcome == (None, "ZeroDivisionError: division by zero")


def test_a_covered_test_file_gets_a_submission(job, tmp_path):
    for name, numbers in (("x.trn", range(20)), ("x.dev", range(20, 24))):
        write_rows(tmp_path / name, [(f"w{n}", "N;PL", f"w{n}s") for n in numbers])
    write_rows(tmp_path / "x.covered.tst", [("zebra", "N;PL"), ("ant", "N;PL")])
    made = job("model=rules", data=["data=sigmorphon", f"data.path={tmp_path}/x"])
    assert not attempt(made).failure
    assert (made.folder.path / runs.SUBMISSION).read_text() == "zebra\tN;PL\tzebras\nant\tN;PL\tants\n"


def test_remedies_combine(job):
    made = job("remedy=[hallucinate,oversample,vote]", "precision=bf16")
    assert not attempt(made).failure
    stored = json.loads((made.folder.path / runs.METRICS).read_text())
    assert stored["training"]["examples"] > 2 * len(data_of(job()).train)
    assert stored["provenance"]["precision"] == "bf16"
    assert sorted(made.labels["remedy"].split("+")) == ["hallucinate", "oversample", "vote"]


def test_invented_words_inflect_like_their_models_and_rare_groups_are_repeated():
    examples = [verb._replace(group=label(verb)) for verb in FEW_VERBS] + [Example("machen", "gemacht", "PTCP", "de")]
    built = remedies.build({"hallucinate": {"amount": 3, "keep": 3, "power": 0.5}, "oversample": {"power": 0.5}})
    invented, copies = (remedy.resample(examples, np.random.default_rng(0)) for remedy in built.values())
    assert len({example.lemma for example in invented} - {example.lemma for example in examples}) > 2 * len(examples)
    assert all(label(example) == example.group for example in invented if example.group != "de")
    assert {change(e.lemma, e.form).name for e in invented if e.group == "de"} == {"0>ge- -en>-t"}
    assert set(copies) <= set(examples) and "1" not in {example.group for example in copies}


def test_runs_spread_over_the_gpus(monkeypatch, tmp_path):
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    with devices.claim("gpu", tmp_path) as first:
        with devices.claim("gpu", tmp_path) as second, devices.claim("gpu", tmp_path) as third:
            assert [first.index, second.index, third.index] == [0, 1, 0]
        with devices.claim("auto", tmp_path) as again:
            assert again.index == 1


def test_a_cpu_gets_bf16_only_where_it_is_quicker(monkeypatch):
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: True)
    monkeypatch.delenv("ONEDNN_MAX_CPU_ISA", raising=False)
    assert devices.uses_bf16("auto", CPU, 256) == torch.backends.mkldnn.is_available()
    assert not devices.uses_bf16("auto", CPU, 48) and devices.uses_bf16("bf16", CPU, 48)
    monkeypatch.setenv("ONEDNN_MAX_CPU_ISA", "AVX2")
    assert not devices.uses_bf16("auto", CPU, 256)
