"""Gaussian noise for training. On a CPU, torch's own takes as long as a narrow layer."""

from functools import cache

import numpy as np
import torch
from torch import Tensor

from gridseq.core.jit import bare_outer

LEVELS = 1 << 16


def gaussian(shape: tuple[int, ...], spread: float, device: torch.device) -> Tensor:
    """float32 noise, which follows from torch's seed. On a CPU it ends at 4.3 times `spread`."""
    noise = torch.empty(shape, dtype=torch.float32, device=device)
    if not noise.is_cpu:
        return noise.normal_(std=spread)
    bits = np.random.SFC64(int(torch.randint(1 << 62, ()))).random_raw(noise.numel() // 4 + 1)
    _look_up(_quantiles(), bits.view(np.uint16), np.float32(spread), noise.numpy().reshape(-1))
    return noise


@cache
def _quantiles() -> np.ndarray:
    return torch.special.ndtri((torch.arange(LEVELS) + 0.5) / LEVELS).float().numpy()


@bare_outer
def _look_up(table: np.ndarray, places: np.ndarray, scale: float, out: np.ndarray) -> None:
    for i in range(len(out)):
        out[i] = scale * table[places[i]]
