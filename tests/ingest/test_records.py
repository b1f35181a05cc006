import pytest

from web_tools import extract
from web_tools.ingest.records import Chunking

TEXT = "The ramp is lowered when the ferry is at the pier. " * 6


def texts(content, content_type="text/html"):
    page = extract(content, url="https://a.example/", content_type=content_type)
    return [record.text for record in Chunking().to_embed(page)]


def test_each_topic_is_unstyled_under_the_names_that_it_lacks():
    html = f"""<title>Guide</title><main><h1>Guide</h1><h2>Ships</h2><h3>2.1. Ferries</h3><dl>
        <dt><code>dock(at=(0,0))</code><dd><p>Set <em>at</em>. {TEXT}<p>Then go. {TEXT}</dl>"""
    assert texts(html) == [
        f"Guide\n\nShips\n\n2.1. Ferries\n\n`dock(at=(0,0))`\n\nSet at. {TEXT}".strip(),
        f"Guide > Ferries > dock\n\nThen go. {TEXT}".strip(),
    ]


@pytest.mark.parametrize(
    "heading",
    ["401(k) limits", "Article 6(1)(a)", "Iron(III) oxide", "Why O(n log n)?", "3. Mai 2024"],
)
def test_a_heading_keeps_what_is_part_of_its_name(heading):
    html = f"<title>Guide</title><main><h2>{heading}</h2><p>{TEXT}<p>{TEXT}"
    assert texts(html)[1].startswith(f"Guide > {heading}\n\n")


def test_a_heading_cannot_put_a_tag_in_a_chunk():
    html = f"<title>Guide</title><main><h2>The <code>&lt;img&gt;</code> tag</h2><p>{TEXT}<p>{TEXT}"
    assert texts(html)[1].startswith("Guide > The \\<img> tag\n\n")


@pytest.mark.parametrize("content_type", ["text/plain", "application/json"])
def test_text_that_is_not_markdown_is_unchanged(content_type):
    text = r'["match *all* of `ls` with \\. or \\_"]'
    assert texts(text, content_type) == [text]


def test_loaded_chunks_have_the_text_of_synced_ones():
    page = extract(f"<title>Guide</title><main><h2>Ramps</h2><p>{TEXT}<p>{TEXT}</main>")
    chunking = Chunking(chunk_size=1000)
    loaded, synced = chunking.to_load(page), chunking.to_embed(page)
    assert [each.text for each in loaded] == [each.text for each in synced]
    assert [each.metadata["chunk"] for each in loaded] == [0, 1]
