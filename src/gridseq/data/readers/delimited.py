"""CSV and TSV, the diagonal-sorting authors' `input,output` files among them."""

import csv
from collections.abc import Iterator

from gridseq.data.readers.base import (
    Format,
    Source,
    from_text,
    is_comment,
)
from gridseq.data.readers.rows import Row, read_table
from gridseq.limits import LINE_LENGTH

SEPARATORS = "\t;,|"


def find_separator(lines: list[str], share: float) -> str | None:
    """The separator that splits the most lines alike, if it so splits this `share` of them."""
    csv.field_size_limit(max(csv.field_size_limit(), LINE_LENGTH))

    def agreement(separator: str) -> float:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        counts = [len(row) for row in rows]
        return max((counts.count(n) / len(counts) for n in set(counts) if n > 1), default=0)

    best = max(SEPARATORS, key=agreement)
    return best if agreement(best) >= share else None


def _is_named_table(source: Source) -> bool:
    return source.suffix in (".csv", ".tsv")


def _rows(source: Source) -> Iterator[Row]:
    separator = find_separator(source.head, 0.3) or ("\t" if source.suffix == ".tsv" else ",")
    reader = csv.reader(source.raw_lines(), delimiter=separator, skipinitialspace=True)
    started = False
    for row in reader:
        cells = [cell.strip() for cell in row]
        if cells and cells[0].startswith("#"):
            # Among the data, a row with "#" in its first cell and something in another is data.
            if not any(cells[1:]) or (not started and is_comment(cells[0])):
                continue
        if not started and cells and cells[0].lower().startswith("sep="):
            continue
        started = started or any(cells)
        yield reader.line_num, cells


def _is_table(source: Source) -> bool:
    if _is_named_table(source):
        return True
    lists = all(isinstance(from_text(line), list) for line in source.head)
    separator = None if lists else find_separator(source.head, 0.5)
    return separator is not None and separator not in source.options.symbols


CSV = Format(
    "CSV or TSV, with or without a header",
    _is_table,
    lambda source: read_table(_rows(source), source),
)
