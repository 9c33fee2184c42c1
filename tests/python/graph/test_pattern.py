import numpy as np

from dagstorm.graph.pattern import Reason, identify
from dagstorm.native import core

CHAIN = np.array([(0, 1), (1, 2), (2, 3)])
NONE = core.Knowledge(4)


def test_an_experiment_directs_the_edges_at_its_target():
    assert not identify(CHAIN, [], NONE, False).reasons.any()
    pattern = identify(CHAIN, [1], NONE, False)
    assert pattern.reasons.tolist() == [Reason.INTERVENTION, Reason.INTERVENTION, Reason.PROPAGATION]


def test_a_score_that_tells_dags_apart_directs_the_rest():
    pattern = identify(CHAIN, [], core.Knowledge(4, required=[(2, 3)]), True)
    assert pattern.reasons.tolist() == [Reason.NOISE_MODEL, Reason.NOISE_MODEL, Reason.KNOWLEDGE]


def derive(arrows, strengths, most=9.0):
    count = len(arrows)
    knowledge = core.Knowledge(int(arrows.max()) + 1)
    return core.derive(
        arrows, np.array(strengths, float), np.full(count, most), np.ones(count, bool), knowledge
    )


def test_a_decision_turns_its_row_and_what_follows_is_no_surer():
    arrows, strengths, sources = derive(CHAIN, [0, -5, 0])
    assert arrows.tolist() == [[1, 0], [2, 1], [2, 3]]
    assert strengths.tolist() == [5, 5, 0]
    assert sources[:, 0].tolist() == [1, -1, -1]
    assert derive(CHAIN, [0, -5, 0], most=2.0)[1].tolist() == [2, 5, 0]


def test_edges_that_stay_open_keep_their_directions():
    arrows = np.array([[0, 1], [1, 2], [4, 3], [4, 5], [7, 6]])
    assert derive(arrows, [0, 0, 0, 0, -1])[0].tolist() == [[0, 1], [1, 2], [4, 3], [4, 5], [6, 7]]
