"""Print the manifest of the 2022 shared task's German and English systems, at the largest training sizes."""

import sys
from pathlib import Path

from morph.common.storage import tsv_lines

SYSTEMS = {"cluzh": "CLUZH", "heimorph": "HeiMorph", "osu": "OSU"}
SIZES = {"deu": 600, "eng": 1000}


def main() -> None:
    task = Path(sys.argv[1]).absolute()
    rows: list[tuple[object, ...]] = [("system", "data", "gold", "predictions", "train", "ignore_case")]
    for language, size in SIZES.items():
        gold, train = task / "part2" / f"{language}.gold", task / "part2" / f"{language}_{size}.train"
        for folder, system in SYSTEMS.items():
            predictions = task / "predictions" / folder / "part2" / f"{language}_{size}.test"
            rows.append((system, language, gold, predictions, train, system == "HeiMorph"))  # It wrote lower case.
    sys.stdout.write(tsv_lines(rows))


if __name__ == "__main__":
    main()
