"""Fonts for the letters of any language. A Japanese one is included, for machines that have none."""

import base64
import importlib.util
import io
import logging
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont
from matplotlib import font_manager, get_data_path
from matplotlib.ft2font import FT2Font

from morph.reporting.scripts import script_of

# Found, not imported: importing the package would change the user's matplotlib settings.
_PACKAGE = importlib.util.find_spec("matplotlib_fontja")
_JAPANESE_FONT = Path(str(_PACKAGE and _PACKAGE.origin)).parent / "fonts" / "ipaexg.ttf"
_DEFAULT_FONT = Path(get_data_path(), "fonts", "ttf", "DejaVuSans.ttf")
_FIRST_CJK = "\u3000"
_NOTO_NAMES = {"Japanese": "CJK JP", "Hangul": "CJK KR", "Common": "Symbols", "Inherited": "", "Latin": ""}


def families_for(text: str) -> tuple[list[str], set[str]]:
    """Font families that between them have the text's characters, and the characters that no installed font has."""
    needed = {character for character in set(text) if unicodedata.category(character) not in {"Cc", "Cf"}}
    families = []
    for path in _fonts():
        with suppress(OSError, RuntimeError, ValueError):  # Not a font that matplotlib can use.
            font = FT2Font(path)
            found = {character for character in needed if font.get_char_index(ord(character))}
            if found:
                families.append(_registered(path))
                needed -= found
        if not needed:
            break
    return families or [_registered(str(_DEFAULT_FONT))], needed


def _fonts() -> Iterator[str]:
    yield from map(str, (_DEFAULT_FONT, _JAPANESE_FONT))
    # Searched afresh, as matplotlib's own list lacks fonts installed since its first use.
    installed = [path for path in font_manager.findSystemFonts() if "lastresort" not in path.lower()]
    yield from sorted(installed, key=lambda path: ("Regular" not in path, "Sans" not in path, path))


@cache
def _registered(path: str) -> str:
    font_manager.fontManager.addfont(path)
    return FT2Font(path).family_name


@cache
def family_for(letter: str) -> str:
    """An installed font that has the letter, or else the Noto font that would."""
    families, undrawn = families_for(letter)
    return _noto_family(script_of(letter)) if undrawn else families[0]


def _noto_family(script: str) -> str:
    return f"Noto Sans {_NOTO_NAMES.get(script, script)}".strip()


def advice(undrawn: Iterable[str]) -> list[str]:
    """A note for each font that the figures needed and lacked."""
    scripts = {_noto_family(script): script for script in sorted(set(map(script_of, undrawn)))}
    return [
        f"The figures show boxes for {script} characters that no installed font has. Install {family} "
        f"(on Debian and Ubuntu, fonts-noto-{'cjk' if 'CJK' in family else 'core'}) and write the report again."
        for family, script in scripts.items()
    ]


def embedded_font(text: str) -> str:
    """The glyphs that the text needs, as base64 WOFF; empty if it has no Japanese."""
    characters = "".join(character for character in set(text) if character >= _FIRST_CJK)
    if not characters:
        return ""
    logging.getLogger("fontTools").setLevel(logging.ERROR)
    subsetter = subset.Subsetter(
        subset.Options(layout_features=[], hinting=False, drop_tables=["GSUB", "vhea", "vmtx"])
    )
    subsetter.populate(text=characters)
    font, buffer = TTFont(_JAPANESE_FONT, recalcTimestamp=False), io.BytesIO()
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(buffer)
    return base64.b64encode(buffer.getvalue()).decode()
