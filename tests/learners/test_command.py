import shutil
import sys

import pytest

from morph import Example, Hypothesis, Inflector, MorphError, runs
from morph.learners.command import CommandLearner, CommandModel
from morph.sweep.worker import RunsFailed
from tests.learners.running import finished, planned, table

COLUMNS = ["lemma", "form", "tags"]
# It recalls its training words, and answers any other with what it was passed.
TOOL = """
import shutil, sys
action, words, folder, rest = sys.argv[1:]
if action == "fit":
    shutil.copy(words, folder + "/known")
else:
    known = dict(line.split("\\t")[:2] for line in open(folder + "/known", encoding="utf-8"))
    for lemma, form, _ in (line.split("\\t") for line in open(words, encoding="utf-8")):
        print(known.get(lemma, form + rest))
"""


def tool(folder, text=TOOL):
    folder.mkdir(exist_ok=True)
    (folder / "tool.py").write_text(text)
    start = f"'{sys.executable}',-SXutf8,'{folder / 'tool.py'}'"
    return [
        "model=command",
        f"model.fit=[{start},fit,'{{train}}','{{folder}}','{{dev}}']",
        f"model.predict=[{start},predict,'{{input}}','{{folder}}','$HOME; *{{seed}}']",
    ]


def answers(code, tmp_path, *arguments):
    model = CommandModel([sys.executable, "-Sc", code, *arguments], COLUMNS, 0, 0, tmp_path, "cpu")
    return [ranked[0] for ranked in model.predict([Example("go", tags="V"), Example("be", tags="V")])]


def test_a_program_gets_the_ablated_words_and_no_answers_and_its_run_can_move(verbs, tmp_path):
    (job,) = planned(tmp_path / "a b", verbs, *tool(tmp_path), "seed=3", "ablation=minus_4_2")
    (job.folder.path / "command").mkdir(parents=True)
    (stale := job.folder.path / "command" / "best.ckpt").touch()
    items = table(finished(job), runs.ITEMS)
    trained = items[items.trained == "true"]
    given = (job.folder.path / "command" / "train.tsv").read_text().splitlines()
    assert {line.split("\t")[0] for line in given} == set(trained.lemma) and "4-2" not in set(trained.group)
    assert set(trained.fitted) == {"true"} and not stale.exists()
    assert set(table(job).prediction) == {"$HOME; *3"}

    moved = shutil.move(job.folder.path, tmp_path / "moved")
    with pytest.raises(MorphError, match=r"runs the command .*tool.py.*--trust"):
        Inflector(moved)
    assert Inflector(moved, trust=True).inflect(trained.lemma[:3]) == list(trained.gold[:3])


def test_the_rival_that_wins_a_trial_is_the_one_that_is_stored(verbs, tmp_path):
    counts = TOOL.replace("known.get(lemma, form + rest)", "len(known)")
    (job,) = planned(tmp_path, verbs, *tool(tmp_path, counts), "remedy=hallucinate", "remedy.hallucinate.on_trial=true")
    items = table(finished(job), runs.ITEMS)
    moved = shutil.move(job.folder.path, tmp_path / "moved")
    assert Inflector(moved, trust=True).inflect(["かく"]) == [str(items[items.trained == "true"].lemma.nunique())]


def test_a_script_counts_by_its_content_and_not_its_place(verbs, tmp_path):
    first, moved, edited = (
        planned(tmp_path, verbs, *tool(tmp_path / name, text))[0].identity
        for name, text in [("a", TOOL), ("b", TOOL), ("a", TOOL + "#")]
    )
    assert first == moved != edited and str(tmp_path) not in str(first)


def test_a_failure_is_the_runs_with_the_end_of_the_output(verbs, tmp_path):
    (job,) = planned(
        tmp_path, verbs, *tool(tmp_path, "print('noise\\n' * 999, flush=True); raise SystemExit('no RAM')")
    )
    with pytest.raises(RunsFailed, match=r"(?s)model.fit .* status 1.*no RAM") as failure:
        finished(job)
    assert str(failure.value).count("noise") < 20 and not job.folder.finished


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("went\n\n", [("went",), ("",)]),
        ("\ufeffwent\r\nwas", [("went",), ("was",)]),
        ("went\t-0.5\nwas\t0\n", [("went", -0.5), ("was", 0)]),
        ("go\twent\tV\nbe\t\tV\n", [("went",), ("",)]),
    ],
)
def test_each_shape_of_output_is_read(text, expected, tmp_path):
    code = f"import sys; print('chatter'); open(sys.argv[1], 'wb').write({text.encode()!r})"
    assert answers(code, tmp_path, "{output}") == [Hypothesis(*each) for each in expected]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("went", "1 lines for 2 words"),
        ("go\twent\nbe\twas", "line 1"),
        ("went\t-1\nwas\t0.9", "line 2"),
        ("be\twas\tV\ngo\twent\tV", "line 1"),
        ("go\tV\twent\nbe\tV\twas", "line 1"),
    ],
)
def test_output_that_could_be_misread_is_refused(text, message, tmp_path):
    with pytest.raises(MorphError, match=message):
        answers(f"print({text!r})", tmp_path)


@pytest.mark.parametrize(
    ("fit", "message"),
    [
        (None, "must be a list"),
        ("tool {train}", "must be a list"),
        (["tool", {"train": None}], "quote placeholders"),
        ([sys.executable, "{test}"], "no placeholder {test}"),
        ([sys.executable], "never names the words"),
        (["no-such-tool", "{train}"], "no program"),
    ],
)
def test_a_bad_command_is_refused_at_once(fit, message):
    with pytest.raises(MorphError, match=message):
        CommandLearner(fit, [sys.executable, "{input}"], COLUMNS)
