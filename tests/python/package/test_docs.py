"""The manual: its examples run, and its links lead somewhere."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).resolve().parents[3]
README = ROOT / "README.md"
PAGES = [README, *sorted((ROOT / "docs").glob("*.md"))]
SHELLS = {"sh", "bash", "shell", "console"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def commands(script):
    lines = (line.removeprefix("$ ") for line in script.replace("\\\n", " ").splitlines())
    return [line for line in lines if line.startswith("dagstorm ")]


def run_command(line):
    program = f'dagstorm() {{ {shlex.quote(sys.executable)} -m dagstorm "$@"; }}'
    script = ["bash", "-o", "pipefail", "-c", f"{program}\n{line}"]
    done = subprocess.run(script, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, f"{line}\n{done.stderr}"


def links(page):
    spans = (span for token in tokens(page) for span in token.children or ())
    return {
        span.attrs.get("href") or span.attrs["src"] for span in spans if span.type in ("link_open", "image")
    }


def anchors(page):
    """As GitHub derives them from the headings."""
    parsed = tokens(page)
    headings = (parsed[at + 1].content for at, token in enumerate(parsed) if token.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link, page):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors(target))


@each_page
def test_examples_run(page, tmp_path, monkeypatch):
    """Blocks run in order and share a namespace and a folder. A block marked `py` is only shown."""
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "__main__"}
    for block in tokens(page):
        if block.info == "python":
            # Padded, so that a traceback gives the line of the page.
            exec(compile("\n" * (block.map[0] + 1) + block.content, page, "exec"), namespace)
        elif block.info in SHELLS:
            for line in commands(block.content):
                run_command(line)


@each_page
def test_links_lead_somewhere(page):
    local = (link for link in links(page) if "://" not in link)
    assert sorted(link for link in local if not leads_somewhere(link, page)) == []


def test_the_readme_lists_every_page():
    assert {page.relative_to(ROOT).as_posix() for page in PAGES[1:]} - links(README) == set()
