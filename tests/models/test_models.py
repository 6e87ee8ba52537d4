import math
import os

import numpy as np
import pytest
import torch

from morph.common.errors import MorphError
from morph.data.examples import Example
from morph.models import checkpoint
from morph.models.batches import Grid, Sources, Target
from morph.models.dropout import NO_DROPOUT
from morph.models.interface import Hypothesis
from morph.models.neural import NeuralModel
from morph.models.rules import RuleModel, rows_of
from morph.models.vocabulary import END, Vocabulary
from morph.models.vote import VotingModel
from morph.training.batching import Batches

CPU = torch.device("cpu")
EXAMPLES = [
    Example("ab", "abc", "V;PST"),
    Example("cabbac", "cab", "V;PST;NOM(1)"),
    Example("b", "ba"),
    Example("acca", "accab", "N"),
]
SHAPE = {"layers": 2, "width": 16, "feedforward": 24, "heads": 2}


@pytest.fixture(params=["pgt", "lst"])
def model(request):
    torch.manual_seed(1)
    return NeuralModel(request.param, Vocabulary.of(EXAMPLES), SHAPE, growth=1)


def teacher_forced(model, example, ids):
    source = Sources([example], model.vocabulary, CPU).batch(np.array([0]))
    return model.network(source, Target(torch.tensor([ids]), torch.tensor([[len(ids)]]), Grid(1, len(ids))))


def test_padding_changes_nothing(model):
    def loss(examples, multiple=1):
        batch = Batches(examples, model.vocabulary, 9, [0], CPU, multiple=multiple)[0]
        return model.network.loss(batch.source, batch.target, NO_DROPOUT, 0.1).item()

    assert loss(EXAMPLES) == pytest.approx(sum(loss([example]) for example in EXAMPLES), rel=1e-5)
    assert loss(EXAMPLES) == pytest.approx(loss(EXAMPLES, multiple=8), rel=1e-5)
    assert [ranked[0].form for ranked in model.predict(EXAMPLES)] == [model.predict([e])[0][0].form for e in EXAMPLES]


def test_a_cached_beam_of_one_is_uncached_greedy_decoding(model):
    examples = [*EXAMPLES, Example("axyb")]
    for example, (best,) in zip(examples, model.predict(examples), strict=True):
        ids, total = [], 0.0
        while END not in ids:
            log_probs = teacher_forced(model, example, [*ids, END])[-1]
            ids.append(END if len(ids) == len(example.lemma) + 10 else int(log_probs.argmax()))
            total += log_probs[ids[-1]].item()
        assert best.form == model.vocabulary.decode(ids, example.lemma)
        assert best.log_prob == pytest.approx(total, abs=1e-3)


def test_a_beam_gives_distinct_forms_in_order_with_their_true_scores(model):
    for example, ranked in zip(EXAMPLES, model.predict(EXAMPLES, beam=7), strict=True):
        assert len({form for form, _ in ranked}) == 7
        assert ranked == sorted(ranked, key=lambda hypothesis: -hypothesis.log_prob)
        for form, log_prob in ranked:
            ids = model.vocabulary.encode(form.replace("<UNK>", "?"), example.lemma)
            assert teacher_forced(model, example, ids)[range(len(ids)), ids].sum().item() == pytest.approx(
                log_prob, abs=1e-3
            )


def test_probabilities_sum_to_one(model):
    totals = teacher_forced(model, Example("axyb", tags="V"), [2, 3, END]).exp().sum(1)
    torch.testing.assert_close(totals, torch.ones(3))


def test_tags_carry_no_position_but_do_count(model):
    first, second, third = model.predict([Example("ab", tags=tags) for tags in ("V;PST", "PST;V", "N")])
    assert first[0].log_prob == pytest.approx(second[0].log_prob) != third[0].log_prob


def test_bf16_is_close_to_fp32(model):
    batch = Batches(EXAMPLES, model.vocabulary, 9, [0], CPU, hide_rare=model.network.copies, multiple=8)[0]
    with torch.autocast("cpu", torch.bfloat16):
        loss = model.network.loss(batch.source, batch.target, NO_DROPOUT, 0.1)
    loss.backward()
    assert loss.item() == pytest.approx(
        model.network.loss(batch.source, batch.target, NO_DROPOUT, 0.1).item(), rel=0.02
    )
    assert all(weight.grad.isfinite().all() for weight in model.network.parameters())


