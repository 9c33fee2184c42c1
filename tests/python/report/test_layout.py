"""Geometry of the layout, checked on the curves themselves."""

import itertools

import numpy as np
import pytest

from dagstorm.native import core

HEIGHT = 28.0


def lay_out(widths, edges, threads=1):
    size, centres, curves = core.lay_out(list(widths), HEIGHT, edges, core.Budget(threads=threads))
    return np.array(size), np.array(centres).reshape(-1, 2), [np.array(curve) for curve in curves]


def random_graph(seed, nodes, edges):
    rng = np.random.default_rng(seed)
    order = rng.permutation(nodes).tolist()
    pairs = sorted(
        {(min(a, b), max(a, b)) for a, b in rng.integers(nodes, size=(edges, 2)).tolist() if a != b}
    )
    return rng.uniform(44, 190, nodes), [(order[a], order[b], bool(rng.random() < 0.7)) for a, b in pairs]


def along(curve):
    t = np.linspace(0.02, 0.98, 13)[:, None, None]
    a, b, c, d = curve[:-1:3], curve[1::3], curve[2::3], curve[3::3]
    return ((1 - t) ** 3 * a + 3 * t * (1 - t) ** 2 * b + 3 * t**2 * (1 - t) * c + t**3 * d).reshape(-1, 2)


def check(widths, edges, *, routed=True):
    size, centres, curves = lay_out(widths, edges)
    halves = np.column_stack([np.asarray(widths) / 2, np.full(len(widths), HEIGHT / 2)])
    assert (centres - halves >= -1e-6).all() and (centres + halves <= size + 1e-6).all()
    overlaps = (abs(centres[:, None] - centres) < halves[:, None] + halves).all(axis=2)
    assert overlaps.sum() == len(widths)
    for (source, target, downward), curve in zip(edges, curves, strict=True):
        assert not downward or centres[source, 1] < centres[target, 1]
        for node, end in (source, curve[0]), (target, curve[-1]):
            assert abs(end[0] - centres[node, 0]) <= halves[node, 0]
            assert abs(end[1] - centres[node, 1]) == pytest.approx(HEIGHT / 2)
        if routed:
            assert not (abs(along(curve)[:, None] - centres) < halves - 1e-6).all(axis=2).any()
    return size


@pytest.mark.parametrize("seed", range(24))
def test_causes_lie_above_and_nothing_touches_a_box(seed):
    nodes = [2, 5, 12, 40, 90, 200][seed % 6]
    check(*random_graph(seed, nodes, int(nodes * [0.4, 1, 1.5, 2.5][seed // 6])))


@pytest.mark.parametrize(
    "edges",
    [
        [],
        [(0, leaf) for leaf in range(1, 300)],
        [(leaf, 0) for leaf in range(1, 300)],
        [(node, node + 1) for node in range(0, 300, 2)],
        [((node - 1) // 3, node) for node in range(1, 300)],
    ],
    ids=["isolated", "fan out", "fan in", "pairs", "tree"],
)
def test_wide_graphs_do_not_become_strips(edges):
    width, height = check([80] * 300, [(*edge, True) for edge in edges])
    assert 1 / 4 < width / height < 4


def test_a_complete_graph_beyond_the_cap_on_lanes_is_still_ordered():
    check([50] * 100, [(a, b, True) for a, b in itertools.combinations(range(100), 2)], routed=False)


def test_a_tree_has_no_crossings():
    edges = [((node - 1) // 2, node, True) for node in range(1, 15)]
    _, centres, _ = lay_out([50] * 15, edges)
    for (a, b, _), (c, d, _) in itertools.combinations(edges, 2):
        if centres[a, 1] == centres[c, 1]:
            assert (centres[a, 0] - centres[c, 0]) * (centres[b, 0] - centres[d, 0]) >= 0


def test_a_cycle_turns_only_one_edge_up():
    edges = [(node, (node + 1) % 5, True) for node in range(5)]
    _, centres, _ = lay_out([50] * 5, edges)
    assert sum(centres[a, 1] > centres[b, 1] for a, b, _ in edges) == 1


def test_isolated_nodes_form_a_grid_below_the_rest():
    _, centres, _ = lay_out([60, 60, *range(44, 104)], [(0, 1, True)])
    assert centres[2:, 1].min() > centres[:2, 1].max()
    assert len(np.unique(centres[2:, 0])) < 12


def test_threads_do_not_change_the_layout():
    graph = random_graph(0, 400, 300)
    assert np.array_equal(lay_out(*graph)[1], lay_out(*graph, threads=3)[1])


@pytest.mark.parametrize("edge", [(0, 0, True), (0, 2, True)])
def test_bad_edges_are_refused(edge):
    with pytest.raises(ValueError, match="two different boxes"):
        lay_out([50, 50], [edge])
