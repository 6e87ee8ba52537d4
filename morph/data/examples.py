"""One lemma, its tags and its inflected form."""

import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from morph.common.errors import some
from morph.data.tags import NO_TAGS, features

UNKNOWN_TEXT = "<UNK>"  # How a prediction shows a character that the model has no name for.


class Example(NamedTuple):
    lemma: str
    form: str = ""
    tags: str = NO_TAGS
    group: str = ""
    spelling: str = ""
    split: str = ""
    item: str = ""
    place: str = ""  # File and line, for messages.
    ablated: bool = False  # Only when a run's own predictions are read back.
    extra: tuple[tuple[str, str], ...] = ()  # The file's further columns, such as gender, as (name, value).


class Hypothesis(NamedTuple):
    """A form that a model proposes, with the natural logarithm of its probability if the model has one."""

    form: str
    log_prob: float | None = None


class Corpus(NamedTuple):
    """What a data source holds."""

    examples: list[Example]
    notes: list[str]  # What reading found or left out.
    covered: Sequence[Example] = ()  # The rows of a shared task's test file that come without their forms.
    extra_train: Sequence[Example] = ()  # Further training rows, from another source.
    raw: Mapping[str, Example] = {}  # By place, the rows that reading tidied, as their file has them.
    column_order: Sequence[str] = ("lemma", "tags", "form")

    def untidied(self, example: Example) -> Example:
        return self.raw.get(example.place, example)


def digest(*parts: object) -> str:
    """A short hash that is the same on every machine and in every version."""
    return hashlib.sha256("\t".join(map(str, parts)).encode()).hexdigest()[:16]


def with_items(examples: Iterable[Example]) -> list[Example]:
    """Name each example after its content. Repeats are numbered, so that names are unique."""
    seen: Counter[str] = Counter()
    named = []
    for example in examples:
        item = digest(example.lemma, example.tags, example.form)
        seen[item] += 1
        named.append(example._replace(item=item if seen[item] == 1 else f"{item}-{seen[item]}"))
    return named


def with_one_spelling(examples: Sequence[Example]) -> list[Example]:
    """Write each bundle in its commonest way, so that V;PST and PST;V are one text wherever tags are compared."""
    counts = Counter(example.tags for example in examples)
    usual: dict[tuple[str, ...], str] = {}
    for tags in sorted(counts, key=lambda tags: (-counts[tags], tags)):
        usual.setdefault(features(tags), tags)
    if len(usual) == len(counts):
        return list(examples)
    return [example._replace(tags=usual[features(example.tags)]) for example in examples]


def duplicates(examples: Iterable[Example]) -> list[Example]:
    """Every row that repeats an earlier row of its split."""
    first: dict[tuple[str, ...], Example] = {}
    return [e for e in examples if first.setdefault((e.lemma, e.tags, e.form, e.split), e) is not e]


def conflicts(examples: Iterable[Example]) -> list[list[Example]]:
    """The sets of rows that give one lemma and tags several forms."""
    cells: dict[tuple[str, str], dict[str, Example]] = defaultdict(dict)
    for example in examples:
        cells[example.lemma, example.tags].setdefault(example.form, example)
    return [list(forms.values()) for forms in cells.values() if len(forms) > 1]


class RightForms:
    """A prediction is right if the data list it for that lemma and tags, as they may list dreamed and dreamt."""

    def __init__(self, examples: Iterable[Example]) -> None:
        self._listed = {(example.lemma, features(example.tags), example.form) for example in examples}

    def accepts(self, lemma: str, tags: str, prediction: str) -> bool:
        return (lemma, features(tags), prediction) in self._listed


def crossing_lemmas(examples: Sequence[Example]) -> list[Example]:
    """For each lemma that is in several given splits, a row from outside train."""
    rows: dict[str, dict[str, Example]] = defaultdict(dict)
    for example in examples:
        rows[example.lemma].setdefault(example.split, example)
    return [splits[min(splits)] for splits in rows.values() if len(splits) > 1]


def note(what: str, examples: Sequence[Example]) -> list[str]:
    """A line that counts and locates some rows, or nothing if there are none."""
    places = (f"{example.lemma} ({example.place})" for example in examples)
    return [f"{what}: {len(examples):,}, at {some(places, 3)}"] if examples else []


def kept_repeats(examples: Sequence[Example]) -> list[str]:
    """Notes on the duplicates and conflicts that stay in the data."""
    return note("duplicate rows, kept", duplicates(examples)) + note(
        "lemmas with several forms for the same tags, any of which counts as right",
        [rows[1] for rows in conflicts(examples)],
    )
