"""What is in a data file, and what is wrong with it."""

import argparse
from collections import Counter
from pathlib import Path

from morph.analysis.flaws import PROBLEMS, flaws
from morph.analysis.groupings import CHOICES, default_grouping, grouping
from morph.common.errors import run_command, tell
from morph.data.arguments import add_read_arguments, read_options
from morph.data.examples import Example, with_one_spelling
from morph.data.reader import read_every_row
from morph.data.tags import NO_TAGS

_SHOWN = 20


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m morph.audit", description=__doc__)
    parser.add_argument("file", type=Path, metavar="FILE")
    parser.add_argument("--groups", help=CHOICES)
    parser.add_argument("--all", action="store_true", help=f"list more than {_SHOWN} groups, and of each problem")
    add_read_arguments(parser, "FILE")
    arguments = parser.parse_args()
    limit = None if arguments.all else _SHOWN
    corpus = read_every_row(arguments.file, read_options(arguments), needs_forms=False)
    for note in corpus.notes:
        tell(f"note: {note}")
    rows = with_one_spelling(corpus.examples)
    _print_composition(rows, arguments.groups, limit)
    _print_flaws(rows, limit)


def _print_composition(rows: list[Example], groups: str | None, limit: int | None) -> None:
    inflected = [row for row in rows if row.form]
    groups = (groups or default_grouping(inflected)) if inflected else "tags"
    sizes = Counter(map(grouping(groups, inflected), inflected or rows))
    lemmas, bundles = len({row.lemma for row in rows}), len({row.tags for row in rows})
    print(f"{len(rows):,} rows, {lemmas:,} lemmas, {bundles:,} tag bundles" + ("" if inflected else ", no forms"))
    print(f"\n{len(sizes):,} groups, by {groups}")
    for group, size in sizes.most_common(limit):
        print(f"{size:>9,} {size / sizes.total():>7.2%}  {group}")


def _print_flaws(rows: list[Example], limit: int | None) -> None:
    found = list(flaws(rows))
    for problem in PROBLEMS:
        own = [flaw for flaw in found if flaw.problem == problem]
        shown = own[:limit]
        more = f" (the first {limit}; --all lists the rest)" if len(shown) < len(own) else ""
        print(f"\n{problem}: {len(own):,}{more}")
        for _, example, detail in shown:
            words = f"{example.lemma} → {example.form}" if example.form else example.lemma
            tags = "" if example.tags == NO_TAGS else f" [{example.tags}]"
            print(f"  {example.place}: {words}{tags}" + (f": {detail}" if detail else ""))


if __name__ == "__main__":
    run_command(main)
