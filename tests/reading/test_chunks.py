import random

import pytest

from tests.reading.samples import (
    PARSER,
    has_headless_row,
    has_open_fence,
    random_page,
    table,
)
from web_tools.errors import InvalidRequestError
from web_tools.reading import Chunk, Document

MEASURES = [len, lambda text: len(text.encode()), lambda text: 5 * len(text.split())]


def test_chunks_follow_headings_and_carry_their_path():
    page = (
        "Intro.\n\n# Guide\n\n## Install\n\nRun it.\n\n### Linux\n\nUse apt.\n\n## Use\n\nCall it."
    )
    assert Document(page).chunks() == [
        Chunk("Intro.", (), None, 0),
        Chunk("# Guide\n\n## Install\n\nRun it.", ("Guide", "Install"), None, 1),
        Chunk("### Linux\n\nUse apt.", ("Guide", "Install", "Linux"), None, 2),
        Chunk("## Use\n\nCall it.", ("Guide", "Use"), None, 3),
    ]


def test_page_markers_become_page_numbers():
    page = "<!-- page 1 -->\n\n# Report\n\nFirst.\n\n<!-- page 3 -->\n\nThird."
    assert Document(page).chunks() == [
        Chunk("# Report\n\nFirst.", ("Report",), 1, 0, "page=1"),
        Chunk("Third.", ("Report",), 3, 1, "page=3"),
    ]


def test_an_empty_page_has_no_chunks():
    assert Document(" \n").chunks() == []


def test_long_prose_is_split_between_sentences():
    for sentence in ("The tide turns at six. ", "潮水六点转向。"):
        assert all(c.text.endswith(sentence.strip()) for c in Document(sentence * 99).chunks(100))


def test_a_row_is_kept_whole_even_at_the_cost_of_its_header():
    row = f"| long | {'word ' * 17}|"
    chunks = Document(f"{table(9)}{row}\n| last | row |").chunks(100)
    assert row in [chunk.text for chunk in chunks]
    assert chunks[-1].text == "| Station | Level |\n| --- | --- |\n| last | row |"


def test_code_in_a_list_or_quotation_is_reopened_in_place():
    for indent in ("  ", "> "):
        page = "".join(f"{indent}{line}\n" for line in ["```c", *["# x"] * 60, "```"])
        for chunk in Document(page).chunks(80):
            assert chunk.text.startswith(f"{indent}```c\n")
            assert chunk.text.endswith(f"\n{indent}```")
            assert chunk.headings == ()


@pytest.mark.parametrize("seed", range(90))
def test_chunks_fit_are_valid_and_lose_nothing(seed):
    page, limit, length = (
        random_page(seed),
        random.Random(seed).randint(160, 900),
        MEASURES[seed % 3],
    )
    texts = [chunk.text for chunk in Document(page).chunks(limit, length)]
    assert all(length(text) <= limit for text in texts)
    assert not any(has_open_fence(text) or has_headless_row(text) for text in texts)
    kept = iter(" ".join(texts).split())
    assert all(word in kept for word in page.split())
    lines = page.splitlines(keepends=True)
    for token in PARSER.parse(page):
        if token.type in ("fence", "tr_open"):
            whole = "".join(lines[slice(*token.map)])
            assert length(whole) > limit or any(whole.strip() in text for text in texts)


@pytest.mark.parametrize(
    "page", ["word " * 40_000, table(9000), "# a\n" * 9000, "```\n" + "x\n" * 90_000], ids=range(4)
)
def test_a_tokenizer_reads_the_page_only_a_few_times(page):
    measured = []

    def count_tokens(text):
        measured.append(len(text))
        return len(text) // 4 + 1

    Document(page).chunks(200, count_tokens)
    assert sum(measured) < 6 * len(page)


def test_a_tokenizer_that_returns_tokens_is_named():
    with pytest.raises(InvalidRequestError, match="len"):
        Document("text").chunks(100, str.split)
