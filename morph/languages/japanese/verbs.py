"""The loader for `data=japanese`."""

from pathlib import Path

from morph.common.errors import MorphError
from morph.data.examples import Corpus, conflicts, note
from morph.data.options import ReadOptions
from morph.data.reader import read_corpus
from morph.data.settings import Data
from morph.languages.japanese.verb_types import TYPE_3, UNCLASSIFIED, applies_to, label

EMBEDDED = Path(__file__).parent / "corpus" / "verbs.tsv"
EXTRA_VERBS = EMBEDDED.with_name("extra_verbs.tsv")  # Rarer ones, which are only ever trained on.


def load(data: Data) -> Corpus:
    corpus = _study_verbs(Path(data.path).expanduser() if data.path else EMBEDDED, data.read_options())
    if not data.path and data.extra == "embedded":
        return corpus._replace(extra_train=_study_verbs(EXTRA_VERBS, data.read_options()).examples)
    return corpus


def _study_verbs(path: Path, options: ReadOptions) -> Corpus:
    """The study leaves out Type 3 and lemmas with two past forms."""
    corpus = read_corpus(path, options)
    examples, notes = corpus.examples, corpus.notes
    if not applies_to(examples):
        raise MorphError(f"{path}: most rows are not Japanese verbs with their past tense; use data=table")
    ambiguous = {(rows[0].lemma, rows[0].tags) for rows in conflicts(examples)}
    notes += note(
        "rows left out because their lemma has two past forms", [e for e in examples if (e.lemma, e.tags) in ambiguous]
    )
    examples = [example for example in examples if (example.lemma, example.tags) not in ambiguous]
    types = {example: label(example) for example in examples}
    notes += note("Type 3 verbs left out", [example for example in examples if types[example] == TYPE_3])
    notes += note("unclassified verbs, kept", [example for example in examples if types[example] == UNCLASSIFIED])
    return corpus._replace(examples=[example for example in examples if types[example] != TYPE_3], notes=notes)
