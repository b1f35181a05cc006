"""Whole pages and their Markdown. Run this module to rewrite the Markdown, then review the diff."""

from pathlib import Path

import pytest

from web_tools import extract

PAGES = sorted(Path(__file__).with_name("expected").glob("*.html"))


def markdown_of(path):
    return extract(path.read_bytes(), url=f"https://farm.example/{path.stem}").markdown + "\n"


@pytest.mark.parametrize("path", PAGES, ids=[path.stem for path in PAGES])
def test_the_markdown_is_as_expected(path):
    assert markdown_of(path) == path.with_suffix(".md").read_text(encoding="utf-8")


if __name__ == "__main__":
    for page in PAGES:
        page.with_suffix(".md").write_text(markdown_of(page), encoding="utf-8")
