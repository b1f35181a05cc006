import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.reading.samples import (
    WORDS,
    filler,
    has_headless_row,
    has_open_fence,
    random_page,
    table,
)
from web_tools.errors import ConfigError
from web_tools.reading import Document, rank


def buried(text):
    return Document(f"{filler()}{text}\n\n{filler()}")


def test_a_page_that_fits_comes_whole():
    assert Document("Short page.").focus("anything") == "Short page."


def test_the_answer_comes_under_its_heading_path_with_gaps_marked():
    answer = "## Fares\n\n### Bicycles\n\nA tandem costs nine pounds."
    page = f"# Manual\n\n{filler()}{answer}\n\n{filler()}"
    text = Document(page).focus("price of tandems", 300)
    assert text.startswith("# Manual\n\n[…]\n\n")
    assert answer in text
    assert text.endswith("[…]")


def test_passages_come_in_page_order():
    text = Document(f"An otter swam by the slipway.\n\n{filler()}An otter holt.").focus(
        "otter holt"
    )
    assert text.index("otter swam") < text.index("otter holt")


def test_a_heading_leads_to_the_text_under_it():
    assert "Within 30 days" in buried("## Refunds\n\nWithin 30 days.").focus("refund", 200)


def test_a_row_keeps_its_header():
    text = buried(table(500)).focus("gauge321", 400)
    assert "| Station | Level |\n| --- | --- |\n| […] |\n" in text
    assert "| gauge321 | 2247 cm |" in text


def test_code_keeps_its_fence():
    code = "".join(f"step_{number}(level)\n" for number in range(400))
    text = buried(f"```python\n{code}```").focus("step_250", 500)
    assert "step_250(level)" in text
    assert "```python\n" in text
    assert not has_open_fence(text)


@pytest.mark.parametrize(
    ("query", "decoy"),
    [
        ("max_retries", "The max of all retries, or retries max, is max retries."),
        ("--force", "Force it by force, with force."),
        ("C++", "Write C, more C and C#."),
        ("E1042", "See E10420 and E1041 and E104."),
        ("to be or not to be", "Be it or not, to go to be."),
        ('"level low"', "A low level, low, low level."),
    ],
)
def test_an_exact_phrase_or_identifier_beats_its_parts(query, decoy):
    exact = query.strip('"')
    decoys = f"## Decoy\n\n{decoy.replace('level, low', 'level, so low')}\n\n" * 20
    document = Document(f"{decoys}## Here\n\nThe thing called {exact} is explained.\n\n{decoys}")
    assert f"called {exact} is" in document.focus(query, 150)


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("渡轮几点出发", "最后一班渡轮在晚上九点出发。"),
        ("猫", "码头上住着一只猫。"),
        ("フェリーの料金", "フェリーの片道料金は八百円です。"),
        ("เรือออกกี่โมง", "เรือเที่ยวสุดท้ายออกเวลาสามทุ่ม"),
        ("python", "请先安装Python再运行。"),
        ("요금", "편도 요금은 팔천 원입니다."),
        ("расписание паромов", "Паром ходит по расписанию."),
        ("CAFE", "The café is aft."),
    ],
)
def test_any_script_is_searched(query, answer):
    assert answer in buried(answer).focus(query, 300)


@pytest.mark.parametrize("query", ["what is the zebra population of Kenya", "", "?!", "斑马"])
def test_no_match_says_so_and_gives_the_start(query):
    document = Document(filler())
    text = document.focus(query, 600)
    assert text.startswith("[Nothing on this page matches")
    assert "## Part 0" in text
    assert document.passages(query) == []


def test_link_targets_are_not_searched_but_are_kept():
    document = buried("See [the otter page](https://walrus.example/walrus).")
    assert document.passages("walrus") == []
    assert "(https://walrus.example/walrus)" in document.focus("otter")


def test_a_budget_smaller_than_the_sentence_keeps_the_match():
    assert "otter" in buried(f"{'and so on ' * 30}an otter {'and so on ' * 9}").focus("otter", 40)


def test_a_pdf_passage_keeps_its_page_marker():
    page = "".join(f"<!-- page {n} -->\n\n{filler(3)}" for n in (1, 2)) + "An otter was seen."
    assert "<!-- page 2 -->" in Document(page).focus("otter", 200)


@pytest.mark.parametrize("seed", range(60))
def test_focus_fits_and_is_valid(seed):
    rng = random.Random(seed)
    limit = rng.randint(150, 2000)
    text = Document(random_page(seed)).focus(" ".join(rng.sample(WORDS, 2)), limit)
    assert 0 < len(text) <= limit
    assert not has_open_fence(text)
    assert not has_headless_row(text)


@pytest.mark.parametrize("seed", range(20))
def test_an_excerpt_gives_the_ranges_that_it_shows(seed):
    document = Document(filler(3) + random_page(seed) + "\n\nAn otter saw the tide.")
    limit = random.Random(seed).randint(15, 900)
    excerpt = document.excerpt("otter tide", limit)
    assert excerpt.text == document.focus("otter tide", limit)
    shown = [document.markdown[start:end].strip() for start, end in excerpt.ranges]
    assert any("otter" in part for part in shown)
    assert all(part in excerpt.text for part in shown)
    assert list(excerpt.ranges) == sorted(excerpt.ranges)


def test_strength_compares_between_documents():
    texts = ["An otter holt.", f"{filler()}An otter holt.", "An otter.", filler(), ""]
    short, long, half, none, empty = (Document(text).excerpt("otter holt") for text in texts)
    assert short.strength == long.strength > half.strength > none.strength == empty.strength == 0
    assert none.is_miss and empty.is_miss and not short.is_miss


def test_passages_say_where_they_are():
    document = buried("# Wildlife\n\n## Otters\n\nThey fish at dawn.")
    best = document.passages("when do otters fish")[0]
    assert best.text == "# Wildlife\n\n## Otters\n\nThey fish at dawn."
    assert best.headings == ("Wildlife", "Otters")
    assert document.markdown.startswith(best.text, best.start)


def test_rank_compares_documents_on_one_scale():
    texts = ["An otter was seen.", "", filler(), f"{filler()}# A\n\nThe otter holt is upstream."]
    found = rank("otter holt", [Document(text) for text in texts], 10)
    assert [number for number, _ in found] == [3, 0]
    assert 1 >= found[0][1].score > found[1][1].score > 0


def test_a_reranker_can_find_what_shares_no_word():
    def knows_synonyms(query, passages):
        return [4.0 if "bicycle" in passage else -3.0 for passage in passages]

    document = Document(f"{filler(20)}## Fares\n\nA bicycle goes free.\n\n{filler(20)}")
    assert "A bicycle goes free." in document.focus("bike", 200, knows_synonyms)
    best, second = document.passages("bike", 2, knows_synonyms)
    assert best.headings == ("Fares",)
    assert 1 > best.score > second.score > 0


@pytest.mark.parametrize("reply", [[], None, ["high"], [float("nan")]])
def test_a_broken_reranker_is_named(reply):
    with pytest.raises(ConfigError, match="one finite number for each"):
        Document("An otter.").passages("otter", reranker=lambda query, passages: reply)


def test_a_document_is_shared_between_threads_and_pickles():
    document = buried("An otter was seen.")
    with ThreadPoolExecutor(8) as pool:
        texts = set(pool.map(document.focus, ["otter"] * 16))
    assert texts == {pickle.loads(pickle.dumps(document)).focus("otter")}
