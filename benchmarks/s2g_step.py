"""A training step of s2g-cnn at the paper's size, beside plain PyTorch in the same precision."""

from copy import deepcopy
from functools import partial

import torch
from torch import nn
from torch.nn.functional import cross_entropy, pad

from benchmarks.steps import Stepper, best_precision
from benchmarks.timing import race, store
from gridseq.networks.answers import lay_out
from gridseq.networks.batch import END, PAD
from gridseq.nn.convolutions import Convolution
from tests.helpers import recurrence


def convolution(normed):
    """torch's own convolution and batch norm, with a gridseq layer's weights."""
    size = 3 if isinstance(normed.layer, Convolution) else 1
    linear = normed.layer.kernel if size == 3 else normed.layer
    weight = linear.weight.unflatten(1, (size, size, -1)).permute(0, 3, 1, 2)
    layer = nn.Conv2d(weight.shape[1], len(weight), size, padding=size // 2, bias=False)
    layer.weight = nn.Parameter(weight.detach().contiguous().clone())
    layer.bias = deepcopy(linear.bias)
    return nn.Sequential(layer, nn.BatchNorm2d(len(weight)))


class Plain(nn.Module):
    def __init__(self, network):
        super().__init__()
        parts = network.embed, network.layer.controller.cell, network.layer.choose, network.head
        self.embed, self.gru, self.choose, self.head = deepcopy(parts)
        self.shortcuts = nn.ModuleList(convolution(block.shortcut) for block in network.blocks)
        self.bodies = nn.ModuleList(
            nn.Sequential(*(p if isinstance(p, nn.ReLU) else convolution(p) for p in block.body))
            for block in network.blocks
        )

    def forward(self, source, target):
        tokens = self.embed(source)
        actions = self.choose(self.gru(tokens)[0]).softmax(-1)
        actions = torch.where((source == PAD)[..., None], torch.tensor([0.0, 0, 1]), actions)
        x = recurrence(actions, tokens, 3, 25).permute(0, 3, 1, 2)
        for body, shortcut in zip(self.bodies, self.shortcuts, strict=True):
            x = (body(x) + shortcut(x)).relu()
        laid = pad(lay_out(target, backwards=True), (1, 0), value=END)
        logits = self.head(x[:, :, 0].mT)
        return cross_entropy(logits.mT, pad(laid, (0, 25 - laid.shape[1])), reduction="sum")


def contenders(task):
    ours = Stepper(task, recipe="s2g-cnn", scale="paper")
    examples, plain = ours.draw(), Plain(ours.network)
    batch, optimizer = ours.encode(examples), torch.optim.Adam(plain.parameters(), 1e-3, fused=True)

    def plain_loss():
        total = plain(batch["source"], batch["target"])
        return total / (len(examples) * (ours.model.codec.mean_output + 1))

    def plain_step():
        with best_precision():
            loss = plain_loss()
        loss.backward()
        nn.utils.clip_grad_norm_(plain.parameters(), 2.0)
        optimizer.step()
        optimizer.zero_grad()

    plain.eval()  # in training, our batch norm sees only the rows that can reach the top one
    torch.testing.assert_close(plain_loss(), ours.network.eval()(batch, 0.5), atol=0, rtol=1e-3)
    plain.train()
    return {"gridseq": partial(ours.step, examples), "plain": plain_step}, batch["source"].shape


def main():
    rows = []
    for task in ("number-sequence", "add-or-sub", "program"):
        steps, shape = contenders(task)
        seconds = race(steps, rounds=5)
        rows.append(
            {"task": task, "batch, tokens": ", ".join(map(str, shape))}
            | {f"{name}, ms": 1e3 * time for name, time in seconds.items()}
            | {"times faster": seconds["plain"] / seconds["gridseq"]}
        )
    store("s2g_step", rows)
