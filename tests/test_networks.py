"""What must hold for every network, and that each recipe learns."""

import numpy as np
import pytest
import torch
from helpers import FAMILIES, FLIPS, QUICK, matrix_pairs, pairs, stories, train_family
from hypothesis import given
from hypothesis import strategies as st

import gridseq
from gridseq import GridseqError
from gridseq.kinds import KINDS
from gridseq.models.codecs.shapes import learn_shape_rule
from gridseq.models.predictor import make_codec, make_network
from gridseq.nn.decoding import greedy
from gridseq.nn.recurrent import DeepLSTM
from gridseq.nn.transformer import Stack, key_mask
from gridseq.recipes import load_recipe, recipe_files

LONGER = {
    "text": ["1+2", "12+345", "1234567+123", "9+99999999999"],
    "story": [" ".join(story for story, _ in stories(n)) for n in (1, 2, 5)],
}


@pytest.mark.parametrize("family", FAMILIES)
def test_an_input_gets_the_same_answer_alone_and_in_a_batch(family):
    model = train_family(family)
    inputs = LONGER.get(model.config.kind) or [given for given, _ in FAMILIES[family][0][::7]]
    for value, together in zip(inputs, model.answers(inputs, guess=True), strict=True):
        (alone,) = model.answers([value], guess=True)
        assert alone.output == together.output
        assert (alone.confidence or 0) == pytest.approx(together.confidence or 0, rel=1e-2)


@pytest.mark.parametrize(
    "family", ["transformer", "grid-scan", "looped-pairs", "sentence-loop", "formula-loop"]
)
def test_training_in_bfloat16(family):
    model = train_family(family, steps=3, extra={"precision": "bfloat16"})
    plain = train_family(family, steps=3, extra={"precision": "float32"})
    losses = [m.summary.history[0]["loss"] for m in (model, plain)]
    assert losses[0] != losses[1]
    assert losses[0] == pytest.approx(losses[1], rel=0.1)


@pytest.mark.parametrize("family", ["transformer", "universal"])
def test_cached_and_uncached_decoding_agree(family):
    model = train_family(family, steps=40)
    network = model.network
    for value, _ in FAMILIES[family][0][:6]:
        batch = model.encode([value])
        with torch.no_grad():
            cached, written = network.answer(batch)[0], torch.zeros(1, 0, dtype=torch.long)
            for _ in range(cached.shape[1]):
                fed = torch.nn.functional.pad(written, (0, 1))
                logits = network.forced_logits(batch, network.encode(batch)[0], fed)[0]
                written = torch.cat([written, logits[:, -1:].argmax(-1)], 1)
        assert written.equal(cached)


@given(st.integers(0, 999), st.sampled_from([None, 0]), st.floats(0, 2))
def test_fixed_point_decoding_is_token_by_token_decoding(seed, stop, dependence):
    torch.manual_seed(seed)
    by_place, by_token = torch.randn(3, 30, 6), dependence * torch.randn(6, 6)

    def step(previous, start):
        return by_place[:, start : start + previous.shape[1]] + by_token[previous]

    lengths = torch.randint(1, 31, (3,))
    torch.testing.assert_close(greedy(step, 1, lengths, stop), greedy(step, 1, lengths, stop, 1))


def test_a_guess_that_settles_fast_is_decoded_in_a_few_passes():
    """Every fifth place copies the token before it, and the others ignore it."""
    torch.manual_seed(0)
    answer, passes = torch.randint(6, (8, 400)), []

    def step(previous, start):
        passes.append(start)
        places = torch.arange(start, start + previous.shape[1])
        return torch.eye(6)[torch.where(places % 5 == 4, previous, answer[:, places])]

    written = greedy(step, 1, torch.full((8,), 400))[0]
    assert written[:, 4::5].equal(answer[:, 3::5]) and len(passes) == 3


def copies(count):
    """The answer is the input's last two symbols."""
    words = ["".join(row) for row in np.random.default_rng(0).choice([*"1234"], (count, 5))]
    return [(word, word[-2:]) for word in words]


PAPERS = """lstm lstm-attention rmc s2g-acnn s2g-cnn s2g-textcnn textcnn transformer
universal-transformer""".split()  # noqa: SIM905


