import csv
import io
from itertools import pairwise

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from dagstorm import DataError, Graph, discover, simulate

FORMATS = ["dot", "dagitty", "tetrad", "graphml", "csv", "json", "bnlearn"]
ODD = [
    "a b",
    'say "hi"',
    "=1+1",
    "'=x",
    "größe",
    "a->b",
    "x;y,z",
    "[a|b:c]",
    "<&amp;>",
    "end\\",
    "two\nlines",
]
ODD += ["", "0", "graph", "100%", "%20", " pad ", "// no", "Graph Edges:", "NA", "\x00", "alone"]
MIXED = Graph("abcz", [("a", "b")], [("b", "c")])


def chain(names, format):
    """Arrows and undirected edges in turn, and the last node isolated."""
    pairs = list(pairwise(names[:-1]))
    return Graph(names, pairs) if format == "bnlearn" else Graph(names, pairs[::2], pairs[1::2])


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("packed", ["", ".gz"])
def test_odd_names_and_isolated_nodes_survive_a_file(tmp_path, format, packed):
    graph, path = chain(ODD, format), tmp_path / f"graph.{format}{packed}"
    graph.write(path)
    assert Graph.read(path) == graph
    assert Graph.read(path).nodes == graph.nodes


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=80, deadline=None, derandomize=True, database=None)
@given(
    names=st.lists(
        st.text("a0 %\"'\\\n\r\t=-<>{}[];,:#&é\x85", max_size=4), min_size=1, max_size=5, unique=True
    )
)
def test_any_names_survive_and_the_format_is_recognised(format, names):
    graph = chain(names, format)
    assert Graph.from_text(graph.to_text(format)) == graph


@pytest.mark.parametrize("format", FORMATS)
def test_damaged_text_gives_a_graph_or_a_data_error(format):
    text, refused = chain(ODD[:6], format).to_text(format), 0
    for place in range(len(text)):
        for damaged in (text[:place], text[:place] + text[place + 1 :]):
            try:
                Graph.from_text(damaged, format)
            except DataError:
                refused += 1
    assert refused


def test_json_keeps_the_types_of_names():
    graph = Graph([1, "1", ("a", 2), np.int64(5)], [(1, ("a", 2))], [("1", 5)])
    assert Graph.from_text(graph.to_text("json")) == graph
    with pytest.raises(DataError, match="both be written"):
        graph.to_dot()


def test_no_csv_cell_starts_a_formula():
    text = chain(["=a", "+b", "-c", "@d", "\t=e", " =f"], "csv").to_text("csv")
    names = [cell for row in list(csv.reader(io.StringIO(text)))[1:] for cell in row[:2] if cell]
    assert len(names) == 9
    assert all(name.startswith("'") for name in names)


@pytest.mark.parametrize(
    "text",
    [
        'digraph { "z" ; edge [dir=none] "b" -> "c" ; edge [dir=forward] "a" -> "b" ; }',
        '/* x */ strict digraph "G" { rankdir=LR; node [shape=box]; z [label=<<b>Z</b>>];'
        " b:n -> a [dir=back]; b->c->b }",
        "digraph { subgraph s { edge [arrowhead=none]; b -> c } a -> b; z }",
        "digraph { 0 [label=a]; 1 [label=b]; 2 [label=c]; 3 [label=z]\n"
        "1 -> 0 [dir=both, arrowtail=normal, arrowhead=none];"
        "1 -> 2 [dir=both, arrowtail=none, arrowhead=none] }",
        'pdag {\nbb="0,0,1,1"\na [exposure,pos="-2.0,1.0"]\nz [latent]\n{a} -> b -- c\n}',
        "pdag { c -- b <- a ; z }",
        "Graph Nodes:\r\na;b;c;z\r\n\r\nGraph Edges:\r\n1. a --> b [a --> b]:0.9;\r\n2. c --- b\r\n"
        "\r\nGraph Attributes:\r\nBIC: 1",
        '"","from","to"\n"1","a","b"\n"2","b","c"\n"3","c","b"\n"4","z",""',
        '<graphml><key id="k" attr.name="name"/><graph edgedefault="undirected">'
        + "".join(f'<node id="n{i}"><data key="k">{name}</data></node>' for i, name in enumerate("abcz"))
        + '<edge source="n0" target="n1" directed="true"/><edge source="n1" target="n2"/></graph></graphml>',
    ],
)
def test_what_other_tools_write(tmp_path, text):
    (tmp_path / "graph.txt").write_bytes(text.encode())
    assert Graph.read(tmp_path / "graph.txt") == MIXED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dag { a <-> b }", "'a' <-> 'b'.*hidden"),
        ("Graph Nodes:\na;b\nGraph Edges:\n1. a o-> b", "hidden"),
        ("digraph { a -> b [dir=both, arrowtail=odot] }", "hidden"),
        ("dag { a -> b -> a }", "cycle"),
        ("digraph {\n a ->\n}", "line 3"),
        ("digraph " + "{" * 5000, "nested"),
        ("[a][b|c]", "no node 'c'"),
        ("x,y\n1,2", "source and target"),
        ('{"nodes": ["a"], "links": []}', "directed"),
        ("hello", "none of the formats"),
        ("", "empty"),
    ],
)
def test_what_cannot_be_read_is_explained(text, message):
    with pytest.raises(DataError, match=message):
        Graph.from_text(text)


