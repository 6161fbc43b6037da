"""Peers that read an input and a separator, and then write the answer a token at a time."""

import torch
from torch import nn
from torch.nn.functional import cross_entropy, pad
from x_transformers import Decoder, TransformerWrapper

from benchmarks.learners.base import Peer
from gridseq.models.codecs.base import stack_rows

UNSCORED, SEPARATOR, END, FIRST_SYMBOL = range(4)


class NextToken(Peer):
    """`forward` maps tokens (B, T) to the logits (B, T, V) of those that follow."""

    batch = 32

    def __init__(self, examples):
        super().__init__()
        symbols = sorted({c for e in examples for c in e.input + e.output})
        self.ids = {symbol: number for number, symbol in enumerate(symbols, FIRST_SYMBOL)}
        self.size = FIRST_SYMBOL + len(symbols)

    def _forced(self, examples):
        """The logits at each place, and the targets there."""
        ids = [[[self.ids[c] for c in text] for text in (e.input, e.output)] for e in examples]
        tokens = stack_rows([[*given, SEPARATOR, *answer] for given, answer in ids])
        targets = stack_rows([[UNSCORED] * len(given) + [*answer, END] for given, answer in ids])
        return self(tokens), targets

    def loss(self, examples):
        logits, targets = self._forced(examples)
        return cross_entropy(logits.flatten(0, 1), targets.flatten(), ignore_index=UNSCORED)

    def are_right(self, examples):
        """Greedy decoding gives a whole answer exactly when teacher forcing does."""
        logits, targets = self._forced(examples)
        return ((logits.argmax(-1) == targets) | (targets == UNSCORED)).all(1)


class RotaryTransformer(NextToken):
    def __init__(self, examples):
        super().__init__(examples)
        layers = Decoder(
            dim=64,
            depth=3,
            heads=4,
            attn_dim_head=16,
            ff_mult=2,
            rotary_pos_emb=True,
            rotary_emb_dim=16,
            attn_flash=True,
            verbose=False,
        )
        self.network = TransformerWrapper(num_tokens=self.size, max_seq_len=0, attn_layers=layers)

    def forward(self, tokens):
        return self.network(tokens)


class Lstm(NextToken):
    def __init__(self, examples, width=128):
        super().__init__(examples)
        self.embed, self.head = nn.Embedding(self.size, 16), nn.Linear(width, self.size)
        self.lstm = nn.LSTM(16, width, batch_first=True)

    def forward(self, tokens):
        return self.head(self.lstm(self.embed(tokens))[0])


class StackRnn(NextToken):
    """Joulin and Mikolov (2015), with no-ops, and with Delétang et al.'s cells of eight numbers."""

    def __init__(self, examples, width=64, stacks=2, cell=8):
        super().__init__(examples)
        self.embed, self.head = nn.Embedding(self.size, width), nn.Linear(width, self.size)
        self.update = nn.Linear(width + stacks * cell, width)
        self.control = nn.Linear(width, stacks * (3 + cell))
        self.stacks, self.cell = stacks, cell

    def forward(self, tokens):
        embedded, states = self.embed(tokens).unbind(1), []
        state = torch.zeros_like(embedded[0])
        stack = state.new_zeros(len(tokens), self.stacks, 1, self.cell)  # with the top first
        for done, token in enumerate(embedded):
            state = (token + self.update(torch.cat([state, stack[:, :, 0].flatten(1)], 1))).tanh()
            control = self.control(state).view(len(tokens), self.stacks, 1, -1)
            push, keep, pop = control[..., :3].softmax(-1).split(1, -1)
            padded = pad(torch.cat([control[..., 3:].tanh(), stack], 2), (0, 0, 0, 2))
            stack = push * padded[:, :, :-2] + keep * padded[:, :, 1:-1] + pop * padded[:, :, 2:]
            stack = stack[:, :, : len(embedded) - done]  # nothing deeper could surface in time
            states.append(state)
        return self.head(torch.stack(states, 1))
