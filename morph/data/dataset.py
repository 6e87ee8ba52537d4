"""From settings to the examples of one run: load, group, split, ablate, then change script."""

from collections.abc import Callable, Container, Sequence
from dataclasses import dataclass
from pkgutil import resolve_name
from typing import Annotated, Any

from pydantic import Field

from morph.common.errors import MorphError
from morph.data.ablation import Ablation, ablated_items, thinned_items
from morph.data.examples import (
    Corpus,
    Example,
    crossing_lemmas,
    digest,
    duplicates,
    kept_repeats,
    note,
    with_items,
    with_one_spelling,
)
from morph.data.extra import with_extra
from morph.data.items import item_row
from morph.data.settings import EMBEDDED, Data, Grouping, Script, Section, Split
from morph.data.splits import SPLITS
from morph.data.unseen import unseen_notes


class DataSettings(Section):
    """All that decides a run's examples."""

    seed: Annotated[int, Field(ge=0, lt=2**32, strict=True)]
    data: Data
    split: Split
    groups: Grouping
    script: Script
    ablation: Ablation


@dataclass(frozen=True)
class Dataset:
    examples: list[Example]  # As the file has them, with group and split.
    extra_train: list[Example]  # Further training rows, from `data.extra`.
    written: list[Example]  # Both of those, in the run's script.
    ablated: set[str]
    withheld: set[str]  # Ablated or thinned.
    notes: list[str]

    def part(self, split: str, ablate: bool = True) -> list[Example]:
        withheld = self.withheld if ablate and split != "test" else ()
        return [example for example in self.written if example.split == split and example.item not in withheld]

    def item_rows(self, fitted: Container[str] | None) -> list[tuple[object, ...]]:
        """The rows of items.tsv. `fitted` are the training items that the model gets right, if it was asked."""
        trained = {example.item for example in self.part("train")}
        rows = []
        for written, source in zip(self.written, self.examples + self.extra_train, strict=True):
            is_fitted = None if fitted is None else written.item in fitted
            rows.append(item_row(written, source, written.item in trained, is_fitted, written.item in self.ablated))
        return rows


def function(name: str) -> Callable[..., Any]:
    """A function that the user's own configuration names. Never call this on a stored run's."""
    try:
        return resolve_name(name)
    except (ImportError, AttributeError, ValueError) as error:
        raise MorphError(f"cannot find the function {name}: {error}") from None


def load(data: Data) -> Corpus:
    corpus = _sorted_corpus(data)
    if data.extra is None:
        return corpus
    no_file = dict.fromkeys(["path", "encoding", "sheet", "columns"])
    source = data.model_copy(update=no_file if data.extra == EMBEDDED else {"path": data.extra})
    return with_extra(corpus, _sorted_corpus(source), data.extra)


def _sorted_corpus(data: Data) -> Corpus:
    """Sorted by content, so that nothing downstream depends on the order of the rows."""
    corpus: Corpus = function(data.loader)(data)
    examples = with_one_spelling(corpus.examples)
    examples.sort(key=lambda e: (e.lemma, e.tags, e.form, e.split, e.group, e.spelling, e.extra))
    return corpus._replace(examples=examples)


def content_digest(corpus: Corpus) -> str:
    """Of the main data alone, so that runs with and without `data.extra` can be paired."""
    rows = [*corpus.examples, *corpus.covered]
    return digest(*(digest(e.lemma, e.tags, e.form, e.group, e.spelling, e.split, *e.extra) for e in rows))


def extra_digest(corpus: Corpus) -> str:
    """Of the rows from `data.extra`; empty if there are none."""
    return content_digest(Corpus(list(corpus.extra_train), [])) if corpus.extra_train else ""


def prepare(corpus: Corpus, settings: DataSettings) -> Dataset:
    main, notes = _split(corpus.examples, settings)
    group = function(settings.groups.function)
    examples = [e._replace(group=str(group(e))) for e in main + with_items(_merged(corpus.extra_train))]
    ablated = ablated_items(examples, settings.ablation)
    withheld = ablated | thinned_items(examples, settings.ablation, settings.seed)
    written = list(map(function(settings.script.function), examples)) if settings.script.function else examples
    train = [example for example in examples if example.split == "train"]
    notes += unseen_notes(train, [*examples, *corpus.covered])
    dataset = Dataset(examples[: len(main)], examples[len(main) :], written, ablated, withheld, corpus.notes + notes)
    for split in ("train", "dev"):
        if not dataset.part(split):
            raise MorphError(f"ablation={settings.ablation.name} leaves nothing in the {split} set")
    return dataset


def _split(examples: list[Example], settings: DataSettings) -> tuple[list[Example], list[str]]:
    """The examples, each with its item and split; and notes on them."""
    if settings.split.name == "given":
        notes = kept_repeats(examples) + _notes_on_given_splits(examples)
    else:
        examples = [example._replace(split="") for example in examples]
        notes = note("duplicate rows, merged", duplicates(examples))
        examples = _merged(examples)
        notes += kept_repeats(examples)
    return SPLITS[settings.split.name](with_items(examples), settings.seed, function(settings.data.stratify)), notes


def _merged(examples: Sequence[Example]) -> list[Example]:
    first: dict[tuple[str, str, str], Example] = {}
    for example in examples:
        twin = first.setdefault((example.lemma, example.tags, example.form), example)
        if twin.group != example.group:
            raise MorphError(
                f"{example.place}: repeats {twin.place} with another group ({example.group!r}, {twin.group!r})"
            )
    return list(first.values())


def _notes_on_given_splits(examples: Sequence[Example]) -> list[str]:
    present = {example.split for example in examples}
    notes = note("lemmas that cross the given splits", crossing_lemmas(examples))
    if "test" not in present:
        notes.append("there are no test forms, so the dev set is the one tested")
    if len(present) < 3:
        notes.append("a tenth of the training lemmas is held out to choose checkpoints")
    return notes
