"""Reports on made-up systems and languages."""

from unittest.mock import patch

from morph import score
from tests.helpers import write_rows

HEBREW = [  # Lemma, form, tags, and a prediction that differs in one vowel point.
    (f"{first}{second}ָב", f"{first}וֹ{second}ֵב", "V;PRS", f"{first}וֹ{second}ַב") for first in "כשג" for second in "תמנ"
]


def nouns(count, wrong):
    """Lemma, form, tags and prediction, of which the first `wrong` are left uninflected."""
    lemmas = [f"Ná{chr(97 + number % 26)}ʼ{chr(97 + number // 26)}" for number in range(count)]
    return [
        (lemma, lemma + "en", f"N;CASE{number % 3}", lemma if number < wrong else lemma + "en")
        for number, lemma in enumerate(lemmas)
    ]


def scored(folder, outputs, *options):
    """Score `outputs`, which maps (system, data set) to rows, and return the report's folder."""
    manifest = [("system", "data", "gold", "predictions")]
    for number, ((system, data), rows) in enumerate(outputs.items()):
        write_rows(folder / f"{data}.gold", [("lemma", "form", "tags"), *(row[:3] for row in rows)])
        write_rows(folder / f"{number}.txt", [row[3:] for row in rows])
        manifest.append((system, data, f"{data}.gold", f"{number}.txt"))
    arguments = ["--manifest", write_rows(folder / "systems.tsv", manifest), "--out", folder / "report", *options]
    with patch("sys.argv", ["score", *map(str, arguments)]):
        score.main()
    return folder / "report"
