"""The manual's links, anchors and paths lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SOURCE_FOLDERS = ["benchmarks", "ci", "cmake", "collectives", "examples", "harness", "plots"]
PATH = re.compile(rf"(?<![\w/.-])(?:{'|'.join(SOURCE_FOLDERS)}|docs|\.github)/[\w./-]*")


def prose_of(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.MULTILINE | re.DOTALL)


def anchors_of(page):
    """As GitHub makes them."""
    headings = re.findall(r"^#+ (.+)", prose_of(page), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def dead_ends(page):
    found = []
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", prose_of(page)):
        name, _, anchor = link.partition("#")
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors_of(target)):
            found.append(link)
    paths = [path.rstrip(".") for path in PATH.findall(page.read_text("utf-8"))]
    return found + [path for path in paths if not (ROOT / path).exists()]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_anchors_and_paths_exist(page):
    assert dead_ends(page) == []


def test_dead_ends_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text(
        "# What `it` is\n```sh\n# comment\nci/gone\n```\n"
        "[a](#what-it-is) [b](page.md#comment) ![c](gone.png) [d](https://example.org) `ci/test`.\n"
    )
    assert dead_ends(page) == ["page.md#comment", "gone.png", "ci/gone"]


def test_the_readme_leads_to_every_page():
    readme = prose_of(PAGES[0])
    assert [page.name for page in PAGES[1:] if f"](docs/{page.name})" not in readme] == []


def test_the_sources_name_only_pages_that_exist():
    named = {
        page
        for folder in SOURCE_FOLDERS
        for pattern in ("*.[ch]pp", "*.py", "*.sh")
        for source in (ROOT / folder).rglob(pattern)
        for page in re.findall(r"\bdocs/[\w-]+\.md", source.read_text("utf-8"))
    }
    assert named
    assert [page for page in named if not (ROOT / page).exists()] == []
