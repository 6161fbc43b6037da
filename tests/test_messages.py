"""Message passing, and graphs with attributes from files, Python and NetworkX."""

import json
from itertools import islice, product

import networkx as nx
import pytest
import torch
from helpers import pairs, train_family
from hypothesis import given
from hypothesis import strategies as st
from reading import read

import gridseq
from gridseq import GridseqError
from gridseq.core.example import Example
from gridseq.core.graphs import Graph
from gridseq.data.diameters import diameters, repeat_long_graphs
from gridseq.networks.node_answers import Pointers
from gridseq.networks.wiring import wire_graphs, wire_grids
from gridseq.nn import messages
from gridseq.nn.message_loops import Loops

PATH = {"nodes": ["s", "-", "-"], "edges": [[0, 1], [1, 2]]}


@pytest.fixture(scope="module")
def searcher(tmp_path_factory):
    data = [pair for size in (4, 6, 8, 10, 12) for pair in pairs("bfs", size, 200)]
    return gridseq.train(data, tmp_path_factory.mktemp("bfs"), workers=1, quiet=True)


def test_a_search_learned_on_small_graphs_holds_on_large_ones(searcher):
    assert searcher.verdict.level == "holds at unseen sizes"
    for case in ("700", "ws:700", "delaunay:700"):
        inputs, outputs = zip(*pairs("bfs", case, 2), strict=True)
        assert searcher.predict(inputs) == list(outputs)


def test_a_second_start_must_agree(searcher):
    doubtful = gridseq.load(searcher.folder)
    for weights in doubtful.witnesses[0].network.head.parameters():
        weights.data.mul_(-0.01)  # wrong, and unsure
    graph, parents = pairs("bfs", 60, 1)[0]
    assert doubtful.predict([graph], guess=True) == [parents]
    with pytest.raises(gridseq.GridseqError, match="disagree"):
        doubtful.predict([graph])
    doubtful.network, doubtful.witnesses[0].network = (
        doubtful.witnesses[0].network,
        doubtful.network,
    )
    assert doubtful.predict([graph], guess=True) == [parents]


def test_graphs_with_rare_long_paths_are_repeated():
    path = Graph(["-"] * 7, [[3, 0], [0, 1], [4, 3], [5, 6]])  # it begins in its middle
    star = Graph(["-"] * 4, [[0, 1], [0, 2], [0, 3]])
    assert diameters([path, star, Graph(["-"], [])]).tolist() == [3, 2, 0]
    repeated = repeat_long_graphs([Example(graph) for graph in [path, *[star] * 5]])
    assert [example.input for example in repeated] == [path] * 5 + [star] * 5


def test_the_commands_take_a_graph_as_an_argument_and_in_files(searcher, cli, write):
    text = json.dumps(PATH)
    for source in (
        [text],
        ["--data", write("one.json", json.dumps(PATH, indent=1))],
        ["--data", write("bare.jsonl", text)],
        ["--data", write("records.jsonl", json.dumps({"input": PATH}))],
    ):
        assert cli("predict", searcher.folder, *source)[:2] == (0, '{"points_to":[0,0,1]}\n')
    assert "After loop 1 of" in cli("explain", searcher.folder, text)[1]


def test_a_graph_unlike_those_of_training_is_refused(searcher):
    for change, message in (
        ({"directed": True}, "never saw a directed graph"),
        ({"nodes": ["s", "t", "-"]}, "among the nodes.*'t'"),
        ({"edges": [[0, 1, 7]]}, "among the edges.*7"),
    ):
        with pytest.raises(GridseqError, match=message):
            searcher.predict([PATH | change])


def test_unknown_labels_are_not_scored(searcher):
    right, wrong = ({"points_to": [None, 0, last]} for last in (1, 2))
    score = searcher.evaluate([(PATH, right), (PATH, wrong)]).overall
    assert (score.exact, score.cell) == (0.5, 0.75)


def test_it_learns_from_a_few_labels_of_each_directed_graph():
    data = [
        (graph, [label if node % 2 else None for node, label in enumerate(labels)])
        for graph, labels in pairs("reachability", 8, 400)
    ]
    model = gridseq.train(data, steps=200, quiet=True)
    assert model.evaluate(pairs("reachability", 12, 30, seed=1)).overall.exact > 0.9


def test_graphs_without_any_edge_train():
    data = [({"nodes": list(word), "edges": []}, list(word)) for word in product("ab", repeat=6)]
    model = gridseq.train(data, steps=60, quiet=True)
    assert model.predict([{"nodes": ["b", "a"], "edges": []}], guess=True) == [["b", "a"]]


def test_an_answer_that_keeps_moving_has_not_settled():
    model = train_family("messages-graph", steps=1)
    passing = model.network.passing
    for layer in (passing.node_in, passing.node_out):
        layer.weight.data.zero_()
    # The node's update is -2 times its state, which flips it in every loop.
    both = torch.cat([torch.eye(4), -torch.eye(4)])
    passing.node_in.weight.data[:8, :4], passing.node_out.weight.data[:, :8] = both, -2 * both.T
    assert not model.run([model.accept(PATH)])[0].settled


@given(st.integers(0, 99), st.sampled_from([4, 8]), st.sampled_from([7, 10_000]))
def test_updating_only_what_moved_is_updating_everything(seed, links, piece):
    torch.manual_seed(seed)
    source = torch.randint(3, 5, (2, 3, 4))
    source[0, 1:], source[0, :, 1:] = 0, 0  # a single cell, without links
    wiring = wire_grids(source, links, directions=True)
    passing = messages.MessagePassing(5, links, width=4, hidden=8, sums=True)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(messages, "PIECE", piece)
        *_, last = islice(passing.settle(wiring.by_receiver(), 0.0, torch.tensor([99, 99])), 3)
    looper = Loops(passing, wiring)
    torch.testing.assert_close(last[0], looper.split(looper.run(looper.start, 3)[0])[0])


