"""The scores of categories against plain Python, and what must not change them."""

import itertools
import math
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import dagstorm
from dagstorm import BDeu, Graph

SCORES = ["bd-growing", "bdeu", BDeu(10), "k2", "bic", "qnml"]


@pytest.fixture(scope="module")
def child():
    table, truth = dagstorm.simulate("child", 1500, seed=1)
    return table.astype(str), truth


def counts(table, columns):
    return (
        Counter(zip(*(table[column] for column in columns), strict=True)).values()
        if columns
        else [len(table)]
    )


def rising(counts, prior):
    return sum(math.lgamma(count + prior) - math.lgamma(prior) for count in counts)


def exact_regret(values, rows):
    """The multinomial's NML normaliser, by the recurrence of Kontkanen and Myllymäki."""
    if values == 1:
        return 0.0
    shares = [(k, k / rows) for k in range(1, rows)]
    terms = (math.log(math.comb(rows, k)) + k * math.log(p) + (rows - k) * math.log(1 - p) for k, p in shares)
    before, last = 1.0, 2 + sum(map(math.exp, terms))
    for size in range(1, values - 1):
        before, last = last, last + rows / size * before
    return math.log(last)


def plain_family(table, node, parents, score):
    rows, r = len(table), table[node].nunique()
    q = math.prod(table[parent].nunique() for parent in parents)
    cells, configurations = counts(table, [*parents, node]), counts(table, parents)
    likelihood = sum(n * math.log(n) for n in cells) - sum(n * math.log(n) for n in configurations)
    if score == "bic":
        return likelihood - q * (r - 1) * math.log(rows) / 2
    if score == "qnml":
        return likelihood - exact_regret(q * r, rows) + exact_regret(q, rows)
    if score == "k2":
        return rising(cells, 1) - rising(configurations, r)

    def joint(counts, parts):
        growing = min(parts, rows / 4) ** (1 / 3)
        size = {"bd-growing": growing, "bdeu": 1, BDeu(10): 10}[score]
        return rising(counts, size / parts) - rising([rows], size)

    return joint(cells, q * r) - joint(configurations, q)


@pytest.mark.parametrize("score", SCORES, ids=str)
@pytest.mark.parametrize("rows", [100, 1500])
def test_scores_equal_plain_python(child, score, rows):
    table, truth = child[0][:rows], child[1]
    parents = {node: [a for a, b in truth.directed if b == node] for node in table}
    plain = sum(plain_family(table, node, parents[node], score) for node in table)
    assert dagstorm.score(table, truth, score=score, sparsity=0) == pytest.approx(plain, abs=1e-7)
    charged = plain - 2 * len(truth.directed) * math.log(table.shape[1])
    assert dagstorm.score(table, truth, score=score, sparsity=2) == pytest.approx(charged, abs=1e-7)


@pytest.mark.parametrize("score", SCORES, ids=str)
def test_equivalent_graphs_score_alike_except_under_k2(child, score):
    table = child[0][["Disease", "Age", "Sick", "LungParench"]]
    skeleton = [("Disease", "Age"), ("Disease", "Sick"), ("Sick", "Age"), ("Disease", "LungParench")]
    classes = {}
    for order in itertools.permutations(table.columns):
        dag = Graph(table.columns, [tuple(sorted(edge, key=order.index)) for edge in skeleton])
        scores = classes.setdefault(frozenset(dag.cpdag().directed), [])
        scores.append(dagstorm.score(table, dag, score=score))
    spread = max(max(scores) - min(scores) for scores in classes.values())
    assert spread > 0.1 if score == "k2" else spread < 1e-8


@pytest.mark.parametrize("score", SCORES, ids=str)
def test_renamed_reordered_and_unused_levels_change_nothing(child, score):
    table, rng = child[0], np.random.default_rng(0)

    def disguise(column):
        names = dict(zip(column.unique(), map(str, rng.permutation(column.nunique())), strict=True))
        return pd.Categorical(column.map(names), rng.permutation([*names.values(), "unused"]))

    other = pd.DataFrame({name: disguise(table[name]) for name in table})
    first, second = (dagstorm.discover(each, score=score) for each in (table, other))
    assert (first.graph, first.score) == (second.graph, second.score)


def test_the_default_score_recovers_a_network():
    table, truth = dagstorm.simulate("child", 5000, seed=2)
    result = dagstorm.discover(table)
    assert result.score_name == "bd-growing"
    assert dagstorm.compare(result, truth).class_shd == 0


@pytest.mark.parametrize(("levels", "rows"), [(2, 2000), (10, 50), (30, 100), (100, 1000)])
def test_the_default_score_finds_nothing_in_noise(levels, rows):
    noise = pd.DataFrame(np.random.default_rng(0).integers(levels, size=(rows, 12))).astype("category")
    assert not dagstorm.discover(noise).dag.directed


def test_a_family_of_10_to_the_20_cells_is_counted_from_its_rows():
    table = (
        pd.DataFrame(np.random.default_rng(0).integers(100, size=(3000, 10)))
        .add_prefix("x")
        .astype("category")
    )
    causes = list(table.columns[1:])
    plain = plain_family(table, "x0", causes, "bdeu")
    plain += sum(plain_family(table, cause, [], "bdeu") for cause in causes)
    graph = Graph(table.columns, [(cause, "x0") for cause in causes])
    assert dagstorm.score(table, graph, score="bdeu", sparsity=0) == pytest.approx(plain, abs=1e-6)


@pytest.mark.parametrize("size", [0, -1, math.nan, math.inf, "10"])
def test_bdeu_refuses_a_bad_sample_size(size):
    with pytest.raises((ValueError, TypeError), match="sample_size"):
        BDeu(size)


def test_a_score_of_categories_names_the_column_of_numbers(child):
    table = child[0].assign(weight=np.random.default_rng(0).normal(size=1500))
    with pytest.raises(dagstorm.DataError, match="'weight'"):
        dagstorm.discover(table, score="k2")
