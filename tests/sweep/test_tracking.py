"""W&B, offline and against a mock of its service on loopback."""

import json
import shutil
import socket

import pytest
import wandb

from morph import MorphError
from morph.sweep import disclosure, tracking
from morph.sweep.summary import summarise
from morph.sweep.tracking import ERROR_TABLE, GROUP_TABLE, Tracker, take_trouble
from morph.sweep.uploads import upload, waiting
from tests.helpers import ROOT, made_up_study, plan
from tests.wandb_files import read_runs
from tests.wandb_service import serving

HOST = f'"{socket.gethostname()}"'
RESULTS = {"test/accuracy": 0.9, "test/accuracy/4-2": 0.5, "test/count/4-2": 6, "dev/accuracy/4-2": float("nan")}


@pytest.fixture(scope="module")
def settings(verbs):
    return plan(f"data.path={verbs}", "study=s").jobs[0].settings


@pytest.fixture
def service(monkeypatch):
    with serving() as service:
        for name, value in {"BASE_URL": service.url, "API_KEY": "a" * 40, "RUN_ID": "one-for-all"}.items():
            monkeypatch.setenv(f"WANDB_{name}", value)
        monkeypatch.setattr(Tracker, "_may_be_online", True)
        wandb.teardown()
        yield service
        service.answering.set()
        wandb.teardown()


def offline(settings):
    return settings.model_copy(update={"wandb": settings.wandb.model_copy(update={"mode": "offline"})})


def attempt(settings, study, steps, error=None, name="job"):
    tracker = Tracker(settings, study, name, "train", {"seed": 0})
    for step in steps:
        tracker.log({"step": step, "train/loss": 1 / step})
    if error is None:
        tracker.update_config({"provenance": {"device": "NVIDIA H100", "precision": "bf16"}})
        tracker.log(RESULTS)
        tracker.log_table(ERROR_TABLE, ["lemma", "gold", "prediction"], [["かえる", "かえった", "かえた"]])
    tracker.finish(error)


def steps_of(history):
    return [row["step"] for row in history if "train/loss" in row]


def test_online_a_continued_job_is_one_run_and_two_jobs_are_two(service, settings, tmp_path):
    attempt(settings, tmp_path, [1, 2, 3], SystemExit())
    attempt(settings, tmp_path, [3, 4], MorphError("/home/me/verbs.tsv changed\nかく"))
    (run,) = service.runs.values()
    assert (run.summary["failure"], run.exit_code) == ("verbs.tsv changed", 1)
    attempt(settings, tmp_path, [4, 5])
    attempt(settings, tmp_path, [1, 2])  # As when a damaged run is made again.
    assert list(service.runs.values()) == [run] and (run.name, run.exit_code) == ("job", 0)
    assert steps_of(run.history) == [1, 2, 3, 4, 5]
    assert run.summary["test/accuracy/4_2"] == 0.5 and not run.summary.get("failure")
    assert [row[0] for table in service.tables().values() for row in table["data"]] == ["4-2", "かえる"]
    attempt(settings, tmp_path, [1], SystemExit(), name="other")
    assert len(service.runs) == 2 and not waiting(tmp_path) and not take_trouble(tmp_path)
    assert not [secret for secret in ("H100", HOST, str(ROOT)) if secret in "".join(service.heard)]


def test_offline_parts_count_nothing_twice_and_sync_with_their_tables_after_a_move(service, settings, tmp_path):
    (tmp_path / "there").mkdir()
    attempt(offline(settings), tmp_path / "there", [1, 2, 3], KeyboardInterrupt())
    attempt(offline(settings), tmp_path / "there", [3, 4])
    study = shutil.move(tmp_path / "there", tmp_path / "here")
    assert not service.heard and upload(study) == []
    parts = {run.name: (run.config["part"], steps_of(run.history)) for run in service.runs.values()}
    assert parts == {"job": (1, [1, 2, 3]), "job (part 2)": (2, [4])}
    assert sorted(path.split("/", 2)[2] for path in service.tables()) == [
        f"{ERROR_TABLE}.table.json",
        f"{GROUP_TABLE}.table.json",
    ]
    assert not [secret for secret in (HOST, str(tmp_path)) if secret in "".join(service.heard)]


def test_what_a_silent_service_missed_is_told_and_synced_later(service, settings, tmp_path, monkeypatch):
    settings_for_client = tracking.client_settings
    with monkeypatch.context() as impatient:
        impatient.setattr(
            tracking, "client_settings", lambda: settings_for_client().model_copy(update={"finish_timeout": 1})
        )
        tracker = Tracker(settings, tmp_path, "job", "train", {})
    service.answering.clear()
    tracker.log({"step": 1, "train/loss": 0.5})
    tracker.finish()
    assert "stopped answering" in take_trouble(tmp_path) and len(waiting(tmp_path)) == 1
    attempt(settings, tmp_path, [1], name="next")  # It does not wait again.
    service.answering.set()
    assert upload(tmp_path) == []
    assert {run.name: steps_of(run.history) for run in service.runs.values()} == {"job": [1], "next": [1]}


@pytest.mark.slow
def test_tables_logged_while_the_service_is_silent_are_kept(service, settings, tmp_path, monkeypatch):
    monkeypatch.setattr(tracking, "PATIENCE_SECONDS", 2)
    tracker = Tracker(settings, tmp_path, "job", "train", {})
    service.answering.clear()
    tracker.log(RESULTS)
    tracker.log_table(ERROR_TABLE, ["lemma"], [["かえる"]])
    tracker.finish()
    service.answering.set()
    assert upload(tmp_path) == [] and len(service.tables()) == 2
    assert sum("test/accuracy" in run.summary for run in service.runs.values()) == 1


def test_keys_are_few_and_valid_and_the_table_has_every_group():
    assert disclosure.metrics(RESULTS) == {"test/accuracy": 0.9, "test/accuracy/4_2": 0.5, "test/count/4_2": 6}
    many = {"test/accuracy": 0.9} | {f"test/accuracy/V;{number}/PL": 0.5 for number in range(800)}
    assert disclosure.metrics(many) == {"test/accuracy": 0.9}
    columns, rows = disclosure.group_table(many)
    assert columns == ["group", "test_accuracy"] and len(rows) == 800 and rows[1] == ["V;1/PL", 0.5]
    assert disclosure.metrics({"test/count/a-b": 1, "test/count/a;b": 2}) == {}


def test_the_project_comes_from_the_environment_unless_it_is_given(verbs, monkeypatch):
    monkeypatch.setenv("WANDB_PROJECT", "theirs")
    jobs = [plan(f"data.path={verbs}", *given).jobs[0] for given in ([], ["wandb.project=mine"])]
    assert [job.settings.wandb.project for job in jobs] == ["theirs", "mine"]


def test_the_summary_sends_no_word_but_the_missed_ones(settings, verbs, tmp_path):
    study = made_up_study(tmp_path, f"data.path={verbs}", "seed=0,1", "ablation=full,minus_4_2")
    summarise(study, offline(settings))
    (run,) = read_runs(study)
    missed = {row["lemma"] for row in run.table("report/errors")}
    sent = [path.read_text() for path in run.folder.rglob("*.table.json")]
    text = str([json.loads(table) for table in sent])
    lemmas = {line.split("\t")[0] for line in verbs.read_text().splitlines()[1:]}
    others = {lemma for lemma in lemmas if len(lemma) > 3 and not any(lemma in word for word in missed)}
    assert len(sent) > 8 and missed and all(lemma in text for lemma in missed)
    assert len(others) > 100 and not [lemma for lemma in others if lemma in text]
