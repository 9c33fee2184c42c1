import io
import itertools
import xml.etree.ElementTree as ET

import numpy as np
import pandas as pd
import pytest
import resvg_py
from PIL import Image

import dagstorm
from dagstorm import Graph
from dagstorm.report import output
from dagstorm.report.drawing import NEGATIVE, POSITIVE
from dagstorm.report.text import label, number, text_width
from report.doubtful import star

SVG = "{http://www.w3.org/2000/svg}"


def groups(svg, kind):
    """The drawn nodes or edges, by their tooltips up to the figures."""
    found = (group for group in ET.fromstring(svg).iter(f"{SVG}g") if kind in group.get("class", "").split())
    return {(group[0].text or "").split(": ")[0]: group for group in found}


@pytest.fixture(scope="module")
def result():
    a, b, c, d, e, alone = np.random.default_rng(0).normal(size=(6, 2000))
    columns = {"a": a, "b": b, "c": 2 * a - 0.4 * b + c, "d": d, "e": d + e, "alone": alone}
    return dagstorm.discover(pd.DataFrame(columns), score="bic", orient=False)


def test_marks_show_direction_sign_and_strength(result):
    svg = result.plot().svg
    nodes, arrows = groups(svg, "node"), groups(svg, "arrow")
    assert set(nodes) == set(result.graph.nodes)
    top = {name: float(group[1].get("y")) for name, group in nodes.items()}
    assert max(top["a"], top["b"]) < top["c"] < top["alone"]
    strong, weak = arrows["a → c"][1], arrows["b → c"][1]
    assert (strong.get("stroke"), weak.get("stroke")) == (POSITIVE, NEGATIVE)
    assert float(strong.get("stroke-width")) > 1.5 * float(weak.get("stroke-width"))
    assert arrows["a → c"].find(f"{SVG}polygon") is not None and strong.get("stroke-dasharray") is None
    (undecided,) = groups(svg, "open").values()
    assert undecided.find(f"{SVG}polygon") is None and undecided[1].get("stroke-dasharray")


def test_arrows_leanings_and_open_edges_look_different():
    svg = star().plot().svg
    edges = groups(svg, "edge")
    assert set(edges) == {"hub → a", "hub ⇢ b", "hub ⇢ c", "hub — d"}
    sure, leaning, undecided = edges["hub → a"], edges["hub ⇢ b"], edges["hub — d"]
    assert sure[1].get("stroke-dasharray") is None and sure[2].get("fill") != "#ffffff"
    assert leaning[1].get("stroke-dasharray") and leaning[2].get("fill") == "#ffffff"
    assert undecided.find(f"{SVG}polygon") is None
    assert "probability 0.62, reverse probability 0.21" in leaning[0].text
    assert all(key in svg for key in ("probability 0.8 or more", "leans this way", "direction unknown"))


@pytest.mark.parametrize(("threshold", "counts"), [(0, [4, 0, 0]), (0.62, [2, 1, 1]), (0.9, [0, 3, 1])])
def test_the_threshold_sets_which_edges_are_arrows(threshold, counts):
    svg = star().plot(around="hub", threshold=threshold).svg
    assert [len(groups(svg, kind)) for kind in ("arrow", "leaning", "open")] == counts
    assert (f"probability {threshold} or more" in svg) == bool(counts[0])


def test_a_threshold_is_a_probability_and_needs_probabilities(result):
    for threshold in (-0.1, 75, float("nan")):
        with pytest.raises(ValueError, match="threshold"):
            star().plot(threshold=threshold)
    with pytest.raises(ValueError, match="orient=False"):
        result.plot(threshold=0.6)


def test_saves_what_a_notebook_shows(result, tmp_path):
    picture = result.plot(tmp_path / "graph.svg")
    assert (tmp_path / "graph.svg").read_text("utf-8") == picture._repr_svg_() == result._repr_svg_()
    picture.save(tmp_path / "graph.PNG")
    with Image.open(tmp_path / "graph.PNG") as image:
        assert image.size == (2 * picture.width, 2 * picture.height)
        assert (0x00, 0x72, 0xB2, 0xFF) in {colour for _, colour in image.getcolors(1 << 20)}


def test_png_has_text_on_a_machine_without_fonts(monkeypatch):
    render = resvg_py.svg_to_bytes
    monkeypatch.setattr(resvg_py, "svg_to_bytes", lambda *a, **k: render(*a, **k, skip_system_fonts=True))
    assert np.asarray(Image.open(io.BytesIO(Graph(["Hello"]).plot().png())).convert("L")).min() < 130


