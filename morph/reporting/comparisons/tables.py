"""Each table's title, caption and key columns, and how its numbers are shown."""

from morph.reporting.entries import Entry

PERCENT = {"shared_accuracy", "best_accuracy", "oracle_accuracy", "people_share", "model_share", "model_share_sd",
           "coverage", "dev_accuracy", "dev_confidence", "expected_calibration_error"}  # fmt: skip
POINTS = {"difference"}

_AGAINST_BEST = (
    "With several systems, the difference is from the best, in points, on the same items. The corrected p allows for "
    "the best having been picked among all the systems; above 0.05, the gap could be chance."
)

TABLES = {
    "systems_by_data": Entry(
        "Systems by data set",
        "Accuracy of each system on each data set. The mean gives every data set the same weight; a system that lacks "
        "one has no mean.",
        open=True,
    ),
    "ranks": Entry(
        "Means over all data sets",
        "Mean accuracy over the data sets. Its interval covers the choice of words in these data sets, and sd is the "
        "spread between them. A system that lacks a data set has no mean or rank, and meets the best on those that it "
        f"has; shared accuracy is the mean over the data sets that every system has. {_AGAINST_BEST}",
        "size system rank data_sets accuracy difference p_holm",
        open=True,
    ),
    "ranks_by_data": Entry("Ranks in each data set", _AGAINST_BEST, "data size system rank accuracy difference p_holm"),
    "benchmark": Entry(
        "Every system on every data set",
        "A row for each system and data set, with its interval. A row with no items is missing from the study.",
        "data size system items accuracy rank",
    ),
    "oracle": Entry(
        "What the systems miss together",
        "The oracle picks the best system for each item, knowing the answer: no choice among these systems could do "
        "better. Only items that every system was tested on count.",
        "data size items missed_by_all solved_by_one best_accuracy oracle_accuracy",
        open=True,
    ),
    "hard_slices": Entry(
        "Kinds of word that defeat every system, or all but one",
        "Patterns with too many items of that kind, corrected for the size of each search. Errors counts those items.",
        "data size kind description items errors p_corrected",
    ),
    "missed_by_all": Entry(
        "Items that every system misses",
        "The prediction is the commonest wrong answer. Where all the systems agree on it, check the data.",
        "data size lemma tags gold prediction systems_agreeing",
    ),
    "solved_by_one": Entry(
        "Items that only one system solves",
        "The system that is right on any of its seeds, and the commonest wrong answer.",
        "data size lemma tags gold system prediction",
    ),
    "learning_curves": Entry(
        "Learning curves",
        "Accuracy with each amount of training data, for each group and for (all) items.",
        "system data size amount group items accuracy",
    ),
    "training_curves": Entry(
        "Accuracy during training",
        "Each group's accuracy on training words and on dev words at every evaluation, pooled over the seeds that "
        "reached it.",
        "condition split group step items accuracy",
    ),
    "calibration": Entry(
        "Calibration",
        "Whether probabilities can be taken at face value, on the dev set, as a mean over seeds. Confidence is the "
        "mean probability of the best form, and should be near the accuracy; the expected calibration error is how "
        "far apart the two typically are. Temperature, floor and penalty were fitted to lower the log loss.",
        "condition temperature dev_confidence dev_accuracy expected_calibration_error",
    ),
    "wug_shares": Entry(
        "Wug test: each group's share",
        "People's share of the answers (with ratings, of the best-rated forms), and the model's share of the "
        "probability that it gives the listed forms, with its sd over seeds. Coverage is how much of its probability "
        "the listed forms have: where it is low, the model would mostly say something else.",
        "test condition group people_share model_share model_share_sd coverage",
        open=True,
    ),
    "wug_correlations": Entry(
        "Wug test: correlation with people",
        "Between a form's probability and people's share or rating of it: the mean over seeds, and their sd. Over "
        "(all) forms it is high as soon as the model prefers the right groups; within a group, as soon as it avoids "
        "odd forms. Lemma spearman is stricter: do the model and people prefer the group for the same lemmas?",
        "test condition group items spearman spearman_sd lemma_spearman",
        open=True,
    ),
    "wug_items": Entry(
        "Wug test: every form",
        "People's answers beside the form's probability, as a mean over seeds with their sd.",
        "test condition lemma tags form count rating probability",
    ),
}
