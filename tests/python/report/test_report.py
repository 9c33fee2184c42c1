"""The HTML report, driven in headless Chromium."""

import contextlib
import math
import os
import shutil

import numpy as np
import pandas as pd
import pytest

import dagstorm
from report.doubtful import star

ROWS = "#edges tbody tr:visible"
HOSTILE = [
    "</script><script>window.hacked=1</script>",
    '"><img src=x onerror="window.hacked=1">',
    "</title></svg><!--",
    "{{ 7 * 7 }} &lt;",
    "__proto__",
    "血圧 🙂",
]


@pytest.fixture(scope="module")
def browser():
    chromium = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if os.environ.get("CI") == "true":
        assert chromium, "Chromium is not installed"
    elif not chromium:
        pytest.skip("Chromium is not installed")
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def show(browser, tmp_path):
    """Opens a result's report. Afterwards, nothing may have failed and nothing else may have been loaded."""
    path, problems = tmp_path / "report.html", []

    def open_report(result, **options):
        result.report(path)
        context = stack.enter_context(browser.new_context(offline=True, **options))
        page = context.new_page()
        page.on("pageerror", problems.append)
        page.on("console", lambda message: problems.append(message.text))
        page.on("request", lambda request: request.url == path.as_uri() or problems.append(request.url))
        page.goto(path.as_uri())
        return page

    with contextlib.ExitStack() as stack:
        yield open_report
    assert problems == []


@pytest.fixture(scope="module")
def data():
    return dagstorm.simulate("alarm", rows=300, model="gaussian", seed=0)[0]


@pytest.fixture(scope="module")
def plain(data):
    return dagstorm.discover(data, score="bic")


@pytest.fixture(scope="module")
def resampled(data):
    return dagstorm.bootstrap(data, resamples=20, score="bic")


def column(page, place):
    return page.locator(f"{ROWS} td:nth-child({place})").all_inner_texts()


def view(page):
    return np.array(page.get_attribute("#canvas svg", "viewBox").split(), float)


def test_everything_is_visible_without_scripts(show, plain):
    page = show(plain, java_script_enabled=False)
    assert page.locator(".node:visible").count() == 37
    assert page.locator(".edge").count() == page.locator(ROWS).count() == len(plain.edges)
    assert not page.is_visible("#search")
    assert plain.fit().verdict in page.inner_text("#fit")
    assert "No hidden common causes" in page.inner_text("#assumptions")
    assert page.is_visible("#search-run svg")


def test_search_and_selection(show, plain):
    page, edges = show(plain), plain.edges
    page.fill("#search", "vent")
    wanted = {name for name in plain.graph.nodes if "VENT" in name}
    assert set(page.locator(".marked title").all_text_contents()) == wanted
    assert page.locator(ROWS).count() == (edges.source.isin(wanted) | edges.target.isin(wanted)).sum()

    page.fill("#search", "no such name")
    assert page.locator(ROWS).count() == page.locator(".marked").count() == 0
    page.keyboard.press("Escape")
    assert page.locator(ROWS).count() == len(edges)

    # Other names contain this one, and a click must not pick them too.
    page.click(f".node[data-node='{plain.graph.nodes.index('HR')}']")
    neighbours = {*edges.source[edges.target == "HR"], *edges.target[edges.source == "HR"]}
    assert neighbours and set(page.locator("#panel bdi").all_inner_texts()) == neighbours
    page.locator("#panel button").first.click()
    assert page.input_value("#search") in neighbours


def test_doubt_shows_without_scripts(show):
    page = show(star(hub=HOSTILE[1]), java_script_enabled=False)
    assert "1 with a direction, 2 that only lean one way, and 1 whose" in page.inner_text("header")
    assert column(page, 4) == ["usual pattern", "only leans", "only leans", "undecided"]
    assert column(page, 5) == ["0.86", "0.62", "0.55", "0.48"]
    assert "leans this way" in page.inner_text("#legend")
    assert "no proof" in page.inner_text("#reasons") and "usual pattern" in page.inner_text("#assumptions")
    assert f"roots=[{HOSTILE[1]!r}]" in page.inner_text("#advice") and page.locator("img").count() == 0


def test_the_slider_starts_on_probability(show):
    page = show(star())
    page.fill("#slider", "62")
    assert column(page, 3) == ["a", "b"] and page.locator(".edge:not(.below)").count() == 2
    page.select_option("#measure", label="Edge probability")
    assert page.locator(ROWS).count() == 4
    page.fill("#search", "hub")
    assert page.locator("#panel h3").all_inner_texts() == [
        "Direct effects",
        "Perhaps effects",
        "Direction unknown",
    ]


def test_edges_from_resamples_pass_no_probability(show, resampled, monkeypatch):
    monkeypatch.setattr("dagstorm.report.scene.RIVAL_CONFIDENCE", 0.01)
    page = show(resampled)
    assert page.locator("tr.rival").count()
    page.fill("#slider", "1")
    assert page.locator("tr.rival").count() == 0


def test_confidence_slider(show, resampled):
    page, confidence = show(resampled), resampled.candidates.confidence
    page.select_option("#measure", label="Confidence")
    for percent in (30, 75, 100):
        page.fill("#slider", str(percent))
        expected = (confidence >= percent / 100).sum()
        assert page.locator(ROWS).count() == page.locator(".edge:not(.below)").count() == expected
    assert page.locator(".edge.below").count() and not page.locator(".edge.below:visible").count()


