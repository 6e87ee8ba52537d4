import shutil

import pytest

from morph import MorphError
from morph.data import ablation, patterns, splits
from morph.data.dataset import load, prepare
from morph.sweep.command import Command
from morph.sweep.identity import check_unchanged
from morph.sweep.overrides import CONF
from tests.helpers import OWN, morph, plan, write_rows


def name(*overrides):
    return plan(*overrides).jobs[0].folder.path.name


# None is for a choice that needs other data, a program, a server or a download, which its own tests give it.
NEEDS = {
    "ablation=minus": ["ablation.remove=[1]"],
    "ablation=slice": ["ablation.ending=ku"],
    "experiment=explain": ["ablation.ending=ku"],
    **dict.fromkeys(["split=given", "groups=column", "data=sigmorphon", "data=table"]),
    **dict.fromkeys(["model=command", "model=pretrained", "model=prompted"]),
}


@pytest.mark.slow
@pytest.mark.parametrize("choice", [f"{path.parent.name}={path.stem}" for path in sorted(CONF.glob("*/*.yaml"))])
def test_every_choice_composes(choice):
    needs = NEEDS.get(choice, [])
    if needs is None:
        assert Command([choice]).composer.request([choice]).settings[choice.partition("=")[0]]
    else:
        assert plan(choice, "seed=0", *needs).jobs


def test_the_replication_has_80_runs_and_the_command_line_narrows_it(verbs):
    assert len(plan("experiment=replication", f"data.path={verbs}").jobs) == 80
    assert len(plan("experiment=replication", f"data.path={verbs}", "model=lst", "seed=1,2").jobs) == 16


def test_a_swept_choices_option_goes_to_the_choices_that_have_it(verbs):
    def labels(section, *overrides):
        return [job.labels[section] for job in plan(f"data.path={verbs}", *overrides).jobs]

    assert labels("ablation", "ablation=full,slice", "ablation.ending=ku,gu") == [
        "full",
        "slice(ending=ku)",
        "slice(ending=gu)",
    ]
    assert labels("ablation", "experiment=doses", "ablation.fraction=0.25", "seed=0") == ["dose(fraction=0.25)"]
    assert labels("remedy", "remedy=none,oversample", "remedy.oversample.power=1") == [
        "none",
        "oversample(oversample.power=1)",
    ]
    with pytest.raises(MorphError, match=r"unknown option ablation\.endng"):
        plan("ablation=full,slice", "ablation.endng=ku")


def test_a_users_own_choice_is_swept(verbs, tmp_path):
    (tmp_path / "ablation").mkdir()
    (tmp_path / "ablation" / "mine.yaml").write_text("name: mine\nremove: [4-1]\n")
    full, mine = plan("--config-dir", tmp_path, f"data.path={verbs}", "ablation=full,mine").jobs
    assert (full.labels["ablation"], mine.labels["ablation"]) == ("full", "mine")
    assert mine.settings.ablation.remove == ["4-1"] and mine.config()["config_dir"] == str(tmp_path)


@pytest.mark.parametrize(
    ("file", "content", "message"),
    [
        ("slice.yaml", b"name: slice", "ablation=slice would be used instead"),
        ("mine.yaml", b"name: mine\nremove: [4-1\n", "mine.yaml is not YAML.*line 2"),
        ("mine.yaml", b"name: \xe9", "mine.yaml is not YAML in UTF-8"),
    ],
)
def test_a_users_own_choice_that_would_not_be_used_is_refused(tmp_path, file, content, message):
    (tmp_path / "ablation").mkdir()
    (tmp_path / "ablation" / file).write_bytes(content)
    with pytest.raises(MorphError, match=message):
        Command(["--config-dir", str(tmp_path)])


def test_the_hash_covers_what_affects_the_result_and_nothing_else(verbs, tmp_path):
    base, moved = name(f"data.path={verbs}"), shutil.copy(verbs, tmp_path / "moved.tsv")
    assert base == name(
        f"data.path={moved}", "study=other", "output=elsewhere", "device=cpu", "wandb.mode=disabled", "recipe.clip=1"
    )
    changed = [
        "threads=2",
        "replicate=1",
        "precision=fp32",
        "recipe.steps=5",
        "script=romaji",
        "groups=pattern",
        "remedy=vote",
    ]
    assert len({base, *(name(f"data.path={verbs}", override) for override in changed)}) == len(changed) + 1
    header, *rows = moved.read_text().splitlines()
    moved.write_text("\n".join([header, *reversed(rows)]))
    assert name(f"data.path={moved}") == base
    moved.write_text("\n".join([header, *rows[1:]]))
    assert name(f"data.path={moved}") != base


@pytest.mark.parametrize(("module", "factor"), [(splits, "split"), (patterns, "split"), (ablation, "ablation")])
def test_a_new_version_of_an_algorithm_changes_one_factor(verbs, monkeypatch, module, factor):
    before = plan(f"data.path={verbs}").jobs[0].identity
    monkeypatch.setattr(module, "VERSION", module.VERSION + 1)
    after = plan(f"data.path={verbs}").jobs[0].identity
    assert [key for key in before if before[key] != after[key]] == [factor]


