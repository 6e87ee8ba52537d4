"""Inflect lemmas with a trained run. Writes lemma, tags and prediction, in input order."""

import argparse
import gc
import sys
from pathlib import Path

from morph.common.allocator import reuse_freed_memory
from morph.common.errors import MorphError, run_command, tell
from morph.common.storage import tsv_lines
from morph.data.arguments import add_read_arguments, read_options
from morph.data.reader import Table


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m morph.predict", description=__doc__)
    parser.add_argument("run", type=Path, metavar="RUN_DIR")
    parser.add_argument(
        "file", nargs="?", default="-", metavar="FILE", help="lemmas and any tags; default: standard input"
    )
    parser.add_argument("--beam", type=int, help="beam width (default: 1, or that of --n-best)")
    parser.add_argument(
        "--n-best", type=int, default=1, metavar="N", help="up to N rows a lemma, best first, with scores"
    )
    parser.add_argument("--scores", action="store_true", help="add a column of log-probabilities")
    add_read_arguments(parser, "FILE")
    arguments = parser.parse_intermixed_args()
    n_best = arguments.n_best
    beam = n_best if arguments.beam is None else arguments.beam
    if not 1 <= n_best <= beam:
        raise MorphError("--n-best must be at least 1, and --beam at least --n-best")
    columns = 4 if arguments.scores or n_best > 1 else 3
    with sys.stdin.buffer if arguments.file == "-" else Path(arguments.file).open("rb") as stream:
        reuse_freed_memory()
        gc.disable()  # Nothing here makes cycles, and collecting would rescan all of torch's objects.
        from morph.models.inflector import Inflector

        inflector = Inflector(arguments.run)
        table = Table(stream, "standard input" if arguments.file == "-" else arguments.file, read_options(arguments))
        for chunk in inflector.stream(table.inputs(), beam):
            rows = [(e.lemma, e.tags, *found)[:columns] for e, ranked in chunk for found in ranked[:n_best]]
            sys.stdout.write(tsv_lines(rows))
    for note in table.notes:
        tell(f"note: {note}")


if __name__ == "__main__":
    run_command(main)
