"""Time every command on a usual input and on one ten times its size, with short words and with long ones."""

import random
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from benchmarks.measure import measure
from benchmarks.peer import write_rows
from morph.runs.folder import RunFolder

SIZES = (10_000, 100_000)
LENGTHS = {"short": 6, "long": 24}
SUFFIXES = {"N;SG": "", "N;PL": "ler", "N;DAT;SG": "e", "N;DAT;PL": "lere"}
_CALL = "import sys, morph; morph.Inflector(sys.argv[1]).inflect([l.split()[0] for l in open(sys.argv[2])], 'N;PL')"


def words(rows: int, length: int) -> list[tuple[str, str, str]]:
    draw = random.Random(0)
    lemmas = ("".join(draw.choices("abdegiklmnoprstu", k=length)) for _ in range(rows // len(SUFFIXES)))
    return [(lemma, lemma + suffix, tags) for lemma in lemmas for tags, suffix in SUFFIXES.items()]


def morph(*arguments: object) -> tuple[float, float]:
    return measure([[sys.executable, *arguments]])[:2]


def show(name: str, cell: Callable[[int], tuple[float, float]]) -> None:
    (small, _), (large, megabytes) = map(cell, SIZES)
    print(f"| {name} | {small:.1f} | {large:.1f} | {large / small:.1f}× | {megabytes:,.0f} |", flush=True)


def time_commands(scratch: Path, label: str, length: int) -> None:
    gold = {size: write_rows(scratch / f"{size}.tsv", words(size, length)) for size in SIZES}
    answers = {
        size: write_rows(
            scratch / f"{size}.txt",
            [(form + "x" * (row % 20 == 0),) for row, (_, form, _) in enumerate(words(size, length))],
        )
        for size in SIZES
    }
    train = ["-m", "morph.train", "data=table", f"output={scratch}", "recipe.steps=300"]
    show(f"`train`, 300 steps, {label}", lambda size: morph(*train, f"data.path={gold[size]}", f"study=rows{size}"))
    (run,) = scratch.glob(f"rows{SIZES[0]}/pgt-*")
    show(f"`audit`, {label}", lambda size: morph("-m", "morph.audit", gold[size]))
    show(
        f"`score`, {label}",
        lambda size: morph("-m", "morph.score", gold[size], answers[size], "--out", scratch / "out"),
    )
    show(f"`predict`, {label}", lambda size: morph("-m", "morph.predict", run, gold[size]))
    show(f"`Inflector`, {label}", lambda size: morph("-c", _CALL, run, gold[size]))


def time_report(scratch: Path) -> None:
    """Sixteen conditions from the rule learner's runs, copied under further seeds and another model's name."""
    morph(
        "-m",
        "morph.train",
        "-m",
        "experiment=replication",
        "model=rules",
        f"output={scratch}",
        "study=real",
        "wandb.mode=disabled",
    )

    def report(size: int) -> tuple[float, float]:
        for run in scratch.glob("real/rules-*"):
            for model in ("pgt", "lst"):
                for copy in range(size // SIZES[0]):
                    target = scratch / str(size) / f"{run.name}-{model}-{copy}"
                    folder = RunFolder(shutil.copytree(run, target, ignore=shutil.ignore_patterns("*.pt")))
                    config, facts = folder.config(), folder.facts()
                    config["labels"]["model"] = config["identity"]["model"]["name"] = model
                    config["identity"]["seed"] += 5 * copy
                    folder.write_config(config)
                    folder.finish({}, facts)
        return morph("-m", "morph.report", scratch / str(size))

    show("`report`, 80 and 800 runs", report)


def main() -> None:
    print(f"| Command | {SIZES[0]:,} rows (s) | {SIZES[1]:,} rows (s) | Ratio | Peak MB |\n|---|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as scratch:
        for label, length in LENGTHS.items():
            time_commands(Path(scratch, label), f"{label} words", length)
        time_report(Path(scratch))


if __name__ == "__main__":
    main()
