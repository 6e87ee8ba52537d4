"""Loaders for `data=table` and `data=sigmorphon`."""

import re
from pathlib import Path

from morph.common.errors import MorphError, some
from morph.data.examples import Corpus, Example
from morph.data.reader import read_corpus
from morph.data.settings import EMBEDDED, Data

_SPLIT_WORDS = {"trn": "train", "train": "train", "dev": "dev", "tst": "test", "test": "test", "gold": "test"}
_OTHER_WORDS = {"covered", "uncovered", "task1", "tsv", "txt"}
_SIZE = re.compile(r"high|medium|low|large|small|\d+")


def _path(data: Data) -> Path:
    if data.path is None and data.extra == EMBEDDED:
        raise MorphError(f"data={data.name} needs data.path, and has no embedded words: give data.extra a file")
    if data.path is None:
        raise MorphError(f"data={data.name} needs data.path")
    return Path(data.path).expanduser()


def table(data: Data) -> Corpus:
    return read_corpus(_path(data), data.read_options())


def sigmorphon(data: Data) -> Corpus:
    """`data.path` is DIR/LANGUAGE for a shared task's files, or one UniMorph file."""
    prefix, options = _path(data), data.read_options()
    files = _task_files(prefix)
    if not files["train"] and prefix.is_file():
        return table(data)
    train = read_corpus(_training_file(prefix, files["train"], data.size), options)
    examples = [example._replace(split="train") for example in train.examples]
    notes, raw = list(train.notes), dict(train.raw)
    covered: list[Example] = []
    for split in ("dev", "test"):
        parts = [read_corpus(path, options, covered=True) for path in files[split]]
        if sum(bool(part.examples) for part in parts) > 1:
            names = some(path.name for path in files[split])
            raise MorphError(f"{prefix}: several {split} files ({names}); move all but one away")
        for part in parts:
            examples += [example._replace(split=split) for example in part.examples]
            notes += part.notes
            raw |= part.raw
            if split == "test" and part.covered:
                covered = list(part.covered)
    return train._replace(examples=examples, notes=notes, covered=covered, raw=raw)


def _task_files(prefix: Path) -> dict[str, dict[Path, str]]:
    """For each split, its files, each with the size that its name gives."""
    files: dict[str, dict[Path, str]] = {"train": {}, "dev": {}, "test": {}}
    for path in sorted(prefix.parent.iterdir()):
        language, *words = re.split(r"[._-]", path.name.removeprefix(prefix.name))
        splits = {_SPLIT_WORDS[word] for word in words if word in _SPLIT_WORDS}
        sizes = [word for word in words if _SIZE.fullmatch(word)]
        known = set(words) <= {*_SPLIT_WORDS, *_OTHER_WORDS, *sizes}
        if path.name.startswith(prefix.name) and not language and known and len(splits) == 1:
            files[splits.pop()][path] = "".join(sizes)
    return files


def _training_file(prefix: Path, files: dict[Path, str], size: str | None) -> Path:
    if not files:
        raise MorphError(f"{prefix}: found no training file, such as {prefix.name}.trn or {prefix.name}-train-high")
    chosen = [path for path in files if size in (None, files[path])]
    if len(chosen) == 1:
        return chosen[0]
    sizes = ", ".join(sorted(set(files.values()) - {""}, key=lambda name: (len(name), name)))
    if not chosen:
        raise MorphError(f"{prefix}: no training file has data.size={size}; the sizes are: {sizes or 'none'}")
    advice = f"choose data.size= from {sizes}" if sizes and size is None else "move all but one away"
    raise MorphError(f"{prefix}: several training files ({some(path.name for path in chosen)}); {advice}")
