"""Formats made for graphs: DIMACS, METIS, graph6, sparse6 and Matrix Market."""

import re
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from io import StringIO
from itertools import dropwhile, islice
from math import isqrt
from typing import Any

lazy import networkx
lazy from scipy.io import mminfo, mmread
lazy from scipy.sparse import coo_array

from gridseq.core.errors import GridseqError, excerpt
from gridseq.core.example import Example
from gridseq.core.values import check_side
from gridseq.data.readers.base import Format, bad_row, blank_row
from gridseq.data.readers.source import Source

_PROBLEM = re.compile(r"p\s+\w+\s+(\d+)\s+(\d+)", re.IGNORECASE)
_EDGE = re.compile(r"e\s+(\d+)\s+(\d+)(\s+\S+)?", re.IGNORECASE)
_COUNTS = re.compile(r"(\d+)\s+(\d+)(?:\s+([01]{1,3})(?:\s+(\d+))?)?")
_SIX_BITS = re.compile(r"(>>(graph|sparse)6<<)?:?[?-~]+")


def graph_example(nodes: Sequence[Any], edges: Iterable[Sequence[Any]], where: str) -> Example:
    """An undirected graph as an adjacency matrix, in the order of `nodes`."""
    try:
        check_side(len(nodes))
        if not nodes:
            raise GridseqError("the graph has no nodes")
        index = {node: number for number, node in enumerate(nodes)}
        matrix = [[0] * len(nodes) for _ in nodes]
        for a, b in edges:
            if a == b or a not in index or b not in index:
                problem = "joins a node to itself" if a == b else "names a node outside the graph"
                raise GridseqError(f"the edge {excerpt(a)} - {excerpt(b)} {problem}")
            matrix[index[a]][index[b]] = matrix[index[b]][index[a]] = 1
    except GridseqError as error:
        return bad_row(where, str(error))
    return Example(matrix, where=where, names=list(nodes))


def _read_dimacs(source: Source) -> Iterator[Example]:
    nodes, declared, listed = None, 0, 0
    edges: set[tuple[int, ...]] = set()
    for number, line in source.lines():
        if match := _EDGE.fullmatch(line):
            edges.add(tuple(sorted((int(match[1]), int(match[2])))))
            listed += 1
            if match[3]:
                source.leave_out("an edge's weight", source.where(number))
        elif (match := _PROBLEM.fullmatch(line)) and nodes is None:
            nodes, declared = int(match[1]), int(match[2])
            check_side(nodes)
        elif re.match(r"[ndvx]\s", line, re.IGNORECASE):  # weights, geometry and parameters
            source.leave_out("a line that describes no edge", source.where(number))
        elif line[0] not in "cC" and (nodes is not None or edges):
            raise GridseqError(f"{source.where(number)}: not a DIMACS line: {excerpt(line)}")
    if nodes is None:
        raise GridseqError("the line 'p edge NODES EDGES' is missing")
    if declared not in (listed, len(edges), 2 * len(edges)):  # some count both directions
        raise GridseqError(f"{declared:,} edges are declared, but {listed:,} are there")
    yield graph_example(range(1, nodes + 1), sorted(edges), source.name)


def _is_dimacs(source: Source) -> bool:
    declared = any(re.match(r"p\s+(edges?|col)\s+\d", line) for line in source.first_lines)
    return declared or source.suffix in (".col", ".clq", ".dimacs")


def _metis_edges(source: Source) -> tuple[int, set[tuple[int, int]], bool]:
    """(nodes, edges, whether there are weights). Line n lists the neighbours of node n."""
    lines = (line.strip() for line in source.raw_lines() if not line.lstrip().startswith("%"))
    lines = dropwhile(lambda line: not line, lines)  # type: ignore[assignment]
    counts = _COUNTS.fullmatch(next(lines, ""))
    if not counts:
        raise GridseqError("a METIS file begins with its numbers of nodes and edges")
    nodes, declared = int(counts[1]), int(counts[2])
    check_side(nodes)
    has_size, has_weights, has_edge_weights = map(int, (counts[3] or "").zfill(3))
    skipped = has_size + has_weights * int(counts[4] or 1)
    arcs = {
        (node, int(neighbour))
        for node, line in enumerate(islice(lines, nodes), 1)
        for neighbour in line.split()[skipped :: 1 + has_edge_weights]
    }
    if any(lines) or len(arcs) != 2 * declared or arcs != {(b, a) for a, b in arcs}:
        raise GridseqError(
            f"as METIS, this must list {declared:,} edges from both ends, on {nodes:,} lines. "
            "If it is a list of edges, pass --format edges"
        )
    return nodes, arcs, bool(skipped or has_edge_weights)


