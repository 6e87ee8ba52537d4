import math
import sys

import pandas as pd
import pytest

from morph import Inflector, diagnose, load_study, wug
from tests.comparisons import write_nouns, write_speakers
from tests.helpers import morph


def test_models_of_two_sizes_are_compared_with_speakers_and_later_reports_keep_it(tmp_path, monkeypatch, capsys):
    write_nouns(tmp_path, sizes=(5, 60))
    data = ["data=sigmorphon", f"data.path={tmp_path}/deu", "data.size=5,60", "model=rules"]
    morph("train", "-m", *data, f"output={tmp_path}", "study=s", "wandb.mode=disabled", "hydra/launcher=basic")
    study, speakers = tmp_path / "s", write_speakers(tmp_path / "speakers.tsv")
    monkeypatch.setattr(sys, "argv", ["wug", str(study), str(speakers)])
    wug.main()

    assert "each group's share" in capsys.readouterr().out
    for name in ("wug_shares.png", "wug_items.png", "learning_curves.png", "wug_correlations.tsv"):
        assert (study / "report" / name).exists()
    assert pd.read_csv(study / "report" / "wug_shares.tsv", sep="\t").people_share.tolist() == [0.5] * 4
    reopened = load_study(study)
    items = diagnose(reopened).tables["wug_items"]
    for condition in reopened.conditions:
        own = items[items.condition == condition.name]
        log_probs = Inflector(condition.folders[0]).score(own.lemma, own.form, own.tags)
        assert own.probability.tolist() == pytest.approx([math.exp(value) for value in log_probs])
        assert own.probability.max() > 0.5
