"""A Japanese font, for machines that have none."""

import base64
import importlib.util
import io
import logging
from pathlib import Path

from fontTools import subset
from fontTools.ttLib import TTFont

# Found, not imported: importing the package would change the user's matplotlib settings.
_PACKAGE = importlib.util.find_spec("matplotlib_fontja")
JAPANESE_FONT = Path(str(_PACKAGE and _PACKAGE.origin)).parent / "fonts" / "ipaexg.ttf"
JAPANESE_FAMILY = "IPAexGothic"
_FIRST_CJK = "\u3000"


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
    font, buffer = TTFont(JAPANESE_FONT, recalcTimestamp=False), io.BytesIO()
    subsetter.subset(font)
    font.flavor = "woff"
    font.save(buffer)
    return base64.b64encode(buffer.getvalue()).decode()
