"""The command that finishes a table's column."""

import json
from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

import gridseq
from gridseq.cli import options as o
lazy from gridseq.filling import report
lazy from gridseq.selection.spawning import head_start


def fill(
    table: Annotated[Path, Argument(help="CSV, TSV or a workbook, with some outputs typed in.")],
    out: Annotated[Path, Option(help="The filled table, a file of the same kind.")],
    input_column: o.InputColumn = None,
    output_column: o.OutputColumn = None,
    guess: Annotated[bool, Option("--guess", help="Leave no cell empty out of doubt.")] = False,
    as_json: o.Json = False,
    header: o.Header = None,
    sheet: o.Sheet = None,
    format: o.Format = None,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace --out and --save.")] = False,
    save: Annotated[Path | None, Option(help="Keep the model here, for explain.")] = None,
    seed: Annotated[int, Option(help="For the starts' first weights.")] = 0,
) -> None:
    """Finish a table's column from a few examples.

    It learns from the rows that have an output, and fills those that lack one. Cells that the
    examples do not settle stay empty and are listed. The exit status is then 2.

    \b
    Example:
      gridseq fill people.csv --out filled.csv
      gridseq fill book.xlsx --out done.xlsx --input-column Name --output-column Short
    """
    with head_start("gridseq.selection.workers", "gridseq.networks.read_head"):
        filling = gridseq.fill(
            table, out, input_column=input_column, output_column=output_column, guess=guess,
            header=header, sheet=sheet, format=format, overwrite=overwrite, save=save, seed=seed,
        )  # fmt: skip
    if as_json:
        print(json.dumps(report.as_json(filling)))
    if filling.withheld:
        raise Exit(2)
