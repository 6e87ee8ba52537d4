import pytest
import yaml

from morph.analysis.groupings import default_grouping, grouping
from morph.common.errors import MorphError
from morph.data.dataset import function
from morph.data.examples import Example
from morph.languages import LANGUAGES, language_name, language_of
from morph.languages.japanese.build_corpus import release
from tests.helpers import ROOT, plan, write_rows

JAPANESE = [Example("かく", "かいた", group="1"), Example("ける", "けった", group="4-2")]
GERMAN = [Example("Hund", "Hunde", group="1", place="f:1", extra=(("gender", "M"),)), Example("Uhr", "Uhren")]


def test_the_language_follows_from_the_words():
    japanese, general = language_of(JAPANESE), language_of(GERMAN)
    assert (japanese.name, general.name) == ("Japanese", "")
    assert list(japanese.describe_groups(JAPANESE)) == ["1", "4-2"] and not general.describe_groups(GERMAN)
    assert japanese.classify("ける", "ける", "けった", "けた").keys() == japanese.taxonomies.keys()
    assert general.classify("Uhr", "Uhr", "Uhren", "Uhre") == {"any language": "wrong change"}


def test_training_offers_every_languages_groupings_and_scripts():
    for language in LANGUAGES:
        for folder, offered in (("groups", language.groupings), ("script", language.scripts)):
            for name, own in offered.items():
                settings = yaml.safe_load((ROOT / "conf" / folder / f"{name}.yaml").read_bytes())
                assert function(settings["function"]) is own


def test_a_users_own_group_is_not_described_as_a_verb_type():
    assert not language_of(JAPANESE).describe_groups([example._replace(group="2") for example in JAPANESE])


def test_credit_is_due_only_for_the_embedded_verbs():
    credits = language_of(JAPANESE).credits
    edict, unidic = credits({"data": "mine.tsv", "extra": "embedded"})
    assert "CC BY-SA 4.0" in edict.text and "UniDic" in unidic.text
    assert credits({"data": "japanese"}) == [edict] and not credits({"data": "mine.tsv"})


def test_a_release_is_known_by_its_first_line():
    assert release(b"? /EDICT/Created: 2026-05-04/\n", "edict")["date"] == "2026-05-04"
    with pytest.raises(MorphError, match="edict2"):
        release(b"? /EDICT/Created: 2026-05-04/\nx /y/EntL1000X/\n", "edict")


@pytest.mark.parametrize(
    ("data", "name"), [("nav", "Navajo"), ("deu.gold", "German"), ("jap", "Japanese"), ("dev", ""), ("new.tsv", "")]
)
def test_language_names(data, name):
    assert language_name(data) == name


def test_groupings_for_score_and_audit():
    assert default_grouping([example._replace(group="") for example in JAPANESE]) == "japanese_past"
    assert list(map(grouping("gender", GERMAN), GERMAN)) == ["M", "(unlabelled)"]
    assert grouping("morph.data.groups.pattern", GERMAN)(GERMAN[1]) == "0>-en"
    for name, message in [("japanese_past", "are for Japanese"), ("gendre", "choose"), ("math.sqrt", "f:1: .* failed")]:
        with pytest.raises(MorphError, match=message):
            grouping(name, GERMAN)(GERMAN[0])


def test_german_runs_are_not_labelled_hiragana(tmp_path):
    data = ["data=table", f"data.path={write_rows(tmp_path / 'f.tsv', [(f'Hund{n}', f'Hund{n}e') for n in range(20)])}"]
    (default,), (named,) = plan(*data).jobs, plan(*data, "script=hiragana").jobs
    assert default.identity == named.identity and default.labels["script"] == named.labels["script"] == "original"
