"""Roots and outcomes, and knowledge that can have no effect."""

from dataclasses import replace
from itertools import permutations

import numpy as np
import pytest

import dagstorm
from dagstorm import Knowledge, KnowledgeError, Tier, discover
from dagstorm.knowledge.roles import with_roles


def test_roles_and_tiers_forbid_exactly_what_they_say():
    rng, names = np.random.default_rng(0), list(range(8))
    numbers = dict(zip(names, names, strict=True))
    for _ in range(2000):
        count = rng.integers(4)
        tier_of = np.where(rng.random(8) < rng.random(), -1, rng.integers(max(count, 1), size=8))
        tiers = [
            Tier(np.flatnonzero(tier_of == at), unlinked=rng.random() < 0.2, next_only=rng.random() < 0.2)
            for at in range(count)
        ]
        role = rng.choice(3, 8, p=rng.dirichlet([1, 1, 3]))
        roots, outcomes = np.flatnonzero(role == 0), np.flatnonzero(role == 1)
        timed = Knowledge(tiers=tiers).numbered(numbers, names).allows
        allows = Knowledge(tiers=tiers, roots=roots, outcomes=outcomes).numbered(numbers, names).allows
        for a, b in permutations(names, 2):
            assert allows(a, b) == (timed(a, b) and b not in roots and (a not in outcomes or b in outcomes))


@pytest.mark.parametrize(
    "tiers", [[], [range(4000, 4005), range(4005, 4010)], [range(5000), range(5000, 10_000)]]
)
def test_many_roles_take_few_bans(tiers):
    numbered = [(list(tier), False, False) for tier in tiers]
    assert len(with_roles(numbered, set(range(3000)), set(range(7000, 10_000)), 10_000)[1]) < 100


@pytest.mark.parametrize("method", ["storm", "mcfhh", "k2-bso"])
def test_a_search_obeys_roles_against_the_data(garden, method):
    knowledge = Knowledge(roots=["wet", "growth"], outcomes=["rain", "mud"])
    table = garden.assign(twin=garden.wet * 2)
    arrows = discover(table, knowledge=knowledge, method=method).dag.directed
    assert ("wet", "rain") in arrows
    assert not {effect for _, effect in arrows} & {"wet", "growth"}
    assert {effect for cause, effect in arrows if cause in knowledge.outcomes} <= {"rain", "mud"}


@pytest.mark.parametrize(
    ("knowledge", "message"),
    [
        ({"roots": ["a"], "outcomes": ["b", "a"]}, "'a' is both a root and an outcome"),
        ({"roots": ["a", "b"], "required": [("a", "b")]}, "'b' is a root"),
        ({"outcomes": ["a"], "required": [("a", "b")]}, "'a' is an outcome"),
        ({"roots": ["c"], "required": [("b", "a")], "tiers": [["a"], ["b"]]}, "the tiers forbid"),
        ({"roots": [["a"], ["b"]]}, "roots must be a list of names"),
    ],
)
def test_a_contradiction_of_roles_is_named(knowledge, message):
    with pytest.raises(KnowledgeError, match=message):
        Knowledge(**knowledge)


def test_one_name_stands_for_itself_and_is_checked(garden):
    assert Knowledge(roots="rain") == Knowledge(roots=["rain", "rain"])
    with pytest.raises(KnowledgeError, match="did you mean 'growth'"):
        discover(garden, knowledge=Knowledge(outcomes="grwth"))


@pytest.mark.parametrize(
    "knowledge",
    [
        Knowledge(tiers=[["rain", "hose"]]),
        Knowledge(tiers=[[], Tier(["rain"], unlinked=True, next_only=True)]),
        Knowledge(forbidden=[("rain", "rain")]),
        Knowledge(outcomes=["rain", "hose", "wet", "growth", "mud"]),
    ],
)
def test_knowledge_without_effect_is_refused(garden, knowledge):
    with pytest.raises(KnowledgeError, match=r"no effect.*roots="):
        discover(garden, knowledge=knowledge)


def test_one_tier_with_a_rule_has_an_effect(garden):
    knowledge = Knowledge(tiers=[Tier(["rain", "mud"], unlinked=True)])
    assert "mud" not in discover(garden, knowledge=knowledge).graph.neighbours("rain")


@pytest.mark.parametrize(
    "knowledge", [Knowledge(tiers=[["rain"]]), Knowledge(roots=["rain"], outcomes=["mud"])]
)
def test_saved_knowledge_loads(garden, tmp_path, knowledge):
    result = discover(garden)
    replace(result, settings=result.settings | {"knowledge": knowledge}).save(tmp_path / "result.json")
    assert dagstorm.load(tmp_path / "result.json").settings["knowledge"] == knowledge
