"""Time morph and yoyodyne in turn, on the same data and cores. `make benchmark` installs the peer and runs this."""

import argparse
import compileall
import sys
import tempfile
from pathlib import Path

import morph
from benchmarks import prediction, steps, sweeps

STAGES = {"sweeps": sweeps.compare, "steps": steps.compare, "prediction": prediction.compare}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=STAGES, action="append")
    parser.add_argument("--finnish", type=Path, help="fin.trn of the 2023 task; by default, made-up words as long")
    arguments = parser.parse_args()
    compileall.compile_dir(Path(morph.__file__).parent, quiet=1)  # pip did so for the peer, but not for a checkout.
    print(
        "| Work | morph | yoyodyne | Ratio | Over the rounds | Must | Met |\n|---|--:|--:|--:|--:|--:|---|", flush=True
    )
    missed = False
    with tempfile.TemporaryDirectory() as scratch:
        for stage in arguments.only or STAGES:
            for result in STAGES[stage](Path(scratch, stage), arguments):
                missed |= not result.is_met
                print(result.row(), flush=True)
    return int(missed)


if __name__ == "__main__":
    sys.exit(main())
