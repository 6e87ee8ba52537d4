"""What an LLM is shown, and how a form is read from its reply."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, Literal

from pydantic import NonNegativeInt

from morph.data.cells import clean
from morph.data.examples import Example, digest
from morph.data.settings import Section, Text
from morph.data.tags import NO_TAGS, features
from morph.learners.affixes import Row
from morph.learners.chat import Request

_LONGEST_ENDING = 8
_MARKED = re.compile(r'\*+([^*\n]+)\*+|`+([^`\n]+)`+|"([^"\n]+)"|“([^”\n]+)”|「([^」\n]+)」')
_LEAD_IN = re.compile(r".*(:\** |：|→|->)")  # A colon alone can be part of a form, as in Finnish EU:n.
_STOPS = ".!。"


class Prompt(Section):
    """All that decides what is sent, but the words."""

    llm: Text
    examples: NonNegativeInt
    choice: Literal["similar", "random"]
    instruction: str
    request: dict[str, Any]


class Prompter:
    """Makes the request for a word. Its examples are earlier turns of the chat, with the likest last."""

    def __init__(self, prompt: Prompt, rows: Sequence[Row], seed: int) -> None:
        self._prompt = prompt
        self._pools: dict[object, list[Row]] = defaultdict(list)
        # A row's rank depends on no other row, so an ablation changes only the prompts that showed what it removes.
        for row in sorted(set(rows), key=lambda row: digest(seed, *row)):
            lemma, _, tags = row
            for kind in self._kinds(lemma, tags):
                if len(self._pools[kind]) < prompt.examples:
                    self._pools[kind].append(row)

    def request(self, example: Example) -> Request:
        pools = (self._pools.get(kind, ()) for kind in self._kinds(example.lemma, example.tags))
        shown = list(dict.fromkeys(row for pool in pools for row in pool))[: self._prompt.examples]
        turns = [("system", self._prompt.instruction)] if self._prompt.instruction else []
        for lemma, form, tags in reversed(shown):
            turns += [("user", question(lemma, tags)), ("assistant", form)]
        turns.append(("user", question(example.lemma, example.tags)))
        options = {name: value for name, value in self._prompt.request.items() if value is not None}
        return options | {"model": self._prompt.llm, "messages": [{"role": r, "content": text} for r, text in turns]}

    def _kinds(self, lemma: str, tags: str) -> Iterator[object]:
        """The kinds of word that this one is, from the narrowest to any word at all."""
        longest = min(len(lemma), _LONGEST_ENDING) if self._prompt.choice == "similar" else 0
        for length in range(longest, -1, -1):
            yield features(tags), lemma[len(lemma) - length :]
        yield None


def question(lemma: str, tags: str) -> str:
    return lemma if tags == NO_TAGS else f"{lemma} ({tags})"


def form_in(reply: str, example: Example) -> str:
    """The form that a reply gives, found without knowing the right one.

    >>> form_in('Sure! The past tense of "sing" is **sang**.', Example("sing"))
    'sang'
    """
    stops = "".join(stop for stop in _STOPS if not example.lemma.endswith(stop))
    lines = [line for line in map(clean, reply.splitlines()) if line and not line.endswith(":") and "```" not in line]
    line = lines[0] if lines else clean(reply)
    if '"' not in example.lemma:  # It is a letter in Hebrew abbreviations.
        marked = ["".join(groups).rstrip(stops) for groups in _MARKED.findall(line)]
        marked = [text for text in marked if text != example.tags and not text.endswith(":")]
        line = next((text for text in marked if text != example.lemma), marked[-1] if marked else line)
    return _LEAD_IN.sub("", line).lstrip("* ").rstrip(stops).removesuffix(f"({example.tags})").strip()
