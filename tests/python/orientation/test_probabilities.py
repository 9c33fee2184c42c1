"""The probabilities of directions and edges, and the arrows that are drawn from them."""

from itertools import product

import numpy as np
import pandas as pd
import pytest

from dagstorm import Knowledge, discover, simulate

MODELS = ["gaussian", "uniform", "nonlinear", "mixed", "categorical"]


def collider(seed, rows=1000):
    a, b, noise = np.random.default_rng(seed).normal(size=(3, rows))
    return pd.DataFrame({"a": a, "b": b, "c": a + b + noise})


@pytest.mark.parametrize("model", MODELS)
@pytest.mark.parametrize("certainty", [0.55, 0.9])
def test_an_arrow_is_drawn_exactly_where_its_probability_reaches_the_certainty(model, certainty):
    result = discover(simulate(nodes=15, rows=300, degree=3, model=model)[0], certainty=certainty)
    edges = result.edges
    assert (edges.directed == (edges.probability >= certainty)).all()
    assert (edges.probability + edges.reverse_probability <= 1 + 1e-9).all()
    assert edges.edge_probability.between(0, 1).all()
    assert set(result.dag.directed) == set(zip(edges.source, edges.target, strict=True))


def test_stated_probabilities_hold_on_fresh_tables():
    stated, right = [], []
    for seed, model, rows in product(range(1000, 1004), MODELS, (200, 2000)):
        table, truth = simulate(nodes=25, rows=rows, degree=3, model=model, seed=seed)
        for edge in discover(table).edges.itertuples():
            stated.append(edge.probability)
            right.append(edge.source in truth.ancestors(edge.target))
    bands = pd.DataFrame({"stated": stated, "gap": np.subtract(stated, right)})
    assert bands.groupby(bands.stated // 0.2).gap.sum().abs().sum() / len(bands) < 0.05


@pytest.mark.parametrize("seed", range(5))
def test_a_plain_collider_among_three_columns_is_drawn(seed):
    edges = discover(collider(seed)).edges
    assert set(zip(edges.source, edges.target, edges.basis, strict=True)) == {
        ("a", "c", "collider"),
        ("b", "c", "collider"),
    }


def test_linear_gaussian_edges_stay_open():
    were_open = drawn = 0
    for seed in range(40):
        table, _ = simulate(nodes=15, rows=300, seed=seed)
        lines = set(map(frozenset, discover(table, orient=False).graph.undirected))
        were_open += len(lines)
        drawn += len(lines.intersection(map(frozenset, discover(table).graph.directed)))
    assert were_open > 100
    assert drawn <= 0.02 * were_open


@pytest.mark.parametrize("seed", range(3))
def test_the_luckiest_noise_of_a_long_chain_does_not_direct_it(seed):
    values = np.random.default_rng(seed).normal(size=(500, 600))
    for column in range(1, 600):
        values[:, column] += 0.7 * values[:, column - 1]
    assert len(discover(values).graph.directed) <= 60


def test_knowledge_is_certain_and_what_follows_from_it_is_less_so():
    a, b, c = np.random.default_rng(0).normal(size=(3, 1000)).cumsum(axis=0)
    result = discover(pd.DataFrame({"a": a, "b": b, "c": c}), knowledge=Knowledge(required=[("a", "b")]))
    edges = result.edges.set_index(["source", "target"])
    assert edges.loc[("a", "b"), ["probability", "edge_probability"]].tolist() == [1, 1]
    assert 0.7 < edges.probability["b", "c"] < 1
    assert edges.basis["b", "c"] == "propagation"


@pytest.mark.parametrize("model", ["uniform", "mixed"])
def test_probabilities_ignore_positions_signs_and_threads(model):
    def probabilities(table, **options):
        edges = discover(table, **options).edges
        return dict(zip(zip(edges.source, edges.target, strict=True), edges.probability, strict=True))

    table, _ = simulate(nodes=12, rows=500, model=model, seed=2)
    other = table.iloc[:, ::-1].apply(lambda column: -column if column.dtype.kind == "f" else column)
    assert probabilities(other, threads=1) == pytest.approx(probabilities(table), abs=1e-3)
    rescaled = table.apply(lambda column: 7 + 30 * column if column.dtype.kind == "f" else column)
    assert discover(rescaled).graph == discover(table).graph


def logistic(values):
    return 1 / (1 + np.exp(-values))


RECORDED_PAIRS = {
    "percentage": lambda x, noise, coin: (coin < 0.5, 100 * logistic((coin < 0.5) + noise)),
    "purchase": lambda x, noise, coin: (np.exp(x), coin < logistic(x)),
    "rating": lambda x, noise, coin: (x, (3 + x + noise).round().clip(1, 5)),
    "ceiling": lambda x, noise, coin: (x, np.minimum(x + noise, 0.3)),
    "half the rows": lambda x, noise, coin: (logistic(x), (coin < 0.5) * logistic(x) + abs(noise) / 8),
    "varying scale": lambda x, noise, coin: (x, x + np.exp(np.tanh(x)) * noise),
}


@pytest.mark.parametrize("kind", RECORDED_PAIRS)
def test_the_way_an_effect_is_recorded_does_not_make_it_the_cause(kind):
    for rng in map(np.random.default_rng, range(5)):
        cause, effect = RECORDED_PAIRS[kind](*rng.normal(size=(2, 3000)), rng.random(3000))
        edges = discover({"cause": cause, "effect": effect}).edges
        assert len(edges) == 1
        assert not (edges.directed & (edges.source == "effect")).any()
