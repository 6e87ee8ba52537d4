"""yoyodyne's commands, at its quickest settings: no logger, no progress bar, few evaluations, tight length limits."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import yaml

BIN = Path(__file__).parent / ".peer" / "bin"
PYTHON, PROGRAM = BIN / "python", BIN / "yoyodyne"
PAPER = {"layers": 4, "width": 256, "feedforward": 1024, "heads": 4, "dropout": 0.3, "batch": 400, "rate": 1e-3}
SMALL = {"layers": 2, "width": 64, "feedforward": 128, "heads": 2, "dropout": 0.0, "batch": 64, "rate": 3e-3}
STEPS = 1500
_CLASSES = {"pgt": "PointerGeneratorTransformerModel", "lst": "TransformerModel"}
_LONGEST = 20


def write_rows(path: Path, rows: Iterable[Iterable[str]]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


def configure(folder: Path, model: str, size: dict[str, Any], precision: str, seed: int = 0) -> None:
    """For the train.tsv and dev.tsv in `folder`."""
    epochs = math.ceil(STEPS / math.ceil(len((folder / "train.tsv").read_bytes().splitlines()) / size["batch"]))
    shared = {"embedding_size": size["width"], "attention_heads": size["heads"]}
    encoder = shared | {"layers": size["layers"], "hidden_size": size["feedforward"], "dropout": size["dropout"]}
    options = {
        "embedding_size": size["width"],
        "decoder_attention_heads": size["heads"],
        "source_encoder": {"class_path": "yoyodyne.models.modules.TransformerEncoder", "init_args": encoder},
        "decoder_layers": size["layers"],
        "decoder_hidden_size": size["feedforward"],
        "decoder_dropout": size["dropout"],
        "label_smoothing": 0.1,
        "optimizer": {
            "class_path": "torch.optim.AdamW",
            "init_args": {"lr": size["rate"], "betas": [0.9, 0.98], "fused": precision == "32"},
        },
        "scheduler": {
            "class_path": "torch.optim.lr_scheduler.LinearLR",
            "init_args": {"start_factor": 1.0, "end_factor": 0.0, "total_iters": epochs},
        },
    }
    config = {
        "seed_everything": seed,
        "model": {"class_path": f"yoyodyne.models.{_CLASSES[model]}", "init_args": options},
        "data": {
            "model_dir": str(folder),
            "batch_size": size["batch"],
            "max_source_length": _LONGEST,
            "max_target_length": _LONGEST,
        },
        "checkpoint": {"dirpath": str(folder), "filename": "best", "monitor": "val_accuracy", "mode": "max"},
        "trainer": {
            "accelerator": "cpu",
            "precision": precision,
            "max_steps": STEPS,
            "check_val_every_n_epoch": max(1, epochs // 5),
            "gradient_clip_val": 1.0,
            "num_sanity_val_steps": 0,
            "enable_progress_bar": False,
            "logger": False,
        },
    }
    (folder / "config.yaml").write_text(yaml.safe_dump(config))


def fit(folder: Path) -> list[object]:
    files = ["--data.train", folder / "train.tsv", "--data.val", folder / "dev.tsv"]
    return [PROGRAM, "fit", "--config", folder / "config.yaml", *files]


def predict(folder: Path, words: Path, out: Path, batch: int) -> list[object]:
    files = ["--ckpt_path", folder / "best.ckpt", "--data.predict", words, "--prediction.path", out]
    return [
        PROGRAM,
        "predict",
        "--config",
        folder / "config.yaml",
        *files,
        "--data.batch_size",
        batch,
        "--data.target_col",
        0,
    ]
