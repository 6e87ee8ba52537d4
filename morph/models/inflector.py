"""A finished run's model, ready to use."""

from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain, islice, repeat
from os import PathLike
from pathlib import Path

import torch

from morph import runs
from morph.common.errors import MorphError, some
from morph.data.cells import clean
from morph.data.examples import Example
from morph.data.reader import check_word
from morph.data.tags import NO_TAGS, features
from morph.models.checkpoint import load_model
from morph.models.interface import Hypothesis

WIDEST_BEAM = 100
_CHUNK = 10_000


class Inflector:
    """Inflector("multirun/STUDY/RUN").inflect(["たべる", "かく"]) gives ["たべた", "かいた"]."""

    def __init__(self, run: str | PathLike[str]) -> None:
        path = Path(run).expanduser() / runs.MODEL
        if not path.exists():
            raise MorphError(f"{run}: not the folder of a finished run (it has no {runs.MODEL})")
        model, bundles = load_model(path, torch.device("cuda" if torch.cuda.is_available() else "cpu"))
        self._model, self._bundles = model, bundles
        self._features = {feature for bundle in bundles for feature in features(bundle)}

    def inflect(self, lemmas: Iterable[str], tags: str | Iterable[str] = NO_TAGS, beam: int = 1) -> list[str]:
        """`tags` is one bundle for all the lemmas, or one for each."""
        return [ranked[0].form for ranked in self.rank(lemmas, tags, beam)]

    def rank(self, lemmas: Iterable[str], tags: str | Iterable[str] = NO_TAGS, beam: int = 5) -> list[list[Hypothesis]]:
        """For each lemma, up to `beam` pairs of form and log-probability, the best first."""
        if isinstance(lemmas, str):
            raise MorphError(f"give a list of lemmas, as in [{lemmas!r}]")
        lemmas = list(lemmas)
        bundles = list(repeat(tags, len(lemmas)) if isinstance(tags, str) else tags)
        if len(bundles) != len(lemmas):
            raise MorphError(f"there are {len(lemmas)} lemmas but {len(bundles)} tag bundles")
        examples = [
            Example(clean(lemma), tags=clean(bundle) or NO_TAGS, place=f"lemmas[{index}]")
            for index, (lemma, bundle) in enumerate(zip(lemmas, bundles, strict=True))
        ]
        for example in examples:
            check_word(example.lemma, "lemma", example.place)
            check_word(example.tags, "tag bundle", example.place)
        return [ranked for chunk in self.stream(examples, beam) for _, ranked in chunk]

    def stream(self, examples: Iterable[Example], beam: int) -> Iterator[list[tuple[Example, list[Hypothesis]]]]:
        """A chunk at a time, so that memory does not grow with the input."""
        if not 1 <= beam <= WIDEST_BEAM:
            raise MorphError(f"the beam must be between 1 and {WIDEST_BEAM}")
        # While one chunk is predicted, the last is written and the next is read.
        with ThreadPoolExecutor(1) as background:
            running: deque[tuple[list[Example], Future[list[list[Hypothesis]]]]] = deque()
            for chunk in chain(self._chunks(iter(examples), _CHUNK // beam), [None]):
                if chunk:
                    running.append((chunk, background.submit(self._model.predict, chunk, beam)))
                while len(running) > bool(chunk):
                    done, future = running.popleft()
                    yield list(zip(done, future.result(), strict=True))

    def _chunks(self, examples: Iterator[Example], size: int) -> Iterator[list[Example]]:
        while chunk := list(islice(examples, size)):
            if len(self._bundles) == 1:  # The model makes one form, so its tags go without saying.
                (only,) = self._bundles
                chunk = [
                    example._replace(tags=only) if example.tags == NO_TAGS != only else example for example in chunk
                ]
            for example in {example.tags: example for example in reversed(chunk)}.values():
                self._check_tags(example)
            yield chunk

    def _check_tags(self, example: Example) -> None:
        """With no tag that it knows, the model could only guess which form is wanted."""
        if example.tags not in self._bundles and self._features.isdisjoint(features(example.tags)):
            known = "no tags" if self._bundles == [NO_TAGS] else f"tags such as {some(self._bundles, 3)}"
            given = "none" if example.tags == NO_TAGS else example.tags
            raise MorphError(f"{example.place}: the model was trained with {known}, but {example.lemma} has {given}")
