import numpy as np
import pandas as pd
import pytest
from scipy import stats

from morph.analysis.wug_files import read_wugs
from morph.analysis.wug_scores import score_runs, store_scores
from morph.analysis.wugs import compare_with_people, wug_tests
from morph.common.errors import MorphError
from morph.data.options import ReadOptions
from tests.comparisons import condition

HEADER = "lemma,form,tags,group,count\n"


def read(tmp_path, text, **columns):
    (tmp_path / "wugs.csv").write_text(text)
    return read_wugs(tmp_path / "wugs.csv", ReadOptions(columns=columns))[0]


def answers(people, measure="count"):
    """A row of `people` for each lemma, and a column for each of the groups e, n and s that it has."""
    rows = [
        (f"w{lemma}", "_", f"w{lemma}{group}", group, measure, float(value))
        for lemma, values in enumerate(people)
        for group, value in zip("ens", values, strict=False)
    ]
    return pd.DataFrame(rows, columns=["lemma", "tags", "form", "group", "measure", "people"])


def test_repeated_counts_add_up_and_repeated_ratings_are_averaged(tmp_path):
    rows = "wug,wugs,N;PL,s,3\nwug,wugs,PL;N,s,5\n"
    assert read(tmp_path, HEADER + rows).people.tolist() == [8]
    assert read(tmp_path, HEADER.replace("count", "Rating") + rows).people.tolist() == [4]


def test_any_header_can_be_named_and_groups_and_tags_are_optional(tmp_path):
    items = read(tmp_path, "lemma;form;count;liking\nwug;wugs;1;4,5\nzib;zibs;1;-1\nzib;ziben;1;2\n", rating="liking")
    assert items.set_index("form").people.to_dict() == {"wugs": 4.5, "ziben": 2, "zibs": -1}
    assert items.group.nunique() == 2


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + "wug,wugs,_,s,1\nwug,wugen,_,n,\n", "csv:3: the count is missing"),
        (HEADER + "wug,wugs,_,s,nan\n", "csv:2: the count is 'nan'"),
        (HEADER + "wug,wugs,_,s,-1\n", "csv:2: the count is negative"),
        (HEADER + "wug,wugs,_,s,1.200\n", "csv:2: .* two ways"),
        (HEADER + "wug,wugs,_,s,0\n", "every count is 0"),
        (HEADER + "wug,wugs,_,s,1\nwug,wugs,_,n,1\n", "csv:3: wugs is in group n, but in s at .*csv:2"),
        ("lemma,form,count,rating\nwug,wugs,1,2\n", "both a count and a rating"),
        ("lemma,form,votes\nwug,wugs,1\n", "--columns count=NAME"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(tmp_path, text, message):
    with pytest.raises(MorphError, match=message):
        read(tmp_path, text)


def test_a_question_weighs_as_much_as_its_speakers_and_a_lone_form_is_not_made_certain():
    shares = compare_with_people(answers([[6, 3], [1]]), np.array([[0.2, 0.6, 0.1]]))["wug_shares"]
    assert shares.people_share.tolist() == pytest.approx([0.7, 0.3])
    assert shares.model_share.tolist() == pytest.approx([1.9 / 7.3, 5.4 / 7.3])
    assert shares.coverage[0] == pytest.approx(0.73)


def test_shares_of_ratings_do_not_depend_on_the_scale():
    ratings, model = np.array([[5, 2], [4, 4], [6, 1]]), np.full((1, 6), 0.5)
    for scale in (ratings, 10 * ratings - 40):
        shares = compare_with_people(answers(scale, "rating"), model)["wug_shares"]
        assert shares.people_share.tolist() == pytest.approx([5 / 6, 1 / 6])


def test_correlations_are_scipys_for_each_seed():
    random = np.random.default_rng(0)
    counts, model = random.integers(1, 9, (12, 3)), random.random((4, 36)).round(1)
    table = compare_with_people(answers(counts), model)["wug_correlations"].set_index("group")
    people = (counts / counts.sum(1, keepdims=True)).ravel()
    for group, inside in {"(all)": slice(None), "n": slice(1, None, 3)}.items():
        for name, correlate in {"spearman": stats.spearmanr, "pearson": stats.pearsonr}.items():
            seeds = [correlate(people[inside], seed[inside]).statistic for seed in model]
            assert table.loc[group, [name, f"{name}_sd"]].tolist() == pytest.approx(
                [np.mean(seeds), np.std(seeds, ddof=1)]
            )


def test_an_interval_is_no_narrower_for_repeating_each_lemma_under_other_tags():
    random = np.random.default_rng(0)
    once, model = answers(random.integers(1, 9, (10, 3))), random.random((1, 30))
    twice = pd.concat([once, once.assign(tags="PL")], ignore_index=True)
    first, second = compare_with_people(once, model), compare_with_people(twice, np.tile(model, 2))
    for name, column in {"wug_correlations": "pearson_low", "wug_shares": "model_share_low"}.items():
        assert second[name][column].tolist() == pytest.approx(first[name][column].tolist())


def test_stored_scores_are_reported_and_seeds_without_them_are_named(tmp_path):
    folders = {seed: tmp_path / str(seed) for seed in range(2)}
    for folder in folders.values():
        folder.mkdir()
    made = [condition("a", "x", [], folders=folders)]
    store_scores(folders[0], "nouns", answers([[6, 3], [1, 2]]), [-np.inf] * 4)
    section = wug_tests(made)
    assert "gives none of the listed forms any probability" in section.findings[0]
    assert section.tables["wug_correlations"].spearman.isna().all()
    assert "leaves out seeds 1" in section.gaps[0]

    store_scores(folders[1], "nouns", answers([[6, 3], [1, 9]]), [-1] * 4)
    assert not wug_tests(made).tables
    assert "different files" in wug_tests(made).gaps[0]


def test_only_models_of_the_files_script_are_asked_and_odd_words_are_named(tmp_path):
    (tmp_path / "model.pt").touch()
    made = [condition("a", "x", [], folders={0: tmp_path}), condition("outside", "x", [])]
    items = read(tmp_path, "lemma,form,count\nbabada,babadas,1\nmalka,malkas.,1\n")
    assert score_runs(made, "nouns", items, lambda *_: [-1, -2]) == [
        f"forms with characters that x lacks: 1, at malka ({tmp_path}/wugs.csv:3)",
        f"forms whose lemma is a real word of x: 1, at babada ({tmp_path}/wugs.csv:2)",
        "left out: outside x  full has no model to ask",
    ]
    assert wug_tests(made).tables["wug_items"].probability.tolist() == pytest.approx(np.exp([-1, -2]))
    with pytest.raises(MorphError, match="trained on another script"):
        score_runs(made, "verbs", read(tmp_path, "lemma,form,count\nむぐ,むいだ,1\n"), lambda *_: [-1])


def test_avoiding_slips_earns_a_correlation_over_forms_but_not_over_lemmas():
    items = answers([[count, 1, 20 - count] for count in (4, 8, 12, 16)])
    items["group"] = items.group.replace("n", "e")  # Each lemma's second form in group e is a slip.
    model = np.array([[share, 0.001, 0.999 - share] for share in (0.8, 0.6, 0.4, 0.2)]).reshape(1, -1)
    found = compare_with_people(items, model)["wug_correlations"].set_index("group").loc["e"]
    assert found.spearman > 0.5
    assert found.lemma_spearman == pytest.approx(-1)
