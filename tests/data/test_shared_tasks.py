"""Official folders as they are published, and files that their scorers accept."""

import unicodedata

import pytest

from morph.common.errors import MorphError
from morph.data.dataset import load
from morph.data.examples import Example
from morph.data.settings import Data
from morph.data.submission import exact_matches, submission_text
from morph.data.unseen import UnseenFeatures
from tests.helpers import dataset, write_rows


def task(folder, files, **settings):
    for name, rows in files.items():
        write_rows(folder / name, rows)
    source = {"name": "sigmorphon", "loader": "morph.data.sources.sigmorphon", "stratify": ""}
    return load(Data(**source, path=str(folder / "xyz"), **settings))


def nouns(*numbers):
    return [(f"w{number}", f"w{number}s", "N;PL") for number in numbers]


def test_covered_files_beside_their_gold_ones(tmp_path):
    files = {"xyz.trn": nouns(1, 2), "xyz.dev": nouns(3), "xyz.tst": nouns(4)}
    corpus = task(tmp_path, files | {"xyz.covered.dev": [("w3", "N;PL")], "xyz.covered.tst": [("w4", "", "N;PL")]})
    assert [example.split for example in corpus.examples] == ["train", "train", "dev", "test"]
    assert [example.lemma for example in corpus.covered] == ["w4"] and not corpus.notes


def test_numbered_training_sizes(tmp_path):
    files = {"xyz_100.train": nouns(1), "xyz_1000.train": nouns(1, 2), "xyz.dev": nouns(3), "xyz.gold": nouns(4)}
    assert [len(task(tmp_path, files, size=size).examples) for size in (100, 1000)] == [3, 4]
    with pytest.raises(MorphError, match=r"choose data\.size= from 100, 1000"):
        task(tmp_path, files)
    with pytest.raises(MorphError, match=r"data\.size=10; the sizes are: 100, 1000"):
        task(tmp_path, files, size=10)


@pytest.mark.parametrize("order", [(0, 1, 2), (0, 2, 1)])
def test_a_submission_has_the_training_files_order_and_the_covered_files_words(tmp_path, order):
    def arranged(*rows):
        return [tuple(row[column] for column in order) for row in rows]

    covered = [('"a\u00a0b', "PL;N"), ("e\u0301", "N;PL")]
    corpus = task(tmp_path, {"xyz.train": arranged(*nouns(1, 2)), "xyz.test": covered})
    expected = arranged(('"a\u00a0b', '"a\u00a0bs', "PL;N"), ("e\u0301", "e\u0301s x", "N;PL"))
    assert submission_text(corpus, ['"a bs', "és\tx"]) == "".join("\t".join(row) + "\n" for row in expected)


@pytest.mark.parametrize(
    ("trained", "gold"),
    [
        ("a\u0308s", "o\u0301s"),
        ("äs", "ós"),
        (unicodedata.normalize("NFD", "가다"), unicodedata.normalize("NFD", "먹다")),
        ("\u0628\u0651\u064e", "\u062f\u0651\u064e"),
        ("has\u00a0gone", "had\u00a0run"),
    ],
    ids=["decomposed", "composed", "jamo", "shadda before its vowel", "no-break space"],
)
def test_a_right_form_is_submitted_as_the_task_spells_it(tmp_path, trained, gold):
    files = {"xyz.train": [("a", trained, "V;PST")], "xyz.gold": [("b", gold, "V;PST")], "xyz.test": [("b", "V;PST")]}
    corpus = task(tmp_path, files)
    test = corpus.examples[1:]
    assert submission_text(corpus, [test[0].form]) == f"b\t{gold}\tV;PST\n"
    assert exact_matches(corpus, test, [test[0].form]) == [(True, True)]


def test_a_gold_form_spelt_unlike_the_training_file_is_exact_only_in_nfc(tmp_path):
    corpus = task(tmp_path, {"xyz.train": [("a", "äs", "N;PL")], "xyz.gold": [("b", "a\u0308t", "N;PL")]})
    assert exact_matches(corpus, corpus.examples[1:], ["ät"]) == [(False, True)]


def test_each_unseen_feature_is_named_with_its_first_line():
    unseen = UnseenFeatures(["V;PST"])
    examples = [Example("go", tags=tags, place=f"f:{n}") for n, tags in enumerate(["PST;V", "V;FUT", "V;FUT;NEG"], 1)]
    assert list(unseen.watch(examples)) == examples
    assert unseen.notes() == ["features unseen in training: FUT (first at f:2), NEG (first at f:3)"]


def test_training_names_unseen_features_and_rows_with_no_form(tmp_path):
    test = [*nouns(*range(30, 38)), ("z", "zes", "N;DU"), ("a", "aes", "N;DU")]
    task(tmp_path, {"xyz.trn": [*nouns(1, 2), ("w0", "", "N;PL")], "xyz.dev": nouns(3), "xyz.tst": test})
    assert dataset("data=sigmorphon", f"data.path={tmp_path}/xyz").notes == [
        f"rows with no form, left out: 1, at w0 ({tmp_path}/xyz.trn:3)",
        f"features unseen in training: DU (first at {tmp_path}/xyz.tst:9)",
    ]
