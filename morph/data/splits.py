"""Splits by lemma. Each depends on the words and the seed, never on the order of the rows."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from morph.common.errors import MorphError
from morph.data.examples import Example, digest

VERSION = 1  # Part of a run's identity: raise it whenever the same words and seed would be split otherwise.
FOLDS = 10
Labeller = Callable[[Example], str]


def _families(examples: Sequence[Example]) -> dict[str, str]:
    """Each lemma's family, named after its first lemma. Lemmas that share a spelling are one word to some scripts."""
    parents = {example.lemma: example.lemma for example in examples}

    def root(lemma: str) -> str:
        while parents[lemma] != lemma:
            lemma = parents[lemma]
        return lemma

    by_spelling: dict[str, str] = {}
    for example in examples:
        homograph = by_spelling.setdefault(example.spelling or example.lemma, example.lemma)
        first, second = sorted((root(example.lemma), root(homograph)))
        parents[second] = first
    return {lemma: root(lemma) for lemma in parents}


def _deal(examples: Sequence[Example], deal: str, stratum: Labeller) -> list[int]:
    """Each example's fold. A family is stratified by the rarest of its labels."""
    family = _families(examples)
    labels: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        labels[family[example.lemma]].add(stratum(example))
    sizes = Counter(label for own in labels.values() for label in own)
    order = sorted(labels, key=lambda name: (min((sizes[label], label) for label in labels[name]), digest(deal, name)))
    folds = {name: index % FOLDS for index, name in enumerate(order)}
    return [folds[family[example.lemma]] for example in examples]


def _hold_out(examples: Sequence[Example], folds: list[int], test: int) -> list[Example]:
    if len(set(folds)) < FOLDS:
        raise MorphError(f"the data has {len(set(folds))} distinct words; an 80/10/10 split needs at least {FOLDS}")
    names = {test: "test", (test + 1) % FOLDS: "dev"}
    return [example._replace(split=names.get(fold, "train")) for example, fold in zip(examples, folds, strict=True)]


def folds(examples: Sequence[Example], seed: int, stratum: Labeller) -> list[Example]:
    return _hold_out(examples, _deal(examples, f"folds {seed // FOLDS}", stratum), seed % FOLDS)


def random(examples: Sequence[Example], seed: int, stratum: Labeller) -> list[Example]:
    return _hold_out(examples, _deal(examples, f"random {seed}", lambda _: ""), 0)


def given(examples: Sequence[Example], seed: int, stratum: Labeller) -> list[Example]:
    """With no test forms, the dev set is tested. Checkpoints are never chosen on it then, but on a tenth of train."""
    for example in examples:
        if not example.split:
            raise MorphError(f"{example.place}: split=given, but this row belongs to no split; use split=folds")
    present = {example.split for example in examples}
    if "train" not in present or len(present) == 1:
        raise MorphError("split=given needs training rows and dev or test rows; use split=folds")
    if len(present) == 3:
        return list(examples)
    train = [example for example in examples if example.split == "train"]
    dealt = zip(train, _deal(train, "given", stratum), strict=True)
    return [example._replace(split="train" if fold else "dev") for example, fold in dealt] + [
        example._replace(split="test") for example in examples if example.split != "train"
    ]


SPLITS = {"folds": folds, "random": random, "given": given}
