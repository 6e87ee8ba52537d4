import json
import os
import shutil
import subprocess
import sys

import pytest
import torch

import morph
from morph import Example, Inflector, MorphError, runs
from morph.learners.affixes import rows_of
from morph.learners.cued_rules import CuedRules
from morph.learners.rules import RuleModel
from morph.learners.stored import load_model, save_model
from morph.learners.vote import VotingModel
from morph.networks.calibration import Calibration
from morph.networks.model import NetworkModel
from morph.networks.vocabulary import Vocabulary
from tests.helpers import ROOT

CPU = torch.device("cpu")
EXAMPLES = [Example("ab", "abc", "V;PST"), Example("b", "ba"), Example("cb", "cc")]
FORMAT_1 = ROOT / "tests" / "fixtures" / "format1"
RELEASED = json.loads(FORMAT_1.with_suffix(".json").read_text())


@pytest.mark.parametrize("copies", [True, False])
def test_every_kind_of_model_is_restored(copies, tmp_path):
    shape = {"copies": copies, "layers": 1, "width": 8, "feedforward": 8, "heads": 2}
    network, rows = NetworkModel(Vocabulary.of(EXAMPLES), shape, 1, Calibration(0.7, 0.1, 2)), rows_of(EXAMPLES)
    rules = CuedRules([*rows, ("db", "dba", "_")], {"|||b|c": {"any": 2.0}})
    votes = [VotingModel(network, rules, 0.5, only_reranks) for only_reranks in (False, True)]
    for saved in (network, RuleModel(rows, Calibration(2.0)), *votes):
        save_model(tmp_path / "model.pt", saved, ["N"])
        loaded, bundles = load_model(tmp_path / "model.pt", CPU)
        assert (loaded.predict(EXAMPLES, 2), bundles) == (saved.predict(EXAMPLES, 2), ["N"])


def test_a_file_runs_no_code_without_trust(tmp_path):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "sprung"),)

    torch.save({"format": 1, "model": Trap()}, tmp_path / "bare.pt")
    save_model(tmp_path / "own.pt", VotingModel(Trap(), CuedRules([], {}), 0.5), [])
    for name, message in (("bare.pt", "more than weights"), ("own.pt", "pass --trust")):
        with pytest.raises(MorphError, match=message):
            load_model(tmp_path / name, CPU)
    assert not (tmp_path / "sprung").exists()
    load_model(tmp_path / "own.pt", CPU, trust=True)
    assert (tmp_path / "sprung").exists()


def test_a_newer_format_is_refused(tmp_path):
    torch.save({"format": 99}, tmp_path / "model.pt")
    with pytest.raises(MorphError, match="upgrade morph"):
        load_model(tmp_path / "model.pt", CPU)


@pytest.mark.parametrize("name", RELEASED["runs"])
def test_a_format_1_model_predicts_as_it_did(name):
    then = RELEASED["runs"][name]
    inflector = Inflector(FORMAT_1 / name)
    for now, before in zip(inflector.rank(then["lemmas"], then["tags"], beam=2), then["ranked"], strict=True):
        assert now[0].form == before[0][0]
        if not name.startswith("rules"):  # They gave one form all the probability.
            assert [list(hypothesis) for hypothesis in now] == [[f, pytest.approx(p, abs=1e-3)] for f, p in before]
    stored = morph.load_study(FORMAT_1 / name).conditions[0].predictions
    assert inflector.inflect(stored.lemma, stored.tags) == stored.prediction.tolist()


@pytest.mark.parametrize("study", ["format2", "format2-cues"])
def test_a_format_2_study_opens_whole_and_predicts_as_it_did(study):
    folder = FORMAT_1.with_name(study)
    released = json.loads(folder.with_suffix(".json").read_text())
    diagnosis = morph.diagnose(morph.load_study(folder))
    assert sorted(diagnosis.tables["accuracy"].accuracy) == pytest.approx(released["accuracy"], abs=1e-6)
    for name, then in released["runs"].items():
        now = Inflector(folder / name).rank(then["lemmas"], then["tags"], beam=2)
        assert now == [[(form, pytest.approx(p, abs=1e-3)) for form, p in ranked] for ranked in then["ranked"]]


def test_a_format_1_study_opens_whole():
    diagnosis = morph.diagnose(morph.load_study(FORMAT_1))
    assert sorted(diagnosis.tables["accuracy"].accuracy) == pytest.approx(RELEASED["accuracy"], abs=1e-6)
    assert len(diagnosis.tables["seeds"]) == len(RELEASED["runs"]) and not diagnosis.study.gaps
    assert diagnosis.tables["gains"].seeds.tolist() == [2]


def test_a_model_with_a_zeroed_block_is_refused(tmp_path):
    run = shutil.copytree(next(FORMAT_1.glob("lst-*")), tmp_path / "run")
    content = bytearray((run / runs.MODEL).read_bytes())
    content[12_000:12_512] = bytes(512)
    (run / runs.MODEL).write_bytes(content)
    with pytest.raises(MorphError, match="damaged"):
        Inflector(run)


def test_opening_a_model_does_not_wait_for_scipy():
    code = "import sys, morph.learners.stored; print('scipy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"
