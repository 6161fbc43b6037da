"""What a peer provides, and the one loop that tunes, trains and checks them all."""

from collections import defaultdict
from itertools import batched
from random import Random
from statistics import fmean

import torch
from torch import nn

from benchmarks.timing import cpu_time

GOAL = 0.99
MOST_TUNING_SECONDS = 10.0  # for each rate
CHECKS_APART = 1.25  # the factor between the times of two checks
WARMUP, COOLDOWN = 30, 0.3


class Peer(nn.Module):
    """It is built from the training examples."""

    batch = 64
    rates = (1e-3, 3e-3, 1e-2)
    scored_at_once = 20

    def loss(self, examples):
        raise NotImplementedError

    def are_right(self, examples):
        """Whether its own decoding gives each whole answer."""
        raise NotImplementedError


@torch.no_grad()
def accuracy(peer, examples, least=0.0):
    """The share right, or 0 as soon as it cannot reach `least`."""
    peer.eval()
    wrong = 0
    for some in batched(examples, peer.scored_at_once, strict=False):
        wrong += len(some) - int(sum(peer.are_right(some)))
        if 1 - wrong / len(examples) < least:
            return 0.0
    return 1 - wrong / len(examples)


def _steps(family, examples, rate, budget, seed):
    """Train afresh with Adam. After each step: the peer, the seconds so far, and the loss."""
    torch.manual_seed(seed)
    peer, rng, by_size = family(examples), Random(seed), defaultdict(list)
    for example in examples:
        by_size[example.size].append(example)
    optimizer = torch.optim.Adam(peer.parameters(), betas=(0.9, 0.98), fused=True)
    seconds, step = 0.0, 0
    while seconds < budget:
        start, step = cpu_time(), step + 1
        alike = by_size[rng.choice(examples).size]  # one size a batch needs no padding
        optimizer.param_groups[0]["lr"] = rate * min(
            1, step / WARMUP, (1 - seconds / budget) / COOLDOWN
        )
        loss = peer.train().loss(rng.sample(alike, min(len(alike), peer.batch)))
        optimizer.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(peer.parameters(), 1.0)
        optimizer.step()
        seconds += cpu_time() - start
        yield peer, seconds, loss.item()


def best_rate(family, examples, seconds, seed):
    """The rate whose short run ends with the lowest training loss."""

    def last_loss(rate):
        budget = min(seconds, MOST_TUNING_SECONDS)
        losses = [loss for *_, loss in _steps(family, examples, rate, budget, seed)]
        return torch.tensor(fmean(losses[len(losses) * 3 // 4 :])).nan_to_num(torch.inf)

    return min(family.rates, key=last_loss)


def learn(family, examples, tests, rate, budget, seed):
    """For each test set, the seconds until it reached the goal (or None), and the last accuracy.

    Checks are not timed. Training stops early once every set has reached the goal.
    """
    reached, next_check = [], 0.5
    for peer, seconds, _ in _steps(family, examples, rate, budget, seed):
        if seconds >= min(next_check, budget):
            next_check = CHECKS_APART * seconds
            while len(reached) < len(tests) and accuracy(peer, tests[len(reached)], GOAL):
                reached.append(seconds)
            if len(reached) == len(tests):
                break
    reached += [None] * (len(tests) - len(reached))
    return reached, [accuracy(peer, test) for test in tests]
