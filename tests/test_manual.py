"""The manual's links lead somewhere, and its reference and glossary agree with the code."""

import re

import pytest

import morph
from morph.reporting.glossary import _TERMS
from tests.helpers import ROOT

DOCS = ROOT / "docs"


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def resolves(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", [*sorted(ROOT.glob("*.md")), *sorted(DOCS.glob("*.md"))], ids=lambda page: page.name)
def test_every_relative_link_and_anchor_resolves(page):
    links = [link for link in re.findall(r"\]\(([^)\s]+)\)", prose(page)) if "://" not in link]
    assert [link for link in links if not resolves(link, page)] == []


def test_the_reference_has_every_public_name():
    reference = (DOCS / "python.md").read_text()
    assert [name for name in morph.__all__ if not re.search(rf"`(morph\.)?{name}\b", reference)] == []


def test_the_glossary_has_the_reports_own_words():
    glossary = (DOCS / "glossary.md").read_text()
    assert [term for term, _, meaning in _TERMS if f"| {term} | {meaning} |" not in glossary] == []
