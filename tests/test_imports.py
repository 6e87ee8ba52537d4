"""Imports run one way."""

import ast

import pytest

from tests.helpers import ROOT

PACKAGES = ["common", "data", "languages", "runs", "analysis", "reporting", "networks", "training", "learners", "sweep"]
FIRST_USER = {"torch": "networks", "pytorch_lightning": "training", "hydra": "learners", "omegaconf": "learners"}


def imported(path):
    for node in ast.walk(ast.parse(path.read_text())):
        if isinstance(node, ast.Import):
            yield from (alias.name.split(".") for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("package", PACKAGES)
def test_a_package_imports_only_what_comes_before_it(package):
    allowed = PACKAGES[: PACKAGES.index(package) + 1]
    for path in (ROOT / "morph" / package).rglob("*.py"):
        for top, *rest in imported(path):
            needed = rest[0] if top == "morph" else FIRST_USER.get(top, package)
            assert needed in allowed, f"{path} imports {top}.{'.'.join(rest)}"
            if package in {"analysis", "reporting"}:
                assert rest[:2] != ["languages", "japanese"], f"{path} names a language"
