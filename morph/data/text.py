"""From bytes to lines of text."""

import codecs
import io
from collections.abc import Iterator
from typing import BinaryIO

import charset_normalizer

from morph.common.errors import MorphError
from morph.data.options import ReadOptions

LONGEST_LINE = 100_000

_ENCODINGS = ["utf_8", "utf_16", "cp932"]
_KANA = {"Hiragana", "Katakana", "CJK Symbols and Punctuation"}
_SAMPLE_BYTES = 1 << 20

# Marks bytes that cannot be decoded, so that their line can be named. U+FFFD would not do: systems predict it.
codecs.register_error("morph.nul", lambda error: ("\0", error.end))


def read_lines(stream: BinaryIO, name: str, options: ReadOptions) -> Iterator[str]:
    """The lines with their ends. The file is never held whole."""
    advice = f"save it as UTF-8 or name its encoding ({options.name('encoding')})"
    buffered = io.BufferedReader(stream, _SAMPLE_BYTES)  # type: ignore[type-var]
    encoding = options.encoding or _encoding(buffered.peek())
    if not encoding:
        raise MorphError(f"{name}: not UTF-8, UTF-16 or Shift_JIS text; {advice}")
    try:
        text = io.TextIOWrapper(buffered, encoding, errors="morph.nul")
    except LookupError:
        raise MorphError(f"{name}: unknown encoding {encoding!r}") from None
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE + 1), ""), 1):
        if len(line) > LONGEST_LINE:
            raise MorphError(f"{name}:{number}: the line is longer than {LONGEST_LINE:,} characters")
        if "\0" in line:
            raise MorphError(f"{name}:{number}: damaged text, or not {encoding}; {advice}")
        yield line.lstrip("\ufeff")


def _encoding(start: bytes) -> str | None:
    if len(start) == _SAMPLE_BYTES:  # The sample must not end inside a character.
        end = start.rfind(b"\n")
        start = start[: end & ~1 if b"\0" in start else end]
    matches = charset_normalizer.from_bytes(start, cp_isolation=_ENCODINGS, threshold=1e9, preemptive_behaviour=False)
    # Word lists are not prose, so the library's ranking is no guide, and much else is valid Shift_JIS by accident.
    fitting = [match.encoding for match in matches if match.encoding != "cp932" or _KANA & set(match.alphabets)]
    return min(fitting, key=_ENCODINGS.index, default=None)
