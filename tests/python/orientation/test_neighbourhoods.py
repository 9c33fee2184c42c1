"""Algorithms 2 and 3 of Hong et al. (2018), on networks with additive noise."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest

from dagstorm import K2BSO, Graph, compare, discover, orient, simulate

LEVELS = 5


def categories_with_additive_noise(graph, rows, seed):
    """Each column is an arbitrary function of its parents, plus a noise, modulo the number of levels."""
    rng, columns = np.random.default_rng(seed), {}
    for node in sorted(graph.nodes, key=lambda node: (len(graph.ancestors(node)), node)):
        parents = sorted(graph.parents(node))
        function = rng.integers(LEVELS, size=[LEVELS] * len(parents))
        noise = (
            rng.choice(3, rows, p=[0.6, 0.3, 0.1])
            if parents
            else rng.choice(LEVELS, rows, p=rng.dirichlet([8] * LEVELS))
        )
        columns[node] = (function[tuple(columns[parent] for parent in parents)] + noise) % LEVELS
    return pd.DataFrame(columns).astype("category")


def skeleton(graph):
    return Graph(graph.nodes, undirected=graph.directed)


def test_only_whole_parent_sets_direct_a_complete_graph(monkeypatch):
    truth = Graph("abcd", combinations("abcd", 2))
    tables = [categories_with_additive_noise(truth, 20_000, seed) for seed in range(12)]

    def arrows_found():
        return sum(
            len(set(discover(table, method="k2-bso").graph.directed) & set(truth.directed))
            for table in tables
        )

    assert arrows_found() >= 0.95 * 6 * len(tables)
    monkeypatch.setattr(K2BSO, "by_neighbourhoods", False)
    assert arrows_found() < 0.6 * 6 * len(tables)


@pytest.mark.parametrize("model", ["uniform", "nonlinear", "categories"])
def test_a_skeleton_with_additive_noise_is_directed(model):
    scores = []
    for seed in range(20):
        table, truth = simulate(nodes=15, rows=2000, model=model.replace("categories", "uniform"), seed=seed)
        if model == "categories":
            table = categories_with_additive_noise(truth, 20_000, seed)
        scores.append(compare(orient(table, skeleton(truth)), truth).f1)
    assert np.mean(scores) >= 0.95
