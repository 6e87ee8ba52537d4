"""Tables, figures and a page from a study's stored predictions."""

import argparse
from pathlib import Path

from morph.common.errors import run_command


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m morph.report", description=__doc__)
    parser.add_argument("study", type=Path, metavar="STUDY_DIR")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: STUDY_DIR/report")
    parser.add_argument(
        "--contrast", nargs=2, action="append", default=[], metavar=("BASELINE", "OTHER"),
        help="also compare two ablations, or two conditions as the report names them",
    )  # fmt: skip
    parser.add_argument("--inventory", action="append", default=[], metavar="GROUP", help="default: the worst group")
    arguments = parser.parse_args()

    from morph.analysis.diagnosis import diagnose
    from morph.analysis.study import load_study
    from morph.reporting.publish import publish

    diagnosis = diagnose(load_study(arguments.study), arguments.contrast, arguments.inventory)
    publish(diagnosis, arguments.out or arguments.study / "report")


if __name__ == "__main__":
    run_command(main)
