"""Compare a study's models with people on invented words, and add the result to the study's report."""

import argparse
from pathlib import Path

from morph.common.errors import MorphError, run_command, some, tell
from morph.data.arguments import add_read_arguments, read_options
from morph.data.examples import Example


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m morph.wug", description=__doc__)
    parser.add_argument("study", type=Path, metavar="STUDY_DIR")
    parser.add_argument("file", type=Path, metavar="FILE", help="lemma, form, tags, any group, and count or rating")
    parser.add_argument("--out", type=Path, metavar="DIR", help="default: STUDY_DIR/report")
    parser.add_argument(
        "--data", action="append", metavar="NAME", help="test only the models trained on this data set; default: all"
    )
    parser.add_argument("--trust", action="store_true", help="import the code of a learner that is not morph's own")
    add_read_arguments(parser, "FILE")
    arguments = parser.parse_args()

    from morph.analysis.diagnosis import diagnose
    from morph.analysis.study import load_study
    from morph.analysis.wug_files import read_wugs
    from morph.analysis.wug_scores import score_runs
    from morph.learners.inflector import Inflector
    from morph.reporting.comparisons.terminal import print_wug_test
    from morph.reporting.publish import write_report

    items, notes = read_wugs(arguments.file, read_options(arguments))
    study = load_study(arguments.study)
    if unknown := set(arguments.data or []) - (known := {condition.data for condition in study.conditions}):
        raise MorphError(f"no data set is named {min(unknown)!r}; the study has {some(sorted(known))}")
    conditions = [c for c in study.conditions if not arguments.data or c.data in arguments.data]

    def score(run: Path, examples: list[Example]) -> list[float]:
        chunks = Inflector(run, trust=arguments.trust).stream_scores(examples)
        return [log_prob for chunk in chunks for _, log_prob in chunk]

    for note in notes + score_runs(conditions, arguments.file.stem, items, score):
        tell(f"note: {note}")
    diagnosis = diagnose(study)
    page = write_report(diagnosis, arguments.out or arguments.study / "report")
    print_wug_test(diagnosis, arguments.file.stem)
    print(f"Report: {page}")


if __name__ == "__main__":
    run_command(main)
