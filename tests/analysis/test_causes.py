import shlex
from dataclasses import replace

import pytest

import morph
from morph.analysis.causes import explain
from morph.analysis.explain_command import explain_command
from morph.data.ablation import slice_of
from morph.data.slices import Slice
from tests.helpers import made_up_study, plan, write_rows

UMLAUT = "ablation.change='-a->-ä-'"
CROSS = ["ablation=cross", "ablation.fewer=others,target,lookalikes,both", UMLAUT, "seed=range(3)"]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    """The overrides for 80 nouns with umlaut, 80 look-alikes and 240 unrelated ones, in a file with an awkward name."""
    stems = [first + second for first in "BDFGHKLMNP" for second in "bdfgklmn"]
    rows = [(f"{stem}all", f"{stem}älle", "N;PL") for stem in stems]
    rows += [(f"{stem}ell", f"{stem}elle", "N;PL") for stem in stems]
    rows += [(stem + ending, f"{stem}{ending}n", "N;PL") for stem in stems for ending in ("ose", "ise", "use")]
    path = write_rows(tmp_path_factory.mktemp("data") / "my $nouns, ä.tsv", rows)
    return ["data=table", f"data.path='{path}'", "model=rules"]


@pytest.fixture(scope="module")
def crossed(data, tmp_path_factory):
    return morph.load_study(made_up_study(tmp_path_factory.mktemp("runs"), *data, *CROSS, answer=lambda e, *_: e.form))


def failing_in(study, cells):
    """The same study, had the model missed every umlaut in these cells of the cross."""

    def rewritten(condition):
        answers = condition.outputs.prediction.str.replace("ä", "a")
        return replace(condition, outputs=condition.outputs.assign(prediction=answers))

    return replace(study, conditions=[rewritten(c) if c.ablation["fewer"] in cells else c for c in study.conditions])


@pytest.mark.parametrize(
    ("cells", "verdict"),
    [
        (["target", "both"], "count of training words matters; no effect of its ratio"),
        (["others", "target", "both"], "ratio to its look-alikes matters; no effect of its own count"),
        ([], "cannot tell, as neither has a detectable effect"),
    ],
)
def test_the_finding_says_which_of_count_and_ratio_matters(crossed, cells, verdict):
    tables, (finding,) = explain(failing_in(crossed, cells))
    assert verdict in finding.text and "a becomes ä" in finding.text
    assert tables["causes"][["trained_before", "trained_after"]].to_numpy().tolist() == [[64, 16], [64, 16]]


def test_an_incomplete_cross_says_what_it_lacks(crossed):
    study = replace(crossed, conditions=[c for c in crossed.conditions if c.ablation["fewer"] == "both"])
    assert explain(study)[1][0].text.endswith("ablation.fewer=others,target,lookalikes.")


def test_the_printed_command_plans_the_explanation_in_the_same_study(data, tmp_path):
    (condition,) = morph.load_study(made_up_study(tmp_path, *data, answer=lambda e, *_: e.form)).conditions
    chosen = Slice(ending="ll", contains="-a-", change="-a->-ä- 0>-e", tags="N;PL", feature=("N", "PL"))
    command = shlex.split(explain_command(condition, chosen))
    assert command[:5] == ["python", "-m", "morph.train", "-m", "experiment=explain"]
    full, *others = plan(*command[4:], "seed=0").jobs
    assert full.folder.path == condition.folders[0]
    assert [job.settings.ablation.name for job in others] == ["slice", "dose", "dose", *["cross"] * 4]
    assert {slice_of(job.settings.ablation.model_dump()) for job in others} == {chosen}