def _read_metis(source: Source) -> Iterator[Example]:
    nodes, edges, is_weighted = _metis_edges(source)
    if is_weighted:
        source.leave_out("the weights", source.name)
    yield graph_example(range(1, nodes + 1), sorted(edges), source.name)


def _is_metis(source: Source) -> bool:
    if source.suffix in (".graph", ".metis"):
        return True
    with suppress(ValueError):  # under another name, every count in it must agree
        return source.options.kind == "graph" and bool(_metis_edges(source)[1])
    return False


def _decode_six_bits(line: str) -> Any:
    if not _SIX_BITS.fullmatch(line):
        raise GridseqError(f"{excerpt(line)} has characters outside ? to ~")
    code = line.removeprefix(">>graph6<<").removeprefix(">>sparse6<<")
    check_side(isqrt(len(code) // 2))
    if code.lstrip(":").startswith("~"):  # 63 nodes or more, in the next 18 bits
        a, b, c = (ord(digit) - 63 for digit in code.lstrip(":")[1:4])
        check_side(a << 12 | b << 6 | c)
    decode = networkx.from_sparse6_bytes if code[0] == ":" else networkx.from_graph6_bytes
    try:
        return decode(code.encode())
    except (networkx.NetworkXError, IndexError) as error:
        raise GridseqError(str(error)) from None


def _read_graph6(source: Source) -> Iterator[Example]:
    for number, line in source.lines(blanks=source.options.inputs_only):
        where = source.where(number)
        if not line:
            yield blank_row(where)
            continue
        try:
            graph = _decode_six_bits(line)
        except ValueError as error:
            yield bad_row(where, f"not read as graph6 or sparse6: {error}")
        else:
            yield graph_example(list(graph), graph.edges(), where)


def _is_graph6(source: Source) -> bool:
    if source.suffix in (".g6", ".s6", ".graph6", ".sparse6"):
        return True
    first = "".join(source.head[:1])
    if source.options.kind == "graph" and all(map(_SIX_BITS.fullmatch, source.head)):
        with suppress(ValueError):
            return bool(_decode_six_bits(first))
    return first.startswith((">>graph6<<", ">>sparse6<<"))


def _read_matrix_market(source: Source) -> Iterator[Example]:
    text = "\n".join(line for _, line in source.lines()) + "\n"
    rows, cols, entries = mminfo(StringIO(text))[:3]
    check_side(max(rows, cols))
    if rows != cols or entries > len(text):
        raise GridseqError(f"{rows} x {cols} with {entries} entries is not a graph")
    matrix = coo_array(mmread(StringIO(text), spmatrix=False))
    if set(matrix.data.tolist()) - {0, 1}:
        source.leave_out("the edges' weights", source.name)
    ends = matrix.nonzero()
    edges = zip(*((end + 1).tolist() for end in ends), strict=True)
    yield graph_example(range(1, rows + 1), edges, source.name)


def _is_matrix_market(source: Source) -> bool:
    return source.suffix == ".mtx" or "".join(source.head[:1]).startswith("%%MatrixMarket")


DIMACS = Format("a DIMACS graph", _is_dimacs, _read_dimacs, "graph")
METIS = Format("a METIS graph", _is_metis, _read_metis, "graph")
GRAPH6 = Format("graph6 or sparse6, a graph a line", _is_graph6, _read_graph6, "graph")
MATRIX_MARKET = Format(
    "a graph in Matrix Market form", _is_matrix_market, _read_matrix_market, "graph"
)
