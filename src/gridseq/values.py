"""The kinds of data, and what a valid value of each looks like."""

import re
from decimal import Decimal
from math import isqrt
from typing import Any

from gridseq.errors import GridseqError, excerpt
from gridseq.example import Value, cells, is_matrix, shape_of
from gridseq.limits import MATRIX_SIDE, SENTENCE_LENGTH, STORY_SENTENCES, TEXT_LENGTH

KINDS = {
    "text": "tokens",
    "story": "sentences",
    "matrix": "side",
    "graph": "nodes",
    "sudoku": "clues",
}
"""Each kind, and what its size counts."""

MATRIX_KINDS = ("matrix", "graph", "sudoku")
_PLAIN = {int, str}
_DIGITS = bytes.maketrans(b"0123456789.", bytes([*range(10), 0]))
_DIGIT_STRING = re.compile(r"[0-9]+|[0-9.]{81}")


def plain(value: Any) -> Value:
    """A user's value as a string, a list or a list of rows, of integers and strings."""
    if type(value) is str and len(value) <= TEXT_LENGTH:
        return value
    if isinstance(value, GridseqError):  # a reader's word that this cell is damaged
        raise value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, str):
        if len(value) > TEXT_LENGTH:
            raise GridseqError(f"a text of {len(value):,} characters; the limit is {TEXT_LENGTH:,}")
        return value
    if isinstance(value, int | float | Decimal) and value == value:
        return str(value)
    if not isinstance(value, list | tuple) or not value:
        raise GridseqError(f"expected text, a list or a list of rows; got {excerpt(value)}")
    rows = [row.tolist() if hasattr(row, "tolist") else row for row in value]
    if not any(isinstance(row, list | tuple) for row in rows):
        if len(rows) > TEXT_LENGTH:
            raise GridseqError(f"a list of {len(rows):,} symbols; the limit is {TEXT_LENGTH:,}")
        return _symbols(rows)
    if not all(isinstance(row, list | tuple) and row and len(row) == len(rows[0]) for row in rows):
        raise GridseqError("a matrix's rows must be lists of one length, and not empty")
    check_side(max(len(rows), len(rows[0])))
    return [_symbols(row) for row in rows]


def check_side(side: int) -> None:
    if side > MATRIX_SIDE:
        raise GridseqError(f"a matrix or graph of size {side:,}; the limit is {MATRIX_SIDE}")


def _symbols(row: Any) -> list[Any]:
    return list(row) if set(map(type, row)) <= _PLAIN else [_symbol(cell) for cell in row]


def _symbol(cell: Any) -> int | str:
    cell = cell.tolist() if hasattr(cell, "tolist") else cell
    if isinstance(cell, int | str):
        return cell
    if not isinstance(cell, float | Decimal):
        raise GridseqError(f"a cell must be an integer or a string; got {excerpt(cell)}")
    if not float(cell).is_integer():
        raise GridseqError(
            f"the cell {cell} is a continuous value. gridseq learns rules over discrete symbols: "
            "round or bin the values first"
        )
    return int(cell)


def is_digit_string(value: Value) -> bool:
    """Digits alone, or a Sudoku with dots for blanks."""
    return isinstance(value, str) and _DIGIT_STRING.fullmatch(value) is not None


def from_digits(text: str, square: bool = True) -> Value:
    """A digit string as a square matrix in row order, or as a flat list."""
    side = isqrt(len(text))
    if not is_digit_string(text) or (square and side * side != len(text)):
        raise GridseqError(
            f"expected rows such as [[1,2],[3,4]], or n*n digits; got {len(text)} characters: "
            f"{excerpt(text)}"
        )
    digits = list(text.encode().translate(_DIGITS))
    if not square:
        return digits
    check_side(side)
    return [digits[start : start + side] for start in range(0, len(text), side)]


def to_digits(value: Value) -> str:
    return "".join(map(str, cells(value)))


def as_input(kind: str, value: Value) -> Value:
    """A plain value in the form that `kind` takes, or an error that says why it is not one."""
    if kind not in MATRIX_KINDS:
        if is_matrix(value) or not value:
            raise GridseqError(f"expected text; got {excerpt(value)}")
        return _as_story(value) if kind == "story" else value
    if isinstance(value, str):
        value = from_digits(value)
    if not is_matrix(value):
        raise GridseqError(f"expected rows such as [[1,2],[3,4]]; got {excerpt(value)}")
    if kind == "sudoku" and shape_of(value) != (9, 9):
        raise GridseqError(f"a Sudoku is 9 x 9; got {len(value)} x {len(value[0])}")
    if kind == "graph" and not is_adjacency(value):
        raise GridseqError("a graph is a symmetric matrix of 0 and 1, with 0 on the diagonal")
    return value


def _as_story(value: Value) -> str:
    story = " ".join(map(str, value)) if isinstance(value, list) else value
    if len(story) > SENTENCE_LENGTH:
        parts = sentences(story)
        if len(parts) > STORY_SENTENCES or max(map(len, parts), default=0) > SENTENCE_LENGTH:
            raise GridseqError(
                f"a story's limit is {STORY_SENTENCES:,} sentences, each of {SENTENCE_LENGTH:,} "
                "characters. For other text, pass --kind text"
            )
    return story


def as_output(kind: str, given: Value, value: Value) -> Value:
    """The answer to the input `given`, in the form that `kind` takes."""
    if kind not in MATRIX_KINDS:
        if is_matrix(value):
            raise GridseqError("the output is a matrix, but the input is text")
        return ",".join(map(str, value)) if kind == "story" and isinstance(value, list) else value
    if is_digit_string(value):
        per_row = len(value) == len(given) > 1 or kind == "graph"
        value = from_digits(value, square=not per_row and isqrt(len(value)) ** 2 == len(value))
    elif isinstance(value, str):
        value = [value]
    wanted = {"graph": (len(given),), "sudoku": (9, 9)}.get(kind)
    if wanted and shape_of(value) != wanted:
        raise GridseqError(f"the output should have shape {wanted}; it has {shape_of(value)}")
    return value


def is_adjacency(matrix: Value) -> bool:
    return (
        set(cells(matrix)) <= {0, 1}
        and matrix == list(map(list, zip(*matrix, strict=True)))
        and not any(row[i] for i, row in enumerate(matrix))
    )


def sentences(story: str) -> list[str]:
    """Split at line ends and after full stops. Line numbers, as bAbI has them, are left out."""
    parts = re.split(r"(?<=[.?!])\s+|\n", story)
    return [text for part in parts if (text := re.sub(r"^\d+\s+", "", part.strip()))]


def size_of(kind: str, value: Value, words: bool = False) -> int:
    if kind == "sudoku":
        return 81 - sum(row.count(0) for row in value)
    if kind == "story":
        return len(sentences(value)) - 1
    if isinstance(value, str):
        return len(value.split() if words else value)
    return max(shape_of(value))
