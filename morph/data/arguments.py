"""The command-line options that `predict`, `score` and `audit` share for reading a file."""

import argparse

from morph.data.options import ReadOptions


def _mapping(text: str) -> dict[str, int | str]:
    pairs = [pair.partition("=") for pair in text.split(",")]
    if not all(role and column for role, _, column in pairs):
        raise argparse.ArgumentTypeError("write it as lemma=1,form=2 or lemma=NAME,form=NAME")
    return {role.strip(): int(column) if column.isdecimal() else column for role, _, column in pairs}


def add_read_arguments(parser: argparse.ArgumentParser, file: str, prefix: str = "") -> None:
    parser.add_argument(f"--{prefix}columns", type=_mapping, default={}, help=f"for {file}: lemma=1,form=2, or names")
    parser.add_argument(f"--{prefix}encoding", help=f"of {file}; by default UTF-8, UTF-16 or Shift_JIS, as it is")
    parser.add_argument(f"--{prefix}sheet", help=f"of {file}, if it is a workbook with several")


def read_options(arguments: argparse.Namespace, prefix: str = "") -> ReadOptions:
    """What was given for the options that `add_read_arguments` added with this prefix."""
    given = {name: getattr(arguments, prefix.replace("-", "_") + name) for name in ("encoding", "sheet", "columns")}
    return ReadOptions(**given, prefix=f"--{prefix}")
