import math

import joblib
import numpy as np
import pandas as pd
import pytest

import dagstorm
from dagstorm.graph.pattern import Pattern, Reason
from dagstorm.resampling.job import Job, half
from dagstorm.result.confidence import Tally
from models import draw


def test_confidence_is_the_share_of_halves_with_the_edge():
    table, _ = draw("gaussian", 6, 80, seed=4)
    result = dagstorm.bootstrap(table, 10, seed=7, score="bic", orient=False)
    halves = [table.iloc[half(80, 7, number)] for number in range(10)]
    graphs = [dagstorm.discover(rows, score="bic", orient=False).graph for rows in halves]
    assert result.graph == dagstorm.discover(table, seed=7, score="bic", orient=False).graph
    assert not result.candidates["in_graph"].all()
    for edge in result.candidates.itertuples():
        assert edge.confidence == np.mean([edge.target in graph.neighbours(edge.source) for graph in graphs])
        assert edge.direction_confidence == np.mean([edge.target in g.children(edge.source) for g in graphs])
        assert edge.reverse_confidence == np.mean([edge.target in g.parents(edge.source) for g in graphs])
    listed = result.edges.merge(
        result.candidates, on=["source", "target", "confidence", "direction_confidence"]
    )
    assert len(listed) == len(result.edges) == result.candidates["in_graph"].sum()


def test_two_resamples_split_the_rows_between_them():
    assert sorted([*half(11, 3, 4), *half(11, 3, 5)]) == list(range(11))


@pytest.mark.parametrize("is_categorical", [False, True])
def test_noise_gets_low_confidence(is_categorical):
    noise = np.random.default_rng(0).normal(size=(300, 20))
    result = dagstorm.bootstrap(pd.DataFrame(noise > 0 if is_categorical else noise), 30)
    assert (result.candidates["confidence"] < 0.5).all()


def test_edges_rated_highly_are_true():
    verdicts = []
    for seed, kind in enumerate(["gaussian", "gaussian", "categorical", "mixed"]):
        table, arrows = draw(kind, 15, 500, seed, weakest=0.1)
        sure = dagstorm.bootstrap(table, 20).candidates.query("confidence >= 0.9")
        verdicts += [
            (a, b) in arrows or (b, a) in arrows for a, b in zip(sure.source, sure.target, strict=True)
        ]
    assert len(verdicts) > 25
    assert np.mean(verdicts) >= 0.9


def test_a_level_that_some_halves_lack_does_no_harm():
    table, _ = draw("mixed", 6, 200, seed=1)
    table["rare"] = np.arange(200) == 0
    table["spike"] = np.where(np.arange(200) == 1, 0.5, 0.0)
    result = dagstorm.bootstrap(table, 6)
    assert result.resamples == 6
    assert result.edges["confidence"].max() == 1


def test_the_answer_is_the_same_on_threads_and_processes():
    table, _ = draw("gaussian", 10, 100, seed=0)
    alone = dagstorm.bootstrap(table, 7, threads=1).candidates
    pd.testing.assert_frame_equal(dagstorm.bootstrap(table, 7, threads=3).candidates, alone)
    for backend in ("loky", "multiprocessing"):
        with joblib.parallel_config(backend=backend, n_jobs=2):
            pd.testing.assert_frame_equal(dagstorm.bootstrap(table, 7).candidates, alone)
    assert not dagstorm.bootstrap(table, 7, seed=1).candidates.equals(alone)


def pattern(*arrows, basis=Reason.COLLIDER):
    return Pattern.of(np.array(arrows, np.int64).reshape(-1, 2), basis != Reason.UNDECIDED, basis)


def test_a_cycle_of_majorities_loses_its_weakest_arrow():
    resamples = [pattern((0, 1), (1, 2))] * 3 + [pattern((1, 2), (2, 0))] * 2 + [pattern((2, 0), (0, 1))] * 2
    resamples.append(pattern((2, 3), basis=Reason.UNDECIDED))
    directed, undirected = Tally.of(resamples[0], resamples).consensus(0.1, None)
    assert (sorted(directed.tolist()), undirected.tolist()) == ([[0, 1], [1, 2]], [[2, 3]])


def test_the_consensus_obeys_the_knowledge():
    table, _ = draw("gaussian", 10, 100, seed=2)
    knowledge = dagstorm.Knowledge(required=[("v9", "v8")], tiers=[[f"v{9 - tier}"] for tier in range(10)])
    consensus = dagstorm.bootstrap(table, 20, knowledge=knowledge, max_parents=1).consensus(0.05)
    assert ("v9", "v8") in consensus.directed
    assert not consensus.undirected
    assert all(cause > effect and len(consensus.parents(effect)) == 1 for cause, effect in consensus.directed)


def test_resamples_that_time_forbids_are_not_counted(garden, tmp_path):
    result = dagstorm.bootstrap(garden, 50, time_limit=0)
    assert (result.stopped, result.resamples) == ("time limit", 0)
    assert result.edges["confidence"].isna().all()
    assert "Only 0 of 50" in repr(result)
    result.report(tmp_path / "report.html")


def test_endless_searches_share_the_time(garden):
    assert dagstorm.bootstrap(garden, 4, effort=math.inf, time_limit=1).resamples >= 2


def test_ctrl_c_keeps_the_resamples_so_far(garden, monkeypatch):
    run = Job.run

    def run_three(job, numbers, *rest):
        if numbers[0] == 3:
            raise KeyboardInterrupt
        return run(job, numbers, *rest)

    monkeypatch.setattr(Job, "run", run_three)
    with pytest.raises(KeyboardInterrupt) as caught:
        dagstorm.bootstrap(garden, 10, threads=1)
    assert (caught.value.result.stopped, caught.value.result.resamples) == ("interrupted", 3)


def test_mistakes_are_named(garden):
    with pytest.raises(ValueError, match="resamples"):
        dagstorm.bootstrap(garden, 0)
    with pytest.raises(TypeError, match=r"sed.*seed"):
        dagstorm.bootstrap(garden, sed=1)
    with pytest.raises(dagstorm.DataError, match="20 rows"):
        dagstorm.bootstrap(garden.head(12))
    with pytest.raises(dagstorm.DataError, match="covariance"):
        dagstorm.bootstrap(dagstorm.Covariance(garden.cov(), 1000))
    with pytest.raises(ValueError, match="bootstrap"):
        dagstorm.discover(garden).consensus()
