"""flatten, beside a gather with a ready index."""

import numpy as np
import torch

import gridseq
from benchmarks.timing import race, store
from gridseq.orders import reading_plan


def measure(shape, library):
    x = np.random.default_rng(0).integers(10, size=shape, dtype=np.int32)
    index = reading_plan("diagonal", shape[-1])
    if library == "torch":
        x, index = torch.from_numpy(x), torch.from_numpy(index)
    flat = x.reshape(shape[0], -1)
    contenders = {
        "ours": lambda: gridseq.flatten(x),
        "indexing": lambda: flat[:, index],
        "take": lambda: flat.index_select(1, index) if library == "torch" else flat.take(index, 1),
    }
    assert (contenders["ours"]() == contenders["take"]()).all()
    seconds = race(contenders)
    best = min(seconds["indexing"], seconds["take"])
    return {
        "input": f"{shape[0]:,} of side {shape[1]:,}, {library}",
        "gridseq, ms": 1e3 * seconds["ours"],
        "gather, ms": 1e3 * best,
        "share of its time": seconds["ours"] / best,
    }


def main():
    shapes = [(100_000, 20, 20), (1, 4000, 4000)]
    store(
        "flatten", [measure(shape, library) for shape in shapes for library in ("NumPy", "torch")]
    )
