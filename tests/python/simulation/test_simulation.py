import numpy as np
import pandas as pd
import pytest
from scipy import stats

from dagstorm import DataError, Graph, example, simulate
from dagstorm.simulation import MODELS, NETWORKS

CHAIN = Graph("abc", [("a", "b"), ("b", "c")])


@pytest.mark.parametrize("model", MODELS)
def test_a_seed_repeats_and_another_differs(model):
    first, again, other = (simulate(rows=50, model=model, seed=seed) for seed in (1, 1, 2))
    assert first.table.shape == (50, 20)
    assert tuple(first.table.columns) == first.graph.nodes
    assert first.table.equals(again.table)
    assert first.graph == again.graph != other.graph


@pytest.mark.parametrize("model", MODELS)
def test_edges_show_as_dependence_and_nothing_else_does(model):
    table = simulate(Graph("abcz", CHAIN.directed), 20_000, model=model).table
    bins = table.apply(lambda column: pd.qcut(column, 5) if column.dtype == float else column)

    def p_value(one, other):
        return stats.chi2_contingency(pd.crosstab(bins[one], bins[other])).pvalue

    assert max(p_value("a", "b"), p_value("b", "c")) < 1e-20
    assert min(p_value("z", other) for other in "abc") > 1e-3


@pytest.mark.parametrize(
    ("model", "mean_size", "variance", "kurtosis"),
    [("sem1", 1, 1, 0), ("sem2", 0.6, 1, 0), ("sem3", 1, 1 / 3, -1.2)],
)
def test_the_weights_and_noise_of_the_three_linear_models(model, mean_size, variance, kurtosis):
    star = Graph(range(300), [(0, leaf) for leaf in range(1, 300)])
    values = simulate(star, 3000, model=model).table.to_numpy()
    weights = np.linalg.lstsq(values[:, :1], values[:, 1:], rcond=None)[0]
    noise = (values[:, 1:] - values[:, :1] @ weights).ravel()
    assert abs(weights).mean() == pytest.approx(mean_size, abs=0.05)
    assert (weights > 0).mean() == pytest.approx(1 if model == "sem2" else 0.5, abs=0.1)
    assert (noise.var(), stats.kurtosis(noise)) == pytest.approx((variance, kurtosis), abs=0.03)


@pytest.mark.parametrize("model", ["gaussian", "uniform", "nonlinear"])
def test_variances_do_not_give_the_order_away(model):
    np.testing.assert_allclose(simulate(model=model).table.std(ddof=0), 1)


def test_a_mixed_table_is_half_categories():
    assert simulate(model="mixed").table.select_dtypes("category").shape == (1000, 10)


def test_random_graphs_have_the_degree_asked_for_and_hide_their_order():
    largest = {}
    for shape in ("random", "scale-free"):
        matrix = simulate(shape, 1, nodes=1000, degree=5).graph.to_numpy()
        assert matrix.sum() == 2500
        assert np.triu(matrix).sum() == pytest.approx(1250, rel=0.15)
        largest[shape] = (matrix + matrix.T).sum(0).max()
        assert len(simulate(shape, 1, nodes=6, degree=5).graph.directed) == 15
        assert simulate(shape, 1, nodes=1).table.shape == (1, 1)
    assert largest["scale-free"] > 3 * largest["random"]


def test_categories_follow_the_tables_of_the_network():
    yes = simulate("asia", 200_000).table == "yes"
    assert yes.either.equals(yes.lung | yes.tub)
    assert yes.lung[yes.smoke].mean() == pytest.approx(0.1, abs=0.005)
    assert yes.dysp[yes.bronc & ~yes.either].mean() == pytest.approx(0.8, abs=0.01)
    assert yes.dysp[~yes.bronc & yes.either].mean() == pytest.approx(0.7, abs=0.02)


def test_every_standard_network_can_be_drawn():
    samples = {name: simulate(name, 5) for name in NETWORKS}
    sizes = {name: (table.shape[1], len(graph.directed)) for name, (table, graph) in samples.items()}
    assert len(sizes) == 13
    assert (sizes["alarm"], sizes["hepar2"], sizes["munin"]) == ((37, 46), (70, 123), (1041, 1397))


def test_a_graph_can_come_from_a_file(tmp_path):
    CHAIN.cpdag().write(tmp_path / "chain.dot")
    graph = simulate(tmp_path / "chain.dot").graph
    assert not graph.undirected
    assert graph.cpdag() == CHAIN.cpdag()
    assert simulate(NETWORKS["asia"]).table.equals(simulate("asia").table)


def test_the_examples():
    table, graph = example("sachs")
    assert (table.shape, len(graph.directed)) == ((853, 11), 17)
    assert tuple(table.columns) == graph.nodes
    assert example("asia").table.shape == (2000, 8)
    with pytest.raises(DataError, match="did you mean 'sachs'"):
        example("sacks")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"graph": "alram"}, "did you mean 'alarm'"),
        ({"model": "gauss"}, "did you mean 'gaussian'"),
        ({"rows": 0}, "rows"),
        ({"seed": -1}, "seed"),
        ({"nodes": 5, "degree": 5}, "between 0 and 4"),
        ({"graph": "asia", "nodes": 5}, "apply only"),
    ],
)
def test_bad_options_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        simulate(**options)
