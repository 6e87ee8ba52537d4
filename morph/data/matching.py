"""Match a system's answers to the gold rows, or say exactly why they do not match."""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from itertools import groupby

from morph.common.errors import MorphError, some
from morph.data.answers import Answer, Answers
from morph.data.cells import clean
from morph.data.columns import are_related
from morph.data.examples import UNKNOWN_TEXT, Example
from morph.data.tags import features

_SUSPICIOUS_RUN = 3  # Answers in a row that belong to other lemmas, and look nothing like their own.
_SUSPICIOUS_SHIFT = 6  # Answers in a row that belong to the next or the previous line.


def match(answers: Answers, gold: Sequence[Example], ignore_case: bool = False) -> list[Answer]:
    """An answer for each gold row: by lemma and tags if the file has them, and otherwise line by line."""
    if answers.has_lemmas:
        return _by_key(answers, gold, ignore_case)
    rows = _without_spacing(answers.rows, len(gold))
    _check_targets(rows, gold)
    _check_alignment(rows, gold)
    if len(rows) != len(gold):
        left = [f"{example.lemma} ({example.place})" for example in gold[len(rows) :]]
        left += [f"{answer.form} ({answer.place})" for answer in rows[len(gold) :]]
        raise MorphError(f"{answers.name} has {len(rows):,} lines for {len(gold):,} gold rows; left over: {some(left)}")
    return rows


def _without_spacing(rows: list[Answer], wanted: int) -> list[Answer]:
    """A blank line is an empty prediction, unless the count shows that blank lines are only spacing."""
    filled = [answer for answer in rows if answer.form]
    if len(filled) == wanted:
        return filled
    end = len(rows)
    while end > wanted and not rows[end - 1].form:
        end -= 1
    return rows[:end]


def _by_key(answers: Answers, gold: Sequence[Example], ignore_case: bool) -> list[Answer]:
    """Rows may come in any order. Those with the same key pair in order, and a lone answer serves them all."""
    has_tags = answers.has_tags and any(features(example.tags) for example in gold)

    def key(row: Answer | Example) -> tuple[str, tuple[str, ...]]:
        return row.lemma.lower() if ignore_case else row.lemma, features(row.tags) if has_tags else ()

    waiting: dict[tuple[str, tuple[str, ...]], deque[Answer]] = defaultdict(deque)
    for answer in answers.rows:
        waiting[key(answer)].append(answer)
    keys_are_cells = len({key(example) for example in gold}) == len({(e.lemma, features(e.tags)) for e in gold})
    lone = {cell: rows[0] for cell, rows in waiting.items() if len(rows) == 1 and keys_are_cells}
    matched, missing = [], []
    for example in gold:
        if waiting[cell := key(example)]:
            matched.append(waiting[cell].popleft())
        elif cell in lone:
            matched.append(lone[cell])
        elif example.form:
            missing.append(example)
        else:  # A row with no gold form needs no answer.
            matched.append(Answer(example.place, example.lemma, example.tags, "", ""))
    unwanted = [answer for left in waiting.values() for answer in left]
    faults: dict[str, Sequence[Answer | Example]] = {
        "gold rows have no prediction": missing,
        "rows are not in the gold file, or repeat": unwanted,
    }
    problems = [
        f"{len(rows):,} {what}: {some(f'{row.lemma} ({row.place})' for row in rows)}"
        for what, rows in faults.items()
        if rows
    ]
    if problems:
        raise MorphError(f"{answers.name}: {'; '.join(problems)}")
    if not has_tags and not keys_are_cells and matched != answers.rows:
        raise MorphError(f"{answers.name}: it has no tags, so its rows must be in the gold file's order")
    return matched


def _check_targets(answers: Sequence[Answer], gold: Sequence[Example]) -> None:
    """A file that repeats the gold forms shows whether it answers this gold file at all."""
    pairs = [(a, e) for a, e in zip(answers, gold, strict=False) if a.target and UNKNOWN_TEXT not in a.target]
    others = [(answer, example) for answer, example in pairs if clean(answer.target).lower() != example.form.lower()]
    if 2 * len(others) > len(pairs):
        answer, example = others[0]
        raise MorphError(
            f"{answer.place}: its target is {answer.target}, but {example.place} has {example.form}; "
            "the file answers other gold rows, or these in another order"
        )


def _check_alignment(answers: Sequence[Answer], gold: Sequence[Example]) -> None:
    """A system may err, but it does not answer line after line with the forms of other lines."""
    lemmas: dict[str, set[str]] = defaultdict(set)
    for example in gold:
        lemmas[example.form].add(example.lemma)
    forms = [answer.form for answer in answers]
    wrong = [line for line, (form, e) in enumerate(zip(forms, gold, strict=False)) if form and form != e.form]
    foreign = [line for line in wrong if forms[line] in lemmas and gold[line].lemma not in lemmas[forms[line]]]
    starts = [
        run[0]
        for run in _runs(foreign)
        if len({forms[line] for line in run if not are_related(gold[line].form, forms[line])}) >= _SUSPICIOUS_RUN
    ]
    for shift in (-1, 1):
        shifted = [line for line in wrong if 0 <= line + shift < len(gold) and forms[line] == gold[line + shift].form]
        starts += [run[0] for run in _runs(shifted) if len({forms[line] for line in run}) >= _SUSPICIOUS_SHIFT]
    if starts:
        answer, example = answers[min(starts)], gold[min(starts)]
        raise MorphError(
            f"{answer.place}: misaligned from here: {answer.form} and the rows after it answer other gold rows, "
            f"not {example.lemma} ({example.place})"
        )


def _runs(lines: Sequence[int]) -> Iterator[list[int]]:
    """The stretches of consecutive numbers."""
    for _, pairs in groupby(enumerate(lines), lambda pair: pair[1] - pair[0]):
        yield [line for _, line in pairs]
