"""The files and commands that a page of the manual shows."""

import re
import shlex

from tests.helpers import ROOT

OWN_LEARNER = (ROOT / "docs" / "own-learner.md").read_text()


def write_files(page, folder):
    """Each block that stands under its file's name."""
    for name, content in re.findall(r"^`(\S+)`\n\n```\w+\n(.*?)^```", page, re.MULTILINE | re.DOTALL):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)


def python_commands(page):
    """The arguments of each."""
    return [shlex.split(line)[1:] for line in page.splitlines() if line.startswith("python -m")]