def test_the_pointer_learns_to_copy_characters_that_it_never_saw():
    random = np.random.default_rng(0)
    lemmas = [
        "".join(chr(0x4E00 + code) for code in random.integers(500, size=random.integers(2, 5))) for _ in range(300)
    ]
    examples = [Example(lemma, lemma + "た") for lemma in lemmas]
    torch.manual_seed(0)
    model = NeuralModel("pgt", Vocabulary.of(examples), SHAPE | {"layers": 1, "width": 32}, growth=1)
    batches, optimizer = (
        Batches(examples, model.vocabulary, 32, [0], CPU, hide_rare=True),
        torch.optim.Adam(model.network.parameters(), 5e-3),
    )
    for step in range(200):
        optimizer.zero_grad()
        model.network.loss(*batches[step][:2], NO_DROPOUT, 0).backward()
        optimizer.step()
    assert [ranked[0].form for ranked in model.predict([Example("αβγ"), Example("жд")])] == ["αβγた", "ждた"]


def test_rules_follow_the_longest_ending_and_learn_prefixes():
    rows = ["たべる たべた", "しらべる しらべた", "みせる みせた", "しゃべる しゃべった"]
    rules = RuleModel([(*row.split(), "_") for row in rows] + [("machen", "gemacht", "PTCP")])
    asked = [Example("くっちゃべる"), Example("ならべる"), Example("lachen", tags="PTCP"), Example("x")]
    assert [ranked[0].form for ranked in rules.predict(asked)] == ["くっちゃべった", "ならべた", "gelacht", "x"]
    assert [math.exp(score) for _, score in rules.predict([Example("のべる")], beam=3)[0]] == pytest.approx(
        [2 / 3, 1 / 3]
    )


class Undecided:
    def predict(self, examples, beam=1):
        return [[Hypothesis(e.lemma[:-1] + end, math.log(0.5)) for end in ("た", "った")] for e in examples]


COMPOUNDS = [(f"{first}すぎる", f"{first}すぎた", "_") for first in ("たべ", "のみ", "ね", "やり", "いき")]
SIMPLE = [("にぎる", "にぎった", "_"), ("かぎる", "かぎった", "_")]


def test_in_the_vote_the_compounds_of_one_verb_are_one_witness():
    asked = [Example("よぎる"), Example("かきすぎる")]
    assert [ranked[0].form for ranked in RuleModel(COMPOUNDS + SIMPLE).predict(asked)] == ["よぎた", "かきすぎた"]
    new, compound = VotingModel(Undecided(), COMPOUNDS + SIMPLE, 0.5).predict(asked, beam=2)
    assert (new[0].form, compound[0].form) == ("よぎった", "かきすぎた")
    # Each rule precedes る with ぎ alone, so ぎる gives った (2 - 0.5 + 0.5 * 2 * 1/2) / 3.
    assert [math.exp(score) for _, score in new] == pytest.approx([(1 / 2 + 2 / 3) / 2, (1 / 2 + 1 / 3) / 2])


def test_checkpoints_restore_every_kind_of_model(model, tmp_path):
    for saved in (model, RuleModel(rows_of(EXAMPLES)), VotingModel(model, rows_of(EXAMPLES), 0.5)):
        checkpoint.save_model(tmp_path / "model.pt", saved, ["N"])
        loaded, bundles = checkpoint.load_model(tmp_path / "model.pt", CPU)
        assert (loaded.predict(EXAMPLES, 2), bundles) == (saved.predict(EXAMPLES, 2), ["N"])


def test_a_checkpoint_cannot_run_code(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    torch.save({"format": 1, "model": Trap()}, tmp_path / "model.pt")
    with pytest.raises(MorphError, match="more than weights"):
        checkpoint.load_model(tmp_path / "model.pt", CPU)
    assert not (tmp_path / "sprung").exists()


def test_a_newer_format_is_refused(tmp_path):
    torch.save({"format": 99}, tmp_path / "model.pt")
    with pytest.raises(MorphError, match="upgrade morph"):
        checkpoint.load_model(tmp_path / "model.pt", CPU)
