"""Train on one source across recipes, orders and seeds, and gather one table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from os import PathLike
from pathlib import Path
from typing import Any

from gridseq.api import Model, train
from gridseq.comparison import Comparison
from gridseq.errors import GridseqError
from gridseq.models.folder import SUMMARY
from gridseq.orders import ORDERS
from gridseq.scoring import Score
from gridseq.training.plan import make_plan
from gridseq.training.request import make_request


def _check_reused(model: Model, source: Any, options: dict[str, Any]) -> None:
    """A folder from an earlier call must have had the same options, data and recipe."""
    saved = model.summary.request
    asked = make_request(**options, recipe=saved.recipe, order=saved.order, seed=saved.seed)
    if (
        asked.model_dump() != saved.model_dump()
        or make_plan(source, saved).fingerprint != model.summary.fingerprint
    ):
        raise GridseqError(
            f"{model.folder} holds a run with other options or data: choose another --out"
        )


def compare(
    source: Any,
    out: str | PathLike[str] | None = None,
    *,
    recipes: Sequence[str] = (),
    orders: Sequence[str] = (),
    seeds: Sequence[int] = (0,),
    sizes: Sequence[int | str] = (),
    count: int | None = None,
    **options: Any,
) -> Comparison:
    """Train every combination, and score it at `sizes`, or as `train` does.

    `options` go to `gridseq.train`. With `out`, each run keeps a folder there, and calling again
    goes on from where the last call stopped.
    """
    for name in orders:
        ORDERS[name]  # refuse a misspelt order before the first training
    source = list(source) if isinstance(source, Iterator) else source
    seeds = list(dict.fromkeys(seeds))
    runs: dict[str, list[list[Score]]] = defaultdict(list)
    for recipe, order, seed in product([*recipes] or [""], [*orders] or [""], seeds):
        label = " ".join(filter(None, [recipe and Path(recipe).stem, order])) or "default"
        folder = Path(out, f"{label.replace(' ', '-')}-seed{seed}") if out else None
        reused = folder and (folder / SUMMARY).exists()
        model = train(
            source,
            folder,
            recipe=recipe or None,
            order=order or None,
            seed=seed,
            resume=bool(out),
            **options,
        )
        if reused:
            _check_reused(model, source, options)
        if sizes or (count and model.config.task):
            scores = model.evaluate(sizes=sizes, count=count).results
        else:  # the first stage is the one with unseen sizes
            scores = model.summary.stages[0].results
        runs[label].append(scores)
    return Comparison(source=model.config.source, unit=model.unit, seeds=seeds, runs=runs)
