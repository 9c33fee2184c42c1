"""The default search and the linear scores, against plain numpy."""

import numpy as np
import pandas as pd
import pytest

import dagstorm


def linear_table(seed, columns, degree, rows=600):
    rng = np.random.default_rng(seed)
    joined = np.triu(rng.random((columns, columns)) < degree / (columns - 1), 1)
    weights = joined * rng.uniform(0.3, 1, joined.shape) * rng.choice([-1, 1], joined.shape)
    values = rng.normal(size=(rows, columns)) @ np.linalg.inv(np.eye(columns) - weights)
    names = [f"c{i}" for i in range(columns)]
    truth = dagstorm.Graph(names, [(names[i], names[j]) for i, j in zip(*np.nonzero(joined), strict=True)])
    return pd.DataFrame(values, columns=names), truth


def squared_residuals(table, dag):
    centred = table - table.mean()
    for child in table:
        causes = centred[[source for source, target in dag.directed if target == child]].to_numpy()
        residual = centred[child] - causes @ np.linalg.lstsq(causes, centred[child], rcond=None)[0]
        yield residual @ residual


def edges_of(graph):
    return set(graph.directed), {frozenset(pair) for pair in graph.undirected}


@pytest.mark.parametrize(("penalty", "sparsity"), [(1, 1), (2.5, 0), (0.5, 2)])
def test_scores_equal_numpy(penalty, sparsity):
    table, _ = linear_table(0, 25, 4)
    rows, columns = table.shape
    per_edge = penalty * np.log(rows) / 2 + sparsity * np.log(columns)

    found = dagstorm.discover(table, score="bic", penalty=penalty, sparsity=sparsity)
    fit = sum(-rows / 2 * (np.log(2 * np.pi * rss / rows) + 1) for rss in squared_residuals(table, found.dag))
    charge = per_edge * len(found.dag.directed) + penalty * columns * np.log(rows)
    assert found.score == pytest.approx(fit - charge, abs=1e-6)

    found = dagstorm.discover(table, score="least-squares", penalty=penalty, sparsity=sparsity)
    fit = -sum(squared_residuals(table, found.dag)) / 2
    assert found.score == pytest.approx(fit - per_edge * len(found.dag.directed), abs=1e-6)


@pytest.mark.parametrize(("columns", "degree"), [(30, 3), (40, 8), (300, 3)])
def test_the_true_graph_scores_no_higher(columns, degree):
    table, truth = linear_table(columns, columns, degree, rows=2000)
    found = dagstorm.discover(table, score="bic", orient=False)
    assert found.score >= dagstorm.score(table, truth, score="bic") - 1e-6


@pytest.mark.parametrize(("columns", "degree"), [(2, 1), (9, 3), (40, 5), (280, 3)])
def test_threads_column_order_and_units_change_nothing(columns, degree):
    table, _ = linear_table(1, columns, degree, rows=300)
    rng = np.random.default_rng(2)
    units = 10 ** rng.uniform(-6, 6, columns) * rng.choice([-1, 1], columns)
    first = dagstorm.discover(table, threads=1)
    for changed, threads in [
        (table, 3),
        (table[rng.permutation(table.columns)], 1),
        ((table + 50) * units, 2),
    ]:
        other = dagstorm.discover(changed, threads=threads)
        assert edges_of(other.graph) == edges_of(first.graph)
        assert edges_of(other.dag) == edges_of(first.dag)


def test_a_hub_keeps_its_children():
    rng = np.random.default_rng(3)
    values = rng.normal(size=(500, 400))
    values[:, 1:] += values[:, :1]
    joined = dagstorm.discover(values).graph.to_numpy()
    assert (joined[0, 1:] | joined[1:, 0]).all()
    assert joined[1:, 1:].sum() <= 12


def test_more_columns_than_rows():
    table, truth = linear_table(4, 200, 1.5, rows=120)
    found = dagstorm.discover(table).graph
    assert dagstorm.compare(found, truth).class_shd < len(truth.directed) / 2