def test_png_of_a_huge_picture_is_scaled_down():
    chain = Graph(range(400), itertools.pairwise(range(400)))
    assert Image.open(io.BytesIO(chain.plot().png())).height <= 16_001


def test_other_formats_are_refused(result, tmp_path):
    with pytest.raises(ValueError, match=r"graph\.gif.*\.svg or \.png"):
        result.plot(tmp_path / "graph.gif")
    assert not list(tmp_path.iterdir())


def test_neighbourhood():
    graph = Graph(["rain", "b", "c", "d", 0], [("rain", "b"), ("b", "c"), ("d", 0)], [("c", "d")])
    for around, steps, expected in [("c", 1, "b c d"), ("rain", 2, "rain b c"), (0, 1, "d 0")]:
        assert set(groups(graph.plot(around=around, steps=steps).svg, "node")) == set(expected.split())
    assert len(groups(graph.plot(around="c", steps=10**12).svg, "edge")) == 4
    with pytest.raises(ValueError, match="did you mean 'rain'"):
        graph.plot(around="rian")
    with pytest.raises(ValueError, match="steps"):
        graph.plot(around="c", steps=0)


def test_names_stay_text():
    names = ["<script>alert(1)</script>", '"/><a href="x">', "&amp; ]]>", "{{ 1 }}", "血圧", "ضغط", "🙂", ""]
    spelled = {"a\x00b": r"a\x00b", "two\nlines": r"two\nlines", "\ud800": r"\ud800", "\u202ex": r"\u202ex"}
    everything = [*names, *spelled, ("t", 1), 7, "long " * 2000]
    picture = Graph(everything, itertools.pairwise(everything)).plot()
    assert set(groups(picture.svg, "node")) == {*names, *spelled.values(), "('t', 1)", "7", "long " * 2000}
    tags = {element.tag.removeprefix(SVG) for element in ET.fromstring(picture.svg).iter()}
    assert tags == {"svg", "g", "rect", "text", "title", "path", "polygon"}
    assert picture.width < 400 and picture.png(1).startswith(b"\x89PNG")


@pytest.mark.parametrize("stem", ["How satisfied are you with the way in which we " * 2, "W" * 60, "血" * 60])
def test_long_names_keep_both_ends(stem):
    first, second = label(stem + "17")
    assert stem.startswith(first) and second.startswith("…") and second.endswith("17")
    assert max(text_width(first), text_width(second)) < 180


def test_numbers():
    values = [0, 0.5, 12.345, 99.99, 12345.6, 1.5e-7, float("nan")]
    assert list(map(number, values)) == ["0", "0.500", "12.3", "100", "12,346", "1.50e\u221207", ""]


@pytest.mark.parametrize("nodes", [0, 1, 500])
def test_graphs_without_edges(nodes):
    assert len(groups(Graph(range(nodes)).plot().svg, "node")) == nodes


def test_preview_of_a_large_result_keeps_the_strongest_edges_and_says_so():
    noise = np.random.default_rng(1).normal(size=(2, 1000, 60))
    large = dagstorm.discover(
        np.hstack([noise[0], noise[0] * np.linspace(0.5, 3, 60) + noise[1]]), score="bic"
    )
    svg = output.preview(large)
    drawn = {int(group.get("data-edge")) for group in groups(svg, "edge").values()}
    assert drawn == set(large.edges.nlargest(len(drawn), "strength").index)
    assert f"of 120 variables and the strongest {len(drawn)} of {len(large.edges)} edges" in svg
    assert len(groups(large.plot().svg, "node")) == 120


def test_convergence_shows_the_best_score_and_every_heuristic(tmp_path):
    result = dagstorm.discover(dagstorm.simulate(nodes=40, degree=4)[0], score="bic")
    picture = result.plot_convergence(tmp_path / "search.png")
    texts = [text.text for text in ET.fromstring(picture.svg).iter(f"{SVG}text")]
    assert any(f"{abs(result.trace['score'].iloc[-1]):,.1f}" in text for text in texts)
    assert len(result.heuristics)
    for heuristic, calls, _ in result.heuristics.itertuples(index=False):
        assert heuristic in texts and f"{calls:,}" in texts
    assert (tmp_path / "search.png").exists()