def test_a_function_counts_by_what_it_does_and_not_by_its_path(verbs, tmp_path, monkeypatch):
    (tmp_path / "elsewhere.py").write_text(
        "from morph.languages.japanese.scripts import kanji, romaji\n"
        "from morph.languages.japanese.verb_types import label\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    (job,) = plan(f"data.path={verbs}", "script=romaji").jobs
    assert "morph." not in str(job.identity)
    moved = [f"data.path={verbs}", "script=romaji", "data.stratify=elsewhere.label", "groups.function=elsewhere.label"]
    assert name(*moved, "script.function=elsewhere.romaji") == job.folder.path.name
    assert name(*moved, "script.function=elsewhere.kanji") != job.folder.path.name


def test_code_that_is_edited_while_its_job_waits_is_noticed(verbs, tmp_path):
    own = shutil.copytree(OWN, tmp_path / "own")
    code = (own / "own_code.py").rename(own / "edited_code.py")
    (job,) = plan("--config-dir", own, f"data.path={verbs}", "model=mine", "model._target_=edited_code.Endings").jobs
    corpus = load(job.settings.data)
    arguments = job.identity, job.settings, corpus, prepare(corpus, job.settings)
    check_unchanged(*arguments)
    code.write_text(code.read_text().replace("た", "った"))
    with pytest.raises(MorphError, match="the model changed after the sweep began"):
        check_unchanged(*arguments)


def test_a_models_label_has_no_folders(verbs):
    (job,) = plan("--config-dir", OWN, f"data.path={verbs}", "model=mine", "model.length='/home/me/a=b'").jobs
    assert job.labels["model"] == "mine(length=a=b)"


@pytest.mark.parametrize(
    ("overrides", "recipe", "remedy"),
    [
        (["recipe=paper", "remedy=best"], "paper", "best"),
        (["remedy=[hallucinate,vote]"], "compact", "hallucinate+vote"),
        (["recipe=paper", "recipe.steps=300"], "paper(steps=300)", "none"),
        (["experiment=short"], "paper(steps=300)", "oversample(oversample.power=1.0)"),
        (["recipe=borrowed"], "paper(steps=300)", "none"),
    ],
)
def test_an_altered_preset_says_so(verbs, overrides, recipe, remedy):
    labels = plan("--config-dir", OWN, f"data.path={verbs}", *overrides).jobs[0].labels
    assert (labels["recipe"], labels["remedy"]) == (recipe, remedy)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("ablaton=full", "unknown option ablaton; did you mean ablation"),
        ("ablation=minus_42", "ablation=minus_42 does not exist; choose from"),
        ("recipe.step=3", "unknown option recipe.step"),
        ("+recipe.step=3", "recipe.step=3: Extra inputs"),
        ("recipe.steps=0", "recipe.steps=0: Input should be greater than 0"),
        ("recipe.width=33", "must be even"),
        ("seed=-1", "seed=-1"),
        ("study=2026_10_01", "read as 20261001"),
        ("study=../up", "a name has letters"),
        ("wandb.mode=offline,disabled", "wandb.mode cannot be swept"),
        ("experiment=replication,controls", "experiment cannot be swept"),
        ("data.path=日本語.tsv", "quote the value"),
        ("data=table", "needs data.path"),
        ("ablation=minus", "every other ablation something"),
        ("+ablation.remove=[1]", "full must remove nothing"),
        ("seed=range(99999999)", "between 1 and 10,000 runs"),
    ],
)
def test_a_mistake_is_one_clear_line(arguments, message):
    with pytest.raises(MorphError, match=message) as caught:
        plan(arguments)
    assert "\n" not in str(caught.value)


def test_a_mistake_in_any_job_stops_the_sweep_before_it_writes(tmp_path):
    done = morph("train", "-m", "data.path=absent.tsv", status=2, cwd=tmp_path)
    assert done.stderr == "error: absent.tsv: No such file or directory\n"
    assert "add -m" in morph("train", "seed=0,1", status=2, cwd=tmp_path).stderr
    assert "no GPU" in morph("train", "device=gpu", status=2, cwd=tmp_path, env={"CUDA_VISIBLE_DEVICES": ""}).stderr
    assert not list(tmp_path.iterdir())


def test_a_languages_groups_are_refused_for_other_words(tmp_path):
    nouns = write_rows(tmp_path / "nouns.tsv", [(f"{letter}and", f"{letter}ände") for letter in "BHLRSW"])
    with pytest.raises(MorphError, match="are for Japanese"):
        plan("data=table", f"data.path={nouns}", "groups=japanese_past")


def test_help_lists_the_choices():
    assert "minus_4_2" in morph("train", "--help").stdout


def test_the_default_runs_hash_is_stable():
    """If this fails, every user's finished runs would be trained again. Raise a version only when results change."""
    assert name() == "pgt-full-seed0-eb08c7f117"


def test_the_changelogs_overrides_resume_a_study_of_commit_4fa9e6e():
    overrides = ("recipe.weight_decay=0", "recipe.one_cell.weight_decay=null", "recipe.paradigm.weight_decay=null")
    assert name(*overrides) == "pgt-full-seed0-3a3c8300ba"
