"""A report's folder, which may also hold runs and the user's own files."""

import json
import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path

from filelock import FileLock

from morph.common import storage
from morph.common.errors import MorphError

PAGE = "index.html"
SUMMARY = "summary.json"
_LIST = ".morph-report"  # The names of the files that the report wrote, one a line.
_FORMAT_1_FIGURES = ("error_rate", "disparity_ratio", "ablation_gains")


def replace_report(directory: Path, files: Mapping[str, bytes | str]) -> None:
    """Put `files` in the place of the old report's. If one cannot be written, the old report stays as it was."""
    directory.mkdir(parents=True, exist_ok=True)
    with FileLock(directory / f"{_LIST}.lock"):
        old = _written_by_report(directory)
        for name in files:
            if os.path.lexists(directory / name) and (name not in old or (directory / name).is_dir()):
                raise MorphError(
                    f"{directory / name} would be overwritten, and is not from a report; choose another folder"
                )
        with tempfile.TemporaryDirectory(prefix=f"{_LIST}.", dir=directory) as staging:
            for name, content in files.items():
                storage.write(Path(staging, name), content)
            # If the process dies while the files move, the page is absent and the next report knows every file.
            _write_list(directory, old | files.keys())
            for name in sorted(old, key=lambda name: name != PAGE):
                (directory / name).unlink(missing_ok=True)
            for name in sorted(files, key=lambda name: name == PAGE):
                Path(staging, name).replace(directory / name)
        _write_list(directory, files)


def _write_list(directory: Path, names: Iterable[str]) -> None:
    storage.write(directory / _LIST, "".join(f"{name}\n" for name in sorted(names)))


def _written_by_report(directory: Path) -> set[str]:
    if not (directory / _LIST).exists():
        return set()
    listed = (directory / _LIST).read_text(encoding="utf-8").splitlines() or _format_1_files(directory)
    return set(listed) & {path.name for path in directory.iterdir() if not path.is_dir()}


def _format_1_files(directory: Path) -> list[str]:
    """Such a report left its list empty, but its summary names its tables."""
    try:
        tables = list(json.loads((directory / SUMMARY).read_bytes())["tables"])
    except (OSError, ValueError, KeyError):
        tables = []
    return [
        PAGE,
        SUMMARY,
        *(f"{name}.{kind}" for name in tables for kind in ("tsv", "tex")),
        *(f"{name}.{kind}" for name in _FORMAT_1_FIGURES for kind in ("png", "pdf")),
    ]
