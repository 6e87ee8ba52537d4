"""Any text as LaTeX: escaped, in a font that has its letters, and breakable where a column is narrow."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache
from itertools import groupby

from morph.reporting import fonts
from morph.reporting.scripts import END, START, isolate, script_of

_BREAK = "\x01"  # Where a line may end. No text has it, as control characters become spaces.
_CONTROLS = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_SYMBOLS = {"→": r"$\rightarrow$", "×": r"$\times$", "±": r"$\pm$", "…": r"\ldots{}"}
_ESCAPES = str.maketrans(
    {character: "\\" + character for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "<": r"\textless{}"}
    | {">": r"\textgreater{}", "|": r"\textbar{}", "`": r"\textasciigrave{}", "'": r"\textquotesingle{}"}
    | {'"': r"\texttt{\char34}", "\u00a0": "~", _BREAK: r"\allowbreak{}"}
    # At the start of a row, these would be read as options of the \\ before them.
    | {"[": "{[}", "*": "{*}"}
    | _SYMBOLS
)
_AFTER_PUNCTUATION = re.compile(r"(?<=[;/_=>,])(?=[^ \u00a0])")
_LAST_IN_MAIN_FONT = "\u017f"


@cache
def _letter_width(letter: str) -> float:
    """In ems, a little generously."""
    if unicodedata.category(letter) in {"Mn", "Me", "Cf"}:
        return 0
    if letter >= "\u0900" or letter in "MW@%":
        return 1.05
    if letter in "mw+<>=±×&#_~" or letter.isupper():
        return 0.82
    if letter > _LAST_IN_MAIN_FONT:
        return 0.7
    return 0.3 if letter in "ijl.,:;[]!'" else 0.41 if letter in "frst()- \u00a0" else 0.55


def width(text: str) -> float:
    return sum(map(_letter_width, text))


def escape(text: str, room: float | None = None) -> str:
    """`room` is the width in ems of the column that the text must wrap in, if it must."""
    text = _CONTROLS.sub(" ", text).replace(START, "").replace(END, "")
    if text.isascii():
        return _plain(_breakable(text, room))
    pieces = re.split(f"[{START}{END}]", isolate(text))  # Every other piece runs from right to left.
    written = [_with_fonts(_breakable(piece, room)) for piece in pieces]
    written[1::2] = [rf"\leavevmode\beginR{{}}{phrase}\endR{{}}" for phrase in written[1::2]]
    return "".join(written)


def _plain(text: str) -> str:
    text = text.translate(_ESCAPES).replace(" -", r" \mbox{-}")  # A suffix stays with its hyphen.
    return re.sub("-(?=-)", "-{}", text)  # Two hyphens would become a dash.


def _breakable(text: str, room: float | None) -> str:
    if room is None or width(text) <= room / 2:
        return text

    def split_if_long(word: re.Match[str]) -> str:
        if width(word[0]) <= room:
            return word[0]
        return "".join(letter if unicodedata.category(letter)[0] == "M" else _BREAK + letter for letter in word[0])

    return re.sub(f"[^ {_BREAK}]+", split_if_long, _AFTER_PUNCTUATION.sub(_BREAK, text))


@cache
def _script_needed(letter: str) -> str:
    """The script whose font the letter needs; empty if the document's font will do."""
    if letter <= _LAST_IN_MAIN_FONT or letter in _SYMBOLS or letter in "‘’“”–—":
        return ""
    script = script_of(letter)
    return "Latin" if script in {"Common", "Inherited", "Unknown"} else script


def _with_fonts(text: str) -> str:
    scripts = list(map(_script_needed, text))
    for place, letter in enumerate(text[1:], 1):
        if unicodedata.category(letter) in {"Mn", "Mc", "Cf"}:  # A mark and its letter must share a font.
            scripts[place] = scripts[place - 1] = scripts[place - 1] or scripts[place]
    written = []
    for script, run in groupby(zip(scripts, text, strict=True), key=lambda pair: pair[0]):
        letters = _plain("".join(letter for _, letter in run))
        written.append(f"{{{_font_command(script)} {letters}}}" if script else letters)
    return "".join(written)


def _font_command(script: str) -> str:
    return "\\morph" + re.sub("[^A-Za-z]", "", script)


def font_setup(texts: Iterable[str]) -> tuple[list[str], list[str]]:
    """The lines that these texts need in the document's preamble, and those that the table's own file needs."""
    letters = {letter for letter in set("".join(texts)) if not letter.isascii()} - {*_SYMBOLS, "\u00a0"}
    preamble, own = [r"\usepackage{fontspec}"] if letters else [], []
    for script, letter in sorted({_script_needed(letter): letter for letter in sorted(letters)}.items()):
        if script:
            options = "" if script in {"Japanese", "Han", "Latin"} else f"[Script={script}]"
            preamble.append(rf"\newfontfamily{_font_command(script)}{{{fonts.family_for(letter)}}}{options}")
            own.append(rf"\providecommand{{{_font_command(script)}}}{{}}")
    if START in isolate("".join(letters)):
        own.append(r"\TeXXeTstate=1")
    return preamble, own
