import random

import pytest

import morph
from morph.sweep.worker import attempt
from tests.helpers import plan, write_rows

pytestmark = pytest.mark.slow


def test_the_default_fits_a_rare_class_that_no_rule_predicts(tmp_path):
    draw = random.Random(7)
    syllables = [consonant + vowel for consonant in "ptkbdgmnslr" for vowel in "aeiou"]
    nouns = sorted({"".join(draw.choices(syllables, k=draw.randint(2, 4))) + draw.choice("ptkn") for _ in range(3000)})
    path = write_rows(
        tmp_path / "nouns.tsv", [(noun, noun + ("en" if draw.random() < 0.01 else "s")) for noun in nouns]
    )
    (job,) = plan("data=table", f"data.path={path}", f"output={tmp_path}", "study=s", "logger=none").jobs
    attempt(job)
    groups = morph.diagnose(morph.load_study(job.folder.path)).tables["groups"]
    assert len(groups) > 1 and groups.training_error_rate.max() <= 0.05