def test_without_probabilities_or_a_bootstrap_the_slider_is_on_strength(show, data):
    plain = dagstorm.discover(data, score="bic", orient=False)
    page = show(plain)
    page.fill("#slider", "100")
    assert (column(page, 1), column(page, 3)) == ([plain.edges.source[0]], [plain.edges.target[0]])


def test_sorting(show, plain):
    page = show(plain)
    for ascending in (False, True):
        page.click("th:has-text('Coefficient')")
        assert column(page, 3) == plain.edges.sort_values("coefficient", ascending=ascending).target.tolist()
    page.click("th:has-text('From')")
    assert column(page, 1) == sorted(plain.edges.source)


def test_zoom_and_pan(show, plain):
    page = show(plain)
    whole = view(page)
    page.click("#zoom-in")
    zoomed = view(page)
    assert zoomed[2] == pytest.approx(whole[2] / 1.5)
    page.mouse.move(400, 400)
    page.mouse.down()
    page.mouse.move(340, 400)
    page.mouse.up()
    assert view(page)[0] > zoomed[0]
    page.dispatch_event("#canvas", "wheel", {"deltaY": -100})
    assert view(page)[2] < zoomed[2]
    page.click("#zoom-fit")
    assert view(page) == pytest.approx(whole)


def test_hostile_names_stay_text(show):
    values = np.random.default_rng(0).normal(size=(300, len(HOSTILE))).cumsum(axis=1)
    constant = "<b id=injected>constant</b>"
    table = pd.DataFrame(values, columns=HOSTILE).assign(**{constant: 1.0})
    knowledge = dagstorm.Knowledge(forbidden=[HOSTILE[:2], HOSTILE[1::-1]])
    page = show(dagstorm.discover(table, score="bic", knowledge=knowledge, max_parents=1))
    assert page.locator(".node title").all_text_contents() == [*HOSTILE, constant]
    assert constant in page.inner_text("#handling")
    assert HOSTILE[1] in page.inner_text("#fit")
    for name in HOSTILE:
        page.fill("#search", name)
        assert page.inner_text("#panel h2") == name
        assert name in column(page, 1) + column(page, 3)
    assert page.evaluate("window.hacked") is None
    assert page.locator("img, #injected").count() == 0 and page.locator("script").count() == 2


def test_a_large_report_covers_variables_that_it_does_not_draw(show, data, monkeypatch):
    monkeypatch.setattr("dagstorm.report.page._DRAWN_NODES", 10)
    monkeypatch.setattr("dagstorm.report.page._FIRST_ROWS", 5)
    result = dagstorm.discover(data, score="bic")
    page = show(result)
    drawn = page.locator(".node title").all_text_contents()
    assert f"{len(drawn)} of 37 variables" in page.inner_text("#legend")
    assert page.locator(ROWS).count() == 5
    page.check("#all-rows")
    assert page.locator(ROWS).count() == len(result.edges)
    page.fill("#search", next(name for name in result.edges.source if name not in drawn))
    page.keyboard.press("Enter")
    assert "Not in the picture" in page.inner_text("#panel") and page.locator("#panel button").count()


def test_a_graph_without_edges(show):
    page = show(dagstorm.discover(pd.DataFrame({"a": [1.0] * 20, "b": [2.0] * 20})))
    page.fill("#slider", "50")
    assert "No edges" in page.inner_text("header") and page.locator(".node").count() == 2


@pytest.mark.parametrize("reloaded", [False, True])
def test_the_printed_call_repeats_the_run(show, data, tmp_path, reloaded):
    knowledge = dagstorm.Knowledge(
        required=[("HR", "CVP")], tiers=[["FIO2"], ["BP", "CO"]], roots=["MINVOLSET"], outcomes=["BP"]
    )
    first = dagstorm.discover(data, score="bic", penalty=3, knowledge=knowledge, time_limit=math.inf, seed=5)
    first.save(tmp_path / "result.json")
    names = {"data": data}
    exec(
        show(dagstorm.load(tmp_path / "result.json") if reloaded else first).inner_text("#repeat pre"), names
    )
    assert names["result"].edges.equals(first.edges)


def test_effects_are_shown_and_a_chosen_edge_draws_its_curve(show):
    x, noise = np.random.default_rng(0).normal(size=(2, 500))
    source, target = HOSTILE[:2]
    knowledge = dagstorm.Knowledge(required=[(source, target)])
    result = dagstorm.discover(pd.DataFrame({source: x, target: x**2 + noise}), knowledge=knowledge)
    assert show(result).locator("#effects").count() == 0
    effect = result.effect(source, target)
    page = show(result)
    assert page.locator("#effects b").inner_text() == repr(effect).splitlines()[0]
    for chosen in ("#edges td.mark", "#canvas .edge"):
        page.keyboard.press("Escape")
        assert page.locator("#curve").count() == 0
        page.locator(chosen).click(force=True)
        points = page.locator("#curve polyline").get_attribute("points").split()
        depths = [float(point.split(",")[1]) for point in points]
        assert depths[0] < depths[len(depths) // 2] > depths[-1]
