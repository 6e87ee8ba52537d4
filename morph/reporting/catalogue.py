"""Each table's title and caption, in the order of the page."""

TABLES = {
    "accuracy": (
        "Accuracy",
        "Exact match on the retained items: the mean over seeds, with its sample standard deviation.",
    ),
    "groups": (
        "Errors by group",
        "The disparity ratio is a group's share of the errors over its share of the evaluated items. "
        "p is the one-sided exact binomial test, not corrected for the number of groups. The training error rate is "
        "on the words that the model was trained on: where it is high, the group was never fitted.",
    ),
    "gains": (
        "Ablations and controls",
        "Gain = composition + training, in points. Composition comes from scoring different items; only training, "
        "measured on the same items, is causal.",
    ),
    "contrasts": ("Other contrasts", "Conditions that differ in one setting, paired on the same seeds and items."),
    "effect_parts": ("Where the effects fall", "Look-alikes share a group's ending and tags, but inflect otherwise."),
    "discovery": (
        "Slices found without labels",
        "Rare patterns with too many errors, corrected for the size of the search. They were picked for their errors, "
        "so their rates are optimistic about the pattern. Add the override to the sweep's command to ablate one.",
    ),
    "error_classes": ("Error classes", "Assigned by rule, among the retained items."),
    "error_classes_by_group": ("Error classes by group", "Counts among the retained items."),
    "consistency": ("Do the models fail alike?", "Overlap is the errors that both make over those that either makes."),
    "shared_errors": ("Words that both models miss", "On the same seed."),
    "subsets": ("Unseen words, and the ending alone", "Accuracy on parts of the test set, pooled over seeds."),
    "inventory": ("Inventory", "Every word of the group, with how often it was tested and missed."),
    "papers_variant": (
        "As the papers count",
        "Zhang's variant: a word that any seed misses is one error, divided by the whole data set, tested or not.",
    ),
    "composition": ("Data", "The whole data set, before splitting."),
    "seeds": ("Accuracy by seed", "On the retained items."),
    "settings": ("Settings", "Runs that differ in any of these are never pooled."),
    "errors": ("Errors", "Neighbours are the training words with the same tags and the longest shared ending."),
}
