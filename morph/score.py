"""The full diagnosis for any other system's output."""

import argparse
from pathlib import Path

from morph.analysis.groupings import CHOICES
from morph.common.errors import run_command, tell
from morph.data.arguments import add_read_arguments, read_options


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m morph.score", description=__doc__)
    parser.add_argument("gold", type=Path, metavar="GOLD")
    parser.add_argument("predictions", type=Path, nargs="+", metavar="PREDICTIONS", help="a table, or one word a line")
    parser.add_argument("--out", type=Path, default=Path("report"), metavar="DIR", help="default: report")
    parser.add_argument("--train", type=Path, help="the training data, for neighbours and seen or unseen lemmas")
    parser.add_argument("--groups", help=CHOICES)
    parser.add_argument("--inventory", action="append", default=[], metavar="GROUP", help="default: the worst group")
    add_read_arguments(parser, "GOLD and --train")
    add_read_arguments(parser, "PREDICTIONS", "prediction-")
    arguments = parser.parse_intermixed_args()

    from morph.analysis.diagnosis import diagnose
    from morph.analysis.outside import outside_study
    from morph.reporting.publish import publish

    options = read_options(arguments), read_options(arguments, "prediction_")
    study = outside_study(arguments.gold, arguments.predictions, arguments.train, arguments.groups, *options)
    for note in study.notes:
        tell(f"note: {note}")
    publish(diagnose(study, inventory=arguments.inventory), arguments.out)


if __name__ == "__main__":
    run_command(main)
