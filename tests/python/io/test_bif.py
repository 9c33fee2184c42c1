import numpy as np
import pytest

from dagstorm import DataError, Graph
from dagstorm.io.graphs.bif import parse_network

# P(wet | rain, hose), with an axis for each in that order.
WET = [[[1.0, 0.0], [0.4, 0.6]], [[0.2, 0.8], [0.08, 0.92]]]
HEAD = """network unknown {
}
variable rain {
  type discrete [ 2 ] { no, yes };
}
variable hose { type discrete[2] {no, yes}; property position = (1, 2) ; }
variable wet { type discrete [ 2 ] { <5, >=5 }; }
probability ( rain ) { table 0.7, 0.3; }
probability (hose) { default 0.5 0.5; }
"""
ROWS = """probability ( wet | rain, hose ) {
  (no, no) 1, 0; (yes, no) .2, .8; (no, yes) .4 .6; (yes, yes) .08, .92; }"""


@pytest.mark.parametrize(
    "text",
    [
        HEAD + ROWS,
        HEAD
        + "probability (wet|rain,hose) { default 1 0; (yes,no) .2 .8; (no,yes) .4 .6; (yes,yes) .08 .92; }",
        HEAD + "probability (wet|rain ,hose) {\n property function max;\n (no, no) 1 , 0; // leak\n"
        "(yes, no) .2 , .8; (no, yes) .4 , .6; }",
        """// A garden
        network "a { garden" { property "note // not a comment" ;
          property Source = "by hand"
        }
        variable "rain" { /* two values */ type discrete[2] { "no" "yes" }; property "at = {1; 2}" ; }
        variable "hose" { type discrete[2] { "no" "yes" }; }
        variable "wet" { type discrete[2] { "not much" "soaked" }; }
        probability ( "rain" ) { table 0.7 0.3 ; }
        probability ( "hose" ) { table 0.5 0.5 ; }
        probability ( "wet" "rain" "hose" ) { table 1 .4 .2 .08 0 .6 .8 .92 ; }""",
    ],
    ids=["rows", "default row", "noisy max", "quoted, with one flat table"],
)
def test_every_dialect_gives_the_same_network(text):
    network = parse_network(text)
    assert (
        Graph.from_lists(network.graph)
        == Graph.from_text(text)
        == Graph(["rain", "hose", "wet"], [("rain", "wet"), ("hose", "wet")])
    )
    np.testing.assert_allclose(network.table("wet"), WET)
    np.testing.assert_allclose(network.table("hose"), [0.5, 0.5])


def test_the_leak_of_a_noisy_max_counts_once():
    rows = "property function max; (no, no) .9 .1; (yes, no) .45 .55; (no, yes) .18 .82;"
    table = parse_network(f"{HEAD} probability (wet | rain, hose) {{ {rows} }}").table("wet")
    assert table[1, 1, 0] == pytest.approx(0.9 * 0.5 * 0.2)


def test_a_variable_without_probabilities_is_named():
    with pytest.warns(UserWarning, match="'wet'"):
        assert parse_network(HEAD).table("wet").tolist() == [0.5, 0.5]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (".92; }", ".92;", "whole BIF block"),
        ("(yes, yes) .08, .92;", "", "'wet' lacks"),
        ("(yes, yes)", "(yes, maybe)", "'wet' has a bad entry"),
        (".08, .92", ".08", "'wet' has a bad entry"),
        (".08, .92", ".08, .5", "sum 1"),
        ("| rain, hose", "| rain, hoze", "did you mean 'hose'"),
        ("[ 2 ] { <5", "[ 3 ] { <5", "'wet' declares 3"),
        ("( rain )", "( rain | wet )", "cycle"),
    ],
)
def test_a_broken_network_is_explained(old, new, message):
    with pytest.raises(DataError, match=message):
        Graph.from_text(text := (HEAD + ROWS).replace(old, new), "bif")
        parse_network(text).table("wet")
