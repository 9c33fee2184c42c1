"""Graphs and knowledge as other tools write them."""

import os
import shutil
import subprocess

import pytest

from dagstorm import DataError, Graph, Knowledge, KnowledgeError
from dagstorm.io.graphs.bif import parse_network

GARDEN = Graph(["rain", "wet grass", "mud", "sun"], [("rain", "wet grass")], [("wet grass", "mud")])
needs_graphviz = pytest.mark.skipif(
    not (shutil.which("gvpr") or os.environ.get("CI")), reason="needs Graphviz"
)


def as_graphviz_reads(text):
    script = 'N {printf("%s~", $.name)} E {printf("%s^%s~", $.tail.name, $.head.name)}'
    done = subprocess.run(["gvpr", script], input=text.encode(), capture_output=True, check=True)
    parts = [part.split("^") for part in done.stdout.decode().split("~")[:-1]]
    return Graph([part[0] for part in parts if len(part) == 1], [part for part in parts if len(part) == 2])


@needs_graphviz
@pytest.mark.parametrize(
    "body",
    [
        "a -> b, c",
        "a, b -> c:port:n, d -> e [color=red] f, g",
        r'"C:\new\rain" -> "two\\slashes" -> "a \"word\"" -> "end\\"',
        '"one\\\nword" -> "two\nlines" -> "in " + "parts"',
        "subgraph s {a b} c -> subgraph s {d}",
        "{a, b} -> {c; d -> e} -1.5 -> .5",
    ],
)
def test_dot_is_read_as_graphviz_reads_it(body):
    assert Graph.from_text(f"digraph {{ {body} }}") == as_graphviz_reads(f"digraph {{ {body} }}")


@needs_graphviz
def test_graphviz_sees_the_names_that_were_written():
    names = [r"C:\new", r"a\\b", 'say "hi"', "two\nlines", "top%10", "größe"]
    graph = Graph(names, [names[:2], names[2:4]])
    assert as_graphviz_reads(graph.to_dot()) == graph


@pytest.mark.parametrize("format", ["dot", "tetrad"])
def test_names_that_look_like_escapes_or_marks(format):
    graph = Graph(["a\\", "a%5C", "a%255C", '\\"', "\\\n", "(a)", "(a", "f(x)", "()"], [("(a)", "f(x)")])
    assert Graph.from_text(graph.to_text(format)) == graph


@pytest.mark.parametrize(
    "text",
    [
        "Graph Nodes:\nrain;wet grass;mud;sun\n\nGraph Edges:\n1. rain --> wet grass\n2. mud --- wet grass\n",
        "[run 3], done\nGraph Nodes:\n(rain);wet grass;mud;(sun)\n\nGraph Edges:\n"
        "1. rain --> wet grass dd nl [rain --> wet grass]:0.9;[no edge]:0.1\n2. wet grass --- mud\n"
        "3. sun ... mud [no edge]:0.8;[sun o-> mud]:0.2\n\nFinished ... in 2 s\n",
        "source;target;directed\r\nrain;wet grass;TRUE\r\n  \r\nmud;wet grass;FALSE\r\nsun;;\r\n",
        "Garden, May\n\nfrom\tto\nrain\twet grass\nfrom\tto\nmud\twet grass\nwet grass\tmud\nsun\n",
        'Cause, Effect\n# by hand\nrain , wet\xa0grass\nmud, "wet grass"\nwet grass, mud\n,\nsun,\n',
        '<graphml xmlns:y="urn:y"><graph edgedefault="directed">'
        '<node id="n0" yfiles.foldertype="group"><data key="d"><y:NodeLabel>Group</y:NodeLabel></data><graph>'
        + "".join(
            f'<node id="n0::n{at}"><data key="d"><y:ShapeNode><y:NodeLabel>{name}<y:LabelModel/>'
            "</y:NodeLabel></y:ShapeNode></data></node>"
            for at, name in enumerate(GARDEN.nodes)
        )
        + "</graph></node>"
        + "".join(
            f'<edge source="n0::n1" target="n0::n{at}"><data key="e"><y:PolyLineEdge>'
            f'<y:Arrows source="{tail}" target="none"/></y:PolyLineEdge></data></edge>'
            for at, tail in ((0, "standard"), (2, "none"))
        )
        + "</graph></graphml>",
    ],
    ids=["causal-learn", "tetrad", "semicolons", "title", "typed", "yed"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_the_same_graph_from_each(tmp_path, text, encoding):
    (tmp_path / "graph.txt").write_bytes(text.encode(encoding))
    assert Graph.read(tmp_path / "graph.txt") == GARDEN


def test_an_edge_list_from_excel_on_windows(tmp_path):
    (tmp_path / "edges.csv").write_bytes("source;target\r\nGröße;Gewicht, netto\r\n".encode("cp1252"))
    assert Graph.read(tmp_path / "edges.csv").directed == (("Größe", "Gewicht, netto"),)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('source,target\na,"b\nc,d\n', "line 2 opens a quote"),
        ("source,target\na,b,c\n", "line 2 has more cells"),
        ("Graph Nodes:\na;b;c\nGraph Edges:\na -> b\nb --> c", "found 'a -> b'"),
        ("Graph Nodes:\na;b\nGraph Edges:\n1. a b", "found '1. a b'"),
        ("Graph Nodes:\na;b\nGraph Edges:\n" * 2, "several graphs"),
    ],
)
def test_no_edge_is_dropped_in_silence(text, message):
    with pytest.raises(DataError, match=message):
        Graph.from_text(text)


def test_bif_with_blanks_in_levels_and_names():
    network = parse_network("""
        variable soil water { type discrete [ 2 ] { very low, high }; }
        variable crop { type discrete [ 2 ] { poor, quite good }; }
        probability ( soil water ) { table 0.5, 0.5; }
        probability ( crop | soil water ) { (very low) 0.75, 0.25; (high) 0.5, 0.5; }
    """)
    assert network.states == {"soil water": ["very low", "high"], "crop": ["poor", "quite good"]}
    assert network.table("crop").tolist() == [[0.75, 0.25], [0.5, 0.5]]


def test_groups_that_stand_for_millions_of_arrows_are_refused(tmp_path):
    causes, effects = (" ".join(f"{letter}{at}" for at in range(3000)) for letter in "xy")
    with pytest.raises(DataError, match="1,000,000 edges"):
        Graph.from_text(f"digraph {{ {{{causes}}} -> {{{effects}}} }}")
    for text in (
        f"forbiddengroup\n{causes}\n{effects}",
        f"requiredgroup\n{causes}\n{effects}",
        f"addtemporal\n1 x0\ntierstructure other\n1 {causes}\n2 {effects}",
    ):
        (tmp_path / "known.txt").write_text(text)
        with pytest.raises(KnowledgeError, match="1,000,000 arrows"):
            Knowledge.read(tmp_path / "known.txt")
