"""Settling, from all of a user's examples, what kind of data they are."""

from collections.abc import Sequence

from gridseq.core.errors import GridseqError
from gridseq.core.example import Example, is_matrix
from gridseq.core.graphs import is_graph_object
from gridseq.kinds import KINDS, AttributedGraph, Kind


def settle_kind(examples: Sequence[Example]) -> Kind:
    if any(is_graph_object(example.input) for example in examples):
        return KINDS[AttributedGraph.name]  # it takes adjacency matrices too
    if is_matrix(examples[0].input):  # any other row is then a bad one, and is named later
        examples = [example for example in examples if is_matrix(example.input)]
    kind = next(KINDS[name] for name in KINDS if all(map(KINDS[name].fits, examples)))
    if not kind.is_grid:
        _refuse_broken_matrices(examples)
    return kind


def _refuse_broken_matrices(examples: Sequence[Example]) -> None:
    """Long digit strings that are nearly all square are matrices with some damaged rows."""
    grids = [KINDS[name] for name in KINDS if KINDS[name].is_grid]
    if not any(kind.fits(example) for example in examples[:100] for kind in grids):
        return
    long = [example for example in examples if len(example.input) >= 16]
    if len(long) < 0.75 * len(examples):
        return
    if sum(any(kind.fits(e) for kind in grids) for e in long) >= 0.75 * len(examples):
        broken = next((e for e in examples if not any(kind.fits(e) for kind in grids)), long[0])
        raise GridseqError(
            f"{broken.where}: this row is not n*n digits with n*n or n in "
            "the answer, as most rows are. Mend it, or pass --kind text if these are not matrices"
        )
