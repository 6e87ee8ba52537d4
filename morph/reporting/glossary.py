"""The page's terms, in plain words."""

import re

from morph.analysis.conditions import Condition
from morph.common.errors import some
from morph.data.ablation import slice_of

MODELS = {
    "pgt": "a character Transformer that can copy letters from the lemma (a pointer-generator)",
    "lst": "a plain character Transformer, as in the 2023 shared task",
    "lstm": "a recurrent network with attention",
    "rules": "a learner that applies the affix change of the training words with the longest matching ending",
}

# Each term, the pattern that shows a page to use it, and its meaning.
_TERMS = [
    ("lemma", "lemma", "A word's dictionary form, which is the input."),
    ("tags", "tags", "The form that is asked for: V;PST is a verb's past."),
    ("word, item", "item", "A word is a lemma with one set of tags. Each time that it is tested, it is an item."),
    ("group", "group", "A class of words: an inflection class, a pattern of change, a set of tags, or your own label."),
    ("condition", "condition", "A model with its settings and training data, over all of its seeds."),
    ("seed", "seed", "One repetition of an experiment, with its own random start and, often, its own test items."),
    ("[a, b]", "", "A 95% interval. The forms of one lemma count as one observation. n/a marks an undefined figure."),
    ("p, corrected", r"\bp\b", "How often chance alone would give such a result, allowing for the number of tests."),
    ("disparity ratio", "disparity", "A group's share of the errors over its share of the items; 1 is its fair share."),
    ("p within lemmas", "within lemmas", "The test of a group against the other forms of the same lemmas."),
    ("training error rate", "training error", "On the words trained on. Where it is high, a group was never learnt."),
    ("exact match", "exact match", "A shared task's count: each row's own form alone is right, letter for letter."),
    ("edit distance", "edit distance", "The mean number of letters to add, drop or change to reach the right form."),
    ("dev set", r"\bdev\b", "Words kept out of both training and testing, for choosing among models."),
    ("points", "points", "Percentage points: from 97% to 98% is one point."),
    ("ablation", "ablation", "Training again with some words removed, to see what they were doing to the model."),
    ("retained items", "retained", "The test items that an ablation did not remove; with no ablation, all of them."),
    ("control", "control", "An ablation that thins the training data alone, and is judged on one set of words."),
    ("composition", "composition", "The part of a gain that comes from no longer scoring the removed words."),
    (
        "training effect",
        "training effect",
        "The change on the same test items. Only this shows that the model changed.",
    ),
    ("fixed, broken", "broken", "Items that the baseline got wrong and the other got right, and the reverse."),
    ("smallest detectable", "smallest detectable", "The least effect that this much data would reliably show."),
    ("error reduction", "error reduction", "The share of the baseline's error rate that is gone."),
    ("look-alikes", "look-alike", "Words with a group's ending and tags that inflect in another way."),
    ("slice", "slice", "Words that share an ending, a change or tags, found by search and not by any label."),
    (
        "-y>-ied",
        r"\S>\S",
        "A pattern of change, from the lemma to the form: here the ending -y becomes -ied, as in cry → cried. A hyphen "
        "marks the rest of the word, 0 is nothing, and ~ repeats the stem's last consonant.",
    ),
]


def terms_in(text: str) -> list[tuple[str, str]]:
    """The terms that the text uses, with their meanings."""
    return [(term, meaning) for term, pattern, meaning in _TERMS if re.search(pattern, text, re.IGNORECASE)]


def names_in(conditions: list[Condition]) -> list[tuple[str, str]]:
    """What the names of these conditions' models and ablations stand for."""
    names = {}
    for condition in conditions:
        model = condition.labels["model"]
        if not condition.is_outside and model in MODELS:
            names[model] = MODELS[model]
    for condition in conditions:
        ablation = condition.labels.get("ablation", "")
        if f" {ablation} " in f"{condition.name} " and ablation not in names:
            names[ablation] = _ablation(condition)
    return [(name, meaning) for name, meaning in names.items() if meaning]


def _ablation(condition: Condition) -> str:
    if condition.is_full:
        return "with no words removed"
    if condition.target:
        return f"a control, with thinned training data, judged on {condition.target.describe()}"
    if not condition.ablated.any():
        return ""
    if any(chosen := slice_of(condition.ablation)):
        return f"without the {condition.ablated.sum():,} {chosen.describe()}"
    groups = condition.lexicon.items.group
    removed, kept = set(groups[condition.ablated]), set(groups[~condition.ablated])
    if removed & kept:
        return f"with {condition.ablated.sum():,} words removed"
    return f"with group{'s' * (len(removed) > 1)} {some(sorted(removed))} removed ({condition.ablated.sum():,} words)"
