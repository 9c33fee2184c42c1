"""How the summary shows doubt, and the knowledge that it asks for."""

import re
import shlex
from dataclasses import replace

import pytest

import dagstorm
from dagstorm.cli import columns
from dagstorm.cli.arguments import build_parser
from dagstorm.graph.pattern import Reason
from dagstorm.report.doubt import REASONS
from report.doubtful import star


def words(result, most_edges=None):
    return " ".join(result.summary(most_edges).split())


def test_arrows_leanings_and_open_edges_differ_and_are_explained():
    text = words(star())
    for part in (
        "4 edges (1 directed, 2 leaning, 1 open)",
        "hub -> a usual pattern 0.86 0.07 0.99",
        "hub ~> b undecided 0.62 0.21 0.93",
        "hub -- d undecided 0.48 0.46 0.71",
        "a -> b: a causes b, with a probability of 0.8 or more",
        "a ~> b: it leans",
        "This is no proof",
    ):
        assert part in text
    assert "~>" not in words(star(), 1)


def test_every_reason_has_words():
    assert set(REASONS) == set(map(str, Reason))


def test_without_probabilities_nothing_leans(garden):
    text = words(dagstorm.discover(garden, orient=False))
    assert "probability" not in text and "~>" not in text and "collider: Two causes" in text


def test_advice_comes_only_where_few_edges_are_directed():
    assert "The role of 'hub' would settle 3 of the 3 edges" in words(star())
    assert "--roots" not in words(star([(0.9, 0.05, 1)] * 2 + [(0.5, 0.5, 1)] * 2))


def test_advice_passes_over_a_role_that_is_known():
    result = star()
    known = replace(result, settings=result.settings | {"knowledge": dagstorm.Knowledge(outcomes=["hub"])})
    assert re.search("role of '[bcd]' would settle 1 of the 3 .* 1 more, .* 1 more", words(known))


@pytest.mark.parametrize("hub", ["hub", "it's $x", 'a,"b"', "-x", 7])
def test_the_advice_can_be_pasted(hub):
    python, command = re.search(r"knowledge=(.*roots.*)  or  (.*)", star(hub=hub).summary()).groups()
    assert eval(python) == dagstorm.Knowledge(roots=[hub])
    parsed = build_parser().parse_args(["discover", "table.csv", *shlex.split(command)])
    assert columns.split("roots", parsed.roots) == [str(hub)]


def test_control_codes_in_the_advice_are_spelt_out():
    assert "\x1b" not in star(hub="\x1b[2J").summary()
