"""A file being read: its lines, and the record of how it was read."""

import bz2
import gzip
import lzma
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cached_property, partial
from io import BufferedReader, StringIO, TextIOWrapper
from itertools import chain, islice
from pathlib import Path
from typing import Any

lazy import chardet

from gridseq.core.errors import GridseqError
from gridseq.core.limits import FILE_BYTES, LINE_LENGTH
from gridseq.data.readers.options import ReadOptions

STANDARD_INPUT = Path("standard input")
COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
ENCODINGS = ("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252")
ENCODING_SAMPLE = 1 << 24
"""Bytes from which the encoding is told."""
HEAD_LINES = 40


class Source:
    """A file, with the options it is read by."""

    def __init__(self, path: Path, options: ReadOptions, name: str | None = None) -> None:
        self.path, self.options, self.name = path, options, name or str(path)
        self.encoding: str | None = None
        """Known once the file has been opened as text."""
        self.facts: list[str] = []
        """What was settled about the file, each in a few words."""
        self._left_out: dict[str, tuple[str, int]] = {}

    @property
    def suffix(self) -> str:
        """The file's ending, below any compression."""
        name = self.path.name.lower()
        return Path(Path(name).stem if Path(name).suffix in COMPRESSIONS else name).suffix

    def where(self, line: int, unit: str = "line") -> str:
        return f"{self.name}, {unit} {line}"

    def leave_out(self, what: str, where: str) -> None:
        """Record that a part of the file is not used."""
        first, count = self._left_out.get(what, (where, 0))
        self._left_out[what] = (first, count + 1)

    def notes(self) -> Iterator[str]:
        for what, (where, count) in self._left_out.items():
            others = f", and {count - 1:,} more" if count > 1 else ""
            yield f"Left out {what}: {where}{others}."

    @contextmanager
    def open(self) -> Iterator[TextIOWrapper]:
        if self.path is STANDARD_INPUT:
            raw = open(sys.stdin.fileno(), "rb", buffering=0, closefd=False)  # noqa: SIM115
        else:
            raw = COMPRESSIONS.get(self.path.suffix.lower(), open)(self.path, "rb")
        with BufferedReader(raw, 1 << 16 if self.encoding else ENCODING_SAMPLE) as file:
            self.encoding = self.encoding or _encoding_of(file.peek())
            yield TextIOWrapper(file, self.encoding)

    def read(self) -> str:
        with self.open() as file:
            text = "".join(islice(iter(partial(file.read, 1 << 20), ""), (FILE_BYTES >> 20) + 1))
        check_bytes(len(text), self.name)
        return text

    def raw_lines(self) -> Iterator[str]:
        """Every line, with its line end."""
        return chain.from_iterable(self._blocks())

    def _blocks(self) -> Iterator[list[str]]:
        """Lines in blocks, which are quicker to check. Typed lines come one at a time."""
        count = unpacked = 0
        with self.open() as file:
            size = 0 if self.path is STANDARD_INPUT else 1 << 16
            while text := file.read(size) + file.readline(LINE_LENGTH + 1):
                block = StringIO(text).readlines()
                count, unpacked = count + len(block), unpacked + len(text)
                if not self.options.inputs_only:
                    check_bytes(unpacked, self.name)
                if len(block[-1]) > LINE_LENGTH:
                    yield block[:-1]
                    raise GridseqError(
                        f"{self.where(count)}: longer than the limit of {LINE_LENGTH:,} characters"
                    )
                yield block

    def lines(self, blanks: bool = False) -> Iterator[tuple[int, str]]:
        """Numbered and stripped lines. Comments count as blank, and `blanks` keeps those as ""."""
        for number, line in enumerate(self.raw_lines(), 1):
            text = line.strip()
            if text and (text[0] != "#" or not is_comment(text)):
                yield number, text
                continue
            if text:
                self.leave_out("a comment", self.where(number))
            if blanks:
                yield number, ""

    @cached_property
    def first_lines(self) -> list[str]:
        """The first lines that are not blank, stripped."""
        if not self.path.is_file():
            return []
        with self.open() as file:
            text = file.read(1 << 18) + file.readline(LINE_LENGTH)
        return list(islice(filter(None, map(str.strip, text.split("\n"))), 5 * HEAD_LINES))

    @cached_property
    def head(self) -> list[str]:
        """The first lines but for comments, by which a format knows its files."""
        return [line for line in self.first_lines if not is_comment(line)][:HEAD_LINES]


def _encoding_of(start: bytes) -> str:
    found = chardet.detect(
        start, max_bytes=ENCODING_SAMPLE, include_encodings=ENCODINGS, no_match_encoding="utf-8"
    )
    return (found["encoding"] or "ascii").replace("ascii", "utf-8")


def is_comment(text: str) -> bool:
    return text == "#" or text.startswith(("# ", "## "))


def check_bytes(size: int, what: object) -> None:
    if size > FILE_BYTES:
        raise GridseqError(f"{what} holds {size:,} bytes or more; the limit is {FILE_BYTES:,}")


@contextmanager
def blame(path: object) -> Iterator[None]:
    """The parsers under the readers raise errors of many types. Each means a bad file."""
    try:
        yield
    except MemoryError:
        raise
    except GridseqError as error:
        if str(path) in error.args[0]:
            raise
        raise GridseqError(f"{path}: {error}") from None
    except UnicodeError:
        raise GridseqError(
            f"{path} is not text in UTF-8, UTF-16 or Windows-1252: save it as UTF-8"
        ) from None
    except Exception as error:
        reason = getattr(error, "strerror", None) or error
        raise GridseqError(f"cannot read {path}: {reason}") from error