@pytest.mark.parametrize(
    ("name", "message"), [("g.xyz", r"\.dot"), ("g.bif", "tables"), ("g.bnlearn", "'b' -- 'c'")]
)
def test_what_cannot_be_written_leaves_no_file(tmp_path, name, message):
    with pytest.raises(DataError, match=message):
        MIXED.write(tmp_path / name)
    assert not list(tmp_path.iterdir())


def test_the_texts_that_other_tools_expect():
    dag = Graph("ABC", [("A", "B"), ("A", "C"), ("B", "C")])
    assert dag.to_text("bnlearn") == "[A][B|A][C|A:B]"
    assert MIXED.to_text("tetrad") == "Graph Nodes:\na;b;c;z\n\nGraph Edges:\n1. a --> b\n2. b --- c\n"
    assert MIXED.to_text("dagitty") == "pdag {\na\nb\nc\nz\na -> b\nb -- c\n}\n"


def test_a_tool_that_ignores_dir_none_sees_an_equivalent_dag():
    cpdag = simulate("sachs", 1).graph.cpdag()
    assert Graph.from_text(cpdag.to_dot().replace(" [dir=none]", "")).cpdag() == cpdag


def test_networkx_both_ways():
    assert set(MIXED.to_networkx().edges) == {("a", "b"), ("b", "c"), ("c", "b")}
    assert MIXED.to_networkx() is not MIXED.to_networkx()
    assert Graph.from_networkx(MIXED.to_networkx()) == MIXED
    assert Graph.from_networkx(nx.path_graph(3)) == Graph(range(3), [], [(0, 1), (1, 2)])
    graph = chain(ODD[:11], "graphml")
    assert Graph.from_networkx(nx.parse_graphml(graph.to_text("graphml"))) == graph
    assert Graph.from_text("\n".join(nx.generate_graphml(graph.to_networkx()))) == graph


def test_numpy_both_ways():
    assert Graph.from_numpy(MIXED.to_numpy(), MIXED.nodes) == MIXED
    assert Graph.from_numpy(np.triu(MIXED.to_numpy(undirected=2)), MIXED.nodes) == MIXED
    assert Graph.from_numpy(pd.DataFrame(MIXED.to_numpy() > 0, columns=MIXED.nodes)) == MIXED
    with pytest.raises(DataError, match="'x0' -> 'x1' holds -1"):
        Graph.from_numpy([[0, -1], [1, 0]])
    with pytest.raises(DataError, match="square"):
        Graph.from_numpy(np.zeros((2, 3)))


def test_the_graph_of_a_saved_result(tmp_path):
    result = discover(simulate(nodes=6).table)
    result.save(tmp_path / "run.json")
    assert Graph.read(tmp_path / "run.json") == result.graph
