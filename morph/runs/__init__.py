"""The run folder: its files, its identity and its older formats."""

CONFIG = "config.yaml"
MODEL = "model.pt"
ITEMS = "items.tsv"
PREDICTIONS = "predictions.tsv"
CURVES = "curves.tsv"
SUBMISSION = "submission.tsv"
METRICS = "metrics.json"  # Written last.
RESUME = "resume.ckpt"
STATUS = "status.json"
LOCK = ".lock"

ITEM_COLUMNS = ("item", "lemma", "tags", "gold", "group", "split", "trained", "fitted", "ablated", "source_lemma",
                "source_gold", "extra")  # fmt: skip
PREDICTION_COLUMNS = ("item", "lemma", "tags", "gold", "prediction", "group", "ablated", "log_prob")
CURVE_COLUMNS = ("step", "split", "group", "items", "errors")
