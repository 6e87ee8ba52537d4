import shutil

import numpy as np
import pandas as pd
import pytest

import morph
from morph import MorphError, runs
from morph.runs.folder import RunFolder
from tests.helpers import ROOT, dataset, made_up_study


@pytest.fixture(scope="module")
def diagnosis(made_study):
    return morph.diagnose(morph.load_study(made_study))


def rows(diagnosis, table, condition):
    return diagnosis.tables[table].query("condition == @condition")


def test_group_counts_sum_to_the_total(diagnosis):
    groups = (
        diagnosis.tables["groups"].query("not ablated").groupby("condition")[["items", "errors", "error_share"]].sum()
    )
    totals = diagnosis.tables["accuracy"].set_index("condition").loc[groups.index]
    assert groups["items"].tolist() == totals["items"].tolist() and groups.errors.tolist() == totals.errors.tolist()
    assert groups.error_share["pgt full"] == pytest.approx(1)


def test_an_ablated_group_is_shown_but_has_no_ratio(diagnosis):
    row = rows(diagnosis, "groups", "pgt minus_4_2").set_index("group").loc["4-2"]
    assert row.ablated and row.error_rate == 1 and np.isnan(row.disparity_ratio)


def test_a_gain_is_its_two_parts_by_the_designs_formula(diagnosis):
    full = diagnosis.study["pgt full"].predictions
    on_all, on_retained = (1 - part.groupby("seed").wrong.mean().mean() for part in (full, full[full.group != "4-2"]))
    (row,) = rows(diagnosis, "gains", "pgt minus_4_2").itertuples()
    assert (row.composition, row.training, row.gain) == pytest.approx(
        (on_retained - on_all, 1 - on_retained, 1 - on_all)
    )
    assert (row.fixed, row.broken, row.error_reduction) == (full[full.group != "4-2"].wrong.sum(), 0, 1)
    parts = rows(diagnosis, "effect_parts", "pgt minus_4_2").set_index("scope").fixed
    assert parts.to_dict() == {"look-alikes of the removed words": row.fixed, "the rest": 0}


def test_findings_say_what_the_numbers_do(diagnosis):
    text = "\n".join(diagnosis.findings)
    assert "In Japanese, pgt full gives a right form" in text and "retained" not in text
    assert "fails most clearly on group 4-2 (verbs in -eru" in text and "misses 100% of the group's training" in text
    (ablation,) = [found.text for found in diagnosis.statements if found.condition == "pgt minus_4_2"]
    (row,) = rows(diagnosis, "gains", "pgt minus_4_2").itertuples()
    assert f"removed from training, pgt minus_4_2 is {100 * row.training:.2f} points better than pgt full" in ablation
    assert ablation.index("on the same") < ablation.index("look-alikes") < ablation.index("overall accuracies")
    assert "lst full shows no detectable difference from pgt full" in text


def test_the_error_list_and_the_accuracy_table_agree(diagnosis):
    table = diagnosis.tables["accuracy"].set_index("condition")
    assert table.ablated_errors["pgt minus_4_2"] > 0
    assert diagnosis.tables["errors"].condition.value_counts().to_dict() == dict(table.errors + table.ablated_errors)


def test_the_papers_variant_divides_by_the_whole_data_set(diagnosis):
    ours, theirs = (
        rows(diagnosis, name, "pgt full").set_index("group").loc["4-2"] for name in ("groups", "papers_variant")
    )
    assert (ours.error_rate, theirs["items"], theirs.error_rate) == (1, 58, ours.errors / 58)


def test_composition_inventory_and_consistency(diagnosis):
    sizes = diagnosis.tables["composition"].set_index("group")
    assert sizes.lookalikes["4-1"] + sizes.lookalikes["4-2"] == sizes["items"]["2"]
    inventory = rows(diagnosis, "inventory", "pgt full")
    assert len(inventory) == 58 and set(inventory.tested) == {0, 1} and inventory.errors.equals(inventory.tested)
    assert diagnosis.tables["consistency"].overlap.tolist() == [1]


def test_neighbours_are_the_trained_words_with_the_longest_shared_ending(diagnosis):
    trained = [example.lemma for example in dataset("ablation=minus_4_2").part("train")]
    for error in rows(diagnosis, "errors", "pgt minus_4_2").query("seed == 0").itertuples():
        endings = (error.lemma[start:] for start in range(len(error.lemma)))
        assert error.shared_ending == next(e for e in endings if any(lemma.endswith(e) for lemma in trained))
        assert "× " in error.neighbours


def test_regrouping_needs_no_retraining(diagnosis):
    regrouped = morph.diagnose(diagnosis.study.regroup(lambda example: example.lemma[-1]))
    assert set(rows(regrouped, "groups", "pgt full").query("errors > 0").group) == {"る"}
    assert regrouped.tables["accuracy"].equals(diagnosis.tables["accuracy"])


def test_what_differs_is_never_pooled_and_only_one_difference_is_contrasted(tmp_path, verbs):
    study = morph.load_study(
        made_up_study(
            tmp_path,
            f"data.path={verbs}",
            "seed=0,1",
            "recipe.steps=10,20",
            "script=hiragana,romaji",
            "split=folds,random",
        )
    )
    assert [condition.seeds for condition in study.conditions] == [[0, 1]] * 8
    contrasts = morph.diagnose(study).tables["contrasts"]
    assert len(contrasts) == 8
    assert all(len(study[row.baseline].differences(study[row.condition])) == 1 for row in contrasts.itertuples())
    with pytest.raises(MorphError, match="differ in recipe, script, split"):
        morph.contrast(study.conditions[0], study.conditions[-1])


