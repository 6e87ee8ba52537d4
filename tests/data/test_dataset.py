from collections import Counter

import pytest

from morph.common.errors import MorphError
from morph.data import splits
from morph.data.examples import with_items
from morph.data.lookalikes import Lookalikes
from morph.languages.japanese.verb_types import label
from tests.helpers import FEW_VERBS, VERBS, dataset, plan, write_rows


def items(data, split):
    return {example.item for example in data.part(split)}


def counts(data):
    return Counter(example.group for example in data.part("train"))


def test_ten_seeds_test_every_verb_once_and_spread_the_rare_type():
    tested = Counter()
    for seed in range(10):
        dealt = splits.folds(with_items(VERBS), seed, label)
        test = [example for example in dealt if example.split == "test"]
        tested.update(example.item for example in test)
        assert 5 <= sum(label(example) == "4-2" for example in test) <= 7
        assert len({(e.spelling, e.split) for e in dealt}) == len({e.spelling for e in dealt})
    assert len(tested) == tested.total() == len(VERBS)


@pytest.mark.parametrize("split", [splits.folds, splits.random])
def test_splits_ignore_row_order_and_differ_by_seed(split):
    assert split(FEW_VERBS, 3, label) == split(FEW_VERBS[::-1], 3, label)[::-1] != split(FEW_VERBS, 13, label)


@pytest.mark.parametrize("override", ["groups=pattern", "script=romaji", "script=kanji", "ablation=regular_only"])
def test_nothing_but_the_seed_moves_an_item(verbs, override):
    assert items(dataset(f"data.path={verbs}", override), "test") == items(dataset(f"data.path={verbs}"), "test")


@pytest.mark.parametrize(
    ("ablation", "left"),
    [
        ("full", "1 2 4-1 4-2 4-3"),
        ("regular_only", "1 2"),
        ("minus_4_1", "1 2 4-2 4-3"),
        ("minus_4_2", "1 2 4-1 4-3"),
        ("minus_4_3", "1 2 4-1 4-2"),
        ("minus_4_1_4_2", "1 2 4-3"),
        ("minus_4_1_4_3", "1 2 4-2"),
        ("minus_4_2_4_3", "1 2 4-1"),
    ],
)
def test_an_ablation_thins_train_and_dev_and_marks_the_test_set(verbs, ablation, left):
    data = dataset(f"data.path={verbs}", f"ablation={ablation}")
    assert set(counts(data)) == set(left.split()) >= {example.group for example in data.part("dev")}
    assert all((example.item in data.ablated) == (example.group not in left.split()) for example in data.part("test"))


def test_controls_remove_what_they_say_and_mark_nothing():
    def lookalikes(data, group):
        train = data.part("train")
        return len(Lookalikes(train).of(example for example in train if example.group == group))

    def ratio(data, group):
        return counts(data)[group] / lookalikes(data, group)

    full = dataset()
    names = ["drop_regular", "drop_lookalikes", "match_count", "match_ratio", "thin_lookalikes"]
    regular, similar, count, thinned, spared = controls = [dataset(f"ablation={name}") for name in names]
    size = counts(full)["4-2"]
    assert set(counts(full) - counts(regular)) == {"1", "2"} and (counts(full) - counts(regular)).total() == size
    assert lookalikes(full, "4-2") - lookalikes(similar, "4-2") == size and counts(full) - counts(similar) == {
        "2": size
    }
    assert counts(count)["4-1"] == size
    assert ratio(thinned, "4-1") == pytest.approx(ratio(full, "4-2"), rel=0.1)
    assert ratio(spared, "4-2") == pytest.approx(ratio(full, "4-1"), rel=0.1)
    assert all(not control.ablated and items(control, "test") == items(full, "test") for control in controls)


def test_doses_nest(verbs):
    low, high = (dataset(f"data.path={verbs}", "ablation=dose", f"ablation.fraction={dose}") for dose in (0.25, 0.5))
    assert items(low, "train") < items(high, "train")
    assert counts(high)["4-2"] == round(counts(dataset(f"data.path={verbs}"))["4-2"] / 2)


def test_a_slice_or_a_pattern_can_be_ablated(verbs):
    sliced = dataset(f"data.path={verbs}", "ablation=slice", "ablation.ending=eru", "ablation.change='-る>-った'")
    assert sliced.ablated == dataset(f"data.path={verbs}", "ablation=minus_4_2").ablated
    pattern = dataset(f"data.path={verbs}", "groups=pattern", "ablation=minus", "ablation.remove=['-く>-った']")
    assert {example.form[-3:] for example in pattern.examples if example.item in pattern.ablated} == {"いった"}


