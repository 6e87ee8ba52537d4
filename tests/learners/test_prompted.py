from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

from morph import Example, Inflector, MorphError, runs
from morph.learners import checks
from morph.learners.chat import Server, replies
from morph.learners.prompts import Prompt, Prompter, form_in
from morph.sweep.paid import request_notes
from morph.sweep.worker import RunsFailed
from tests.helpers import FEW_VERBS, write_rows
from tests.learners.chat_server import completion, serving
from tests.learners.running import finished, planned, table

KEY = "sk-made-up-for-this-test"
FORMS = {verb.lemma: verb.form for verb in FEW_VERBS[::4]}


def knows_all(request):
    return completion(FORMS[request["messages"][-1]["content"].split()[0]])


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    with serving(knows_all) as served:
        yield served


@pytest.fixture
def jobs(server, tmp_path):
    data = write_rows(tmp_path / "verbs.tsv", [("lemma", "form"), *FORMS.items()])
    return lambda *more: planned(
        tmp_path, data, "model=prompted", "model.llm=m", f"model.address={server.address}", *more
    )


def ask(server, folder, words=1):
    settings = Server(address=server.address, key_variable=None, concurrency=4, retries=2, timeout=30)
    return replies([{"model": "m", "messages": [word]} for word in range(words)], settings, folder)


def test_a_sweep_sends_what_it_announced_and_shows_only_its_own_training_words(server, jobs):
    both = jobs("ablation=full,minus_4_2", "remedy=vote")
    (note,) = request_notes(both)
    finished(both[1])
    items = table(both[1], runs.ITEMS)
    shown = {turn["content"] for request in server.requests for turn in request["messages"][2::2]}
    assert shown and shown <= set(items.gold[items.trained == "true"]) and set(items.fitted) == {""}
    assert (
        len(server.requests) == (items.split == "test").sum() + ((items.split == "dev") & (items.group != "4-2")).sum()
    )
    finished(both[0])
    assert note.endswith(f": {len(server.requests)}") and request_notes(both)[0].endswith(": 0")
    assert not any(KEY in headers or "Authorization" in headers for headers in server.headers)


def test_a_failed_request_fails_the_run_and_resuming_pays_nothing_twice(server, jobs, tmp_path, capsys):
    (job,) = jobs("model.key_variable=OPENAI_API_KEY", "model.concurrency=1", "model.retries=0")
    server.answer = lambda request: knows_all(request) if len(server.requests) != 5 else (500, {"error": f"bad {KEY}"})
    with pytest.raises(RunsFailed, match="status 500") as failure:
        finished(job)
    assert len(server.requests) == 5 and not (job.folder.path / runs.PREDICTIONS).exists()
    assert KEY not in str(failure.value) + job.folder.path.joinpath(runs.STATUS).read_text()

    (again,) = jobs("model.key_variable=OPENAI_API_KEY")
    assert again.folder == job.folder
    predictions = table(finished(again))
    assert predictions.prediction.equals(predictions.gold)
    assert len(server.requests) == len(set(map(str, server.requests))) + 1
    assert all(f"Bearer {KEY}" in headers for headers in server.headers) and KEY not in str(capsys.readouterr())
    assert not any(KEY.encode() in path.read_bytes() for path in tmp_path.rglob("*") if path.is_file())

    with pytest.raises(MorphError, match=r"sends your words and the key in 'OPENAI_API_KEY' to .*--trust"):
        Inflector(job.folder.path)
    assert Inflector(job.folder.path, trust=True).inflect(list(FORMS)[:2]) == list(FORMS.values())[:2]


def test_empty_and_chatty_replies_are_counted(server, jobs):
    server.answer = lambda request: completion(None if len(server.requests) == 1 else "<think>Hm.</think>It is **x**.")
    job = finished(*jobs("model.examples=0", "model.concurrency=1"))
    assert sorted(set(table(job).prediction)) == ["", "x"] and len(server.requests[0]["messages"]) == 2
    assert any("1 were empty" in note for note in job.folder.facts()["notes"])


def test_a_rate_limit_is_waited_out(server, tmp_path):
    server.answer = lambda request: (429, {}) if len(server.requests) < 3 else completion("x")
    assert ask(server, tmp_path) == ["x"]


def test_requests_go_several_at_once_and_two_runs_share_them(server, tmp_path):
    together = Barrier(4, timeout=30)
    server.answer = lambda request: (together.wait(), completion(str(request["messages"][0])))[1]
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(lambda _: ask(server, tmp_path, 4), "ab")) == [list("0123")] * 2
    assert len(server.requests) == 4


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        ((429, {}), "status 429"),
        ((401, {"error": "sk-ma***st is wrong"}), r"401.*\ncheck model.key_variable$"),
        ((200, {"error": "overloaded"}), "no chat completion"),
        (completion("<think>So", "length"), "max_tokens"),
        (completion("", "content_filter"), "withheld"),
    ],
)
def test_a_failure_is_never_kept_as_an_answer(reply, message, server, tmp_path):
    server.answer = lambda request: reply
    with pytest.raises(MorphError, match=message):
        ask(server, tmp_path)
    assert not list(tmp_path.glob("*.txt"))


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("model.address=null", "name the server"),
        (f"model.address='http://me:{KEY}@127.0.0.1/v1'", "no password"),
        (f"model.key_variable={KEY}", "name of an environment variable"),
        (f"+model.api_key={KEY}", "model.api_key"),
    ],
)
def test_bad_options_are_refused_before_the_sweep_and_not_repeated(override, message, verbs, tmp_path):
    address = [] if "address" in override else ["model.address=http://127.0.0.1/v1"]
    with pytest.raises(MorphError, match=message) as refusal:
        planned(tmp_path, verbs, "model=prompted", "model.llm=m", *address, override)
    assert KEY not in str(refusal.value)


def test_a_missing_extra_is_named(jobs, monkeypatch):
    monkeypatch.setattr(checks, "find_spec", lambda name: None)
    with pytest.raises(MorphError, match=r"morph-inflection\[prompted\]"):
        jobs()


def test_the_likest_example_is_last_and_other_tags_only_fill_up():
    rows = [("ring", "rang", "PST"), ("walk", "walked", "PST"), ("sing", "sings", "PRS"), ("hug", "hugged", "PST")]
    prompt = Prompt(llm="m", examples=4, choice="similar", instruction="", request={"temperature": None})
    request = Prompter(prompt, rows, 0).request(Example("sing", tags="PST"))
    assert [turn["content"] for turn in request["messages"][1::2]] == ["sings", "walked", "hugged", "rang"]
    assert "temperature" not in request


@pytest.mark.parametrize(
    ("reply", "form"),
    [
        ('Sure! The past tense of "sing" is **sang**.', "sang"),
        ("Here it is:\n\nsang\nIt is irregular.", "sang"),
        ("**Answer:** sang", "sang"),
        ("```text\nsang\n```", "sang"),
        ("sing (V;PST) -> sang (V;PST)", "sang"),
        ("「sing」の過去形は「うたった」です。", "うたった"),
        ("Sang.", "Sang"),
        *((form, form) for form in ("EU:n", "ei ole laulanut", "'ałʼį́'", "sing", "")),
    ],
)
def test_the_form_is_read_from_a_reply(reply, form):
    assert form_in(reply, Example("sing", tags="V;PST")) == form
