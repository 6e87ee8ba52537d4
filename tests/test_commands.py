"""One real sweep, and the commands that use it."""

import json
import re
import shutil
import socket
from types import SimpleNamespace

import pandas as pd
import pytest
import yaml

from morph import Inflector, MorphError, runs
from morph.dashboard import VERB_TYPES, workspace
from morph.sweep import disclosure
from tests.helpers import FEW_VERBS, ROOT, TINY, morph, predictions, write_rows
from tests.wandb_files import read_runs


@pytest.fixture(scope="module")
def sweep(tmp_path_factory, verbs):
    output = tmp_path_factory.mktemp("multirun")
    common = ["-m", f"data.path={verbs}", f"output={output}", "recipe.steps=200", "recipe.learning_rate=0.02", *TINY]
    done = morph("train", *common, "seed=0,1", "ablation=full,minus_4_2", "study=real")
    (run,) = (output / "real").glob("pgt-full-seed0-*")
    return SimpleNamespace(common=common, study=output / "real", run=run, done=done)


def test_the_sweep_prints_its_table_and_no_chatter(sweep):
    assert re.search(r"pgt minus_4_2 +\d+\.\d\d ± \d+\.\d\d", sweep.done.stdout)
    assert sweep.done.stdout.count("morph.sync") == 1
    assert len(list(filter(None, sweep.done.stderr.splitlines()))) == 6
    assert {path.name for path in sweep.run.glob("[!.]*")} == {
        runs.CONFIG,
        runs.CURVES,
        runs.MODEL,
        runs.METRICS,
        runs.ITEMS,
        runs.PREDICTIONS,
    }


def test_a_run_alone_equals_the_same_run_in_parallel(sweep):
    morph("train", *sweep.common[1:], "study=alone", "wandb.mode=disabled")
    assert predictions(sweep.study.with_name("alone")) == {sweep.run.name: predictions(sweep.study)[sweep.run.name]}


def test_each_job_is_one_wandb_run_with_its_figures(sweep):
    logged = {run.name: run for run in read_runs(sweep.study)}
    assert logged.keys() == {"summary", *predictions(sweep.study)}
    assert {(run.group, run.exit_code) for run in logged.values()} == {("real", 0)}
    run, stored = logged[sweep.run.name], json.loads((sweep.run / runs.METRICS).read_text())["metrics"]
    (test,) = (step for step in run.history if "test/accuracy" in step)
    assert all(test.get(key) == value for key, value in disclosure.metrics(stored).items())
    assert sum("dev/accuracy/4_2" in step for step in run.history) > 1 and run.config["seed"] == 0
    table = pd.read_csv(sweep.run / runs.PREDICTIONS, sep="\t", keep_default_na=False)
    assert [row["item"] for row in run.table("test/errors")] == table["item"][table.gold != table.prediction].tolist()
    assert len(logged["summary"].table("report/accuracy")) == 2
    assert len(list(logged["summary"].folder.glob("files/media/images/figures/*.png"))) == 4


def test_wandb_gets_no_host_name_console_or_code(sweep):
    for run in read_runs(sweep.study):
        sent = "\n".join(str(record) for record in run.records if not record.HasField("artifact"))
        assert not re.search(rf'"{re.escape(socket.gethostname())}"|{re.escape(str(ROOT))}|verbs\.tsv/', sent)
        assert not {record.WhichOneof("record_type") for record in run.records} & {"output", "output_raw", "stats"}
        assert {path.name for path in (run.folder / "files").iterdir()} == {"media"}


def test_the_dashboard_plots_only_what_runs_log(sweep):
    spec = workspace("someone", "morph", VERB_TYPES)._to_model().model_dump_json()
    plotted = set(re.findall(r'"((?:train|dev|test)/[^"]+)"', spec))
    logged = read_runs(sweep.study)
    assert {"test/errors", "test/accuracy/4_2", "test/disparity_ratio/4_2"} <= plotted
    assert plotted <= {key for run in logged for step in run.history for key in step}
    assert all("condition" in run.config for run in logged if run.name != "summary")


@pytest.mark.parametrize("ablation", ["full", "minus_4_2"])
def test_scoring_our_own_predictions_gives_the_runs_figures(sweep, tmp_path, ablation):
    (run,) = sweep.study.glob(f"pgt-{ablation}-seed1-*")
    morph("score", run / runs.PREDICTIONS, run / runs.PREDICTIONS, "--out", tmp_path)
    tables, stored = (
        json.loads((tmp_path / "summary.json").read_text())["tables"],
        json.loads((run / runs.METRICS).read_text())["metrics"],
    )
    whole = "accuracy" if ablation == "full" else "whole_fold_accuracy"
    for column, key in (("accuracy", "accuracy"), (whole, "accuracy_all"), ("edit_distance", "edit_distance")):
        assert tables["accuracy"][0][column] == pytest.approx(stored[f"test/{key}"])
    for row in tables["groups"]:
        assert row["disparity_ratio"] == pytest.approx(stored[f"test/disparity_ratio/{row['group']}"])


