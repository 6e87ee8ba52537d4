"""Runs in format 1, which have no checksums."""

import csv
import io
import zipfile
from pathlib import Path
from typing import Any

from morph.data.examples import digest
from morph.runs import CONFIG, ITEMS, MODEL, PREDICTIONS


def upgraded(config: dict[str, Any]) -> dict[str, Any]:
    """Format 1 called the script that changes nothing "hiragana", whatever the language."""
    if isinstance(labels := config.get("labels"), dict) and labels.get("script") == "hiragana":
        labels["script"] = "original"
    return config


def is_whole(path: Path, config: dict[str, Any]) -> bool:
    """As far as the file itself can show. Check items.tsv before predictions.tsv, which is compared with it."""
    try:
        if path.name == CONFIG:
            return config["format"] > 1 or {"labels", "identity", "settings"} <= config.keys()
        if path.name == MODEL:
            with zipfile.ZipFile(path) as archive:  # Each of its parts has a CRC, which torch does not check.
                return archive.testzip() is None
        if path.name == ITEMS:
            labels = sorted({f"{row['item']} {row['group']}" for row in _rows(path)})
            return config["format"] > 1 or digest(*labels) == config["identity"]["groups"]["labels"]
        if path.name == PREDICTIONS:
            tested = [row["item"] for row in _rows(path.with_name(ITEMS)) if row["split"] == "test"]
            return sorted(row["item"] for row in _rows(path)) == sorted(tested)
    except (ValueError, KeyError, EOFError, NotImplementedError, csv.Error, zipfile.BadZipFile):
        return False
    return True


def _rows(path: Path) -> list[dict[str, str]]:
    text = path.read_bytes().decode()
    if not text.endswith("\n") or "\0" in text:
        raise ValueError("cut short or overwritten")
    return list(csv.DictReader(io.StringIO(text, newline=""), delimiter="\t"))
