"""Labelling graphs with their first maximum independent set, beside NetworkX's clique search."""

import networkx as nx
import numpy as np

import gridseq
from benchmarks.timing import race, store
from gridseq.tasks.independent_search import label_graphs


def first_maximum(complement):
    members = min(map(sorted, nx.find_cliques(complement)), key=lambda s: (-len(s), s))
    return [int(node not in members) for node in complement]


def measure(nodes, count=500):
    records = gridseq.generate("independent-set", nodes, count)
    graphs = np.array([record["input"] for record in records], np.uint8)
    ready = [nx.complement(nx.from_numpy_array(graph)) for graph in graphs]
    contenders = {
        "ours": lambda: label_graphs(graphs),
        "search": lambda: [first_maximum(graph) for graph in ready],
        "whole": lambda: [first_maximum(nx.complement(nx.from_numpy_array(g))) for g in graphs],
    }
    assert contenders["ours"]().tolist() == contenders["search"]()
    seconds = race(contenders, rounds=5)
    return {
        "nodes": nodes,
        "gridseq, µs a graph": 1e6 * seconds["ours"] / count,
        "times faster than NetworkX": seconds["whole"] / seconds["ours"],
        "than its search alone": seconds["search"] / seconds["ours"],
    }


def main():
    store("labelling", [measure(16), measure(25)])