def test_score_compares_systems_and_uses_the_training_file(tmp_path):
    rows = [(verb.lemma, verb.form) for verb in FEW_VERBS]
    gold, train = (
        write_rows(tmp_path / "gold.tsv", rows[::2]),
        write_rows(tmp_path / "train.tsv", rows[:1] + rows[1::2]),
    )
    naive = write_rows(tmp_path / "naive.txt", [(form.replace("えった", "えた"),) for _, form in rows[::2]])
    morph("score", gold, naive, gold, "--train", train, "--out", tmp_path / "report")
    tables = json.loads((tmp_path / "report" / "summary.json").read_text())["tables"]
    (contrast,) = tables["contrasts"]
    assert (contrast["fixed"], contrast["broken"]) == (len(tables["errors"]), 0) and contrast["p"] < 0.05
    assert {row["group"] for row in tables["errors"]} == {"4-2"} and all(row["neighbours"] for row in tables["errors"])
    assert [row["items"] for row in tables["subsets"] if row["subset"] == "seen lemma"] == [1, 1]


def test_score_advises_the_option_that_reads_the_predictions(tmp_path):
    rows = [("Bär", "Bären"), ("Öl", "Öle"), ("Tür", "Türen")]
    gold, answers = write_rows(tmp_path / "gold.tsv", rows), tmp_path / "answers.txt"
    answers.write_text("".join(f"{form}\n" for _, form in rows), encoding="cp1252")
    assert "(--prediction-encoding)" in morph("score", gold, answers, status=2).stderr
    done = morph("score", gold, answers, "--prediction-encoding", "cp1252", "--out", tmp_path / "report")
    assert "100.00" in done.stdout


def test_cfg_shows_each_job_of_a_sweep_and_trains_nothing(tmp_path):
    shown = morph("train", "-m", "experiment=doses", "seed=3", f"output={tmp_path}", "--cfg", "job").stdout
    assert [(job["seed"], job["ablation"]["fraction"]) for job in yaml.safe_load_all(shown)] == [(3, 0), (3, 0.5)]
    assert not any(tmp_path.iterdir())


def test_a_moved_run_predicts_what_it_stored(sweep, tmp_path):
    moved = shutil.copytree(sweep.run, tmp_path / "moved")
    table = pd.read_csv(moved / runs.PREDICTIONS, sep="\t", keep_default_na=False)[::-1]
    printed = morph("predict", moved, stdin="\n".join(table.lemma)).stdout
    assert printed.splitlines() == [f"{row.lemma}\t_\t{row.prediction}" for row in table.itertuples()]
    assert Inflector(moved).inflect(table.lemma) == table.prediction.tolist()


def test_n_best_and_bad_input(sweep, tmp_path):
    lines = morph(
        "predict", sweep.run, write_rows(tmp_path / "in.txt", [("かく",), ("よむ",)]), "--n-best", 3
    ).stdout.splitlines()
    assert [line.split("\t")[0] for line in lines] == ["かく"] * 3 + ["よむ"] * 3
    assert float(lines[0].split("\t")[3]) >= float(lines[1].split("\t")[3])
    inflector = Inflector(sweep.run)
    for arguments, message in [
        ((["かく"], "V;PRS"), "trained with no tags"),
        (("かく",), "list of lemmas"),
        (([""],), "missing"),
    ]:
        with pytest.raises(MorphError, match=message):
            inflector.inflect(*arguments)
    with pytest.raises(MorphError, match="not the folder of a finished run"):
        Inflector(tmp_path)


def test_given_forms_are_scored_and_never_ignored_in_silence(sweep, tmp_path):
    (ranked,) = Inflector(sweep.run).rank(["かく"], beam=2)
    path = write_rows(tmp_path / "forms.tsv", [("lemma", "form"), *(("かく", form) for form, _ in ranked)])
    rows = [line.split("\t") for line in morph("predict", sweep.run, path, "--forms").stdout.splitlines()]
    assert [(form, float(log_prob)) for *_, form, log_prob in rows] == [
        (f, pytest.approx(p, abs=1e-3)) for f, p in ranked
    ]
    assert "--forms gives their log-probabilities" in morph("predict", sweep.run, path).stderr


def test_unseen_features_are_named_and_the_rules_claim_no_certainty(tmp_path):
    (run,) = (ROOT / "tests" / "fixtures" / "format1").glob("rules-*")
    done = morph("predict", run, "--scores", stdin="bal\tV;PRF\nbal\tV;FUT\nbal\tV;PAST\n")
    assert "FUT (first at standard input:2), PAST (first at standard input:3)" in done.stderr
    assert done.stdout.splitlines()[1] == "bal\tV;FUT\tbal\t"
    with pytest.warns(UserWarning, match="FUT"):
        Inflector(run).inflect(["bal"], "V;FUT")


def test_audit(tmp_path):
    rows = [(verb.lemma, verb.form) for verb in FEW_VERBS]
    path = write_rows(
        tmp_path / "verbs.tsv", [("したむく", "したみいた"), ("きる", "きた"), ("きる", "きった"), rows[0], *rows]
    )
    printed = morph("audit", path).stdout
    assert re.search(r"58 +\S+% +4-2", printed)
    for expected in ("duplicates: 1", "conflicts: 1", "suspect forms: 1", f"{path}:1: したむく → したみいた"):
        assert expected in printed


def test_many_words_keep_their_order(sweep):
    inflector, lemmas = Inflector(sweep.run), [verb.lemma for verb in FEW_VERBS]
    assert inflector.inflect(lemmas * 40) == inflector.inflect(lemmas) * 40
