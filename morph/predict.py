"""Inflect lemmas with a trained run. Writes lemma, tags and prediction, in input order."""

import argparse
import gc
import os
import sys
from pathlib import Path

from morph.common.allocator import reuse_freed_memory
from morph.common.errors import MorphError, run_command, tell
from morph.common.storage import tsv_lines
from morph.data.arguments import add_read_arguments, read_options
from morph.data.reader import open_table
from morph.data.unseen import UnseenFeatures


def parse_arguments() -> argparse.Namespace:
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
    parser.add_argument("--forms", action="store_true", help="give the log-probability of FILE's own forms instead")
    parser.add_argument("--device", choices=["auto", "cpu", "gpu"], default="auto")
    parser.add_argument("--trust", action="store_true", help="open a model that is not morph's own; runs its code")
    add_read_arguments(parser, "FILE")
    arguments = parser.parse_intermixed_args()
    if arguments.beam is None:
        arguments.beam = arguments.n_best
    if not 1 <= arguments.n_best <= arguments.beam:
        raise MorphError("--n-best must be at least 1, and --beam at least --n-best")
    if arguments.forms and arguments.beam > 1:
        raise MorphError("--forms scores the forms that are given, so it takes no --beam or --n-best")
    return arguments


def main() -> None:
    arguments = parse_arguments()
    with open_table(arguments.file, read_options(arguments)) as table:
        reuse_freed_memory()
        gc.disable()  # Nothing here makes cycles, and collecting would rescan all of torch's objects.
        from morph.learners.inflector import Inflector

        inflector = Inflector(arguments.run, arguments.device, arguments.trust)
        unseen = UnseenFeatures(inflector.bundles)
        if arguments.forms:
            for scored in inflector.stream_scores(unseen.watch(table.examples())):
                sys.stdout.write(tsv_lines((e.lemma, e.tags, e.form, log_prob) for e, log_prob in scored))
        else:
            columns = 4 if arguments.scores or arguments.n_best > 1 else 3
            for chunk in inflector.stream(unseen.watch(table.inputs()), arguments.beam):
                rows = [(e.lemma, e.tags, *found) for e, ranked in chunk for found in ranked[: arguments.n_best]]
                sys.stdout.write(tsv_lines(row[:columns] for row in rows))
            if table.has("form"):
                tell(f"note: {table.name}: its forms were not read; --forms gives their log-probabilities")
    for note in [*table.notes, *unseen.notes()]:
        tell(f"note: {note}")
    if not arguments.trust:  # Only a user's own model could have anything left to do.
        sys.stdout.flush()
        os._exit(0)  # Unloading torch would take a tenth of a second.


if __name__ == "__main__":
    run_command(main)
