"""Text: a string, or a flat list of symbols."""

from collections.abc import Sequence
from itertools import repeat
from operator import contains

from gridseq.core.errors import GridseqError, excerpt
from gridseq.core.example import Example, Value, is_matrix
from gridseq.kinds.base import Kind


class Text(Kind):
    name = "text"
    unit = "tokens"
    sign = "the inputs are strings or flat lists"
    recipes: tuple[str, ...] = ("text",)

    def fits(self, example: Example) -> bool:
        return True

    def as_input(self, value: Value) -> Value:
        if is_matrix(value):
            raise GridseqError(f"expected text; got {excerpt(value)}")
        return value

    def as_output(self, given: Value, value: Value) -> Value:
        if is_matrix(value):
            raise GridseqError("the output is a matrix, but the input is text")
        return value

    def size(self, value: Value, words: bool = False) -> int:
        return len(value.split() if words and isinstance(value, str) else value)


def uses_words(texts: Sequence[Value]) -> bool:
    """Whether to split at spaces: a small set of words is reused, and none holds a digit."""
    if not all(map(isinstance, texts, repeat(str))) or not any(map(contains, texts, repeat(" "))):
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
