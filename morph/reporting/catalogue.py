"""Each table's title, how to read it, and its key columns, in the order of the page."""

from morph.reporting.comparisons import tables as comparisons
from morph.reporting.entries import Entry

_OVERVIEWS = ("wug_shares", "wug_correlations", "wug_items", "systems_by_data", "ranks", "ranks_by_data")

TABLES = {
    "dev": Entry(
        "Accuracy on the dev set",
        "Choose settings by this table. The dev items are kept apart from the test items, so the choice does not "
        "flatter the test figures.",
        "condition dev_accuracy sd seeds rank",
    ),
    **{name: comparisons.TABLES[name] for name in _OVERVIEWS},
    "accuracy": Entry(
        "Accuracy",
        "How many test items get a right form, with a 95% interval in brackets. With several seeds it is their mean, "
        "and sd is their standard deviation. Items that an ablation removed are not counted.",
        "condition accuracy sd exact_*accuracy items errors",
        open=True,
    ),
    "groups": Entry(
        "Errors by group",
        "Look for a disparity ratio whose interval lies above 1: that group has more than its share of the errors. A "
        "group that was removed has no ratio, as its errors are not counted.",
        "condition group items errors error_rate disparity_ratio p_corrected",
        open=True,
    ),
    "gains": Entry(
        "What removing words does",
        "Read the training effect: the change in accuracy on the same test items, in points, and the only causal "
        "figure here. The gain adds the composition, which comes merely from no longer scoring the removed words.",
        "condition baseline on training composition gain p_holm",
        open=True,
    ),
    "causes": Entry(
        "Too few, or outnumbered?",
        "Each row changes either the number of the target's words or their ratio to their look-alikes, at one training "
        "size. An effect whose interval leaves out 0 shows that this is what matters; it is in points, on the target.",
        "condition target question comparison effect p_holm",
        open=True,
    ),
    "contrasts": Entry(
        "Comparisons",
        "Each row compares two that differ in one respect, on the same items. A positive figure, in points, favours "
        "the first over the baseline; trust it if the corrected p is below 0.05.",
        "condition baseline on training difference fixed broken p_holm",
        open=True,
    ),
    "discovery": Entry(
        "Slices found without labels",
        "Rare patterns with too many errors, allowing for the size of the search. A slice may be one of the groups "
        "above, found again. Slices are picked for their errors, so new words of the pattern will fail less often.",
        "condition description group items errors disparity_ratio examples",
        open=True,
    ),
    **comparisons.TABLES,
    "errors": Entry(
        "Errors",
        "Every wrong prediction, with its difference from the right form marked. A search ignores accents, capitals "
        "and vowel points. Neighbours are the training words with the same tags and the longest shared ending.",
        "condition lemma tags gold prediction group error_class ablated",
        open=True,
    ),
    "effect_parts": Entry(
        "Where the effects fall",
        "Each comparison again, on parts of the test items, in points. An effect on the look-alikes alone means that "
        "one class was drawing the other into its pattern.",
        "condition baseline scope items fixed broken training difference p_holm",
    ),
    "dull_causes": Entry(
        "Dull causes",
        "Rule these out first: a cause matters where its items fail far more often than the other items.",
        "condition cause items errors error_rate other_error_rate",
    ),
    "partitions": Entry(
        "Seen and unseen lemmas and tags",
        "Accuracy by what the training data had of an item: its lemma, its tags, both or neither.",
        "condition partition items errors *accuracy",
    ),
    "subsets": Entry(
        "Parts of the test set",
        "Accuracy on each part alone. A part that is far below the others points to what is hard.",
        "condition subset items errors accuracy",
    ),
    "error_classes": Entry(
        "Error classes",
        "What kinds of error are made, among those that accuracy counts. Rules assign the classes, and a taxonomy from "
        "a paper has the paper's title.",
        "condition taxonomy error_class errors error_share",
    ),
    "error_classes_by_group": Entry(
        "Error classes by group",
        "The same errors counted within each group: look for a kind of error that one group alone has.",
        "condition taxonomy error_class group errors",
    ),
    "consistency": Entry(
        "Do the models fail alike?",
        "Overlap is the errors that both make over those that either makes. High overlap points to hard words.",
        "first second both same_answer first_only second_only overlap",
    ),
    "shared_errors": Entry(
        "Words that both models miss",
        "Where both give the same wrong answer, check the data's own form.",
        "first second lemma tags gold first_prediction second_prediction",
    ),
    "inventory": Entry(
        "Inventory",
        "Every word of the worst group, or of those asked for, with how often it was tested and missed.",
        "condition group lemma tags gold tested errors wrong_predictions",
    ),
    "papers_variant": Entry(
        "As the papers count",
        "For comparison with the published figures alone: a word that any seed misses is one error, and is divided by "
        "the whole data set, tested or not.",
        "condition group items errors error_rate disparity_ratio p",
    ),
    "composition": Entry(
        "Data",
        "Each group's size in the whole data set. A ratio far below 1 means that its look-alikes outnumber it.",
        "data group items lemmas share lookalikes ratio_to_lookalikes",
    ),
    "seeds": Entry(
        "Accuracy by seed",
        "How much accuracy moves from one repetition to the next.",
        "condition seed items errors accuracy",
    ),
    "settings": Entry(
        "Settings",
        "What each name stands for. Results that differ in any of these are never pooled.",
        "condition model ablation recipe remedy script groups size",
    ),
}
