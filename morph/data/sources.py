"""Loaders for `data=table` and `data=sigmorphon`."""

import re
from pathlib import Path

from morph.common.errors import MorphError, some
from morph.data.examples import Corpus, Example
from morph.data.reader import read_corpus
from morph.data.settings import Data

_SPLIT_WORDS = {"trn": "train", "train": "train", "dev": "dev", "tst": "test", "test": "test", "gold": "test"}
_OTHER_WORDS = {"covered", "uncovered", "task1", "tsv", "txt", "high", "medium", "low", "large", "small"}


def _path(data: Data) -> Path:
    if data.path is None:
        raise MorphError(f"data={data.name} needs data.path")
    return Path(data.path).expanduser()


def table(data: Data) -> Corpus:
    return read_corpus(_path(data), data.read_options())


def sigmorphon(data: Data) -> Corpus:
    """`data.path` is DIR/LANGUAGE for a shared task's files, or one UniMorph file."""
    path, options = _path(data), data.read_options()
    files = _task_files(path, data.size)
    if not files["train"] and path.is_file():
        return table(data)
    if not files["train"]:
        raise MorphError(f"{path}: found no training file, such as {path.name}.trn or {path.name}-train-high")
    examples: list[Example] = []
    covered: list[Example] = []
    notes = []
    for split, paths in files.items():
        parts = [read_corpus(file, options, covered=split == "test") for file in paths]
        if sum(bool(part.examples) for part in parts) > 1:
            advice = "choose with data.size=, such as data.size=high" if split == "train" else "move all but one away"
            raise MorphError(f"{path}: several {split} files ({some(file.name for file in paths)}); {advice}")
        for part in parts:
            examples += [example._replace(split=split) for example in part.examples]
            notes += part.notes
            covered += part.covered
    has_gold = any(example.split == "test" for example in examples)
    return Corpus(examples, notes, () if has_gold else covered)


def _task_files(prefix: Path, size: str | None) -> dict[str, list[Path]]:
    files: dict[str, list[Path]] = {"train": [], "dev": [], "test": []}
    for path in sorted(prefix.parent.iterdir()):
        first, *words = re.split(r"[._-]", path.name.removeprefix(prefix.name))
        splits = {_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS}
        known = set(words) <= _SPLIT_WORDS.keys() | _OTHER_WORDS
        if path.name.startswith(prefix.name) and not first and known and len(splits) == 1:
            split = splits.pop()
            if split != "train" or size is None or size in words:
                files[split].append(path)
    return files
