"""A Hugging Face sequence-to-sequence network with its tokenizer: strings in, strings out."""

import math
from collections.abc import Sequence
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn

from morph.data.examples import Example, Hypothesis
from morph.networks.spelling import can_spell, check_spelling, decode, source_text

_HYPOTHESES_A_BATCH = 128
_IGNORED = -100  # A label that Transformers leaves out of its loss.
# All of a T5's configuration that is stored. Other keys can name code for Transformers to fetch and run.
_T5_SHAPE = ("vocab_size", "d_model", "d_kv", "d_ff", "num_layers", "num_decoder_layers", "num_heads",
             "relative_attention_num_buckets", "relative_attention_max_distance", "layer_norm_epsilon",
             "feed_forward_proj", "pad_token_id", "eos_token_id", "decoder_start_token_id")  # fmt: skip
_SPECIAL_TOKENS = ("pad_token", "eos_token", "unk_token")


class PretrainedModel(nn.Module):
    """`growth` is the most characters that a training form exceeds its lemma by. It bounds the output's length."""

    def __init__(self, network: Any, tokenizer: Any, growth: int) -> None:
        super().__init__()
        self.network, self.tokenizer, self.growth = network, tokenizer, growth
        # The model's own settings are for its first task: a summariser's forbid short outputs and repeats.
        tokens = ("decoder_start_token_id", "eos_token_id", "pad_token_id")
        own = {name: getattr(network.generation_config, name) for name in tokens}
        network.generation_config = transformers.GenerationConfig(**own)

    def forward(self, examples: Sequence[Example]) -> tuple[Tensor, Tensor]:
        """The log-probability of each token of the examples' forms, and which of those places are not padding."""
        forms = self._tokens([example.form for example in examples])
        is_real = forms["attention_mask"].bool()  # examples, length
        labels = forms["input_ids"].masked_fill(~is_real, _IGNORED)
        logits = self.network(**self._tokens(list(map(source_text, examples))), labels=labels).logits
        return -nn.functional.cross_entropy(logits.float().mT, labels, reduction="none"), is_real

    @torch.no_grad()
    def score(self, examples: Sequence[Example]) -> list[float]:
        """The log-probability of each example's own form; minus infinity if the tokenizer cannot spell it."""
        self.eval()
        check_spelling(self.tokenizer, [example._replace(form="") for example in examples])
        totals = [total for batch in _batches(examples) for total in self(batch)[0].sum(1).tolist()]
        spelt = can_spell(self.tokenizer, [example.form for example in examples])
        return [total if is_spelt else -math.inf for total, is_spelt in zip(totals, spelt, strict=True)]

    @torch.no_grad()
    def predict(self, examples: Sequence[Example], beam: int = 1) -> list[list[Hypothesis]]:
        self.eval()
        check_spelling(self.tokenizer, examples)
        return [ranked for batch in _batches(examples, beam) for ranked in self._search(batch, beam)]

    def _search(self, examples: Sequence[Example], beam: int) -> list[list[Hypothesis]]:
        sources = self._tokens(list(map(source_text, examples)))
        limits = sources["attention_mask"].sum(1) + 4 * self.growth + 8  # A character has up to four bytes.
        options = {"num_beams": beam, "num_return_sequences": beam, "length_penalty": 0.0} if beam > 1 else {}
        ids = self.network.generate(**sources, max_new_tokens=int(limits.max()), **options)
        # A form that never ends is cut at its own word's limit, so that it does not depend on the batch.
        cut = [row[1 : 1 + limit] for row, limit in zip(ids.tolist(), limits.repeat_interleave(beam), strict=True)]
        forms = decode(self.tokenizer, cut)
        # Several sequences of tokens can spell one form, so each form is scored as the tokenizer would cut it.
        scores = self.score([examples[index // beam]._replace(form=form) for index, form in enumerate(forms)])
        ranked = []
        for start in range(0, len(forms), beam):
            own = dict(zip(forms[start : start + beam], scores[start : start + beam], strict=True))
            ranked.append([Hypothesis(form, own[form]) for form in sorted(own, key=own.__getitem__, reverse=True)])
        return ranked

    def _tokens(self, texts: list[str]) -> dict[str, Tensor]:
        encoded = self.tokenizer(texts, padding=True, return_tensors="pt")
        return {name: encoded[name].to(self.network.device) for name in ("input_ids", "attention_mask")}

    def plain_state(self) -> dict[str, Any] | None:
        """A T5 or ByT5 as tensors and plain values, which are safe to open; None for any other model."""
        reads_bytes = type(self.tokenizer) is transformers.ByT5Tokenizer
        is_t5 = type(self.network) is transformers.T5ForConditionalGeneration
        if not (is_t5 and (reads_bytes or self.tokenizer.is_fast)):
            return None
        config = self.network.config
        return {
            "shape": {name: getattr(config, name) for name in _T5_SHAPE},
            "scales_outputs": getattr(config, "scale_decoder_outputs", config.tie_word_embeddings),
            "tokenizer": None if reads_bytes else self.tokenizer.backend_tokenizer.to_str(),
            "special_tokens": [str(getattr(self.tokenizer, name)) for name in _SPECIAL_TOKENS],
            "growth": self.growth,
            "weights": {name: tensor.cpu() for name, tensor in self.network.state_dict().items()},
        }

    @classmethod
    def from_plain_state(cls, state: dict[str, Any]) -> "PretrainedModel":
        shape = {name: state["shape"][name] for name in _T5_SHAPE}
        config = transformers.T5Config.from_dict(shape | {"tie_word_embeddings": bool(state["scales_outputs"])})
        with torch.device("meta"):
            network = transformers.T5ForConditionalGeneration(config)
        network.load_state_dict(state["weights"], assign=True)  # Copying would tie ByT5's output to its embeddings.
        if state["tokenizer"] is None:
            return cls(network, transformers.ByT5Tokenizer(), state["growth"])
        special = dict(zip(_SPECIAL_TOKENS, state["special_tokens"], strict=True))
        tokenizer = transformers.PreTrainedTokenizerFast(
            tokenizer_object=Tokenizer.from_str(state["tokenizer"]), **special
        )
        return cls(network, tokenizer, state["growth"])


def _batches(examples: Sequence[Example], beam: int = 1) -> list[Sequence[Example]]:
    size = max(1, _HYPOTHESES_A_BATCH // beam)
    return [examples[start : start + size] for start in range(0, len(examples), size)]
