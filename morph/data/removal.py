"""What an ablation removes, told before anything is trained."""

from collections.abc import Container, Sequence

from morph.data.examples import Example, digest

NEXT_TO_NOTHING = 5  # Training words.
_SHOWN = 3


def removal_notes(examples: Sequence[Example], withheld: Container[str], label: str) -> list[str]:
    """A line with the count and some examples, and another if that is next to nothing.

    `examples` are a run's, with their splits; `withheld` are the items kept from the model by the ablation `label`.
    """
    if label == "full":
        return []
    train = [example for example in examples if example.split == "train"]
    removed = [example for example in train if example.item in withheld]
    from_dev = sum(example.split == "dev" and example.item in withheld for example in examples)
    text = f"{label} removes {len(removed):,} of {len(train):,} training words and {from_dev:,} dev words"
    if removed:
        shown = sorted(removed, key=lambda example: digest(example.item))[:_SHOWN]
        text += ", such as " + "; ".join(f"{example.lemma} → {example.form}" for example in shown)
    if len(removed) >= NEXT_TO_NOTHING:
        return [text]
    return [text, f"{label} removes next to nothing, so finding no effect of it will show nothing"]
