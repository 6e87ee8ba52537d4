"""An LSTM encoder-decoder whose attention goes by content (Luong et al. 2015) and location (Chorowski et al. 2015).

It takes one word to a row.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional

from morph.networks.dropout import Dropout
from morph.networks.rows import PADDING, Rows, Source, decoder_input
from morph.networks.transformer import Memory
from morph.networks.vocabulary import UNKNOWN, Vocabulary

_REACH = 2  # How far from its last place attention can tell where it is.


class Lstm(nn.Module):
    """The encoder reads the lemma and then its tags, in both directions. The decoder's state is kept in `Memory`
    where a Transformer keeps the keys and values of what it has written."""

    def __init__(self, vocabulary: Vocabulary, layers: int, width: int, dropout: float = 0.0) -> None:
        super().__init__()
        self.size, self.width, self.layers = vocabulary.size, width, layers
        self.embedding = nn.Embedding(vocabulary.size + vocabulary.feature_count, width)  # Characters, then tags.
        self.forwards, self.backwards, self.decoder = (
            nn.LSTM(width, width, layers, batch_first=True) for _ in range(3)
        )
        self.start = nn.Linear(width, 2 * layers * width)
        self.keys = nn.Linear(2 * width, width)
        self.moves = nn.Linear(width, 2 * _REACH + 1)
        self.combine = nn.Linear(3 * width, width)
        self.output = nn.Linear(width, vocabulary.size, bias=False)
        self.output_bias = nn.Parameter(torch.zeros(vocabulary.size))
        self.dropout = Dropout(dropout)

    def forward(self, source: Source, forms: Rows) -> Tensor:
        """In the place of each symbol of `forms`, the log-probabilities given the true symbols before it."""
        log_probs, _ = self.decode(decoder_input(forms), self.encode(source))
        return log_probs

    def encode(self, source: Source) -> Memory:
        rows, in_lemma = source
        entries = torch.where(in_lemma, self._known(rows.ids), rows.ids + self.size)
        embedded = self.dropout(self.embedding(entries))  # rows, length, width
        rightwards, _ = _recur(self.forwards, embedded)
        leftwards, _ = _recur(self.backwards, _reversed(embedded, rows))
        leftwards = _reversed(leftwards, rows)
        encoded = self.dropout(torch.cat([rightwards, leftwards], 2))  # rows, length, 2 * width
        # At the first symbol, the backward pass has read the whole word.
        state = self.start(leftwards[:, 0]).float().tanh().unflatten(1, (2 * self.layers, -1)).chunk(2, 1)
        attention = functional.pad(embedded.new_ones(len(embedded), 1), (0, embedded.size(1)))  # Before the word.
        return Memory(source, encoded, [self.keys(encoded)], written_keys_values=[*state, attention])

    def decode(self, previous: Rows, memory: Memory) -> tuple[Tensor, Memory]:
        """The log-probabilities of what follows each symbol of `previous`: whole forms, or one more step of them."""
        embedded = self.dropout(self.embedding(self._known(previous.ids)))  # rows, length, width
        *state, last_attention = memory.written_keys_values
        before = tuple(part.transpose(0, 1).contiguous() for part in state)  # layers, rows, width
        states, after = _recur(self.decoder, embedded, before)
        attention = self._attend(states, memory, last_attention)  # rows, length, 1 + source length
        combined = self.combine(torch.cat([attention[:, :, 1:] @ memory.encoded, states], 2)).tanh()
        logits = self.output(self.dropout(combined)).float() + self.output_bias  # rows, length, vocabulary
        kept = [*(part.transpose(0, 1) for part in after), attention[:, -1]]
        return logits.log_softmax(2), memory._replace(written_keys_values=kept)

    def _attend(self, states: Tensor, memory: Memory, attention: Tensor) -> Tensor:
        """Each step's attention. Its first column stands before the word, and is where it starts from.

        By content alone it skips or repeats parts of long words. So each state also scores every move from the last
        step's place: staying, going on by one symbol, and so on. Nothing forces it forwards.
        """
        (keys,) = memory.source_keys_values
        by_content = (states @ keys.mT).masked_fill(memory.source.rows.word[:, None] == PADDING, -torch.inf)
        by_content = functional.pad(by_content.float(), (1, 0), value=-torch.inf)  # rows, length, 1 + source length
        steps = []
        for scores, moves in zip(by_content.unbind(1), self.moves(states).unbind(1), strict=True):
            nearby = functional.pad(attention, (_REACH, _REACH)).unfold(1, 2 * _REACH + 1, 1)  # rows, columns, moves
            attention = (scores + (nearby * moves[:, None]).sum(2)).softmax(1)
            steps.append(attention)
        return torch.stack(steps, 1)

    def _known(self, ids: Tensor) -> Tensor:
        """With no pointer, it has no use for an unseen character's place in the lemma."""
        return torch.where(ids < self.size, ids, UNKNOWN)


def _recur(lstm: nn.LSTM, inputs: Tensor, state: tuple[Tensor, ...] | None = None) -> tuple[Tensor, tuple[Tensor, ...]]:
    """In full precision: a cell adds many small changes, which bf16 would round away."""
    with torch.autocast("cuda" if inputs.is_cuda else "cpu", enabled=False):
        return lstm(inputs, state)


def _reversed(values: Tensor, rows: Rows) -> Tensor:
    """Each word back to front, with its padding still at the end. Packing would do too, but has no fixed shape."""
    lengths = (rows.word != PADDING).sum(1, keepdim=True)
    cells = torch.arange(values.size(1), device=values.device)
    mirrored = torch.where(cells < lengths, lengths - 1 - cells, cells)  # rows, length
    return values.gather(1, mirrored[:, :, None].expand_as(values))
