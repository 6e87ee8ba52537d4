"""Words as the tokens of a Hugging Face tokenizer."""

import unicodedata
from collections.abc import Sequence
from typing import Any

from morph.common.errors import MorphError, some
from morph.data.examples import Example
from morph.data.tags import NO_TAGS


def source_text(example: Example) -> str:
    return example.lemma if example.tags == NO_TAGS else f"{example.tags}: {example.lemma}"


def decode(tokenizer: Any, sequences: Sequence[Sequence[int]]) -> list[str]:
    """Only padding and the tokens around every text are dropped: hiding an <unk> could make a wrong form right."""
    frame = {*tokenizer("")["input_ids"], tokenizer.pad_token_id}
    size, texts = len(tokenizer), []
    for ids in sequences:
        # A network often has a few more outputs than its tokenizer has tokens.
        kept = [token if token < size else tokenizer.unk_token_id for token in ids if token not in frame]
        texts.append(unicodedata.normalize("NFC", tokenizer.decode(kept, clean_up_tokenization_spaces=False)).strip())
    return texts


def can_spell(tokenizer: Any, texts: Sequence[str]) -> list[bool]:
    """Whether each text comes back from its tokens as it was."""
    again = decode(tokenizer, tokenizer(list(texts))["input_ids"]) if texts else []
    return [text == same for text, same in zip(texts, again, strict=True)]


def check_spelling(tokenizer: Any, examples: Sequence[Example]) -> None:
    """A model's errors on words that it cannot read or write would say nothing about inflection."""
    places = {text: e.place for e in reversed(examples) for text in (e.form, source_text(e))}
    texts = list(reversed(places))
    lost = [text for text, is_spelt in zip(texts, can_spell(tokenizer, texts), strict=True) if not is_spelt]
    if lost:
        shown = some((f"{text} ({places[text]})" if places[text] else text for text in lost), 3)
        raise MorphError(
            f"the model's tokenizer cannot spell {len(lost):,} of the words; "
            f"use a model that reads bytes, such as google/byt5-small\nthey include {shown}"
        )
