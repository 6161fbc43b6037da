"""Settling, from all of a user's examples, what kind of data they are."""

from collections.abc import Sequence
from math import isqrt

from gridseq.errors import GridseqError
from gridseq.example import Example, Value, cells, is_matrix, shape_of
from gridseq.values import from_digits, is_adjacency, is_digit_string, sentences


def settle_kind(examples: Sequence[Example]) -> tuple[str, str]:
    """The kind, and the reason in words."""
    square = [_are_square_digits(example) for example in examples]
    long_squares = sum(
        fits and len(e.input) >= 16 for e, fits in zip(examples, square, strict=True)
    )
    if not all(square) and long_squares >= 0.75 * len(examples):
        raise GridseqError(
            f"{examples[square.index(False)].where}: this row is not n*n digits with n*n or n in "
            "the answer, as most rows are. Mend it, or pass --kind text if these are not matrices"
        )
    if all(square):
        why = "every input is a string of n*n digits, read row by row"
        pairs = ((from_digits(e.input), e.output) for e in examples)
        return _matrix_kind(list(pairs)), why
    if is_matrix(examples[0].input):
        pairs = ((e.input, e.output) for e in examples if is_matrix(e.input))
        return _matrix_kind(list(pairs)), "the inputs are lists of rows"
    if all(_is_story(e) for e in examples):
        return "story", "every input is some sentences and a question, with a one-word answer"
    if all(is_digit_string(e.input) for e in examples):
        return "text", "the digit strings are not all n*n digits with n*n or n in the answer"
    return "text", "the inputs are strings or flat lists"


def _are_square_digits(example: Example) -> bool:
    if not (is_digit_string(example.input) and is_digit_string(example.output)):
        return False
    side = isqrt(len(example.input))
    return side > 1 and side**2 == len(example.input) and len(example.output) in (side**2, side)


def _matrix_kind(pairs: list[tuple[Value, Value]]) -> str:
    if all(_is_sudoku(given, answer) for given, answer in pairs):
        return "sudoku"
    if all(not is_matrix(a) and len(a) == len(g) and is_adjacency(g) for g, a in pairs):
        return "graph"
    return "matrix"


def _is_sudoku(given: Value, answer: Value) -> bool:
    if shape_of(given) != (9, 9) or shape_of(answer) not in ((9, 9), (81,)):
        return False
    solution = list(map(str, cells(answer)))
    return sorted(solution) == sorted("123456789" * 9) and all(
        clue == 0 or str(clue) == digit for clue, digit in zip(cells(given), solution, strict=True)
    )


def _is_story(example: Example) -> bool:
    given, answer = example.input, example.output
    if not (isinstance(given, str) and isinstance(answer, str) and given.endswith("?")):
        return False
    return answer.replace(",", "").isalpha() and len(sentences(given)) > 1


def uses_words(texts: Sequence[Value]) -> bool:
    """Whether to split at spaces: a small set of words is reused, and none holds a digit."""
    if not all(isinstance(text, str) for text in texts) or not any(" " in text for text in texts):
        return False
    words: set[str] = set()
    count = 0
    for text in texts:
        parts = text.split(" ")
        if "" in parts or len(parts) != len(text.split()) or any(map(str.isdigit, text)):
            return False
        words.update(parts)
        count += len(parts)
    return len(words) * 10 <= count
