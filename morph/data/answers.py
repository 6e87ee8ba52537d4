"""Match another system's predictions to the gold rows, or say exactly why they do not match."""

from collections import defaultdict, deque
from collections.abc import Sequence
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from morph.common.errors import MorphError, some
from morph.data.examples import Example
from morph.data.reader import ReadOptions, Table
from morph.data.tags import features

_SUSPICIOUS_RUN = 3  # Answers in a row that belong to other lemmas.
_SUSPICIOUS_SHIFT = 6  # Answers in a row that belong to the next or the previous line.


class Answer(NamedTuple):
    place: str
    lemma: str
    tags: str
    form: str


def read_answers(path: Path, gold: Sequence[Example], options: ReadOptions) -> tuple[list[str], list[str]]:
    """A prediction for each gold row, and notes on the file."""
    with path.open("rb") as stream:
        table = Table(stream, str(path), options)
        # One word a line has a lone column, which the reader takes for lemmas.
        by_line = len(table.columns.of_role) < 2 or not table.has("lemma")
        role = next((role for role in ("prediction", "form") if table.has(role)), "lemma")
        _check_role(table, role, by_line)
        records = table.records(("lemma", "tags", role), blanks=by_line)
        answers = [Answer(place, *cells) for place, cells in records]
    forms = _by_line(answers, gold, path) if by_line else _by_key(answers, gold, path, table.has("tags"))
    _check_alignment(forms, gold)
    return [answer.form for answer in forms], table.notes


def _check_role(table: Table, role: str, by_line: bool) -> None:
    header = table.columns.header
    if not table.columns.of_role or (role == "lemma" and (header or not by_line)):
        table.require("prediction")
    if header and role == "form" and not table.mapped and len(header.cells) > len(table.columns.of_role):
        # A table that has the gold forms beside the answers must not be scored on the gold forms.
        raise MorphError(
            f"{table.name}:{header.line}: cannot tell which column holds the predictions; "
            "name it prediction, or give --prediction-columns prediction=NAME"
        )
    if not header and not table.mapped and table.has_unread_words:
        raise MorphError(
            f"{table.name}:1: more than one column could hold the predictions; "
            "add a header, or give --prediction-columns lemma=1,prediction=NUMBER"
        )


def _by_line(answers: list[Answer], gold: Sequence[Example], path: Path) -> list[Answer]:
    """A blank line is an empty prediction, unless the count shows that blank lines are only spacing."""
    filled = [answer for answer in answers if answer.form]
    if len(filled) == len(gold):
        return filled
    while len(answers) > len(gold) and not answers[-1].form:
        answers.pop()
    if len(answers) != len(gold):
        _check_alignment(answers, gold)
        left = [f"{e.lemma} ({e.place})" for e in gold[len(answers) :]] or [
            f"{a.form} ({a.place})" for a in answers[len(gold) :]
        ]
        raise MorphError(f"{path} has {len(answers):,} lines for {len(gold):,} gold rows; left over: {some(left)}")
    return answers


def _by_key(answers: list[Answer], gold: Sequence[Example], path: Path, has_tags: bool) -> list[Answer]:
    """Rows may come in any order. Rows with the same key pair in the order of their files."""
    has_tags = has_tags and any(features(example.tags) for example in gold)

    def key(row: Answer | Example) -> tuple[str, tuple[str, ...]]:
        return row.lemma, features(row.tags) if has_tags else ()

    waiting: dict[tuple[str, tuple[str, ...]], deque[Answer]] = defaultdict(deque)
    for answer in answers:
        waiting[key(answer)].append(answer)
    matched, missing = [], []
    for example in gold:
        if waiting[key(example)]:
            matched.append(waiting[key(example)].popleft())
        else:
            missing.append(example)
    extra = [answer for left in waiting.values() for answer in left]
    problems = [
        f"{len(rows):,} {what}: {some(f'{row.lemma} ({row.place})' for row in rows)}"
        for what, rows in (
            ("gold rows have no prediction", missing),
            ("rows are not in the gold file, or repeat", extra),
        )
        if rows
    ]
    if problems:
        raise MorphError(f"{path}: {'; '.join(problems)}")
    if not has_tags and matched != answers and len({(e.lemma, e.tags) for e in gold}) > len({e.lemma for e in gold}):
        raise MorphError(f"{path}: it has no tags, so its rows must be in the gold file's order")
    return matched


def _check_alignment(answers: Sequence[Answer], gold: Sequence[Example]) -> None:
    """A system may err, but it does not answer row after row with the forms of other rows."""
    lemmas: dict[str, set[str]] = defaultdict(set)
    for example in gold:
        lemmas[example.form].add(example.lemma)
    wrong = [index for index, (answer, e) in enumerate(zip(answers, gold, strict=False)) if answer.form != e.form]
    foreign = [i for i in wrong if answers[i].form in lemmas and gold[i].lemma not in lemmas[answers[i].form]]
    suspects = [(foreign, _SUSPICIOUS_RUN)] + [
        (
            [i for i in wrong if 0 <= i + shift < len(gold) and answers[i].form == gold[i + shift].form],
            _SUSPICIOUS_SHIFT,
        )
        for shift in (-1, 1)
    ]
    starts = []
    for indexes, limit in suspects:
        for _, pairs in groupby(enumerate(indexes), lambda pair: pair[1] - pair[0]):
            run = [index for _, index in pairs]
            if len({answers[index].form for index in run}) >= limit:
                starts.append(run[0])
    if starts:
        answer, example = answers[min(starts)], gold[min(starts)]
        raise MorphError(
            f"{answer.place}: misaligned from here: {answer.form} and the rows after it answer other gold rows, "
            f"not {example.lemma} ({example.place})"
        )
