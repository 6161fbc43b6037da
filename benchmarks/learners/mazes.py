"""A Deep Thinking network with recall and the progressive loss (Bansal et al., 2022)."""

import torch
from torch import nn
from torch.nn.functional import cross_entropy, one_hot

from benchmarks.learners.base import Peer

TRAINED_LOOPS = 12
LOOPS_A_SIDE = 4  # in a test; a loop sees five cells further
PROGRESSIVE = 0.1


def _convolution(inputs, outputs):
    return nn.Conv2d(inputs, outputs, 3, padding=1, bias=False)


class DeepThinking(Peer):
    batch = 16
    rates = (1e-3, 2e-3)  # 0.01 leads after ten seconds, and then never learns
    scored_at_once = 2

    def __init__(self, examples, width=24):
        super().__init__()
        self.symbols = 1 + max(max(row) for e in examples for row in (*e.input, *e.output))
        self.enter = _convolution(self.symbols, width)
        self.recall = _convolution(self.symbols + width, width)
        self.blocks = nn.ModuleList(
            nn.Sequential(_convolution(width, width), nn.ReLU(), _convolution(width, width))
            for _ in range(2)
        )
        self.head = nn.Sequential(
            _convolution(width, 16), nn.ReLU(), _convolution(16, self.symbols)
        )

    def _start(self, examples):
        """The mazes (B, symbols, R, C), the first state, and the targets (B, R, C)."""
        given = one_hot(torch.tensor([e.input for e in examples]), self.symbols)
        given = given.float().permute(0, 3, 1, 2)
        return given, self.enter(given).relu(), torch.tensor([e.output for e in examples])

    def _think(self, given, state, loops):
        for _ in range(loops):
            state = self.recall(torch.cat([state, given], 1))
            for block in self.blocks:
                state = (state + block(state)).relu()
        return state

    def loss(self, examples):
        """That after all loops, and that after a few from a state whose past has no gradient."""
        given, state, targets = self._start(examples)
        before = int(torch.randint(TRAINED_LOOPS, ()))
        after = 1 + int(torch.randint(TRAINED_LOOPS - before, ()))
        middle = self._think(given, state, before)
        whole = self.head(self._think(given, middle, TRAINED_LOOPS - before))
        part = self.head(self._think(given, middle.detach(), after))
        return cross_entropy(whole, targets).lerp(cross_entropy(part, targets), PROGRESSIVE)

    def are_right(self, examples):
        """By the most confident of the answers after every few loops."""
        given, state, targets = self._start(examples)
        confidences, rights = [], []
        for _ in range(given.shape[2]):
            state = self._think(given, state, LOOPS_A_SIDE)
            chances, labels = self.head(state).log_softmax(1).max(1)
            confidences.append(chances.sum((1, 2)).nan_to_num(-torch.inf))
            rights.append((labels == targets).all((1, 2)))
        return torch.stack(rights).gather(0, torch.stack(confidences).argmax(0)[None])[0]
