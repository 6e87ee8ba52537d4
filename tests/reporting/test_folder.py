import errno
import json

import pytest

from morph.common import storage
from morph.common.errors import MorphError
from morph.reporting.folder import replace_report

OLD = {"index.html": "old", "gains.tsv": "old", "groups.tsv": "old"}


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if not path.name.startswith(".morph-report")}


def test_a_report_replaces_the_old_one_and_leaves_other_files(tmp_path):
    replace_report(tmp_path, OLD)
    (tmp_path / "errors.tsv").write_text("mine")
    replace_report(tmp_path, {"index.html": "new", "groups.tsv": "new"})
    assert contents(tmp_path) == {"index.html": "new", "groups.tsv": "new", "errors.tsv": "mine"}


def test_a_users_file_in_a_reports_folder_is_not_overwritten(tmp_path):
    replace_report(tmp_path, OLD)
    (tmp_path / "errors.tsv").write_text("mine")
    with pytest.raises(MorphError, match=r"errors\.tsv would be overwritten"):
        replace_report(tmp_path, {"index.html": "new", "errors.tsv": "new"})
    assert contents(tmp_path) == OLD | {"errors.tsv": "mine"}


def test_a_full_disk_leaves_the_old_report_whole(tmp_path, monkeypatch):
    replace_report(tmp_path, OLD)
    write = storage.write

    def fill_up(path, content):
        if path.name == "groups.tsv":
            raise OSError(errno.ENOSPC, "No space left on device")
        write(path, content)

    monkeypatch.setattr(storage, "write", fill_up)
    with pytest.raises(OSError):
        replace_report(tmp_path, dict.fromkeys(OLD, "new"))
    assert contents(tmp_path) == OLD
    assert not [path for path in tmp_path.iterdir() if path.is_dir()]


def test_a_format_1_report_is_replaced(tmp_path):
    summary = json.dumps({"format": 1, "tables": {"gains": []}})
    for name, text in {".morph-report": "", "summary.json": summary, "gains.tsv": "old", "errors.tsv": "mine"}.items():
        (tmp_path / name).write_text(text)
    replace_report(tmp_path, {"index.html": "new"})
    assert contents(tmp_path) == {"index.html": "new", "errors.tsv": "mine"}
