"""Files that appear whole or not at all."""

import hashlib
import json
import math
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from morph.common.errors import MorphError

FORMAT = 2
_NEEDS_QUOTES = re.compile(r'^"|[\t\n\r]')


def check_format(stored: object, path: Path) -> None:
    version = stored.get("format") if isinstance(stored, dict) else None
    if not isinstance(version, int):
        raise MorphError(f"{path}: not a file that morph wrote")
    if version > FORMAT:
        raise MorphError(f"{path}: has format {version}, and this morph reads up to {FORMAT}; upgrade morph")


def checksum(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def write(path: Path, content: bytes | str) -> None:
    partial = path.with_name(f".{path.name}.{os.urandom(4).hex()}.partial")
    try:
        with partial.open("wb") as stream:
            stream.write(content.encode() if isinstance(content, str) else content)
            stream.flush()
            os.fsync(stream.fileno())
        partial.replace(path)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from None
    finally:
        partial.unlink(missing_ok=True)


def is_missing(value: object) -> bool:
    return value is None or (isinstance(value, float) and math.isnan(value))


def _plain(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return None if is_missing(value) else value


def json_text(content: dict[str, Any]) -> str:
    """An undefined number becomes null."""
    return json.dumps(_plain({"format": FORMAT, **content}), ensure_ascii=False, allow_nan=False) + "\n"


def write_json(path: Path, content: dict[str, Any]) -> None:
    write(path, json_text(content))


def _tsv_cell(value: object) -> str:
    if isinstance(value, str):
        return '"' + value.replace('"', '""') + '"' if _NEEDS_QUOTES.search(value) else value
    if isinstance(value, bool):
        return "true" if value else "false"
    return "" if is_missing(value) else f"{value:.6g}" if isinstance(value, float) else str(value)


def tsv_lines(rows: Iterable[Sequence[object]]) -> str:
    """A cell that starts with a quote, or holds a tab or a line break, is quoted as in CSV."""
    return "".join("\t".join(map(_tsv_cell, row)) + "\n" for row in rows)
