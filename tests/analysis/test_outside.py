"""Other systems' files, from the command line or a manifest to a study."""

import sys

import pytest

from morph import audit, diagnose, load_study, score
from morph.common.errors import MorphError
from morph.reporting import publish
from tests.helpers import write_rows

HEADER = ("system", "data", "gold", "predictions")
NOUNS = [(f"noun{n}", f"noun{n}{'en' if n < 10 else 's'}", "rare" if n < 10 else "usual") for n in range(40)]


@pytest.fixture
def run(tmp_path, monkeypatch):
    """`score` in a folder of these files, less the drawing of its report."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(publish, "publish", lambda diagnosis, directory: None)

    def study(files, *arguments):
        for name, rows in files.items():
            (tmp_path / name).parent.mkdir(exist_ok=True)
            write_rows(tmp_path / name, [row.split("|") if isinstance(row, str) else row for row in rows])
        monkeypatch.setattr(sys, "argv", ["score", *arguments])
        score.main()
        return load_study("report")

    return study


def table(rows):
    return [("lemma", "form", "group"), *rows]


def test_any_listed_form_is_right_and_the_official_counts_stand_beside(run):
    gold = ["burn|burned|V;PST", "burn|burnt|V;PST", "go|has\u00a0gone|V;PRF", "cafe|cafe\u0301s|N;PL"]
    rows = run({"g": gold, "p": ["burnt", "burnt", "has gone", "cafés"]}, "g", "p")["p"].predictions
    assert not rows.wrong.any()
    assert (rows.exact.tolist(), rows.exact_nfc.tolist()) == ([False, True, False, False], [False, True, False, True])


def test_case_counts_unless_it_is_ignored(run):
    files = {"g": ["Hund|Hunde", "Katze|Katzen", "Fuß|Füße"], "p": ["hunde", "katzes", "füsse"]}
    assert run(files, "g", "p")["p"].predictions.wrong.all()
    rows = run(files, "g", "p", "--ignore-case")["p"].predictions
    assert rows.prediction.tolist() == ["Hunde", "Katzes", "Füsse"] and rows.wrong.tolist() == [False, True, True]


def test_a_gold_row_with_no_form_keeps_its_line_but_is_not_scored(run):
    study = run({"g": ["ban|banned|V;PST", "hop||V;PST", "dim|dimmed|V;PST"], "p": ["banned", "x", "dimmed"]}, "g", "p")
    assert study["p"].predictions.wrong.tolist() == [False, False]
    assert "2 of 3 match exactly" in study.notes[-1]


def test_systems_are_named_and_a_second_score_replaces_only_the_first(run, tmp_path):
    files = {"g": ["ban|banned"], "a/lr=1": ["banned"], "a/p": ["baned"], "b/p": ["ban"]}
    names = [condition.name for condition in run(files, "g", "a/lr=1", "a/p", "b/p", "My/own=a/p").conditions]
    assert names == ["a/lr=1", "a/p", "b/p", "My/own"]
    (tmp_path / "report" / "mine").mkdir()
    (tmp_path / "report" / "mine" / "notes.txt").touch()
    assert [condition.name for condition in run({}, "g", "a/p").conditions] == ["p"]
    assert len(list((tmp_path / "report").iterdir())) == 2
    with pytest.raises(MorphError, match="two systems are named x"):
        run({}, "g", "x=a/p", "x=b/p")


def test_a_later_report_keeps_the_first_system_as_the_baseline(run):
    study = run({"g": ["ban|banned"], "old": ["baned"], "new": ["banned"]}, "g", "old", "new")
    (row,) = diagnose(study).tables["contrasts"].itertuples()
    assert (row.baseline, row.condition, row.difference) == ("old", "new", 1)


def test_features_that_training_lacks_are_named(run):
    files = {"t": ["ban|banned|V;PST"], "g": ["dim|dimmed|V;PST", "dim|dims|V;PRS"], "p": ["dimmed", "dimmed"]}
    assert run(files, "g", "p", "--train", "t").notes == ["features unseen in training: PRS (first at g:2)"]


def test_a_manifest_gives_seeds_sizes_and_data_sets(run):
    rows = [
        (*HEADER, "seed", "size", "ignore_case"),
        *(("mine", "eng", f"g{seed}", f"g{seed}", str(seed), "1,000", "") for seed in (0, 1)),
        ("mine", "eng", "g0", "g0", "", "100", ""),
        ("other", "deu", "d", "lower", "", "", "TRUE"),
    ]
    pairs = [noun[:2] for noun in NOUNS]
    files = {"m/g0": pairs[:20], "m/g1": pairs[20:], "m/d": ["Hund|Hunde"], "m/lower": ["hunde"]}
    conditions = run(files | {"m/list.tsv": rows}, "--manifest", "m/list.tsv").conditions
    assert {
        (c.labels["model"], c.data, c.labels.get("size"), len(c.seeds), len(c.predictions)) for c in conditions
    } == {
        ("mine", "eng", "1000", 2, 40),
        ("mine", "eng", "100", 1, 20),
        ("other", "deu", None, 1, 1),
    }
    assert not any(condition.predictions.wrong.any() for condition in conditions)


@pytest.mark.parametrize(
    ("ablation", "gold", "train"), [("minus_rare", "g", "t"), ("small", "g", "fewer"), ("small", "part", "t")]
)
def test_an_ablations_gain_splits_into_composition_and_training(run, ablation, gold, train):
    def answers(wrong):
        return [
            ("lemma", "prediction"),
            *((lemma, "?" if n < wrong else form) for n, (lemma, form, _) in enumerate(NOUNS)),
        ]

    files = {"g": table(NOUNS), "part": table(NOUNS[10:]), "before": answers(16), "after": answers(10)}
    files |= {
        "t": table([("ox", "oxen", "rare"), ("cat", "cats", "usual")]),
        "fewer": table([("cat", "cats", "usual")]),
    }
    if gold == "part":
        del files["after"][1:11]
    files["m"] = [(*HEADER, "train", "ablation", "seed")]
    for seed in "012":
        files["m"] += [("s", "d", "g", "before", "t", "", seed), ("s", "d", gold, "after", train, ablation, seed)]
    (gain,) = diagnose(run(files, "--manifest", "m")).tables["gains"].itertuples()
    assert (gain.seeds, gain.gain, gain.training, gain.composition) == pytest.approx((3, 0.4, 0.2, 0.2))


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        (["system|data|gold", "a|d|g"], "m:1: needs one column named predictions"),
        ([HEADER, "a|d|g|gone"], "m:2: there is no file gone"),
        ([HEADER, "a||g|g"], "m:2: the column data is empty"),
        ([HEADER, "a|d|g|g", "a|d|g|g"], "m:3: has the system, data, seed, size and ablation of m:2"),
        ([HEADER, "a|d|g|g", "b|D|g|g"], "m:3: the data D is d at m:2"),
        ([HEADER, "a|d|g|g", "b|d|h|h"], "m:3: h and g have different rows"),
        ([(*HEADER, "seed"), "a|d|g|g|one"], "m:2: the seed is 'one'"),
    ],
)
def test_a_bad_manifest_is_refused_before_anything_is_written(run, tmp_path, rows, message):
    with pytest.raises(MorphError, match=message):
        run({"g": ["ban|banned"], "h": ["dim|dimmed"], "m": rows}, "--manifest", "m")
    assert not (tmp_path / "report").exists()


def test_audit_lists_every_row_with_no_form_and_goes_on(tmp_path, monkeypatch, capsys):
    rows = [("ban", "banned", "V;PST"), ("hop", "", "V;PST"), ("ban", "bant", "PST;V"), ("rip", "", "V;PST")]
    monkeypatch.setattr(sys, "argv", ["audit", str(write_rows(tmp_path / "f", rows))])
    audit.main()
    printed = capsys.readouterr().out.replace(str(tmp_path / "f"), "f")
    assert "rows with no form: 2\n  f:2: hop [V;PST]\n  f:4: rip [V;PST]" in printed
    assert "1 tag bundles" in printed and "conflicts: 1" in printed
