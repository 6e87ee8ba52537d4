"""A finished run's model, ready to use."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import TypeVar

import torch

from morph import runs
from morph.common.errors import MorphError, some
from morph.data.cells import clean
from morph.data.examples import Example, Hypothesis
from morph.data.reader import check_word
from morph.data.tags import NO_TAGS, features
from morph.data.unseen import UnseenFeatures
from morph.learners.stored import load_model
from morph.networks.devices import gpu_count
from morph.runs.folder import RunFolder
from morph.training.answers import ask, score

Result = TypeVar("Result")
WIDEST_BEAM = 100
_CHUNK = 10_000


class Inflector:
    """Inflects words with the model of a finished run.

    Args:
        run: The run's folder.
        device: auto, cpu or gpu.
        trust: Open a model that is not one of morph's own. That runs code which the folder names.

    Example:
        >>> inflector = Inflector("multirun/STUDY/RUN")
        >>> inflector.inflect(["walk", "sing"], tags="V;PST")
        ['walked', 'sang']

    In each method, `tags` is one bundle for all the lemmas, or one for each. It can be left out if the model was
    trained on one bundle. Features that training never showed give a warning.
    """

    def __init__(self, run: str | PathLike[str], device: str = "auto", trust: bool = False) -> None:
        folder = RunFolder(Path(run).expanduser())
        if not (folder.path / runs.MODEL).exists():
            raise MorphError(f"{run}: not the folder of a finished run with a model (it has no {runs.MODEL})")
        if folder.finished:
            folder.verify(runs.MODEL)
        chosen = torch.device("cuda" if gpu_count(device) else "cpu")
        self._model, self.bundles = load_model(folder.path / runs.MODEL, chosen, trust)
        self._features = {feature for bundle in self.bundles for feature in features(bundle)}

    def inflect(self, lemmas: Iterable[str], tags: str | Iterable[str] = NO_TAGS, beam: int = 1) -> list[str]:
        """The best form of each lemma."""
        return [ranked[0].form for ranked in self.rank(lemmas, tags, beam)]

    def rank(self, lemmas: Iterable[str], tags: str | Iterable[str] = NO_TAGS, beam: int = 5) -> list[list[Hypothesis]]:
        """For each lemma, up to `beam` pairs of form and log-probability, the best first."""
        return [ranked for chunk in self.stream(self._examples(lemmas, tags), beam) for _, ranked in chunk]

    def score(self, lemmas: Iterable[str], forms: Iterable[str], tags: str | Iterable[str] = NO_TAGS) -> list[float]:
        """The log-probability of each lemma's given form; minus infinity for one that the model cannot produce.

        Example:
            >>> inflector.score(["spling", "spling"], ["splinged", "splang"], "V;PST")
            [-0.2, -2.1]
        """
        examples = self._examples(lemmas, tags)
        pairs = zip(examples, _one_each(forms, "forms", len(examples)), strict=True)
        given = [example._replace(form=check_word(form, "form", example.place)) for example, form in pairs]
        return [log_prob for chunk in self.stream_scores(given) for _, log_prob in chunk]

    def stream(self, examples: Iterable[Example], beam: int) -> Iterator[list[tuple[Example, list[Hypothesis]]]]:
        """As `rank`, a chunk at a time, so that memory does not grow with the input."""
        if not 1 <= beam <= WIDEST_BEAM:
            raise MorphError(f"the beam must be between 1 and {WIDEST_BEAM}")
        return _one_ahead(partial(ask, self._model, beam=beam), self._chunks(iter(examples), _CHUNK // beam))

    def stream_scores(self, examples: Iterable[Example]) -> Iterator[list[tuple[Example, float]]]:
        """As `score`, a chunk at a time."""
        return _one_ahead(partial(score, self._model), self._chunks(iter(examples), _CHUNK))

    def _examples(self, lemmas: Iterable[str], tags: str | Iterable[str]) -> list[Example]:
        lemmas = _one_each(lemmas, "lemmas")
        bundles = [clean(tags)] * len(lemmas) if isinstance(tags, str) else _one_each(tags, "tag bundles", len(lemmas))
        examples = []
        for index, (lemma, bundle) in enumerate(zip(lemmas, bundles, strict=True)):
            place = f"lemmas[{index}]"
            bundle = check_word(bundle or NO_TAGS, "tag bundle", place)
            examples.append(Example(check_word(lemma, "lemma", place), tags=bundle, place=place))
        unseen = UnseenFeatures(self.bundles)
        examples = list(unseen.watch(examples))
        for note in unseen.notes():
            warnings.warn(note, stacklevel=3)
        return examples

    def _chunks(self, examples: Iterator[Example], size: int) -> Iterator[list[Example]]:
        while chunk := list(islice(examples, size)):
            if len(self.bundles) == 1 and self.bundles[0] != NO_TAGS:  # The model makes one form: no need to say which.
                chunk = [e._replace(tags=self.bundles[0]) if e.tags == NO_TAGS else e for e in chunk]
            first_with_tags = {example.tags: example for example in reversed(chunk)}
            for example in first_with_tags.values():
                self._check_tags(example)
            yield chunk

    def _check_tags(self, example: Example) -> None:
        """With no tag that it knows, the model could only guess which form is wanted."""
        if example.tags not in self.bundles and self._features.isdisjoint(features(example.tags)):
            known = "no tags" if self.bundles == [NO_TAGS] else f"tags such as {some(self.bundles, 3)}"
            given = "none" if example.tags == NO_TAGS else example.tags
            raise MorphError(f"{example.place}: the model was trained with {known}, but {example.lemma} has {given}")


def _one_each(words: Iterable[str], what: str, lemmas: int | None = None) -> list[str]:
    if isinstance(words, str):
        raise MorphError(f"give a list of {what}, as in [{words!r}]")
    cleaned = [clean(word) for word in words]
    if lemmas is not None and len(cleaned) != lemmas:
        raise MorphError(f"there are {lemmas} lemmas but {len(cleaned)} {what}")
    return cleaned


def _one_ahead(
    work: Callable[[list[Example]], list[Result]], chunks: Iterator[list[Example]]
) -> Iterator[list[tuple[Example, Result]]]:
    """While the model works on one chunk, the caller writes the one before and the one after is read."""
    with ThreadPoolExecutor(1) as background:
        started = ((chunk, background.submit(work, chunk)) for chunk in chunks)
        current = next(started, None)
        while current:
            (chunk, results), current = current, next(started, None)
            yield list(zip(chunk, results.result(), strict=True))
