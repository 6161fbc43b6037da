"""Train on one source across recipes, orders and seeds, and gather one table."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import product
from os import PathLike
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from gridseq.api import Model, train
from gridseq.errors import GridseqError
from gridseq.models.folder import SUMMARY
from gridseq.orders import ORDERS
from gridseq.recipes import Settings
from gridseq.scoring import Score, align
from gridseq.training.plan import make_plan
from gridseq.training.request import make_request


class Comparison(Settings):
    source: str
    unit: str
    seeds: list[int]
    runs: dict[str, list[list[Score]]]
    """For each variant and each seed, its scores."""

    def columns(self) -> list[Score]:
        """One score for each test set, by size."""
        scores = {s.name: s for seeds in self.runs.values() for row in seeds for s in row}
        return sorted(scores.values(), key=lambda score: score.size)

    def exact(self, variant: str, column: str) -> list[float]:
        return [s.exact for scores in self.runs[variant] for s in scores if s.name == column]

    def table(self) -> list[list[str]]:
        columns = self.columns()
        table = [[self.unit, *(s.name + ("" if s.seen else " (unseen)") for s in columns)]]
        for variant in self.runs:
            table.append([variant, *(_spread(self.exact(variant, s.name)) for s in columns)])
        return table

    def caption(self) -> str:
        seeds = ", ".join(map(str, self.seeds))
        spread = "mean ± standard deviation over seeds" if len(self.seeds) > 1 else "seed"
        return f"Whole-answer accuracy on {self.source}, %: {spread} {seeds}"

    def __str__(self) -> str:
        return f"{self.caption()}\n{align(self.table())}"

    __repr__ = __str__


def _spread(shares: list[float]) -> str:
    if len(shares) < 2:
        return f"{100 * shares[0]:.1f}" if shares else "-"
    return f"{100 * fmean(shares):.1f} ± {100 * stdev(shares):.1f}"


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
