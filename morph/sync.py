"""Upload the W&B runs that studies hold offline."""

import argparse
from pathlib import Path

from morph.common.errors import MorphError, run_command, some, tell
from morph.sweep.uploads import upload


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m morph.sync", description=__doc__)
    parser.add_argument("studies", type=Path, nargs="+", metavar="STUDY_DIR")
    studies = parser.parse_args().studies
    if absent := [study for study in studies if not study.is_dir()]:
        raise MorphError(f"{some(absent)}: there is no such study")
    if left := [folder for study in studies for folder in upload(study)]:
        tell(f"error: not uploaded, being still under way or refused: {some(left, 3)}")
        return 1
    print("Nothing is left to upload.")
    return 0


if __name__ == "__main__":
    run_command(main)
