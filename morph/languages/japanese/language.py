"""Japanese past tenses, as the rest of morph sees them."""

import json
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from morph.data.examples import Example
from morph.languages.japanese import error_classes, verb_types
from morph.languages.japanese.scripts import kanji, romaji
from morph.languages.language import Credit, Language

RELEASE = Path(__file__).parent / "corpus" / "release.json"  # Of the dictionary behind the embedded verbs.
_UNIDIC = Credit(
    "Extra training verbs come from UniDic 3.1.1, © The UniDic Consortium, and are used under the BSD licence.",
    "https://unidic.ninjal.ac.jp/",
)
_VERB_TYPES = {
    "1": "godan verbs, such as かく → かいた",
    "2": "ichidan verbs, such as たべる → たべた",
    "3": "する, くる and their compounds",
    "4-1": "verbs in -iru that take -tta, such as まじる → まじった",
    "4-2": "verbs in -eru that take -tta, such as ねがえる → ねがえった",
    "4-3": "godan verbs with a past of their own, such as いく → いった",
    verb_types.UNCLASSIFIED: "verbs that fit no type",
}


class Japanese(Language):
    name = "Japanese"
    task = "past tense"
    groupings = {"japanese_past": verb_types.label}
    scripts = {"romaji": romaji, "kanji": kanji}
    taxonomies = {
        error_classes.NOT_ALL_IRREGULARITY: "error_class",
        error_classes.WHEN_IRREGULARITY_HELPS: "earlier_class",
    }
    has_papers_counting = True
    has_right_ending = staticmethod(error_classes.has_right_ending)

    def fits(self, examples: Sequence[Example]) -> bool:
        return verb_types.applies_to(examples)

    def describe_groups(self, examples: Sequence[Example]) -> dict[str, str]:
        # A user's own group may be called 1 and mean something else.
        foreign = {example.group for example in examples if example.group != verb_types.label(example)}
        return {group: _VERB_TYPES[group] for group in sorted({example.group for example in examples} - foreign)}

    def credits(self, labels: Mapping[str, str]) -> list[Credit]:
        edict = Credit(
            f"The verbs come from JMdict/EDICT (release of {json.loads(RELEASE.read_bytes())['date']}), the property "
            "of the Electronic Dictionary Research and Development Group, and are used under the Group's licence, "
            "CC BY-SA 4.0.",
            "https://www.edrdg.org/edrdg/licence.html",
        )
        if labels.get("extra") == "embedded":
            return [edict, _UNIDIC]
        return [edict] if labels.get("data") == "japanese" else []

    def classify(self, lemma: str, source_lemma: str, source_gold: str, prediction: str) -> dict[str, str]:
        return error_classes.classify(lemma, source_lemma, source_gold, prediction)

    def suspects(self, examples: Sequence[Example]) -> Iterator[tuple[Example, str]]:
        for example in examples:
            if verb_types.label(example) == verb_types.UNCLASSIFIED:
                yield example, "fits no verb type, or a kanji hides its vowel"
