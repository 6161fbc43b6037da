"""Greedy decoding as a fixed point.

Guess the next stretch of the answer, run one causal pass over the guess, and keep the prefix
that the pass agrees with, plus one token. The result is the token-by-token answer. It takes a few
passes where outputs depend little on each other, and otherwise shrinks to a few tokens a pass.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor

FREE = 32  # a pass over this many tokens, in all, costs little more than a pass over one

Step = Callable[[Tensor, int], Tensor]
"""(previous tokens (B, W), their first place) -> logits (B, W, V). Earlier places are cached."""


def greedy(
    step: Step,
    first: int,
    lengths: Tensor,
    stop: int | None = None,
    window: int = 4096,
    guess: int = 0,
) -> tuple[Tensor, Tensor]:
    """Decode until each sequence reaches its length (B,) or emits `stop`.

    Returns tokens (B, L), 0 after the end, and each answer's log-probability (B,). `first` is
    the start token. A `window` of 1 is plain token-by-token decoding. `guess` stands in for tokens
    not yet written: it changes no answer, but one that the network knows saves passes.
    """
    longest, widest, least = int(lengths.max()), window, FREE // len(lengths)
    tokens = lengths.new_full((len(lengths), longest + 1), guess)
    tokens[:, 0] = first  # place t is fed tokens[:, t]
    scores = torch.zeros(len(lengths), longest, device=lengths.device)
    places = torch.arange(longest, device=lengths.device)
    done, passes, changed = 0, 0, math.inf
    while done < longest:
        end = min(done + window, longest)
        best, chosen = step(tokens[:, done:end], done).float().log_softmax(-1).max(-1)
        differs = (chosen != tokens[:, done + 1 : end + 1]) & (places[done:end] < lengths[:, None])
        tokens[:, done + 1 : end + 1], scores[:, done:end] = chosen, best
        disputed = differs.any(0).nonzero()
        kept = int(disputed[0]) + 1 if len(disputed) else end - done
        if stop is not None:
            stops = chosen[:, :kept] == stop
            ends = torch.where(stops, places[done : done + kept] + 1, lengths[:, None])
            lengths = torch.minimum(lengths, ends.amin(1))
            longest = int(lengths.max())
        done, passes = done + kept, passes + 1
        before, changed = changed, int(differs.sum())
        if not 0 < 3 * changed <= before:  # a guess that is settling fast gets another whole pass
            window = min(widest, max(least, 2 * kept if kept > 1 or passes % 8 == 0 else 1))
    inside = places[:longest] < lengths[:, None]
    return tokens[:, 1 : longest + 1] * inside, (scores[:, :longest] * inside).sum(1)
