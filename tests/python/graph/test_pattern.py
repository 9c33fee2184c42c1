import numpy as np

from dagstorm.graph.pattern import Pattern, Reason, identify, settle
from dagstorm.native import core

CHAIN = np.array([(0, 1), (1, 2), (2, 3)])
NONE = core.Knowledge(4)


def test_an_experiment_directs_the_edges_at_its_target():
    assert not identify(CHAIN, [], NONE, False).reasons.any()
    pattern = identify(CHAIN, [1], NONE, False)
    assert pattern.reasons.tolist() == [Reason.INTERVENTION, Reason.INTERVENTION, Reason.PROPAGATION]
    assert settle(pattern, 4, [(1, 0)], NONE).arrows.tolist() == CHAIN.tolist()


def test_a_score_that_tells_dags_apart_directs_the_rest():
    pattern = identify(CHAIN, [], core.Knowledge(4, required=[(2, 3)]), True)
    assert pattern.reasons.tolist() == [Reason.NOISE_MODEL, Reason.NOISE_MODEL, Reason.KNOWLEDGE]


def test_a_decision_turns_its_row_and_propagates():
    pattern = settle(identify(CHAIN, [], NONE, False), 4, [(2, 1)], NONE)
    assert pattern.arrows.tolist() == [[1, 0], [2, 1], [2, 3]]
    assert pattern.reasons.tolist() == [Reason.PROPAGATION, Reason.NOISE_MODEL, Reason.UNDECIDED]


def test_settling_keeps_the_directions_of_edges_that_stay_open():
    arrows = np.array([[0, 1], [1, 2], [4, 3], [4, 5], [7, 6]])
    open_pattern = Pattern.of(arrows, False)
    settled = settle(open_pattern, 8, [(6, 7)], core.Knowledge(8))
    assert settled.arrows.tolist() == [[0, 1], [1, 2], [4, 3], [4, 5], [6, 7]]
