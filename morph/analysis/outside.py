"""Other systems' output as a study, so that the same analysis serves it."""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pandas as pd

from morph.analysis.conditions import Condition, Lexicon, Study
from morph.analysis.groupings import default_grouping
from morph.analysis.groupings import grouping as find_grouping
from morph.common.errors import MorphError
from morph.data.answers import read_answers
from morph.data.examples import Example, kept_repeats, with_items
from morph.data.reader import ReadOptions, read_corpus


def outside_study(
    gold_path: Path,
    prediction_paths: Sequence[Path],
    train_path: Path | None,
    grouping: str | None,
    options: ReadOptions,
    prediction_options: ReadOptions,
) -> Study:
    gold, notes, _ = read_corpus(gold_path, options)
    grouping = grouping or default_grouping(gold)
    notes += kept_repeats(gold)
    train: list[Example] = []
    if train_path:
        train, train_notes, _ = read_corpus(train_path, options)
        notes += train_notes
    group = find_grouping(grouping, gold)
    # Training rows serve as neighbours and look-alikes, so they need no label of their own.
    labels = [group(example) for example in gold] + [
        e.group or "(unlabelled)" if grouping == "column" else group(e) for e in train
    ]
    examples = with_items(gold + train)
    words = {
        "lemma": [e.lemma for e in examples],
        "tags": [e.tags for e in examples],
        "gold": [e.form for e in examples],
    }
    items = pd.DataFrame(
        words | {"group": labels}, pd.Index([e.item for e in examples], dtype=object, name="item"), dtype=object
    )
    lexicon = Lexicon(items.assign(source_lemma=items.lemma, source_gold=items.gold))
    ablated = np.array([example.ablated for example in gold] + [False] * len(train))
    trained = {0: np.arange(len(examples)) >= len(gold)} if train else {}
    conditions = []
    for name, path in zip(_names(prediction_paths), prediction_paths, strict=True):
        try:
            forms, file_notes = read_answers(path, gold, prediction_options)
        except MorphError as error:  # The shared reader's advice names the gold file's options.
            raise MorphError(re.sub(r"\(data\.\w+=\S* or --", "(--prediction-", str(error))) from None
        notes += file_notes
        outputs = pd.DataFrame(
            {"seed": 0, "row": range(len(gold)), "prediction": pd.Series(forms, dtype=object), "log_prob": np.nan}
        )
        named = {"model": name, "data": gold_path.name, "groups": grouping}
        conditions.append(
            Condition(name, lexicon, outputs, ablated, trained, {}, {"model": name}, named, is_outside=True)
        )
    return Study(gold_path.name, conditions, list(dict.fromkeys(notes)))


def _names(paths: Sequence[Path]) -> list[str]:
    """As much of the end of each path as tells them apart."""
    whole = [path.absolute() for path in paths]
    for depth in range(1, max(len(path.parts) for path in whole) + 1):
        names = ["/".join(path.parts[-depth:]) for path in whole]
        if len(set(names)) == len(names):
            return names
    raise MorphError("the same predictions file is given twice")
