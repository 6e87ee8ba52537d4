"""Any program as a learner: one command fits it, and another asks it for forms."""

from __future__ import annotations

import re
import shutil
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os.path import isfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

from morph.common.errors import MorphError
from morph.common.storage import checksum
from morph.data.cells import clean
from morph.data.examples import Example, Hypothesis
from morph.data.options import ReadOptions
from morph.data.text import read_lines

if TYPE_CHECKING:
    from morph.training.context import Run

FOLDER = "command"  # In the run's folder.
_PLACEHOLDER = re.compile(r"\{(\w+)\}")
_ANYWHERE = ("folder", "seed", "replicate", "device")
_OPTION = re.compile(r"(-[^=]*=)?(.*)", re.DOTALL)  # --config=FILE names a file too.
_LAST_LINES = 15


class CommandLearner:
    """`fit` and `predict` are lists of arguments, which no shell sees; `columns` is the order of the files' columns.

    Example:
        >>> CommandLearner(["tool", "train", "{train}", "{folder}"], ["tool", "test", "{folder}", "{input}"],
        ...                ["lemma", "form", "tags"])
    """

    version = 1
    not_identity = ("fit", "predict")  # `identity` has them, without their paths.

    def __init__(self, fit: list[str] | None, predict: list[str] | None, columns: list[str]) -> None:
        self._fit = _checked(fit, "fit", ("train", "dev"))
        self._predict = _checked(predict, "predict", ("input", "output"))
        if not (isinstance(columns, list) and sorted(map(str, columns)) == ["form", "lemma", "tags"]):
            raise MorphError("model.columns must list lemma, form and tags, in any order")
        self._columns = columns

    def identity(self) -> dict[str, Any]:
        """A file counts by its content, so editing a script makes new runs, and moving it does not."""
        return {"fit": list(map(_by_content, self._fit)), "predict": list(map(_by_content, self._predict))}

    def fit(self, train: Sequence[Example], dev: Sequence[Example], run: Run) -> CommandModel:
        folder = run.folder / FOLDER
        if folder.exists():
            shutil.rmtree(folder)  # A checkpoint of an interrupted attempt could be taken for this one's.
        folder.mkdir()
        files = {"train": folder / "train.tsv", "dev": folder / "dev.tsv"}
        _write(files["train"], train, self._columns)
        _write(files["dev"], dev, self._columns)
        model = CommandModel(self._predict, self._columns, run.seed, run.replicate, folder, str(run.device))
        _run(self._fit, model.placeholders() | files, folder / "fit.log")
        return model


@dataclass
class CommandModel:
    arguments: list[str]
    columns: list[str]
    seed: int
    replicate: int
    folder: Path
    device: str

    def placeholders(self) -> dict[str, object]:
        return {name: getattr(self, name) for name in _ANYWHERE}

    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        with tempfile.TemporaryDirectory() as scratch:
            asked, output, log = (Path(scratch, name) for name in ("input.tsv", "output.tsv", "predict.log"))
            _write(asked, examples, self.columns)
            prints = not any("{output}" in argument for argument in self.arguments)
            values = self.placeholders() | {"input": asked, "output": output}
            _run(self.arguments, values, log, output if prints else None)
            if not output.exists():
                raise MorphError(f"model.predict wrote no {{output}} file{_end_of(log)}")
            with output.open("rb") as stream:
                lines = list(read_lines(stream, "the output of model.predict", ReadOptions("utf-8", prefix="")))
            if len(lines) != len(examples):
                raise MorphError(f"model.predict gave {len(lines):,} lines for {len(examples):,} words{_end_of(log)}")
        return [[self._answer(*pair, number)] for number, pair in enumerate(zip(lines, examples, strict=True), 1)]

    def _answer(self, line: str, example: Example, number: int) -> Hypothesis:
        cells = [clean(cell) for cell in line.split("\t")]
        if len(cells) == 1:
            return Hypothesis(cells[0])
        if len(cells) == 2 and _is_log_prob(cells[1]):
            return Hypothesis(cells[0], float(cells[1]))
        row = dict(zip(self.columns, cells, strict=False))
        if len(cells) == 3 and (row["lemma"], row["tags"]) == (example.lemma, example.tags):
            return Hypothesis(row["form"])
        raise MorphError(
            f"line {number:,} from model.predict is not a form, a form and its log-probability, or that line of the "
            f"input with its form filled in\nasked: {example.lemma} {example.tags}\ngiven: {line.rstrip()[:200]!r}"
        )


def _checked(given: object, name: str, files: tuple[str, str]) -> list[str]:
    """The arguments as text, with the files that they name made absolute, so that a stored model runs anywhere."""
    example = f"[my_tool, --data, '{{{files[0]}}}']"
    if not (isinstance(given, list) and given and all(type(each) in (str, int, float) for each in given)):
        raise MorphError(
            f"model.{name} must be a list of arguments, as in {example}; quote placeholders, true and false"
        )
    arguments = [f"{option}{file}" if file else str(each) for each in given for option, file in [_file(str(each))]]
    used, known = set(_PLACEHOLDER.findall(" ".join(arguments))), (*files, *_ANYWHERE)
    if unknown := sorted(used - set(known)):
        raise MorphError(f"model.{name} has no placeholder {{{unknown[0]}}}; it has {', '.join(known)}")
    if files[0] not in used and not (name == "fit" and "folder" in used):
        raise MorphError(f"model.{name} never names the words; add {{{files[0]}}}, as in {example}")
    if not (_PLACEHOLDER.search(arguments[0]) or shutil.which(arguments[0])):
        raise MorphError(f"model.{name}: {arguments[0]} is no program that can be run, here or on the PATH")
    return arguments


def _file(argument: str) -> tuple[str, Path | None]:
    """Any `--option=`, and the existing file that follows it. A bare word such as `train` is never a file."""
    option, rest = _OPTION.findall(argument)[0]
    path = Path(rest).expanduser() if rest.startswith("~/") else Path(rest)
    # Unlike Path.is_file, isfile takes an argument that is too long to be a name.
    return option, path.absolute() if re.search(r"[./]", rest) and isfile(path) else None  # noqa: PTH113


def _by_content(argument: str) -> str:
    option, file = _file(argument)
    return f"{option}file {checksum(file)[:16]}" if file else argument


def _write(path: Path, examples: Sequence[Example], columns: Sequence[str]) -> None:
    rows = ("\t".join(getattr(example, column) for column in columns) + "\n" for example in examples)
    path.write_text("".join(rows), encoding="utf-8")


def _run(arguments: Sequence[str], values: Mapping[str, object], log: Path, output: Path | None = None) -> None:
    """What the program prints goes to `log`, unless its standard output is wanted in `output`."""
    filled = [_PLACEHOLDER.sub(lambda found: str(values[found[1]]), argument) for argument in arguments]
    with log.open("ab") as errors, (output or log).open("ab") as printed:
        status = subprocess.run(filled, stdin=subprocess.DEVNULL, stdout=printed, stderr=errors).returncode
    if status:
        how = f"was killed by signal {-status}" if status < 0 else f"ended with status {status}"
        raise MorphError(f"model.{log.stem} ({Path(filled[0]).name}) {how}{_end_of(log)}")


def _end_of(log: Path) -> str:
    with log.open("rb") as stream:
        stream.seek(max(0, log.stat().st_size - 200 * _LAST_LINES))
        lines = stream.read().decode(errors="replace").strip().splitlines()[-_LAST_LINES:]
    return "\n".join(["; its output ended:", *lines]) if lines else ""


def _is_log_prob(text: str) -> bool:
    try:
        return float(text) <= 0
    except ValueError:
        return False
