"""yoyodyne's commands, at its quickest: no logger, no progress bar, one evaluation and tight length limits."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import yaml

from morph import Example

BIN = Path(__file__).parent / ".peer" / "bin"
PYTHON, PROGRAM = BIN / "python", BIN / "yoyodyne"


@dataclass(frozen=True)
class Size:
    """The fields are named as in morph's recipes."""

    layers: int
    width: int
    feedforward: int
    heads: int
    dropout: float
    batch_size: int
    steps: int
    learning_rate: float
    label_smoothing: float = 0.1

    def overrides(self) -> list[str]:
        return [f"recipe.{name}={value}" for name, value in vars(self).items()]


def write_rows(path: Path, rows: Iterable[Iterable[str]]) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join("\t".join(row) + "\n" for row in rows), encoding="utf-8")
    return path


class PeerRun:
    """yoyodyne's pointer-generator Transformer, set up in `folder`."""

    def __init__(
        self,
        folder: Path,
        train: Sequence[Example],
        dev: Sequence[Example],
        size: Size,
        precision: str = "32",
        accelerator: str = "cpu",
        seed: int = 0,
    ) -> None:
        self.folder, self._config = folder, folder / "config.yaml"
        for name, examples in (("train", train), ("dev", dev)):
            write_rows(folder / f"{name}.tsv", ((e.lemma, e.form, e.tags) for e in examples))
        has_tags = len({example.tags for example in train}) > 1
        longest = max(len(word) for example in [*train, *dev] for word in (example.lemma, example.form))
        epochs = math.ceil(size.steps / math.ceil(len(train) / size.batch_size))
        shared = {"embedding_size": size.width, "attention_heads": size.heads}
        encoder = shared | {"layers": size.layers, "hidden_size": size.feedforward, "dropout": size.dropout}
        options = {
            "embedding_size": size.width,
            "decoder_attention_heads": size.heads,
            "source_encoder": {"class_path": "yoyodyne.models.modules.TransformerEncoder", "init_args": encoder},
            "decoder_layers": size.layers,
            "decoder_hidden_size": size.feedforward,
            "decoder_dropout": size.dropout,
            "label_smoothing": size.label_smoothing,
            "optimizer": {
                "class_path": "torch.optim.AdamW",
                "init_args": {"lr": size.learning_rate, "betas": [0.9, 0.98], "fused": precision == "32"},
            },
            "scheduler": {
                "class_path": "torch.optim.lr_scheduler.LinearLR",
                "init_args": {"start_factor": 1.0, "end_factor": 0.0, "total_iters": epochs},
            },
        }
        if has_tags:
            options["features_encoder"] = True  # The source's encoder reads the tags too, as in morph.
        config = {
            "seed_everything": seed,
            "model": {"class_path": "yoyodyne.models.PointerGeneratorTransformerModel", "init_args": options},
            "data": {
                "model_dir": str(folder),
                "batch_size": size.batch_size,
                "features_col": 3 if has_tags else 0,
                "max_source_length": longest + 7,
                "max_target_length": longest + 7,
            },
            "checkpoint": {"dirpath": str(folder), "filename": "last", "every_n_train_steps": size.steps},
            "trainer": {
                "accelerator": accelerator,
                "devices": 1,
                "precision": precision,
                "max_steps": size.steps,
                "check_val_every_n_epoch": max(1, epochs - 1),
                "gradient_clip_val": 1.0,
                "num_sanity_val_steps": 0,
                "enable_progress_bar": False,
                "logger": False,
            },
        }
        self._config.write_text(yaml.safe_dump(config))

    def fit(self) -> list[object]:
        files = ["--data.train", self.folder / "train.tsv", "--data.val", self.folder / "dev.tsv"]
        return [PROGRAM, "fit", "--config", self._config, *files]

    def predict(self, words: Path, batch_size: int = 256) -> list[object]:
        """The forms go beside `words`, as .out."""
        files = ["--ckpt_path", self.folder / "last.ckpt", "--data.predict", words]
        options = ["--prediction.path", words.with_suffix(".out"), "--data.batch_size", batch_size]
        return [PROGRAM, "predict", "--config", self._config, *files, *options, "--data.target_col", 0]
