"""What is in a data file, and what is wrong with it."""

import argparse
from collections import Counter
from pathlib import Path

from morph.analysis.flaws import PROBLEMS, flaws
from morph.analysis.groupings import CHOICES, default_grouping
from morph.analysis.groupings import grouping as find_grouping
from morph.common.errors import run_command, tell
from morph.data.arguments import add_read_arguments, read_options
from morph.data.reader import read_corpus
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
    examples, notes, covered = read_corpus(arguments.file, read_options(arguments), covered=True)
    for note in notes:
        tell(f"note: {note}")
    rows = [*examples, *covered]
    lemmas, bundles = len({row.lemma for row in rows}), len({row.tags for row in rows})
    print(f"{len(rows):,} rows, {lemmas:,} lemmas, {bundles:,} tag bundles" + (", no forms" if covered else ""))

    grouping = "tags" if covered else arguments.groups or default_grouping(examples)
    sizes = Counter(map(find_grouping(grouping, rows), rows))
    print(f"\n{len(sizes):,} groups, by {grouping}")
    for group, size in sizes.most_common(limit):
        print(f"{size:>9,} {size / len(rows):>7.2%}  {group}")
    found = list(flaws(rows))
    for problem in PROBLEMS:
        own = [flaw for flaw in found if flaw.problem == problem]
        print(
            f"\n{problem}: {len(own):,}"
            + (f" (the first {limit}; --all lists the rest)" if own[limit or len(own) :] else "")
        )
        for _, example, detail in own[:limit]:
            tags = "" if example.tags == NO_TAGS else f" [{example.tags}]"
            print(f"  {example.place}: {example.lemma} → {example.form}{tags}" + (f": {detail}" if detail else ""))


if __name__ == "__main__":
    run_command(main)
