import math
from collections import Counter

import numpy as np
import pytest
import torch

from morph.data.examples import Example
from morph.networks.calibration import Calibration
from morph.networks.model import NetworkModel
from morph.networks.rows import PADDING, Sequences, Sources
from morph.networks.vocabulary import END, Vocabulary
from morph.training.batches import RowBatches, batch_order

CPU = torch.device("cpu")
EXAMPLES = [
    Example("ab", "abc", "V;PST"),
    Example("cabbac", "cab", "V;PST;NOM(1)"),
    Example("b", "ba"),
    Example("acca", "accab", "N;PRF;PRF"),
]
SHAPE = {"layers": 2, "width": 16, "feedforward": 24, "heads": 2}


def summed_loss(model, batches, step=0):
    source, forms = batches.cut(batches[step])
    gold = model.network(source, forms).gather(2, forms.ids[:, :, None]).squeeze(2)
    return -gold[forms.word != PADDING].sum()


def trained(examples, shape, steps, hide_rare=False):
    torch.manual_seed(0)
    model = NetworkModel(Vocabulary.of(examples), shape, growth=1)
    order = batch_order(len(examples), max(steps, 1), 32, [0])
    batches = RowBatches(examples, model.vocabulary, order, CPU, hide_rare=hide_rare)
    optimizer = torch.optim.Adam(model.network.parameters(), 5e-3, fused=True)
    for step in range(steps):
        optimizer.zero_grad()
        summed_loss(model, batches, step).backward()
        optimizer.step()
    return model


@pytest.fixture(scope="module", params=[(True, 0), (False, 0), (True, 25), (False, 25)], ids=str)
def model(request):
    """Untrained, it runs on to its limit. Half trained, it follows its lemma for a while and then ends."""
    copies, steps = request.param
    return trained(EXAMPLES, SHAPE | {"copies": copies}, steps)


def teacher_forced(model, example, ids):
    first, sources = torch.tensor([[0]]), Sources([example], model.vocabulary, CPU)
    forms = Sequences([ids], CPU).lay_out(first, len(ids))
    return model.network(sources.source(first, sources.lengths[0]), forms)[0]


def test_neither_padding_nor_sharing_a_row_changes_anything(model):
    def loss(order, multiple=1):
        return summed_loss(model, RowBatches(EXAMPLES, model.vocabulary, np.array([order]), CPU, multiple)).item()

    alone = sum(loss([index]) for index in range(4))
    assert [loss([0, 1, 2, 3]), loss([3, 1, 0, 2], 8), loss([0, 1, 2, 3] * 2) / 2] == pytest.approx(
        [alone] * 3, rel=1e-4
    )
    assert [ranked[0].form for ranked in model.predict(EXAMPLES)] == [model.predict([e])[0][0].form for e in EXAMPLES]


def test_decoding_from_a_draft_with_a_cache_is_plain_greedy_decoding(model):
    examples = [*EXAMPLES, Example("axyb"), Example("abca", tags="V;PST"), Example("accb", tags="N")]
    for example, (best,) in zip(examples, model.predict(examples), strict=True):
        ids, total = [], 0.0
        while END not in ids:
            log_probs = teacher_forced(model, example, [*ids, END])[-1]
            ids.append(END if len(ids) == len(example.lemma) + 9 else int(log_probs.argmax()))
            total += log_probs[ids[-1]].item()
        assert best.form == model.vocabulary.decode(ids, example.lemma)
        assert best.log_prob == pytest.approx(total, abs=1e-3)


@pytest.mark.parametrize("calibration", [Calibration(), Calibration(0.7, 0.05, 3)])
def test_a_beam_gives_distinct_forms_in_order_with_their_true_scores(model, calibration, monkeypatch):
    greedy = [ranked[0].form for ranked in model.predict(EXAMPLES)]
    monkeypatch.setattr(model, "calibration", calibration)
    assert [ranked[0].form for ranked in model.predict(EXAMPLES)] == greedy
    for example, ranked in zip(EXAMPLES, model.predict(EXAMPLES, beam=7), strict=True):
        assert len({form for form, _ in ranked}) == 7
        assert ranked == sorted(ranked, key=lambda hypothesis: -hypothesis.log_prob)
        spelt = [hypothesis for hypothesis in ranked if "<UNK>" not in hypothesis.form]
        scores = model.score([example._replace(form=form) for form, _ in spelt])
        assert scores == pytest.approx([log_prob for _, log_prob in spelt], abs=1e-3)


def test_one_pass_tells_what_greedy_decoding_would_give(model):
    forms = [ranked[0].form for ranked in model.predict(EXAMPLES)]
    assert model.reproduces(EXAMPLES) == [form == example.form for form, example in zip(forms, EXAMPLES, strict=True)]


def test_probabilities_sum_to_one_and_what_cannot_be_spelt_has_none(model):
    totals = teacher_forced(model, Example("axyba", tags="V"), [2, 3, END]).exp().sum(1)
    torch.testing.assert_close(totals, torch.ones(3))
    foreign, copied = model.score([Example("ab", "abz"), Example("az", "azb")])
    assert foreign == -math.inf and math.isfinite(copied) == model.network.copies


def test_the_order_of_tags_does_not_count_but_a_repeat_does(model):
    bundles = ("N;PRF", "PRF;N", "N;PRF;PRF")
    first, second, third = model.score([Example("ab", "abc", tags) for tags in bundles])
    assert first == pytest.approx(second) != third


def test_bf16_is_close_to_fp32(model):
    batches = RowBatches(EXAMPLES, model.vocabulary, np.array([[0, 1, 2, 3]]), CPU)
    with torch.autocast("cpu", torch.bfloat16):
        loss = summed_loss(model, batches)
    assert loss.item() == pytest.approx(summed_loss(model, batches).item(), rel=0.05)
    assert all(gradient.isfinite().all() for gradient in torch.autograd.grad(loss, list(model.network.parameters())))


def test_a_network_predicts_in_eval_mode():
    model = trained(EXAMPLES, SHAPE | {"copies": True, "dropout": 0.5}, 1)
    assert model.network.training and model.predict(EXAMPLES) == model.predict(EXAMPLES)


def test_the_pointer_learns_to_copy_characters_that_it_never_saw():
    random = np.random.default_rng(0)
    codes = (random.integers(500, size=random.integers(2, 5)) for _ in range(300))
    lemmas = ["".join(chr(0x4E00 + code) for code in own) for own in codes]
    shape = SHAPE | {"copies": True, "layers": 1, "width": 32}
    model = trained([Example(lemma, lemma + "た") for lemma in lemmas], shape, 200, hide_rare=True)
    assert [ranked[0].form for ranked in model.predict([Example("αβγ"), Example("жд")])] == ["αβγた", "ждた"]


def test_every_example_is_seen_equally_often():
    order = batch_order(50, 100, 8, [0, 0])
    assert set(Counter(order.ravel().tolist()).values()) == {16}
    assert np.array_equal(order, batch_order(50, 100, 8, [0, 0])) and (order != batch_order(50, 100, 8, [0, 1])).any()


def test_one_very_long_word_widens_only_its_own_batches():
    examples = [Example("a" * 256, "a" * 256), *EXAMPLES * 80]
    order = batch_order(len(examples), 40, 16, [0])
    shapes = RowBatches(examples, Vocabulary.of(examples), order, CPU, multiple=8).shapes
    assert [shape.source_length > 48 for shape in shapes] == [0 in batch for batch in order]
    assert 0 < (order == 0).sum() <= 2
