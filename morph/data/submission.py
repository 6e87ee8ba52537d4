"""Predictions as a shared task's own scorer wants and counts them: spelt as the task's files are."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from morph.data.examples import Corpus, Example


def submission_text(corpus: Corpus, forms: Sequence[str]) -> str:
    """A form for each of `corpus.covered`, in the training file's column order and with no header."""
    rows = (
        corpus.untidied(example)._replace(form=form)
        for example, form in zip(corpus.covered, _untidied(corpus, corpus.covered, forms), strict=True)
    )
    return "".join("\t".join(getattr(row, role) for role in corpus.column_order) + "\n" for row in rows)


def exact_matches(corpus: Corpus, examples: Sequence[Example], forms: Sequence[str]) -> list[tuple[bool, bool]]:
    """How a scorer would count each form, had it been submitted for its example; see `is_exact`."""
    submitted = _untidied(corpus, examples, forms)
    return [is_exact(corpus.untidied(example).form, form) for example, form in zip(examples, submitted, strict=True)]


def is_exact(gold: str, prediction: str) -> tuple[bool, bool]:
    """Whether they are the same characters (the 2023 task's test), and whether they are in NFC (the 2022 task's)."""
    gold, prediction = gold.strip(" "), prediction.strip(" ")
    return gold == prediction, unicodedata.normalize("NFC", gold) == unicodedata.normalize("NFC", prediction)


def _untidied(corpus: Corpus, examples: Sequence[Example], forms: Sequence[str]) -> list[str]:
    """Undo the tidying that reading did, by the habits of each form's own lemma and of the training forms."""
    forms = [" ".join(form.split()) for form in forms]  # A tab or a line break would shift the rows.
    if not corpus.raw:
        return forms
    training = [corpus.untidied(example).form for example in corpus.examples if example.split in {"train", ""}]
    text = " ".join(training)
    is_decomposed = unicodedata.is_normalized("NFD", text) and not unicodedata.is_normalized("NFC", text)
    usual = _habits(training)

    def respelt(letter: str, own: dict[str, str]) -> str:
        base, marks = letter[0], letter[1:]
        unseen = unicodedata.normalize("NFD", letter) if is_decomposed else base + usual.get(marks, marks)
        return own.get(letter) or usual.get(letter) or unseen

    owns = (_habits([corpus.untidied(example).lemma]) for example in examples)
    return ["".join(respelt(letter, own) for letter in _letters(form)) for form, own in zip(forms, owns, strict=True)]


def _habits(words: Iterable[str]) -> dict[str, str]:
    """For each tidy letter, space or stack of marks, the commonest way in which these words write it."""
    ways: dict[str, Counter[str]] = defaultdict(Counter)
    for letter, count in Counter(letter for word in words for letter in _letters(word.strip())).items():
        ways[" " if letter.isspace() else unicodedata.normalize("NFC", letter)][letter] += count
        if marks := letter[1:]:
            ways[unicodedata.normalize("NFC", marks)][marks] += count
    return {tidy: counts.most_common(1)[0][0] for tidy, counts in ways.items()}


def _letters(word: str) -> list[str]:
    """Each character with the combining marks that follow it."""
    letters: list[str] = []
    for character in word:
        if letters and unicodedata.combining(character):
            letters[-1] += character
        else:
            letters.append(character)
    return letters
