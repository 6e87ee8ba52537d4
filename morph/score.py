"""The full diagnosis for other systems' output: against one gold file, or a whole benchmark with --manifest."""

import argparse
from dataclasses import replace
from pathlib import Path

from morph.analysis.groupings import CHOICES
from morph.analysis.outside import outside_runs, store
from morph.common.errors import run_command, tell
from morph.data.arguments import add_read_arguments, read_options
from morph.data.manifest import named_entries, read_manifest


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m morph.score", description=__doc__)
    parser.add_argument("gold", type=Path, nargs="?", metavar="GOLD")
    parser.add_argument(
        "predictions", nargs="*", metavar="PREDICTIONS", help="a table, or one word a line; NAME=FILE names its system"
    )
    parser.add_argument(
        "--manifest", type=Path, metavar="FILE",
        help="a table of system, data, gold and predictions, and optionally train, seed, size, ablation, ignore_case",
    )  # fmt: skip
    parser.add_argument("--out", type=Path, default=Path("report"), metavar="DIR", help="default: report")
    parser.add_argument("--train", type=Path, help="the training data, for neighbours and seen or unseen lemmas")
    parser.add_argument("--groups", help=CHOICES)
    parser.add_argument("--ignore-case", action="store_true", help="count a form as right whatever its capitals")
    parser.add_argument("--inventory", action="append", default=[], metavar="GROUP", help="default: the worst group")
    add_read_arguments(parser, "GOLD and --train")
    add_read_arguments(parser, "PREDICTIONS", "prediction-")
    arguments = parser.parse_intermixed_args()
    if arguments.manifest and (arguments.gold or arguments.train):
        parser.error("the manifest names the files, so give no GOLD, PREDICTIONS or --train beside it")
    if not (arguments.manifest or arguments.predictions):
        parser.error("give GOLD and PREDICTIONS, or --manifest")
    return arguments


def main() -> None:
    arguments = _arguments()
    if arguments.manifest:
        entries, notes = read_manifest(arguments.manifest)
    else:
        entries, notes = named_entries(arguments.gold, arguments.predictions, arguments.train), []
    if arguments.ignore_case:
        entries = [entry._replace(ignore_case=True) for entry in entries]
    options = read_options(arguments), read_options(arguments, "prediction-")
    made = list(outside_runs(entries, arguments.groups, *options))  # Every file is checked before any is written.

    from morph.analysis.diagnosis import diagnose
    from morph.analysis.study import load_runs
    from morph.reporting.publish import publish

    out = arguments.out.expanduser()
    study = load_runs(store(made, out), arguments.manifest.stem if arguments.manifest else arguments.gold.name)
    study = replace(study, notes=notes + study.notes)
    publish(diagnose(study, inventory=arguments.inventory), out)
    for note in study.notes:
        tell(f"note: {note}")


if __name__ == "__main__":
    run_command(main)
