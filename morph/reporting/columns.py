"""What the tables' columns hold, and what people are shown in place of their names."""

from morph.reporting.comparisons import tables as comparisons

SYSTEM_PREFIX = "accuracy/"  # Of a wide table's column for one system.
POINTS = {"gain", "composition", "training", "detectable", "effect", "difference"} | comparisons.POINTS
UNSIGNED = {"detectable"}
MEAN_COUNTS = {"expected_errors", "excess", "trained_before", "trained_after", "mean_length", "other_mean_length"}
COMMANDS = {"override", "explain"}  # To be copied into a shell.
_PERCENT = {"sd", "overlap", "error_reduction"} | comparisons.PERCENT
_PERCENT_ENDINGS = ("accuracy", "error_rate", "share")

HEADERS = {
    "training": "training effect",
    "on": "measured on",
    "p_holm": "p, corrected",
    "p_corrected": "p, corrected",
    "ablated": "removed",
    "gold": "right form",
    "prediction": "predicted",
    "whole_fold_accuracy": "accuracy with removed items",
    "ablated_errors": "errors on removed words",
    "exact_accuracy": "exact match",
    "exact_nfc_accuracy": "exact match after NFC",
    "removed_trained": "removed words trained on",
    "removed_unfitted": "removed words never learnt",
    "mean_length": "mean letters",
    "other_mean_length": "mean letters of the others",
    "other_error_rate": "error rate of the others",
    "earlier_class": "class in When Irregularity Helps",
    "log_prob": "log-probability",
    "lookalikes": "look-alikes",
    "ratio_to_lookalikes": "ratio to look-alikes",
    "lookalike_majority": "what most look-alikes do",
    "detectable": "smallest detectable",
    "override": "To remove these words, add",
    "explain": "To find the cause, run",
    "trained_before": "words trained on before",
    "trained_after": "words trained on after",
}
OUTSIDE_HEADERS = HEADERS | {"condition": "system"}


def is_percent(column: str) -> bool:
    """Whether the column holds fractions, which people read as percentages."""
    column = column.removesuffix("_low").removesuffix("_high")
    return column in _PERCENT or column.endswith(_PERCENT_ENDINGS) or column.startswith(SYSTEM_PREFIX)
