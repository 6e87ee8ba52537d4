"""Conditions whose errors a test chooses, and small files for curves and wug tests."""

import numpy as np
import pandas as pd

from morph.analysis.conditions import Condition, Lexicon, Study
from tests.helpers import write_rows


def lexicon(size=100):
    """Every tenth word is in the group `rare`, ends in -ix and takes -ices. The rest take -s."""
    stems = ["".join("bdfgklmnpr"[int(digit)] + "a" for digit in f"{number:03}") for number in range(size)]
    rows = [
        (f"{stem}tix", f"{stem}tices", "rare") if number % 10 == 0 else (stem, f"{stem}s", "common")
        for number, stem in enumerate(stems)
    ]
    items = pd.DataFrame(rows, pd.Index(stems, name="item"), ["lemma", "gold", "group"], dtype=object)
    return Lexicon(items.assign(tags="_", source_lemma=items.lemma, source_gold=items.gold))


def condition(system, data, wrong, size="", words=None, ablation=None, **fields):
    """`wrong` holds the rows that are missed, or maps each seed to them. Missed words are left unchanged."""
    words = words or lexicon()
    rows = np.arange(len(words.items))
    by_seed = wrong if isinstance(wrong, dict) else {0: wrong}
    outputs = pd.concat(
        pd.DataFrame({"seed": seed, "row": rows, "log_prob": np.nan}).assign(
            prediction=np.where(np.isin(rows, list(missed)), words.items.lemma, words.items.gold)
        )
        for seed, missed in by_seed.items()
    )
    ablation = ablation or {"name": "full"}
    label = " ".join(map(str, ablation.values()))
    identity = {"model": system, "data": [data, size], "ablation": ablation, "split": "given", "groups": "column"}
    labels = {"model": system, "data": data, "ablation": label, "split": "given", "groups": "column"}
    return Condition(
        f"{system} {data} {size} {label}",
        words,
        outputs,
        np.zeros(len(rows), bool),
        identity=identity,
        labels=labels | ({"size": size} if size else {}),
        **{"is_outside": True} | fields,
    )


def study(*conditions):
    return Study("made", list(conditions))


def write_nouns(folder, sizes):
    """A shared task's files for `deu`, with a training file of each size."""
    rows = [(word.lemma, word.gold, "N;PL") for word in lexicon().items.itertuples()]
    files = {"deu.dev": rows[60:80], "deu.gold": rows[80:]} | {f"deu_{size}.train": rows[:size] for size in sizes}
    for name, part in files.items():
        write_rows(folder / name, part)


def write_speakers(path):
    """Three speakers in four give -s to the lemmas in -a, and one in four to those in -ix."""
    rows = [("lemma", "form", "tags", "group", "count")]
    for stem in ("mabada", "lakana", "rapafa"):
        rows += [(stem, f"{stem}s", "N;PL", "s", "3"), (stem, f"{stem}ces", "N;PL", "ces", "1")]
        rows += [(f"{stem}tix", f"{stem}tixs", "N;PL", "s", "1"), (f"{stem}tix", f"{stem}tices", "N;PL", "ces", "3")]
    return write_rows(path, rows)
