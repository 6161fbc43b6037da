"""The outline of a text: what is left when its numbers and words are only stand-ins."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal
from zlib import crc32

from gridseq.core.example import Value

Outline = tuple[str, ...]
START, END = "\x02", "\x03"
View = Literal["lengths", "words", "classes"]
VIEWS: tuple[View, ...] = ("lengths", "words", "classes")
"""`words` sees any run of digits alike, and `classes` any run of letters too. `lengths` is like
`classes`, but tells short runs of digits from long ones, and from those that begin with 0."""

_DIGITS = re.compile(r"\d+")
_TOKEN = re.compile(r"\d+|[^\W\d_]+|.", re.DOTALL)
_STAND_INS = ("", "1", "12", "123")
_NONZERO = str.maketrans("23456789", "1" * 8)
SHORT = 16  # texts up to this long often recur, once their nonzero digits are alike


def _stand_in(run: re.Match[str]) -> str:
    digits = run[0]
    return "012" if digits[0] == "0" and len(digits) > 1 else _STAND_INS[min(len(digits), 3)]


def sketch(value: Value) -> str:
    """The text with a stand-in for each run of digits. Many inputs share one sketch."""
    text = value if isinstance(value, str) else " ".join(map(str, value))
    return _sketch_short(text.translate(_NONZERO)) if len(text) <= SHORT else _sketch(text)


def _sketch(text: str) -> str:
    return _DIGITS.sub(_stand_in, text)


_sketch_short = lru_cache(maxsize=4096)(_sketch)


def outline(sketched: str, view: View) -> Outline:
    tokens = _TOKEN.findall(sketched)
    if view != "lengths":
        tokens = ["0" if token.isdecimal() else token for token in tokens]
    if view != "words":
        tokens = ["a" if token.isalpha() else token for token in tokens]
    return (START, *tokens, END)


def shape(value: Value) -> Outline:
    """The outline that tells the most of a text's numbers, and nothing of its words."""
    return outline(sketch(value), "lengths")


def stretches(tokens: Outline, span: int) -> Iterator[Outline]:
    """Each run of `span` tokens. A span of 0, or one past the end, gives the whole."""
    span = min(span, len(tokens)) or len(tokens)
    return (tokens[start : start + span] for start in range(len(tokens) - span + 1))


def checksum(tokens: Outline) -> int:
    """Folders store this, and not users' text."""
    return crc32("\0".join(tokens).encode(errors="replace"))


def spell(tokens: Outline, view: View) -> str:
    """A stretch for a message, with N for a number and W for a word."""
    names = {START: "", END: ""}
    names |= {"1": "N", "12": "NN", "123": "NNN", "012": "0NN"} if view == "lengths" else {"0": "N"}
    names |= {"a": "W"} if view != "words" else {}
    return "".join(names.get(token, token) for token in tokens)
