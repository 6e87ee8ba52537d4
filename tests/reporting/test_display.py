import pandas as pd
import pytest

from morph.reporting.display import display
from morph.reporting.latex import latex
from morph.reporting.scripts import END, START, isolate


def test_intervals_join_their_values_and_undefined_is_shown_as_such():
    table = pd.DataFrame(
        {"group": ["[a]", "b"], "error_rate": [0.5, None], "error_rate_low": [0.25, None], "error_rate_high": [1, None]}
    )
    shown = display(table)
    assert shown.rows == [("[a]", "50.00 [25.00, 100.00]"), ("b", "n/a")]
    assert r"group & error rate \% \\" in str(latex(shown)) and "\n{[}a] & " in str(latex(shown))


def test_a_systems_name_is_never_taken_for_an_interval():
    shown = display(pd.DataFrame({"accuracy/a": [0.5], "accuracy/a_low": [0.25], "accuracy/b": [float("nan")]}))
    assert (shown.headers, shown.rows) == (["a", "a_low", "b"], [("50.00", "25.00", "missing")])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("כתב → כותב, not כתוב", "(כתב) → (כותב), not (כתוב)"),
        ("-ה>-ות", "(-ה)>(-ות)"),
        ("سوف يكتب → a", "(سوف يكتب) → a"),
        ("ける → けった", "ける → けった"),
    ],
)
def test_right_to_left_phrases_are_isolated_from_the_arrows_between_them(text, expected):
    assert isolate(text).replace(START, "(").replace(END, ")") == expected


def test_latex_says_what_it_needs_and_what_it_leaves_out():
    short = str(latex(display(pd.DataFrame({"lemma": ["walk"]})), "Words", ["seed"]))
    assert r"\usepackage{booktabs}" in short and "also have: seed." in short
    assert "longtable" not in short and "fontspec" not in short
    long = str(latex(display(pd.DataFrame({"lemma": ["ける"] * 100}))))
    for needed in (r"\usepackage{booktabs,longtable}", "XeLaTeX", r"\newfontfamily\morphJapanese{IPAexGothic}"):
        assert needed in long


def test_a_wide_table_becomes_panels_that_each_name_their_rows():
    table = pd.DataFrame({"language": ["Navajo"]} | {f"accuracy/system{number}": [0.5] for number in range(20)})
    panels = latex(display(table)).panels
    assert len(panels) > 1 and all(panel.rows[0].startswith("Navajo") for panel in panels)
    assert sum(panel.rows[0].count("50.00") for panel in panels) == 20
