import pytest

from morph.common.errors import MorphError
from morph.data.examples import Corpus, Example
from morph.data.extra import with_extra
from morph.languages.japanese.verbs import EXTRA_VERBS
from tests.helpers import VERBS, dataset, plan, write_rows


def test_embedded_verbs_are_trained_on_are_ablated_and_move_no_item(verbs):
    plain = dataset(f"data.path={verbs}", "ablation=minus_4_1")
    more = dataset(f"data.path={verbs}", "ablation=minus_4_1", "data.extra=embedded")
    assert more.examples == plain.examples and more.part("dev") == plain.part("dev")
    for field in ("lemma", "spelling"):
        assert not {getattr(e, field) for e in more.extra_train} & {getattr(e, field) for e in more.examples}
    offered = len(VERBS) + len(EXTRA_VERBS.read_text().splitlines()[1:])
    assert 0.95 * offered < len(more.written) <= offered
    kept = [example for example in more.extra_train if example.group != "4-1"]
    assert len(kept) < len(more.extra_train) and more.part("train") == plain.part("train") + kept
    assert len(more.item_rows(set())) == len(more.written)


def test_extra_rows_are_one_named_factor_of_a_run(tmp_path):
    main = write_rows(tmp_path / "main.tsv", [(f"w{n}", f"w{n}s") for n in range(20)])
    more = write_rows(tmp_path / "more.tsv", [("w1", "w1s"), ("x", "xs")])
    plain, extra = plan("data=table", f"data.path={main}", f"data.extra=null,{more}").jobs
    assert {key for key, value in extra.identity.items() if plain.identity.get(key) != value} == {"extra"}
    assert extra.labels["extra"] == "more.tsv"
    for source, message in [(main, "adds nothing"), ("embedded", "has no embedded words")]:
        with pytest.raises(MorphError, match=message):
            plan("data=table", f"data.path={main}", f"data.extra={source}")


def corpus(*rows, covered=()):
    return Corpus([Example(lemma, lemma + "s", tags) for lemma, tags in rows], [], covered)


@pytest.mark.parametrize(("main", "extra"), [("N;PL", "PL;N"), ("N;PL", "_"), ("_", "N;PL")])
def test_extra_rows_take_the_main_datas_tags_and_spare_its_covered_lemmas(main, extra):
    joined = with_extra(corpus(("a", main), covered=[Example("c")]), corpus(("b", extra), ("c", extra)), "more")
    assert [(example.lemma, example.tags) for example in joined.extra_train] == [("b", main)]


def test_untagged_rows_cannot_join_a_paradigm():
    with pytest.raises(MorphError, match="several tag bundles"):
        with_extra(corpus(("a", "N;PL"), ("a", "N;DU")), corpus(("b", "_")), "more")


def test_a_sources_own_extra_rows_lose_the_main_datas_lemmas_too():
    source = corpus(("b", "_"))._replace(extra_train=corpus(("a", "_"), ("c", "_")).examples)
    assert [example.lemma for example in with_extra(corpus(("a", "_")), source, "more").extra_train] == ["b", "c"]
