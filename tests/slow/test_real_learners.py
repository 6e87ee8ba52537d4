"""The learners that wrap other people's models and programs, on the real ones. Two small models are downloaded."""

import os
import re
import shutil
from threading import Lock

import pytest
import torch
import transformers

from morph import Example, Inflector, MorphError, runs
from morph.learners.stored import load_model, save_model
from morph.networks.pretrained import PretrainedModel
from tests.helpers import ROOT, write_rows
from tests.learners.chat_server import completion, serving
from tests.learners.running import finished, planned, table

pytestmark = pytest.mark.slow

CPU = torch.device("cpu")
T5 = ["model=pretrained", "model.source=google-t5/t5-small", "recipe.evaluations=1"]
LLM = "HuggingFaceTB/SmolLM2-135M-Instruct"
WORDS = "walk jump play call look want work help start turn ask open need show wait pull push kick cook clean"


@pytest.fixture
def english(tmp_path):
    rows = [(word, "V;PST", word + "ed") for word in WORDS.split()]
    for suffix, part in {"trn": rows[:14], "dev": rows[14:16], "tst": rows[16:]}.items():
        write_rows(tmp_path / f"eng.{suffix}", part)
    return tmp_path / "eng"


def llm_answerer():
    generate, one_at_a_time = transformers.pipeline("text-generation", LLM, dtype="float32"), Lock()

    def answer(request):
        with one_at_a_time:
            (reply,) = generate(request["messages"], max_new_tokens=request["max_tokens"], do_sample=False)
        return completion(reply["generated_text"][-1]["content"])

    return answer


def assert_opens_as_it_ran(job):
    predictions, inflector = table(job), Inflector(job.folder.path)
    assert inflector.inflect(predictions.lemma) == list(predictions.prediction)
    best = [ranked[0].log_prob for ranked in inflector.rank(predictions.lemma, beam=1)]
    assert best == pytest.approx(list(predictions.log_prob.astype(float)), abs=1e-3)
    return inflector


def test_t5_fits_english_verbs(english, tmp_path):
    tuning = ["model.steps=14", "model.batch_size=7", "model.learning_rate=0.001"]
    job = finished(*planned(tmp_path, english, "data=sigmorphon", *T5, *tuning))
    items = table(job, runs.ITEMS)
    assert (items.fitted[items.trained == "true"] == "true").mean() > 0.8
    inflector = assert_opens_as_it_ran(job)
    (ranked,) = inflector.rank(["talk"], beam=3)
    forms, log_probs = zip(*ranked, strict=True)
    assert len(set(forms)) == len(forms) > 1 and list(log_probs) == sorted(log_probs, reverse=True)
    assert inflector.score(["talk"] * 2, [forms[0], "た"]) == [pytest.approx(log_probs[0], abs=1e-3), -torch.inf]
    with pytest.raises(MorphError, match="cannot spell"):
        inflector.inflect(["かく"])


def test_a_model_that_does_not_suit_is_refused_before_the_sweep(verbs, tmp_path):
    with pytest.raises(MorphError, match=r"(?s)cannot spell.*byt5.*verbs.tsv:\d"):
        planned(tmp_path, verbs, *T5)
    with pytest.raises(MorphError, match="no sequence-to-sequence model"):
        planned(tmp_path, verbs, "model=pretrained", f"model.source={LLM}")
    with pytest.raises(MorphError, match="is no folder"):
        planned(tmp_path, verbs, "model=pretrained", f"model.source={tmp_path}/none")


def test_a_tiny_byt5_trains_on_japanese_and_needs_its_folder_no_more(verbs, tmp_path):
    torch.manual_seed(0)
    sizes = {"vocab_size": 384, "d_model": 32, "d_kv": 8, "d_ff": 32, "num_layers": 1, "num_heads": 2}
    config = transformers.T5Config(
        **sizes, feed_forward_proj="gated-gelu", tie_word_embeddings=False, decoder_start_token_id=0
    )
    network = transformers.T5ForConditionalGeneration(config)
    network.lm_head.weight = torch.nn.Parameter(torch.randn(384, 32) / 6)  # ByT5's is not its embeddings.
    for part in (network, transformers.ByT5Tokenizer()):
        part.save_pretrained(tmp_path / "byt5")
    tuning = ["model=pretrained", "model.steps=60", "model.learning_rate=0.02", "recipe.evaluations=2"]
    (job,) = planned(tmp_path, verbs, *tuning, f"model.source={tmp_path / 'byt5'}")
    finished(job)
    shutil.move(tmp_path / "byt5", tmp_path / "moved")
    assert planned(tmp_path, verbs, *tuning, f"model.source={tmp_path / 'moved'}")[0].folder == job.folder
    assert table(job).prediction.str.endswith("た").mean() > 0.5
    stored = assert_opens_as_it_ran(job)._model.network
    assert not torch.equal(stored.lm_head.weight, stored.shared.weight)


def test_another_family_opens_only_on_trust(tmp_path):
    sizes = {"d_model": 16, "encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 8, "decoder_ffn_dim": 8}
    tokens = {"vocab_size": 384, "pad_token_id": 0, "eos_token_id": 1, "decoder_start_token_id": 0}
    network = transformers.BartForConditionalGeneration(transformers.BartConfig(**sizes, **tokens))
    model, asked = PretrainedModel(network, transformers.ByT5Tokenizer(), 0), [Example("go")]
    save_model(tmp_path / runs.MODEL, model, [])
    with pytest.raises(MorphError, match="--trust"):
        load_model(tmp_path / runs.MODEL, CPU)
    assert load_model(tmp_path / runs.MODEL, CPU, trust=True)[0].predict(asked) == model.predict(asked)


def test_a_small_llm_follows_its_examples(english, tmp_path):
    with serving(llm_answerer()) as server:
        options = [
            f"model.address={server.address}",
            f"model.llm={LLM}",
            "model.examples=4",
            "model.request.max_tokens=6",
        ]
        job = finished(*planned(tmp_path, english, "data=sigmorphon", "model=prompted", *options))
    assert len(server.requests) == 6 and job.folder.facts()["metrics"]["test/accuracy"] >= 0.5


def test_yoyodyne_runs_as_the_manual_has_it(verbs, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{ROOT / 'benchmarks' / '.peer' / 'bin'}")
    if not shutil.which("yoyodyne"):
        pytest.skip("yoyodyne is not installed; `make test-slow` installs it")
    learner, network = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs" / "more-learners.md").read_text(), re.DOTALL)
    (tmp_path / "mine" / "model").mkdir(parents=True)
    (tmp_path / "mine" / "model" / "yoyodyne.yaml").write_text(learner)
    (tmp_path / "mine" / "hard.yaml").write_text(network)
    monkeypatch.chdir(tmp_path)
    job = finished(*planned(tmp_path, verbs, "model=yoyodyne", "ablation=minus_4_2", "--config-dir", "mine"))
    assert job.folder.facts()["metrics"]["dev/accuracy"] > 0.5