@pytest.mark.parametrize(
    ("kind", "name"),
    [
        pytest.param(kind, name, marks=pytest.mark.slow if name in PAPERS else ())
        for kind in ("text", "story")
        for name in recipe_files(kind)
    ],
)
def test_every_text_and_story_recipe_learns_a_small_case(kind, name):
    data = copies(500) if kind == "text" else stories(500)
    data = [(f"(({x}))", y) for x, y in data] if name == "pushdown" else data
    data = [(x, x[:2]) for x, _ in data] if name == "ripple" else data  # it reads as it writes
    settings = {"batch": 16, "warmup": 10, "hold_out": False, "learning_rate": 0.01}
    settings |= {"cols": 6, "blocks": 1} if name in ("s2g-cnn", "s2g-acnn") else {}
    settings |= {"learning_rate": 0.25} if name.startswith("read-") else {}
    model = gridseq.train(data, recipe=name, steps=150, settings=settings, quiet=True)
    assert model.config.kind == kind
    assert model.summary.stages[-1].overall.exact > (0.7 if name == "textcnn" else 0.85)


@pytest.mark.parametrize("kind", list(KINDS))
def test_every_recipe_builds_at_each_of_its_scales(kind):
    family = {
        "text": "grid-scan",
        "story": "sentence-loop",
        "graph": "looped-pairs",
        "sudoku": "looped-candidates",
        "attributed-graph": "messages-graph",
    }
    data = gridseq.data.load_dataset(FAMILIES[family.get(kind, "coordinates")][0])
    for name in recipe_files(kind):
        if kind == "graph" and name in ("messages", "local", "lines", "picks", "roles", "sweeps"):
            continue  # these answer with rows
        if name in ("automaton", "pushdown", "trails"):
            continue  # these need answers from a small set, or trails
        counts = []
        for scale in ("cpu", "paper"):
            if scale == "paper" and (kind not in ("text", "story") or name not in PAPERS):
                continue
            recipe = load_recipe(name, kind, scale=scale)
            codec = make_codec(recipe.codec)
            codec.fit(data.examples)
            with torch.device("meta"):
                counts.append(sum(p.numel() for p in make_network(recipe, codec).parameters()))
        assert counts == sorted(set(counts))


@pytest.mark.parametrize("depth", [1, 3])
def test_an_encoders_first_place_alone_is_that_of_the_whole(depth):
    torch.manual_seed(depth)
    stack, x = Stack(depth, 8, 2, 16), torch.randn(3, 7, 8)
    mask = key_mask(torch.arange(7) < torch.tensor([[7], [4], [1]]))
    torch.testing.assert_close(stack.first(x, mask), stack(x, mask)[0][:, :1])


@pytest.mark.slow
def test_the_paper_transformer_has_the_papers_size_and_learns():
    settings = {"batch": 8, "validation": 20, "examples": 0}
    model = gridseq.train(
        "transpose",
        recipe="paper-transformer",
        size=2,
        steps=12,
        settings=settings | {"check_every": 4},
        quiet=True,
    )
    assert model.summary.parameters == pytest.approx(6 * (12 + 16) * 256**2, rel=0.01)
    losses = [record["loss"] for record in model.summary.history]
    assert losses[-1] < losses[0]


@pytest.mark.slow
def test_diagonal_order_holds_below_the_trained_size_and_row_order_does_not():
    table = gridseq.compare(
        "transpose",
        recipes=["transformer"],
        orders=["diagonal", "row"],
        size=5,
        sizes=[5, 4],
        count=100,
        steps=300,
        **QUICK,
    )
    exact = {
        (order, size): table.exact(f"transformer {order}", size)[0]
        for order in ("diagonal", "row")
        for size in "54"
    }
    assert min(exact["diagonal", "5"], exact["diagonal", "4"], exact["row", "5"]) > 0.95
    assert exact["row", "4"] < 0.05


def test_a_learned_position_table_refuses_larger_sizes():
    with pytest.raises(GridseqError, match=r"size 5 is past .* ends at size 4"):
        train_family("transformer", steps=2).predict([[[1] * 5] * 5])


@pytest.mark.slow
@pytest.mark.parametrize(
    "rule", [lambda x: (np.rot90(x) + 2) % 5, lambda x: np.roll(x[::-1], 1, 1)]
)
def test_coordinates_learns_moves_and_recolouring_from_pairs(rule):
    model = gridseq.train(matrix_pairs(rule, 400, 3, 6), steps=350, **QUICK)
    assert model.evaluate(matrix_pairs(rule, 20, 14, 20, seed=1)).overall.exact == 1


def test_without_a_shape_rule_the_model_emits_the_shape():
    def rule(x):
        return np.zeros((1, 2) if (x == 0).any() else (3, 1), int)

    model = gridseq.train(matrix_pairs(rule, 400, 2, 3), steps=150, **QUICK)
    assert model.codec.rule is None
    assert model.predict([[[0, 1], [1, 1]], [[2, 1], [1, 1]]], guess=True) == [
        [[0, 0]],
        [[0], [0], [0]],
    ]


