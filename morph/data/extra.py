"""Further training rows from another source (`data.extra`)."""

from morph.common.errors import MorphError
from morph.data.examples import Corpus, Example
from morph.data.tags import NO_TAGS, features


def with_extra(main: Corpus, source: Corpus, name: str) -> Corpus:
    """Add the rows of `source` to train on, less every lemma of the main data, so that no tested word is among them."""
    # Lemmas that share a spelling are one word to some scripts.
    taken = {word for e in (*main.examples, *main.covered) for word in (e.lemma, e.spelling) if word}
    offered = [*source.examples, *source.extra_train]
    new = [example for example in offered if example.lemma not in taken and example.spelling not in taken]
    if not new:
        raise MorphError(f"data.extra={name} adds nothing: the main data has every one of its lemmas")
    extra = [example._replace(split="train") for example in _tagged_alike(new, main.examples, name)]
    note = (
        f"extra training rows from {name}: {len(extra):,}, "
        f"after leaving out {len(offered) - len(extra):,} whose lemmas the main data has"
    )
    return main._replace(extra_train=extra, notes=[*main.notes, *source.notes, note])


def _tagged_alike(extra: list[Example], main: list[Example], name: str) -> list[Example]:
    """Spell bundles as the main data does. Where each source has one bundle, one of them may leave it unsaid."""
    bundles = {features(example.tags): example.tags for example in main}
    own = {features(example.tags) for example in extra}
    if (own == {()}) == (bundles.keys() == {()}):
        return [example._replace(tags=bundles.get(features(example.tags), example.tags)) for example in extra]
    if len(own) > 1 or len(bundles) > 1:
        raise MorphError(f"data.extra={name}: of it and the main data, one has several tag bundles and the other none")
    return [example._replace(tags=next(iter(bundles.values()), NO_TAGS)) for example in extra]
