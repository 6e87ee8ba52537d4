from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from morph.common.errors import MorphError
from morph.data.ablation import Ablation, ablated_items, target_of, thinned_items
from morph.data.examples import Example, with_items
from morph.data.removal import removal_notes
from morph.data.slices import Slice, lemma_conditions

UMLAUT = {"change": "-a->-ä-"}


def nouns(umlauts=20, lookalikes=60, others=120):
    """Each word's group says what it is to the umlaut class."""
    rows = [(f"B{n}all", f"B{n}älle", "target") for n in range(umlauts)]
    rows += [(f"H{n}all", f"H{n}alle", "lookalikes") for n in range(lookalikes)]
    rows += [(f"R{n}ose", f"R{n}osen", "others") for n in range(others)]
    train = [Example(lemma, form, "N;PL", group, split="train") for lemma, form, group in rows]
    return with_items([*train, Example("Fall", "Fälle", "N;PL", "target", split="test")])


def left(examples, seed=0, **options):
    dropped = thinned_items(examples, Ablation(name="some", **options), seed)
    return [example for example in examples if example.split == "train" and example.item not in dropped]


def counts(examples):
    found = Counter(example.group for example in examples)
    return found["target"], found["lookalikes"], found["others"]


def test_the_umlaut_slice_removes_every_such_noun():
    words = [("Abfall", "Abfälle"), ("Anschlag", "Anschläge"), ("Abt", "Äbte"), ("Saal", "Säle"), ("Tag", "Tage")]
    examples = with_items(Example(*pair) for pair in words)
    assert ablated_items(examples, Ablation(name="slice", **UMLAUT)) == {example.item for example in examples[:4]}


@pytest.mark.parametrize(
    ("chosen", "holds"),
    [
        (Slice(beginning="va", contains="-t-", ending="er"), True),
        (Slice(contains="v"), True),
        (Slice(contains="-v-"), False),
        (Slice(tags="PL;N", feature=("PL",), change="stem-vowel"), True),
        (Slice(tags="N"), False),
        (Slice(column=("gender=m", "count>9", "count<=10")), True),
        (Slice(column=("count>10",)), False),
        (Slice(column=("gender>1",)), False),
    ],
)
def test_a_slice_is_all_of_its_conditions(chosen, holds):
    assert chosen.holds(Example("Vater", "Väter", "N;PL", extra=(("gender", "m"), ("count", "10")))) == holds


@given(st.text("aBる- ", min_size=1, max_size=7), st.text("aBる- ", min_size=1, max_size=7))
def test_the_conditions_that_are_searched_select_the_words_that_they_ablate(lemma, other):
    for field, value in lemma_conditions(lemma):
        assert Slice(**{field: value}).holds(Example(other)) == ((field, value) in lemma_conditions(other))


def test_count_is_crossed_with_ratio_at_one_size():
    cells = {
        fewer: counts(left(nouns(), fewer=fewer, kept=0.25, **UMLAUT))
        for fewer in ("others", "target", "lookalikes", "both")
    }
    assert cells == {"others": (20, 60, 60), "target": (5, 60, 75), "lookalikes": (20, 15, 105), "both": (5, 15, 120)}


def test_with_few_unrelated_words_the_cross_thins_less_and_keeps_one_size():
    examples = nouns(others=40)
    assert counts(left(examples, fewer="others", kept=0.25, **UMLAUT)) == (20, 60, 0)
    assert counts(left(examples, fewer="both", kept=0.25, **UMLAUT)) == (10, 30, 40)


def test_a_slice_replaces_a_control_s_target_and_is_not_removed():
    dose = Ablation(name="dose", target="4-2", thin="target", amount="fraction", fraction=0.5, **UMLAUT)
    assert target_of(dose.model_dump()) == Slice(**UMLAUT)
    assert not ablated_items(nouns(), dose)
    assert len(thinned_items(nouns(), dose, 0)) == 10


def test_a_control_that_cannot_be_met_names_the_seed():
    with pytest.raises(MorphError, match="seed 3: it would have to remove 20 training words where there are only 4"):
        left(nouns(lookalikes=4), 3, thin="lookalikes", amount="as_many", **UMLAUT)


def test_samples_nest_within_a_seed_and_leave_the_test_set():
    small, large, other = (set(left(nouns(), seed, lemmas=size)) for seed, size in [(0, 10), (0, 50), (1, 10)])
    assert (len(small), len(large)) == (10, 50) and small < large and small != other
    assert nouns()[-1].item not in thinned_items(nouns(), Ablation(name="sample", lemmas=10), 0)
    with pytest.raises(MorphError, match="only 200 training lemmas"):
        left(nouns(), lemmas=201)


def test_a_removal_is_counted_with_examples_and_a_tiny_one_says_so():
    def notes(examples):
        return removal_notes(examples, ablated_items(examples, Ablation(name="slice", **UMLAUT)), "slice")

    (note,) = notes(nouns())
    assert note.startswith("slice removes 20 of 200 training words") and note.count("älle") == 3
    assert "next to nothing" in notes(nouns(umlauts=2))[1]
