"""Keeping Python's search for reference cycles out of the way."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager

SELDOM = 50_000
"""New objects between two searches, in gridseq's own processes. It speeds up importing torch."""


@contextmanager
def collector_paused() -> Iterator[None]:
    """Examples hold no cycles, and searching millions of them for some doubles the time."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()
