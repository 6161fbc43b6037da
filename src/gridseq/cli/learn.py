"""The commands that train: train and compare."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

from typer import Exit, Option

import gridseq
from gridseq.cli import options as o
from gridseq.errors import GridseqError


@contextmanager
def _stoppable() -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt as stop:
        print(f"gridseq: {stop or 'stopped'}", file=sys.stderr)
        raise Exit(128 + getattr(stop, "signal_number", 2)) from None


def _leads() -> bool:
    """Under torchrun, one process prints the results."""
    return os.environ.get("RANK", "0") == "0"


def train(
    source: o.Source,
    out: Annotated[Path | None, Option(help="The model's folder. Default: runs/SOURCE.")] = None,
    recipe: Annotated[str | None, Option(help="A recipe's name, or a TOML file.")] = None,
    order: Annotated[str | None, Option(help="The order in which matrices are read.")] = None,
    size: o.Size = None,
    seed: Annotated[int | None, Option(help="Default: 0.")] = None,
    steps: o.Steps = None,
    minutes: o.Minutes = None,
    scale: o.Scale = None,
    settings: o.Set = None,
    test: o.Test = None,
    kind: o.Kind = None,
    format: o.Format = None,
    input_column: o.InputColumn = None,
    output_column: o.OutputColumn = None,
    resume: Annotated[bool, Option("--resume", help="Continue the run in --out.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the model in --out.")] = False,
    device: o.Device = "auto",
    tensorboard: Annotated[bool, Option("--tensorboard", help="Log to TensorBoard too.")] = False,
) -> None:
    """Train a model, save it, and print its accuracy by size.

    \b
    Example:
      gridseq train addition --out runs/add
      gridseq train pairs.csv --out runs/mine --minutes 5
    """
    out = out or Path("runs", Path(source).stem)
    with _stoppable():
        model = gridseq.train(
            source, out, recipe=recipe, order=order, size=size, seed=seed, steps=steps,
            minutes=minutes, scale=scale, settings=o.parse_settings(settings), test=test, kind=kind,
            format=format, input_column=input_column, output_column=output_column, resume=resume,
            overwrite=overwrite, device=device, tensorboard=tensorboard,
        )  # fmt: skip
    if _leads():
        shown = sys.stdout.isatty() and sys.stderr.isatty()  # then the notes are on screen already
        print(f"{model.summary.results() if shown else model.summary}\n\nSaved in {out}")


def compare(
    source: o.Source,
    out: Annotated[Path | None, Option(help="Keep the runs and an HTML page here.")] = None,
    recipes: Annotated[
        list[str] | None, Option("--recipes", "--recipe", help="Comma-separated.")
    ] = None,
    orders: Annotated[
        list[str] | None, Option("--orders", "--order", help="Comma-separated.")
    ] = None,
    seeds: Annotated[list[str] | None, Option("--seeds", "--seed", help="Such as 0,1,2.")] = None,
    size: o.Size = None,
    sizes: o.Sizes = None,
    count: o.Count = None,
    steps: o.Steps = None,
    minutes: o.Minutes = None,
    scale: o.Scale = None,
    settings: o.Set = None,
    test: o.Test = None,
    kind: o.Kind = None,
    format: o.Format = None,
    input_column: o.InputColumn = None,
    output_column: o.OutputColumn = None,
    device: o.Device = "auto",
    as_json: o.Json = False,
) -> None:
    """Train across recipes, orders and seeds, and print one table.

    \b
    Example:
      gridseq compare transpose --recipes transformer --orders row,diagonal \\
        --size 8 --sizes 8,7,5 --seeds 0,1 --out runs/orders
    """
    numbers = o.split_commas(seeds) or ["0"]
    if not all(number.isdecimal() for number in numbers):
        raise GridseqError(f"--seeds takes whole numbers, such as 0,1,2; got {','.join(numbers)}")
    with _stoppable():
        comparison = gridseq.compare(
            source, out, recipes=o.split_commas(recipes), orders=o.split_commas(orders),
            seeds=list(map(int, numbers)), sizes=o.split_commas(sizes), count=count, size=size,
            steps=steps, minutes=minutes, scale=scale, settings=o.parse_settings(settings),
            test=test, kind=kind, format=format, input_column=input_column,
            output_column=output_column, device=device,
        )  # fmt: skip
    if _leads():
        print(comparison.model_dump_json() if as_json else comparison)
        if out:
            from gridseq.views.report import write_comparison

            write_comparison(comparison, out / "comparison.html")
            print(f"Wrote {out / 'comparison.html'}", file=sys.stderr)
