"""Plain torch modules, each usable alone."""

from gridseq.nn.grid import write_grid
from gridseq.nn.seq2grid import Seq2Grid, entropy

__all__ = ["Seq2Grid", "entropy", "write_grid"]
