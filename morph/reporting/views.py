"""A study's data sets, by the names of their languages. The page has a view for each."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

import pandas as pd

from morph.analysis.conditions import Condition, Study
from morph.languages import language_name


class View(NamedTuple):
    data: str  # The data set's label.
    name: str
    conditions: list[Condition]

    def shorten(self, text: str) -> str:
        """Leave the data set out of conditions' names, where it goes without saying."""
        return re.sub(rf" data={re.escape(self.data)}(?=[,.:;']?(\s|$)|'s)", "", text)


def views_of(study: Study) -> list[View]:
    by_data: dict[str, list[Condition]] = defaultdict(list)
    for condition in study.conditions:
        by_data[condition.data].append(condition)
    names = {data: language_name(data) or own[0].lexicon.language.name or data for data, own in by_data.items()}
    uses = Counter(names.values())
    views = [View(data, name if uses[name] == 1 else f"{name} ({data})", by_data[data]) for data, name in names.items()]
    return sorted(views, key=lambda view: view.name.casefold())


def languages_of_rows(table: pd.DataFrame, views: list[View]) -> list[str] | None:
    """The name of each row's view, or "" for a row about them all. None if the table is about the whole study."""
    column = next((name for name in ("data", "condition", "first") if name in table), None)
    if column is None:
        return None
    names: dict[str, str] = {}
    for view in views:
        for condition in view.conditions:
            data_labels = [view.data, f"{view.data} by {condition.labels['groups']}"]
            names |= dict.fromkeys(data_labels if column == "data" else [condition.name], view.name)
    return [names.get(key, "") for key in table[column].tolist()]
