"""Which files hold whose predictions: from a manifest, or from `score`'s command line."""

import re
import unicodedata
from collections.abc import Sequence
from decimal import Decimal
from pathlib import Path
from typing import NamedTuple

from morph.common.errors import MorphError
from morph.data.cells import Row, read_rows
from morph.data.header import header_key
from morph.data.options import ReadOptions

FULL = "full"
_REQUIRED = ("system", "data", "gold", "predictions")
_OPTIONAL = ("train", "seed", "size", "ablation", "ignore_case")
_TRUTH = {"": False, "false": False, "no": False, "0": False, "true": True, "yes": True, "1": True}


class Entry(NamedTuple):
    """One file of predictions, which becomes one run."""

    system: str
    data: str
    gold: Path
    predictions: Path
    train: Path | None = None
    seed: int = 0
    size: str = ""
    ablation: str = FULL
    ignore_case: bool = False
    place: str = ""

    @property
    def condition(self) -> tuple[str, str, str, str]:
        return self.system, self.data, self.size, self.ablation


def read_manifest(path: Path) -> tuple[list[Entry], list[str]]:
    """Its entries, and notes on it. Paths in it are relative to its folder."""
    with path.open("rb") as stream:
        rows = [row for row in read_rows(stream, str(path), ReadOptions(prefix="")) if row.cells]
    if len(rows) < 2:
        raise MorphError(f"{path}: a manifest needs a header, and a row for each file of predictions")
    header, *rows = rows
    keys = [header_key(cell) for cell in header.cells]
    for key in (*_REQUIRED, *_OPTIONAL):
        if keys.count(key) > 1 or (key in _REQUIRED and key not in keys):
            raise MorphError(
                f"{path}:{header.line or 1}: needs one column named {key}; a manifest's first row names "
                f"{', '.join(_REQUIRED)}, and optionally {', '.join(_OPTIONAL)}"
            )
    entries: dict[tuple[object, ...], Entry] = {}
    for row in rows:
        entry = _entry(row, keys, path)
        twin = entries.setdefault((entry.condition, entry.seed), entry)
        if twin is not entry:
            raise MorphError(f"{entry.place}: has the system, data, seed, size and ablation of {twin.place}")
    _check_spellings(list(entries.values()))
    unread = [name for name, key in zip(header.cells, keys, strict=True) if name and key not in _REQUIRED + _OPTIONAL]
    return list(entries.values()), [f"{path}: not read: {', '.join(unread)}"] if unread else []


def _entry(row: Row, keys: Sequence[str], manifest: Path) -> Entry:
    place = f"{manifest}:{row.line}"
    if len(row.cells) > len(keys):
        raise MorphError(f"{place}: {len(row.cells)} columns, where the header has {len(keys)}")
    cells = dict.fromkeys(_REQUIRED + _OPTIONAL, "") | dict(zip(keys, row.cells, strict=False))
    for key in _REQUIRED:
        if not cells[key]:
            raise MorphError(f"{place}: the column {key} is empty")
    seed = _plain_number(cells["seed"]) or "0"
    if not seed.isdecimal() or len(seed) > 18:
        raise MorphError(f"{place}: the seed is {seed!r}, not a whole number")
    if cells["ignore_case"].lower() not in _TRUTH:
        raise MorphError(f"{place}: ignore_case is {cells['ignore_case']!r}, not true or false")

    def file(key: str) -> Path:
        path = manifest.parent / Path(row.raw[keys.index(key)].strip()).expanduser()  # Tidying could rename it.
        if not path.is_file():
            raise MorphError(f"{place}: there is no file {path}")
        return path

    return Entry(
        system=cells["system"],
        data=cells["data"],
        gold=file("gold"),
        predictions=file("predictions"),
        train=file("train") if cells["train"] else None,
        seed=int(seed),
        size=_plain_number(cells["size"]),
        ablation=FULL if cells["ablation"].lower() in {"", FULL} else cells["ablation"],
        ignore_case=_TRUTH[cells["ignore_case"].lower()],
        place=place,
    )


def _plain_number(cell: str) -> str:
    """A whole number in plain digits, though a spreadsheet shows 1,000 or 1E+03; anything else as it is."""
    if re.fullmatch(r"[1-9]\d{0,2}([ ,.']\d{3})+", cell):
        return re.sub(r"\D", "", cell)
    if re.fullmatch(r"\d{1,30}([.,]0+)?|\d(\.\d+)?[eE]\+\d\d?", cell):
        return str(int(Decimal(cell.replace(",", "."))))
    return cell


def _check_spellings(entries: Sequence[Entry]) -> None:
    """One system or data set must not become two because a row has another capital."""
    first: dict[tuple[str, str], Entry] = {}
    for entry in entries:
        for column in ("system", "data", "size", "ablation"):
            name = getattr(entry, column)
            twin = first.setdefault((column, unicodedata.normalize("NFKC", name).casefold().rstrip(".")), entry)
            if (other := getattr(twin, column)) != name:
                raise MorphError(f"{entry.place}: the {column} {name} is {other} at {twin.place}; spell them alike")


def named_entries(gold: Path, arguments: Sequence[str], train: Path | None) -> list[Entry]:
    """An entry for each FILE or NAME=FILE. A file whose own name has an = in it is a FILE."""
    named = [
        ["", argument] if "=" not in argument or Path(argument).exists() else argument.split("=", 1)
        for argument in arguments
    ]
    paths = [Path(path).expanduser() for _, path in named]
    endings = iter(_distinct_endings([path for (name, _), path in zip(named, paths, strict=True) if not name]))
    names = [name or next(endings) for name, _ in named]
    if len(set(names)) < len(names):
        raise MorphError(f"two systems are named {max(names, key=names.count)}; name them apart, as in NAME=FILE")
    return [Entry(name, gold.name, gold, path, train) for name, path in zip(names, paths, strict=True)]


def _distinct_endings(paths: Sequence[Path]) -> list[str]:
    """As much of the end of each path as tells them apart."""
    whole = [path.absolute() for path in paths]
    for depth in range(1, max((len(path.parts) for path in whole), default=1) + 1):
        names = ["/".join(path.parts[-depth:]) for path in whole]
        if len(set(names)) == len(names):
            return names
    raise MorphError("the same predictions file is given twice")
