"""Stored files: text survives, and damage is found."""

import csv
import io
import shutil

import pytest
from hydra.core.override_parser.overrides_parser import OverridesParser
from hypothesis import given
from hypothesis import strategies as st
from omegaconf import OmegaConf

from morph import MorphError, runs
from morph.common.quoting import override
from morph.common.storage import tsv_lines
from morph.runs.folder import RunFolder
from tests.helpers import ROOT

FILES = [runs.CONFIG, runs.ITEMS, runs.PREDICTIONS, runs.MODEL, runs.METRICS]


@given(st.lists(st.lists(st.text('a"\t\n\r '), min_size=2, max_size=2)))
def test_any_cell_survives_a_tsv(rows):
    assert list(csv.reader(io.StringIO(tsv_lines(rows), newline=""), delimiter="\t")) == rows


@given(st.lists(st.sampled_from(["\\", "'", '"', "${", "}", "a", ",", "語", " "])).map("".join))
def test_hydra_reads_an_override_as_the_text_it_was_made_from(text):
    (parsed,) = OverridesParser.create().parse_overrides([override("key", text)])
    assert OmegaConf.create({"key": parsed.value()}).key == text


@pytest.fixture(params=[1, 2], ids=["format 1", "format 2"])
def folder(request, tmp_path):
    folder = RunFolder(shutil.copytree(ROOT / "tests/fixtures/format1/pgt-full-seed0-83e1feb810", tmp_path / "run"))
    if request.param == 2:
        folder.finish({}, folder.facts() | {"format": 2, "undefined": float("nan")})
    assert folder.damage(with_model=True) is None
    return folder


def cut(content):
    return content[: len(content) // 3]


def zeroed(content):
    middle = len(content) // 2
    return content[:middle] + bytes(64) + content[middle + 64 :]


def cut_at_a_line(content):
    return cut(content).rpartition(b"\n")[0] + b"\n"


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("harm", [cut, zeroed, cut_at_a_line])
def test_the_damaged_file_is_the_one_named(folder, name, harm):
    (folder.path / name).write_bytes(harm((folder.path / name).read_bytes()))
    assert folder.damage(with_model=True) == f"{name} is damaged"
    with pytest.raises(MorphError, match=f"{name} is damaged"):
        folder.verify(name)


def test_only_the_model_may_be_deleted(folder):
    (folder.path / runs.MODEL).unlink()
    assert folder.damage(with_model=True) is None
    (folder.path / runs.PREDICTIONS).unlink()
    assert folder.damage() == "predictions.tsv is missing"
