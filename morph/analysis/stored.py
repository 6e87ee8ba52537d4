"""Read one finished run's files. What is wrong with them is raised as an error that names the file at fault."""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from morph import runs
from morph.common.errors import MorphError
from morph.data.examples import digest
from morph.runs.folder import RunFolder

EXACT = ("exact", "exact_nfc")  # The shared tasks' counts: as the files have the words, and after NFC.
_WORDS = ["item", "lemma", "tags", "gold", "group", "source_lemma", "source_gold"]


class StoredRun(NamedTuple):
    path: Path
    seed: int
    identity: dict[str, Any]  # Without the seed.
    labels: dict[str, str]
    position: int  # Where an outside system's file stood among those given to `score`.
    facts: dict[str, Any]
    outputs: pd.DataFrame
    items_digest: str
    ablated: np.ndarray  # Over the rows of items.tsv, as are the two below.
    trained: np.ndarray
    unfitted: np.ndarray | None  # None if the model was never asked about its training words.


def read_table(path: Path, columns: list[str], optional: tuple[str, ...] = ()) -> pd.DataFrame:
    """Every cell as text."""
    wanted = {*columns, *optional}
    try:
        table = pd.read_csv(path, sep="\t", dtype=object, na_filter=False, usecols=wanted.__contains__, index_col=False)
    except ValueError as error:
        raise MorphError(f"{path}: damaged ({error})") from None
    if missing := [column for column in columns if column not in table]:
        raise MorphError(f"{path}: damaged (it has no column {missing[0]})")
    return table


def read_words(run: StoredRun) -> pd.DataFrame:
    return read_table(run.path / runs.ITEMS, _WORDS, optional=("extra",)).set_index("item")


def read_run(folder: RunFolder) -> StoredRun:
    if damage := folder.damage():
        raise MorphError(f"{folder.path}/{damage}")
    config = folder.config()
    try:
        identity, labels = dict(config["identity"]), config["labels"]
        seed = identity.pop("seed")
    except (KeyError, TypeError, ValueError):
        raise MorphError(f"{folder.path / runs.CONFIG}: damaged") from None
    items = read_table(folder.path / runs.ITEMS, ["item", "split", "trained", "fitted", "ablated"])
    trained, fitted = items.trained.to_numpy() == "true", items.fitted.to_numpy()
    return StoredRun(
        folder.path,
        seed,
        identity,
        labels,
        config.get("position", 0),
        folder.facts(),
        outputs=_read_outputs(folder.path, items).assign(seed=seed),
        items_digest=digest(*items["item"]),
        ablated=items.ablated.to_numpy() == "true",
        trained=trained,
        unfitted=trained & (fitted == "false") if (fitted[trained] != "").any() else None,
    )


def _read_outputs(folder: Path, items: pd.DataFrame) -> pd.DataFrame:
    table = read_table(folder / runs.PREDICTIONS, ["item", "prediction", "log_prob"], optional=(*EXACT, "answered"))
    if not (items["item"].is_unique and items.ablated.isin(["true", "false"]).all()):
        raise MorphError(f"{folder / runs.ITEMS}: damaged")
    rows = pd.Index(items["item"]).get_indexer(table["item"])
    tested = np.flatnonzero(items.split.to_numpy() == "test")
    if len(rows) > len(tested):
        raise MorphError(f"{folder / runs.ITEMS}: lacks items that were tested")
    if not np.array_equal(np.sort(rows), tested):
        raise MorphError(f"{folder / runs.PREDICTIONS}: does not hold one whole row for each test item")
    log_probs = pd.to_numeric(table.log_prob, errors="coerce")
    outputs = pd.DataFrame({"row": rows, "prediction": table.prediction, "log_prob": log_probs})
    outputs = outputs.assign(**{column: table[column] == "true" for column in EXACT if column in table})
    # An outside system need not have been asked for the words that its ablation removed.
    return outputs[table.answered == "true"] if "answered" in table else outputs