def test_shape_rules():
    def apply(shape, *seen):
        return learn_shape_rule(seen).apply(shape)

    assert apply((7, 9), ((2, 3), (3, 2))) == (9, 7)
    assert apply((7, 9), ((2, 3), (2,)), ((4, 3), (4,))) == (7,)
    assert apply((7, 9), ((2, 3), (5, 5)), ((3, 4), (5, 5))) == (5, 5)
    assert apply((7, 9), ((2, 3), (4, 6)), ((3, 2), (6, 4))) == (14, 18)
    assert apply((7, 7), ((3, 3), (3, 3))) == (7, 7)
    with pytest.raises(GridseqError, match="non-square"):
        apply((7, 9), ((3, 3), (3, 3)))


@pytest.mark.parametrize("order", ["diagonal", "hilbert", "column"])
def test_the_matrix_codec_restores_what_it_reads(order):
    codec = make_codec({"name": "matrix", "order": "row", "output_order": order})
    codec.fit(gridseq.data.load_dataset(FLIPS).examples)
    inputs, outputs = zip(*FLIPS, strict=True)
    targets = codec.encode(inputs, outputs)["target"].tolist()
    assert list(map(codec.decode, inputs, targets, strict=False)) == list(outputs)


@pytest.mark.slow
def test_looped_learns_a_users_cell_labels():
    def rule(x):  # a cell is marked if it or its left neighbour is 0
        return (x == 0) | np.pad(x == 0, ((0, 0), (1, 0)))[:, :-1]

    model = gridseq.train(matrix_pairs(rule, 300, 3, 5), recipe="looped", steps=250, **QUICK)
    assert model.evaluate(matrix_pairs(rule, 20, 9, 12, seed=1)).overall.exact > 0.9


@pytest.mark.slow
def test_looped_learns_independent_sets():
    model = gridseq.train(pairs("independent-set", 6, 1500), steps=300, **QUICK)
    assert model.summary.stages[-1].overall.exact > 0.8


@pytest.mark.slow
def test_looped_learns_easy_sudoku():
    settings = {"batch": 8, "validation": 10, "most_loops": 32, "learning_rate": 0.01}
    model = gridseq.train(
        pairs("sudoku", 55, 200), recipe="looped", steps=120, settings=settings, quiet=True
    )
    assert (
        model.evaluate([{"input": p} for p, _ in pairs("sudoku", 55, 30, seed=1)]).overall.exact
        > 0.8
    )


def test_the_aligned_grid_of_the_addition_experiment():
    model = train_family("grid-conv", steps=2, extra={"split_at": "+"})
    assert ["".join(row) for row in model.explain("12+345").grid] == ["543", "21", ""]


@pytest.mark.parametrize("extra", [{}, {"decoder_layers": 2, "codec.square": True}])
def test_separable_attention_is_plain_attention(extra, monkeypatch):
    model = train_family("coordinates", extra=extra)
    inputs = [x for x, _ in matrix_pairs(np.fliplr, 12, 1, 9, seed=1)]
    found = []
    for cells in (1, 10**9):
        monkeypatch.setattr("gridseq.networks.papers.transformer.MANY_CELLS", cells)
        found.append([(p.output, pytest.approx(p.confidence, rel=1e-3)) for p in model.run(inputs)])
    assert found[0] == [(output, chance.expected) for output, chance in found[1]]


@given(st.integers(0, 999), st.integers(1, 3))
def test_the_lstm_gives_each_padded_sequence_its_own_last_state(seed, layers):
    torch.manual_seed(seed)
    core, x, lengths = DeepLSTM(4, layers), torch.randn(3, 6, 4), torch.randint(1, 7, (3,))
    outputs, state = core(x, None, lengths)
    for n, length in enumerate(lengths):
        expected = core.lstm(x[n : n + 1, :length])
        got = outputs[n : n + 1, :length], tuple(part[:, n : n + 1] for part in state)
        torch.testing.assert_close(got, expected)


def test_looped_text_shows_its_rows_and_refuses_what_it_cannot_take():
    model = train_family("formula-loop", steps=2)
    assert ["".join(row) for row in model.explain("12+345+6").grid] == ["6", "543", "21"]
    assert len(list(model.answers(["+", "1"]))) == 2
    with pytest.raises(GridseqError, match="257 numbers"):
        model.predict(["+".join("1" * 257)])
    with pytest.raises(GridseqError, match="needs numbers"):
        gridseq.train([("ab", "b"), ("ba", "a")], recipe="looped", steps=1, quiet=True)
