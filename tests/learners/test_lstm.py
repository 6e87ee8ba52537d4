import pytest
import torch

from morph import Example, Inflector, runs
from morph.networks.model import NetworkModel
from morph.networks.rows import Sources, encode_forms
from morph.networks.vocabulary import Vocabulary
from tests.learners.running import finished, planned, table

EXAMPLES = [Example("abcabca", "abcc", "V;PST"), Example("b", "ba"), Example("cb", "ccab", "V")]


@pytest.fixture
def model():
    torch.manual_seed(0)
    made = NetworkModel(Vocabulary.of(EXAMPLES), {"layers": 2, "width": 8}, 2, architecture="lstm")
    for weights in made.network.parameters():
        torch.nn.init.normal_(weights)  # Large enough for every part to matter.
    made.network.output_bias.data[1] = -99  # No <UNK>, which could not be scored.
    return made


def test_padding_changes_nothing(model):
    assert model.score(EXAMPLES) == pytest.approx([model.score([example])[0] for example in EXAMPLES], abs=1e-4)


@pytest.mark.parametrize("beam", [1, 3])
def test_decoding_step_by_step_scores_as_a_whole_form_does(model, beam):
    examples = [*EXAMPLES, Example("xay")]
    for example, ranked in zip(examples, model.predict(examples, beam), strict=True):
        whole = model.score([example._replace(form=form) for form, _ in ranked])
        assert len(ranked) == beam and [log_prob for _, log_prob in ranked] == pytest.approx(whole, abs=1e-3)


@pytest.mark.parametrize("device", ["cpu", "meta"])  # On meta, whatever would break a GPU's captured step raises.
def test_every_weight_gets_a_gradient_under_bf16(model, device):
    chosen = torch.arange(3, device=device)[:, None]
    source = Sources(EXAMPLES, model.vocabulary, device).source(chosen, 12)
    with torch.autocast("cpu", torch.bfloat16):
        log_probs = model.network.to(device)(
            source, encode_forms(EXAMPLES, model.vocabulary, device).lay_out(chosen, 6)
        )
    log_probs.sum().backward()
    assert all(weights.grad.is_meta or weights.grad.isfinite().all() for weights in model.network.parameters())


def test_it_learns_and_opens_without_trust(verbs, tmp_path):
    small = ["recipe.steps=100", "recipe.batch_size=32", "recipe.evaluations=1", "recipe.warmup_steps=5"]
    job = finished(*planned(tmp_path, verbs, "model=lstm", *small, "recipe.learning_rate=0.02"))
    items, predictions = table(job, runs.ITEMS), table(job)
    assert (items.fitted[items.trained == "true"] == "true").mean() > 0.5
    assert Inflector(job.folder.path).inflect(predictions.lemma) == list(predictions.prediction)
