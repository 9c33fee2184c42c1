"""GraphML. An undirected edge is written as two marked arcs, because networkx refuses mixed graphs."""

from collections.abc import Hashable
from xml.etree import ElementTree

from dagstorm.errors import DataError
from dagstorm.io.graphs.common import EdgeLists, PercentCode, assemble, relabelled, spellings
from dagstorm.names import Pair

# XML has no way to write these characters.
_CODE = PercentCode(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def write(graph: EdgeLists) -> str:
    names = spellings(graph, _CODE.encode)
    root = ElementTree.Element("graphml", xmlns="http://graphml.graphdrawing.org/xmlns")
    key = {"id": "directed", "for": "edge", "attr.name": "directed", "attr.type": "boolean"}
    ElementTree.SubElement(root, "key", key)
    body = ElementTree.SubElement(root, "graph", edgedefault="directed")
    for name in names.values():
        ElementTree.SubElement(body, "node", id=name)
    both_ways = [arc for line in graph.undirected for arc in (line, line[::-1])]
    for arcs, directed in ((graph.directed, "true"), (both_ways, "false")):
        for source, target in arcs:
            edge = ElementTree.SubElement(body, "edge", source=names[source], target=names[target])
            ElementTree.SubElement(edge, "data", key="directed").text = directed
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{ElementTree.tostring(root, "unicode")}\n'


def read(text: str) -> EdgeLists:
    try:
        root = ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise DataError(f"this is not valid XML: {error}") from None
    body = root.find("{*}graph")
    if body is None:
        raise DataError("the XML has no <graph> element")
    keys = {key.get("id"): key.get("attr.name") for key in root.iterfind("{*}key")}

    def data(element: ElementTree.Element) -> dict[str | None, str]:
        return {keys.get(item.get("key")): item.text or "" for item in element.iterfind("{*}data")}

    labels: dict[Hashable, str] = {}
    nodes = []
    for node in body.iterfind(".//{*}node"):
        name, fields = _name(node, "id"), data(node)
        drawn = (text.text.strip() for text in node.iterfind("{*}data//{*}NodeLabel") if text.text)
        if label := fields.get("name") or fields.get("label") or next(filter(None, drawn), ""):
            labels[name] = label
        # A group in yEd is only a frame around nodes.
        if "yfiles.foldertype" not in node.attrib:
            nodes.append(name)
    usual = "false" if body.get("edgedefault") == "undirected" else "true"
    edges: dict[bool, list[Pair]] = {True: [], False: []}
    for edge in body.iterfind(".//{*}edge"):
        flag = data(edge).get("directed") or edge.get("directed", usual)
        is_directed, ends = flag.strip().lower() in ("true", "1"), ["source", "target"]
        # yEd calls every edge directed, and says apart from that where the heads are drawn.
        if (arrows := edge.find("{*}data//{*}Arrows")) is not None:
            tail, head = (arrows.get(end, "none") != "none" for end in ends)
            is_directed, ends = tail != head, ends[::-1] if tail else ends
        edges[is_directed].append((_name(edge, ends[0]), _name(edge, ends[1])))
    return relabelled(assemble(nodes, edges[True], edges[False]), labels)


def _name(element: ElementTree.Element, attribute: str) -> str:
    if attribute not in element.attrib:
        raise DataError(f"an element <{element.tag.rpartition('}')[2]}> has no {attribute}")
    return _CODE.decode(element.attrib[attribute])
