import math

import pytest

import morph
from morph.sweep.worker import attempt
from morph.training.recipe import sized
from tests.helpers import FEW_VERBS, VERBS, plan


def test_the_papers_recipe():
    recipe = sized(plan("recipe=paper").jobs[0].settings.recipe, VERBS)
    assert recipe[:8] == (4, 256, 1024, 4, 0.3, 400, 20_000, 1e-3)
    assert recipe[8:] == ("adamw", 0.98, 0, 4000, "inverse_sqrt", 0.1, 1, 0, 50, "dev")
    assert [recipe.rate_share(step - 1) for step in (400, 4000, 16_000)] == pytest.approx([0.1, 1, 0.5])


def test_the_compact_recipe_grows_with_the_data():
    recipe = plan().jobs[0].settings.recipe
    small, large = sized(recipe, FEW_VERBS), sized(recipe, VERBS)
    assert small.steps < large.steps
    paradigm = sized(recipe, [verb._replace(tags=verb.lemma[-1]) for verb in VERBS])
    assert small.width < paradigm.width and small.weight_decay < paradigm.weight_decay


def test_a_users_weight_decay_beats_that_of_the_size():
    recipe = plan("recipe.weight_decay=0").jobs[0].settings.recipe
    assert sized(recipe, [verb._replace(tags=verb.lemma[-1]) for verb in VERBS]).weight_decay == 0


def test_the_default_run_learns(tmp_path):
    """It fits every class, inflects new verbs, keeps long ones whole, and knows its chances."""
    (job,) = plan(f"output={tmp_path}", "study=s", "wandb.mode=disabled").jobs
    attempt(job)
    tables = morph.diagnose(morph.load_study(job.folder.path)).tables
    assert tables["accuracy"].accuracy[0] > 0.96
    assert tables["groups"].training_error_rate.max() <= 0.05

    inflector = morph.Inflector(job.folder.path)
    stems = [(verb.lemma[:-1] + other.lemma[:-1])[:9] for verb, other in zip(VERBS[::30], VERBS[::-30], strict=True)]
    stems = [stem for stem in stems if len(stem) >= 8]
    forms = inflector.inflect([stem + "す" for stem in stems])
    # These are longer than almost any training verb. Seeds, and other CPUs' rounding, give from 88% to 100%.
    assert sum(form == stem + "した" for stem, form in zip(stems, forms, strict=True)) >= 0.8 * len(stems) > 20

    for ranked in inflector.rank(["ねがえる", "ぐぐる", "たたみかける"], beam=100):
        assert 0.95 < sum(math.exp(log_prob) for _, log_prob in ranked) < 1.001
    assert job.folder.facts()["calibration"]["expected_calibration_error"] < 0.03
