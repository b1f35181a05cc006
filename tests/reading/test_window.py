import random

import pytest

from tests.reading.samples import has_headless_row, has_open_fence, random_page, table
from web_tools.errors import InvalidRequestError
from web_tools.reading import Document, Heading, Window


def read_through(markdown, max_chars):
    document, offset = Document(markdown), 0
    while offset < len(markdown):
        window = document.window(offset, max_chars)
        assert window.start == offset < window.end
        assert len(window.text) <= max_chars
        assert markdown[window.start : window.end] in window.text
        offset = window.end
        yield window


def test_a_page_that_fits_comes_whole():
    assert Document("# Tides\n\nHigh at six.").window(0, 21) == Window(
        "# Tides\n\nHigh at six.", 0, 21
    )


def test_the_cut_falls_between_blocks_and_before_a_heading():
    first, second = "One thing. " * 8 + "\n\n", "## Next\n\n" + "Another. " * 8
    assert [window.text for window in read_through(first + second, 120)] == [first, second]


def test_code_that_fits_alone_is_not_split():
    code = "```sh\n" + "make all\n\n" * 9 + "```\n"
    assert [w.text for w in read_through(f"Build it:\n\n{code}", 104)] == ["Build it:\n\n", code]


@pytest.mark.parametrize("closing", ["```", ""])
def test_split_code_is_reopened_in_its_language(closing):
    for window in read_through("```sh\n" + "make all\n" * 100 + closing, 100):
        assert window.text.startswith("```sh\nmake all\n")
        assert window.text.endswith("make all\n```")


def test_a_split_table_repeats_its_header():
    for window in read_through(table(100), 200):
        assert window.text.startswith("| Station | Level |\n| --- | --- |\n| gauge")
        assert window.text.endswith("cm |\n")


def test_an_offset_inside_a_row_keeps_its_columns():
    page = table(100)
    text = Document(page).window(page.index("350 cm"), 200).text
    assert text.splitlines()[2] == "||350 cm |"


@pytest.mark.parametrize("seed", range(60))
def test_windows_cover_the_page_and_are_valid(seed):
    page = random_page(seed)
    for window in read_through(page, random.Random(seed).randint(120, 900)):
        assert not has_open_fence(window.text)
        assert not has_headless_row(window.text)


@pytest.mark.parametrize("seed", range(20))
def test_any_offset_works(seed):
    page, rng = random_page(seed), random.Random(seed)
    document = Document(page)
    for offset in [-5, len(page), 10**12, *(rng.randrange(len(page)) for _ in range(20))]:
        window = document.window(offset, 200)
        assert window.start == min(max(offset, 0), len(page))
        assert len(window.text) <= 200
        assert not has_open_fence(window.text)


@pytest.mark.parametrize("seed", range(200))
def test_any_text_and_budget_work(seed):
    rng = random.Random(seed)
    parts = [
        "\n",
        "\n",
        "\n\n",
        "\r\n",
        "```",
        "~~~",
        "# ",
        "| a ",
        "|---|",
        "> ",
        "- ",
        "===",
        " ",
    ]
    parts += ["word", "。", "<!-- page 2 -->", "[a](b)", "x" * 50, "\ud800", "\0"]
    page, limit = "".join(rng.choices(parts, k=rng.randint(1, 120))), rng.randint(1, 90)
    assert list(read_through(page, limit))[-1].end == len(page)
    document = Document(page)
    assert all(0 < len(chunk.text) <= limit for chunk in document.chunks(limit))
    assert len(document.focus(rng.choice(parts), limit)) <= limit
    assert all(0 < passage.score <= 1 for passage in document.passages(rng.choice(parts)))


def test_the_outline_reads_headings_as_a_reader_does():
    page = "Tides\n=====\n\n```\n# a comment\n```\n\n## [C#](https://a.example) max\\_depth ##\r\n"
    assert Document(page).outline == (
        Heading(1, "Tides", 0),
        Heading(2, "C# max_depth", page.index("## [")),
    )


@pytest.mark.parametrize("max_chars", [0, -1, "9", 1.5, True, None])
def test_a_bad_budget_is_named(max_chars):
    with pytest.raises(InvalidRequestError, match="max_chars"):
        Document("text").window(0, max_chars)