def test_japanese_data_reports_what_it_leaves_out(tmp_path):
    rows = [(verb.lemma, verb.form, "_") for verb in FEW_VERBS]
    extra = [
        ("する", "した", "_"),
        ("きる", "きた", "_"),
        ("きる", "きった", "_"),
        ("したむく", "したみいた", "_"),
        rows[0],
    ]
    data = dataset(f"data.path={write_rows(tmp_path / 'verbs.tsv', rows + extra)}")
    assert len(data.examples) == len(rows) + 1
    assert [note.split(", at")[0] for note in data.notes] == [
        "rows left out because their lemma has two past forms: 2",
        "Type 3 verbs left out: 1",
        "unclassified verbs, kept: 1",
        "duplicate rows, merged: 1",
    ]


def paradigms(start, stop):
    return [
        (f"w{n}", f"w{n}{suffix}", tags) for n in range(start, stop) for suffix, tags in (("s", "N;PL"), ("", "N;SG"))
    ]


@pytest.mark.parametrize(
    "names",
    [
        ("eng.trn", "eng.dev", "eng.tst", "eng.covered.tst"),
        ("eng-train-high", "eng-dev", "eng-uncovered-test", "eng-covered-test"),
        ("eng_large.train", "eng.dev", "eng.gold", "eng.test"),
        ("eng-task1-train", "eng-task1-dev", "eng-task1-test", "eng-task1-test-covered"),
    ],
)
def test_each_years_files_are_found(tmp_path, names):
    parts = [paradigms(0, 20), paradigms(20, 25), paradigms(19, 20), [("w19", "N;PL"), ("w19", "N;SG")]]
    for name, rows in zip(names, parts, strict=True):
        write_rows(tmp_path / name, rows)
    write_rows(tmp_path / "english.trn", [("other", "language")])
    data = dataset("data=sigmorphon", f"data.path={tmp_path}/eng")
    assert [len(data.part(split)) for split in ("train", "dev", "test")] == [40, 10, 2]
    assert [note.split(", at")[0] for note in data.notes] == ["lemmas that cross the given splits: 1"]


def test_with_a_covered_test_file_the_tested_dev_set_does_not_pick_checkpoints(tmp_path):
    write_rows(tmp_path / "eng.trn", paradigms(0, 20))
    write_rows(tmp_path / "eng.dev", paradigms(20, 25))
    write_rows(tmp_path / "eng.covered.tst", [("w30", "N;PL")])
    data = dataset("data=sigmorphon", f"data.path={tmp_path}/eng")
    assert {example.lemma for example in data.part("test")} == {f"w{n}" for n in range(20, 25)}
    assert len(data.part("dev")) == 4 and not items(data, "dev") & items(data, "test")


def test_no_lemma_crosses_folds(tmp_path):
    data = dataset("data=table", f"data.path={write_rows(tmp_path / 'nouns.tsv', paradigms(0, 40))}")
    assert len({(example.lemma, example.split) for example in data.examples}) == 40


def test_what_the_data_lacks_is_an_error(tmp_path):
    rows = [("lemma", "form", "group"), *((verb.lemma, verb.form, "x" * (n != 3)) for n, verb in enumerate(FEW_VERBS))]
    path = write_rows(tmp_path / "verbs.tsv", rows)
    for overrides, message in [
        (["groups=column"], r"verbs.tsv:5: .* has no group label"),
        (["script=kanji"], "needs a spelling"),
        (["groups=tags", "ablation=minus_4_2"], "names the group '4-2', which the data lacks"),
        (["split=given"], "belongs to no split"),
    ]:
        with pytest.raises(MorphError, match=message):
            plan(f"data.path={path}", *overrides)


@pytest.mark.parametrize("separator", ",. ")
def test_no_slice_is_cut_by_numbers_that_can_be_read_two_ways(tmp_path, separator):
    rows = [(f"w{n}", f"w{n}s", f"{50 * n:,}".replace(",", separator)) for n in range(30)]
    path = write_rows(tmp_path / "nouns.tsv", [("lemma", "form", "frequency"), *rows])
    with pytest.raises(MorphError, match=f"w20 has the frequency 1{separator}000"):
        plan("data=table", f"data.path={path}", "ablation=slice", "ablation.column='frequency>800'")
