"""Seq2Grid inside your own model. It learns to pass over the zeros in a sequence."""

import torch
from torch import nn

from gridseq.nn import Seq2Grid

torch.manual_seed(0)
model = nn.Sequential(
    nn.Embedding(6, 16),
    Seq2Grid(dim=16, rows=1, cols=3, controller="mlp"),  # (B, T, 16) -> (B, 1, 3, 16)
    nn.Linear(16, 6),
)


def draw(count, length):
    """Sequences with zeros scattered in them, and their last three other tokens, newest first."""
    tokens = torch.randint(1, 6, (count, length)) * (torch.rand(count, length) < 0.6)
    tokens[:, :3] = torch.randint(1, 6, (count, 3))
    return tokens, torch.stack([row[row > 0].flip(0)[:3] for row in tokens])


optimizer = torch.optim.Adam(model.parameters(), 0.01)
for _ in range(200):
    tokens, wanted = draw(32, 8)
    optimizer.zero_grad()
    nn.functional.cross_entropy(model(tokens)[:, 0].mT, wanted).backward()
    optimizer.step()

tokens, wanted = draw(200, 100)
accuracy = (model(tokens)[:, 0].argmax(-1) == wanted).all(1).float().mean().item()
print(f"{accuracy:.0%} right at length 100, after training at length 8")
