import random
import re
from itertools import pairwise

import pytest

from tests.reading.samples import (
    PARSER,
    filler,
    has_headless_row,
    has_open_fence,
    random_page,
    table,
)
from web_tools import extract
from web_tools.errors import InvalidRequestError
from web_tools.reading import Chunk, Document

MEASURES = [len, lambda text: len(text.encode()), lambda text: 5 * len(text.split())]


def test_chunks_follow_headings_and_carry_their_path():
    page = (
        "A first word.\n\n# Guide\n\n## Install\n\nRun it.\n\n"
        "### Linux\n\nUse apt.\n\n## Use\n\nCall it."
    )
    assert Document(page).chunks(50) == [
        Chunk("A first word.", (), None, 0),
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


SENTENCE = "Return the level of the water at this gauge. "


def paths(markdown, limit=600, title=None):
    return [chunk.headings for chunk in Document(markdown, title=title).chunks(limit)]


@pytest.mark.parametrize("sentences", range(1, 40, 3))
def test_a_definition_stays_with_its_term_and_has_it_in_its_path(sentences):
    terms = "".join(
        f"<dt id=f{n}><code>level{n}(**options)</code><dd>Number {n}. {SENTENCE * sentences}"
        for n in range(9)
    )
    chunks = extract(f"<title>API</title><main><h1>API</h1><dl>{terms}</dl></main>").chunks(600)
    for n in range(9):
        [chunk] = [each for each in chunks if f"level{n}(**options)`**\n\nNumber {n}." in each.text]
        assert f"level{n}(**options)" in chunk.headings[-1]
        assert chunk.anchor == f"f{n}" or ";" in chunk.headings[-1]
    assert all(chunk.headings[0] == "API" and len(chunk.headings) == 2 for chunk in chunks)


def test_a_signature_that_ends_in_a_line_break_is_still_a_term():
    term = "<dt class='sig c'>int level(Gauge *g)<br></dt>"
    page = extract(f"<title>API</title><main><h1>API</h1><dl>{term}<dd>{SENTENCE * 5}</dl></main>")
    assert page.chunks()[0].headings == ("API", "int level(Gauge *g)")


def test_terms_that_share_a_definition_are_one_step_of_the_path():
    assert paths(f"## Options\n\n**-a**\n\n**--all**\n\n{SENTENCE}") == [("Options", "-a, --all")]


def test_a_note_does_not_end_its_section():
    page = (
        f"### Memory\n\n**`a`**\n\nOne.\n\n### Note\n\n{SENTENCE * 8}\n\n**`b`**\n\n{SENTENCE * 8}"
    )
    assert paths(page) == [("Memory", "a"), ("Memory", "b")]


def test_a_functions_fields_and_parameters_stay_under_it():
    text = SENTENCE * 9
    page = (
        f"**`f(x)`**\n\n{text}\n\n**Parameters:**\n\n**x int**\n\n{text}\n\n**y int**\n\n{text}\n\n"
        f"**Returns**\n\n{text}\n\n**`g()`**\n\n{text}"
    )
    assert [path[0] for path in paths(page)] == ["f(x)"] * 4 + ["g()"]
    assert ("f(x)", "y int") in paths(page)


@pytest.mark.parametrize(
    "line",
    ["**One** and **two**", f"**{SENTENCE * 3}Yes.**", "Text\n**bold**", "- **a**\n- **b** c"],
)
def test_other_bold_text_is_no_term(line):
    assert paths(f"# Guide\n\n{line}\n\n{SENTENCE}") == [("Guide",)]


@pytest.mark.parametrize(
    ("opening", "path"),
    [
        ("", ("Tides | Port",)),
        ("# `Tides`\n\n", ("Tides | Port",)),
        ("## Tides\n\n", ("Tides | Port",)),
        ("# Fares\n\n", ("Tides | Port", "Fares")),
        ("# Tides\n\n# Fares\n\n", ("Tides | Port", "Fares")),
    ],
)
def test_every_path_starts_at_the_title_and_has_it_once(opening, path):
    assert paths(opening + SENTENCE, title="Tides | Port") == [path]


def test_short_sections_are_joined_and_all_named():
    page = "# Guide\n\n## Install\n\n" + "Run it. " * 9 + "\n\n## Use\n\nCall it."
    assert Document(page).chunks() == [Chunk(page, ("Guide", "Install; Use"), None, 0)]


@pytest.mark.parametrize(
    "page",
    [
        f"{filler(2)}## Last",
        "## Code\n\n```\n" + "x = 1\n" * 98 + "```",
        f"## Text\n\n{SENTENCE * 13}Once more.",
        f"<!-- page 1 -->\n\n# Part one\n\n<!-- page 2 -->\n\n{SENTENCE}",
    ],
    ids=range(4),
)
def test_no_chunk_is_a_heading_alone(page):
    assert all(re.sub(r"(?m)^#.*", "", each.text).strip() for each in Document(page).chunks(600))


@pytest.mark.parametrize("last_line", ["**Total due 400**", "**Note**"])
def test_a_bold_last_line_stays_on_its_pdf_page(last_line):
    page = f"<!-- page 1 -->\n\nFirst.\n\n{last_line}\n\n<!-- page 2 -->\n\nSecond."
    found = [(chunk.text, chunk.page_number) for chunk in Document(page).chunks()]
    assert found == [(f"First.\n\n{last_line}", 1), ("Second.", 2)]


def test_a_long_section_leaves_no_scrap():
    assert min(len(chunk.text) for chunk in Document(SENTENCE * 14).chunks(600)) > 150


@pytest.mark.parametrize("seed", range(10))
def test_a_new_section_changes_only_the_chunks_next_to_it(seed):
    rng = random.Random(seed)
    sections = [f"## Gauge {n}\n\n{SENTENCE * rng.randint(1, 2)}\n\n" for n in range(300)]
    before = {(each.text, each.headings) for each in Document("".join(sections)).chunks()}
    sections.insert(rng.randrange(100), f"## New\n\n{SENTENCE * rng.randint(1, 9)}\n\n")
    after = {(each.text, each.headings) for each in Document("".join(sections)).chunks()}
    assert len(before) > 30
    assert len(after - before) <= 3


def test_overlap_repeats_whole_sentences_within_a_section():
    text = " ".join(f"Gauge {n} is read at noon." for n in range(60))
    *split, last = Document(f"## A\n\n{text}\n\n## B\n\n{SENTENCE * 8}").chunks(400, overlap=60)
    for before, after in pairwise(split):
        opening = after.text[: after.text.index(".") + 1]
        assert opening.startswith("Gauge") and opening in before.text[-60:]
    assert last.text == f"## B\n\n{SENTENCE * 8}".strip()


@pytest.mark.parametrize("overlap", [-1, 51, 0.2, "9", None, True])
def test_a_bad_overlap_is_named(overlap):
    with pytest.raises(InvalidRequestError, match="overlap must be"):
        Document("text").chunks(100, overlap=overlap)


@pytest.mark.parametrize("seed", range(30))
def test_chunks_that_overlap_fit_are_valid_and_lose_nothing(seed):
    page, length = random_page(seed), MEASURES[seed % 3]
    texts = [chunk.text for chunk in Document(page).chunks(500, length, overlap=120)]
    assert all(length(text) <= 500 for text in texts)
    assert not any(has_open_fence(text) or has_headless_row(text) for text in texts)
    kept = iter(" ".join(texts).split())
    assert all(word in kept for word in page.split())


def test_a_soft_max_ends_a_chunk_at_the_next_paragraph():
    paragraphs = [f"Gauge {n}. {SENTENCE * 3}".strip() for n in range(6)]
    chunks = Document("\n\n".join([*paragraphs, "Too short."])).chunks(1000, soft_max=250)
    assert [chunk.text.count("Gauge") for chunk in chunks] == [2, 2, 2]


@pytest.mark.parametrize(
    "rest",
    [
        f"As follows:\n\n{SENTENCE * 6}",
        f"Run it.\n\n```\nx\n\n{SENTENCE * 6}\n```\n\nwhere {SENTENCE * 6}",
        f"Steps.\n\n1. {SENTENCE * 6}\n\n   {SENTENCE * 6}\n\n2. {SENTENCE * 6}",
        f"Levels.\n\n{table(20)}",
        "Members." + "\n\n### A member with no text" * 12,
    ],
    ids=range(5),
)
def test_a_soft_max_parts_nothing_from_its_lead_in(rest):
    assert len(Document(f"{SENTENCE * 6}{rest}").chunks(1300, soft_max=100)) == 1


def test_a_bad_soft_max_is_named():
    with pytest.raises(InvalidRequestError, match="soft_max"):
        Document("text").chunks(soft_max=0)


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
    chunks = Document(page).chunks(limit, length, soft_max=limit // 4 if seed % 2 else None)
    texts = [chunk.text for chunk in chunks]
    assert all(length(text) <= limit for text in texts)
    assert not any(has_open_fence(text) or has_headless_row(text) for text in texts)
    kept = iter(" ".join(texts).split())
    assert all(word in kept for word in page.split())
    lines = page.splitlines(keepends=True)
    for token in PARSER.parse(page):
        if token.type in ("fence", "tr_open"):
            whole = "".join(lines[slice(*token.map)])
            # A listing is split sooner than leave its heading alone.
            headings = re.search(r"(?m)(^(#+ |\*\*).*\n\n)*\Z", "".join(lines[: token.map[0]]))[0]
            assert length(headings + whole) > limit or any(whole.strip() in text for text in texts)


@pytest.mark.parametrize(
    "page", ["word " * 40_000, table(9000), "# a\n" * 9000, "```\n" + "x\n" * 90_000], ids=range(4)
)
def test_a_tokenizer_reads_the_page_only_a_few_times(page):
    measured = []

    def count_tokens(text):
        measured.append(len(text))
        return len(text) // 4 + 1

    Document(page).chunks(200, count_tokens, soft_max=50)
    assert sum(measured) < 6 * len(page)


def test_a_tokenizer_that_returns_tokens_is_named():
    with pytest.raises(InvalidRequestError, match="len"):
        Document("text").chunks(100, str.split)