def test_the_largest_message_has_the_gradient_of_torch():
    values = torch.tensor([[1.0, 3, 3, -2, -5]], requires_grad=True)
    into, weights = torch.tensor([[0, 0, 0, 2, 2]]), torch.tensor([[2.0, 3, 5]])
    ours = messages._Largest.apply(values, into, 3)
    plain = torch.zeros(1, 3).scatter_reduce(1, into, values, "amax", include_self=False)
    gradients = [torch.autograd.grad(x, values, weights)[0] for x in (ours, plain)]
    assert ours.equal(plain) and gradients[0].equal(gradients[1])


def test_a_nodes_pointers_have_chances_that_sum_to_one():
    ends = torch.tensor([[[0, 1], [1, 0], [1, 1], [1, 2]]])  # with parallel edges and a loop
    batch = {"source": torch.full((1, 3), 3), "ends": ends, "edges": torch.full((1, 4), 3)}
    wiring = wire_graphs(batch | {"directed": torch.tensor([1])})
    head, arcs = Pointers(4), torch.randn(4, 8)
    chances = sum(head(wiring, None, arcs, torch.full((3,), node)).exp() for node in range(3))
    torch.testing.assert_close(chances, torch.ones(3))


@pytest.mark.parametrize(
    ("change", "output", "message"),
    [
        ({"edges": [[0, 3]]}, [0, 0, 0], "numbered 0 to 2"),
        ({"edges": [[-1, 0]]}, [0, 0, 0], "numbered 0 to 2"),
        ({"edges": [[0]]}, [0, 0, 0], r"an edge is \[from, to\]"),
        ({"edges": [[0, 1, 0.5]]}, [0, 0, 0], "continuous"),
        ({"nodes": 3}, [0, 0, 0], "nodes must be a list"),
        ({"nodes": []}, [], "no nodes"),
        ({"directed": "no"}, [0, 0, 0], "true or false"),
        ({"Directed": True}, [0, 0, 0], "'Directed' too"),
        ({}, [0, 0], "3 nodes have 2 answers"),
        ({}, [None] * 3, "no node has a label"),
        ({}, {"points_to": [0, 0, 0]}, "node 2 points to 0, which is no neighbour"),
        ({}, {"parents": [0, 0, 1]}, "points_to"),
    ],
)
def test_a_bad_graph_is_named_with_its_line(write, change, output, message):
    rows = [{"input": PATH, "output": [1, 1, 0]}, {"input": PATH | change, "output": output}]
    with pytest.raises(GridseqError, match=f"2: .*{message}"):
        read(write("graphs.jsonl", "\n".join(map(json.dumps, rows))))


def test_too_many_edges_are_refused(monkeypatch):
    monkeypatch.setattr("gridseq.core.graphs.GRAPH_EDGES", 1)
    with pytest.raises(GridseqError, match="2 edges; the limit is 1"):
        read([(PATH, [0, 0, 0])])


def test_networkx_graphs_keep_directions_symbols_and_pointers():
    graph = nx.DiGraph([("b", "a", {"symbol": "red"}), ("a", "c")])
    graph.nodes["b"].update(symbol="s", label=1)
    expected = {"nodes": ["s", "-", "-"], "edges": [[0, 1, "red"], [1, 2, "-"]], "directed": True}
    assert read([graph]) == [(expected, [1, None, None])]
    tree = {"points_to": {"b": "b", "c": "a"}}
    assert read([(graph, tree)]) == [(expected, {"points_to": [0, None, 1]})]


def test_a_model_reads_the_networkx_attributes_that_it_was_trained_on(tmp_path):
    graphs = [
        nx.Graph([(0, 1, {"weight": a}), (1, 2, {"weight": b})]) for a, b in product("xy", "xy")
    ]
    data = [(graph, [0, 1, 0]) for graph in graphs]
    gridseq.train(data, tmp_path, input_column="weight", steps=1, quiet=True)
    (answer,) = gridseq.load(tmp_path).answers(graphs[1], guess=True)
    assert answer.input["edges"] == [[0, 1, "x"], [1, 2, "y"]]


@given(st.integers(0, 99), st.booleans(), st.integers(1, 3), st.sampled_from([0.0, 0.3]))
def test_the_kernels_give_the_values_and_gradients_of_torch(seed, sums, loops, noise):
    torch.manual_seed(seed)
    source = torch.randint(3, 5, (3, 6, 8))  # more arcs than a block has
    source[0, 1:], source[0, :, 1:] = 0, 0
    wiring = wire_grids(source, 4, directions=True)
    passing = messages.MessagePassing(5, 4, width=3, hidden=7, sums=sums)
    probe = torch.randn(3, 3, len(wiring.symbols) + len(wiring.roles))

    def run(in_torch):
        torch.manual_seed(seed)
        looper = Loops(passing, wiring)
        if in_torch:
            looper._run_in_kernels = looper._run_in_torch
        ends = looper.run(looper.start, loops, noise, fade=0.8, quiet=2)
        states = torch.stack([torch.cat(looper.split(end), 1) for end in ends])
        return states, *torch.autograd.grad(states, list(passing.parameters()), probe)

    torch.testing.assert_close(run(in_torch=False), run(in_torch=True), atol=2e-3, rtol=1e-3)