def test_controls_any_two_conditions_and_the_placebo(tmp_path, verbs):
    made_up_study(tmp_path, f"data.path={verbs}", "seed=0,1", "replicate=1")
    folder = made_up_study(
        tmp_path, f"data.path={verbs}", "seed=0,1", "ablation=full,dose,minus_4_1,minus_4_2,regular_only"
    )
    diagnosis = morph.diagnose(morph.load_study(folder), contrast=[("minus_4_1", "minus_4_2")])
    gains, full = (
        diagnosis.tables["gains"].set_index(["baseline", "condition"]),
        diagnosis.study["pgt full"].predictions,
    )
    control = gains.loc["pgt full", "pgt dose"]
    assert (control.on, control.composition, control["items"]) == ("group 4-2", 0, (full.group == "4-2").sum())
    assert gains.loc["pgt regular_only", "pgt minus_4_2"]["items"] == full.group.isin(["1", "2"]).sum()
    assert gains.loc["pgt minus_4_1", "pgt minus_4_2"]["items"] == (~full.group.isin(["4-1", "4-2"])).sum()
    assert "placebo" in " ".join(diagnosis.findings)


def test_an_ablation_can_be_named_without_its_options(tmp_path, verbs):
    made_up_study(tmp_path, f"data.path={verbs}", "seed=0,1", "ablation=minus_4_2")
    folder = made_up_study(tmp_path, f"data.path={verbs}", "seed=0,1", "ablation=slice", "ablation.ending=ku,gu")
    study = morph.load_study(folder)
    gains = morph.diagnose(study, contrast=[("minus_4_2", "slice")]).tables["gains"]
    assert gains.condition.tolist() == ["pgt slice(ending=gu)", "pgt slice(ending=ku)"]
    with pytest.raises(MorphError, match="cannot contrast 'minus_4_2' with 'minus'"):
        morph.diagnose(study, contrast=[("minus_4_2", "minus")])


def test_a_control_on_a_tiny_group_has_too_few_items(tmp_path, verbs):
    folder = made_up_study(tmp_path, f"data.path={verbs}", "seed=0,1")
    made_up_study(tmp_path, f"data.path={verbs}", "seed=0,1", "ablation=dose", "ablation.target=4-3")
    assert "too few words" in morph.diagnose(morph.load_study(folder)).findings[-1]


def test_missing_runs_are_named_and_damaged_ones_left_out(made_study, tmp_path):
    study = shutil.copytree(made_study, tmp_path / "copy")
    (failed,) = study.glob("pgt-minus_4_2-seed4-*")
    (failed / runs.METRICS).unlink()
    RunFolder(failed).set_status(cause="out of memory")
    diagnosis = morph.diagnose(morph.load_study(study))
    assert diagnosis.gaps[0] == f"{failed.name} failed: out of memory"
    assert "pgt minus_4_2 against pgt full leaves out seeds that only one has: 4" in diagnosis.gaps
    assert rows(diagnosis, "gains", "pgt minus_4_2").seeds.tolist() == [4]
    (path,) = study.glob(f"pgt-full-seed0-*/{runs.PREDICTIONS}")
    path.write_text("".join(path.read_text().splitlines(keepends=True)[:-1]))
    assert f"{path.parent.name} is left out: predictions.tsv" in morph.load_study(study).gaps[0]


def test_stored_text_and_missing_probabilities_come_back(tmp_path, verbs):
    folder = made_up_study(tmp_path, f"data.path={verbs}", answer=lambda example, job, random: '"a\tb\nc')
    (run,) = (RunFolder(path.parent) for path in folder.glob(f"*/{runs.CONFIG}"))
    without = (run.path / runs.PREDICTIONS).read_text().replace("-0.1", "")
    run.finish({runs.PREDICTIONS: without}, run.facts())
    predictions = morph.load_study(folder).conditions[0].predictions
    assert set(predictions.prediction) == {'"a\tb\nc'} and predictions.log_prob.isna().all()


@pytest.mark.parametrize("name", [runs.CONFIG, runs.ITEMS, runs.PREDICTIONS, runs.METRICS])
def test_a_cut_file_of_format_1_is_blamed_and_the_other_runs_open(tmp_path, name):
    study = shutil.copytree(ROOT / "tests/fixtures/format1", tmp_path / "copy")
    (path,) = study.glob(f"pgt-minus_4_2-seed0-*/{name}")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 5])
    loaded = morph.load_study(study)
    assert loaded.gaps == [f"{path.parent.name} is left out: {name} is damaged"]
    assert sum(len(condition.seeds) for condition in loaded.conditions) == 6


def test_nothing_is_claimed_of_a_fit_that_was_not_measured(tmp_path, verbs):
    folder = made_up_study(tmp_path, f"data.path={verbs}")
    (run,) = (RunFolder(path.parent) for path in folder.glob(f"*/{runs.CONFIG}"))
    items = pd.read_csv(run.path / runs.ITEMS, sep="\t", dtype=str).assign(fitted="")
    run.finish({runs.ITEMS: items.to_csv(sep="\t", index=False)}, run.facts())
    assert "training_error_rate" not in morph.diagnose(morph.load_study(folder)).tables["groups"]
