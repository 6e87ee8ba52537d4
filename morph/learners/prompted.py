"""An LLM as a learner. It is not trained: words of the training set are shown to it as examples."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from morph.common.errors import tell
from morph.data.dataset import Dataset
from morph.data.examples import Example, Hypothesis
from morph.data.tags import NO_TAGS
from morph.learners.affixes import Row, rows_of
from morph.learners.chat import REPLIES, Server, replies, reply_file
from morph.learners.checks import checked, require
from morph.learners.prompts import Prompt, Prompter, form_in

if TYPE_CHECKING:
    from morph.training.context import Run


class PromptedLearner:
    """Its options are those of conf/model/prompted.yaml."""

    version = 1
    not_identity = tuple(Server.model_fields)
    measures_fit = False  # Asking about every training word would cost several times as much as the rest.
    uses_added_examples = False

    def __init__(self, **options: Any) -> None:
        require("openai", "prompted")
        self._server = checked(Server, **{name: options.pop(name, None) for name in Server.model_fields})
        self._prompt = checked(Prompt, **options)

    def check(self, dataset: Dataset) -> list[str]:
        self._server.key()
        if self._prompt.examples or any(example.tags != NO_TAGS for example in dataset.examples):
            return []
        return ["with no examples and no tags, only model.instruction can tell the LLM which form you want"]

    def unsent_requests(self, dataset: Dataset, covered: Sequence[Example], seed: int, study: Path) -> set[Path]:
        """The files of the replies that a run will need, and that are not yet on disk."""
        prompter = Prompter(self._prompt, self._rows(dataset.part("train")), seed)
        asked = [*dataset.part("dev"), *dataset.part("test"), *covered]
        files = {reply_file(study / REPLIES, prompter.request(example)) for example in asked}
        return {file for file in files if not file.exists()}

    def fit(self, train: Sequence[Example], dev: Sequence[Example], run: Run) -> PromptedModel:
        return PromptedModel(self._prompt, self._server, self._rows(train), run.seed, run.folder, run.note)

    def _rows(self, train: Sequence[Example]) -> list[Row]:
        """The real words: those that a remedy invents have no item."""
        return rows_of([example for example in train if example.item]) if self._prompt.examples else []


class PromptedModel:
    def __init__(
        self, prompt: Prompt, server: Server, rows: list[Row], seed: int, run: Path, note: Callable[[str], None] = tell
    ) -> None:
        self.prompt, self.server, self.rows, self.seed = prompt, server, rows, seed
        self._prompter, self._replies, self._note = Prompter(prompt, rows, seed), run.parent / REPLIES, note

    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        texts = replies([self._prompter.request(example) for example in examples], self.server, self._replies)
        forms = [form_in(text, example) for text, example in zip(texts, examples, strict=True)]
        empty = texts.count("")
        chatty = sum(text != form or _is_wordy(form, e) for text, form, e in zip(texts, forms, examples, strict=True))
        if empty or chatty:
            self._note(f"of {len(texts):,} replies, {empty:,} were empty and {chatty:,} seem to hold more than a form")
        return [[Hypothesis(form)] for form in forms]


def _is_wordy(form: str, example: Example) -> bool:
    return form.count(" ") > example.lemma.count(" ") + 2  # Auxiliaries and particles can add two words.
