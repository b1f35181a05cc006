import pickle
import random
import re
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
from web_tools import extract
from web_tools.errors import ConfigError
from web_tools.reading import Document, rank


def buried(text):
    return Document(f"{filler()}{text}\n\n{filler()}")


def test_a_page_that_fits_comes_whole():
    assert Document("Short page.").focus("anything") == "Short page."


def test_a_reply_stops_where_the_evidence_does():
    for sections in (12, 60):  # The first of these pages would fit.
        page = f"{filler(sections)}## Wildlife\n\nAn otter fishes at dawn.\n\n{filler(sections)}"
        text = Document(page).focus("when does the otter fish", 12_000)
        assert text == "[…]\n\n## Wildlife\n\nAn otter fishes at dawn.\n\n[…]"


def test_a_reply_goes_on_while_the_evidence_does():
    sightings = [f"An otter was seen at pier {n}, with {n + 2} fish in a day." for n in range(90)]
    text = buried("## Otters\n\n" + "\n\n".join(sightings)).focus("otter sightings", 12_000)
    assert all(each in text for each in sightings)


def test_a_passage_keeps_its_term():
    settings = "".join(
        f"**`{name}` (`integer`)**\n\nSets a limit for the server. {filler(1)[11:]}"
        f"The default value is {number} MB.\n\n"
        for number, name in enumerate(["stack_depth", "work_mem", "maintenance_mem", "buffers"])
    )
    for limit in (130, 200, 400, 800):
        text = buried(f"## Memory\n\n{settings}").focus("work_mem default value", limit)
        pairs = re.findall(r"\*\*`(\w+)[^*]+\*\*[^*]*?value is (\d)", text)
        assert ("work_mem", "1") in pairs
        assert len(pairs) == text.count("value is")


@pytest.mark.parametrize("heading", ["", "<h1>Steps</h1>", "<h2>Steps</h2>"])
def test_a_passage_keeps_its_post(heading):
    chat = "<p>The harbour office keeps a record of every crossing, and files it each evening." * 20
    posts = {"ada": chat, "bo": f"<p>Try this.{heading}{chat}<p>Grease the winch.", "cy": chat}
    html = "".join(f"<div class=post><b class=author>{n}</b>{p}</div>" for n, p in posts.items())
    page = extract(f"<title>Boats</title><h1>Boats</h1>{html}", extractor="full")
    text = page.focus("grease winch", 200)
    assert re.findall(r"@\w+|Grease", text) == ["@bo", "Grease"]


def test_a_lead_in_brings_what_it_leads_to():
    others = "\n\nA voyage can be long, and it can be dull." * 20
    document = buried(f"To end a voyage at once, run this:\n\n```\nferry --stop\n```{others}")
    assert "run this:\n\n```\nferry --stop" in document.focus("end voyage", 120)


def test_an_acronym_stands_for_the_words_that_the_page_gave_it():
    page = f"We use a remote tide gauge (RTG).\n\n{filler()}The RTG weighs nine kilos.\n\n"
    page += f"{filler()}The anchor weighs ninety kilos, or so.\n\n" * 9
    assert "nine kilos" in Document(page).focus("what does the remote tide gauge weigh", 150)


def test_the_answer_comes_under_its_heading_path_with_gaps_marked():
    answer = "## Fares\n\n### Bicycles\n\nA tandem costs nine pounds."
    page = f"# Manual\n\n{filler()}{answer}\n\n{filler()}"
    text = Document(page).focus("cost of tandems", 300)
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
        ("flu office", "The ﬂu shut the oﬃce."),
    ],
)
def test_any_script_is_searched(query, answer):
    assert answer in buried(answer).focus(query, 300)


@pytest.mark.parametrize("query", ["what is the zebra population of Kenya", "", "?!", "斑马"])
def test_a_miss_is_short_and_gives_the_outline(query):
    document = Document(filler(300))
    text = document.focus(query, 12_000)
    note, _, *outline = text.splitlines()
    assert note.startswith("[Nothing on this page matches")
    assert len(text) < 1000
    assert len(outline) > 20
    for offset, heading in (line.split(" ", 1) for line in outline):
        assert document.markdown.startswith(f"{heading}\n", int(offset))
    assert document.passages(query) == []


def test_a_miss_on_a_page_without_headings_gives_its_start():
    text = Document("The sea was calm. " * 900).focus("zebra", 12_000)
    assert text.startswith(
        "[Nothing on this page matches the query. This is its start.]\n\nThe sea"
    )
    assert len(text) < 500


def test_parts_of_other_words_are_no_match():
    document = buried("Announces progress in the first notation of the station.")
    assert document.excerpt("kubernetes ingress annotation").is_miss


def test_a_weak_match_is_short_and_names_the_words_that_are_absent():
    text = Document(filler(99)).focus("Kubernetes ingress record", 12_000)
    assert text.startswith("[Words not on this page: Kubernetes, ingress.]")
    assert "keeps a record" in text
    assert len(text) <= 1200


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
    [best] = document.passages("bike", 2, knows_synonyms)
    assert best.headings == ("Fares",)
    assert 1 > best.score > 0


def test_a_reranker_changes_the_order():
    document = buried("## A\n\nAn otter holt.\n\n## B\n\nOne otter lives in a den by the weir.")

    def likes_dens(query, passages):
        return [passage.count(" den ") for passage in passages]

    assert document.passages("otter holt")[0].headings == ("A",)
    assert document.passages("otter holt", reranker=likes_dens)[0].headings == ("B",)


def test_a_reranker_that_finds_no_answer_leaves_a_miss():
    def doubts(query, passages):
        return [-9.0 + at % 5 for at in range(len(passages))]

    assert Document(filler()).excerpt("zebra", reranker=doubts).is_miss


@pytest.mark.parametrize("seed", range(24))
def test_a_reranker_that_keeps_our_order_changes_nothing(seed):
    scales = [lambda at, n: n - at, lambda at, n: -at, lambda at, n: 1 - at / max(n - 1, 1)]
    scale = [*scales, lambda at, n: 0][seed % 4]

    def agrees(query, passages):
        return [scale(at, len(passages)) for at in range(len(passages))]

    rng = random.Random(seed)
    documents = [Document(filler(9) + random_page(seed + n) + "\n\n" + filler(9)) for n in (0, 99)]
    query, limit = " ".join(rng.sample([*WORDS, "zebra"], 2)), rng.choice([300, 2000, 12_000])
    for asked in (query, "zebra"):
        assert documents[0].excerpt(asked, limit, agrees) == documents[0].excerpt(asked, limit)
        assert rank(asked, documents, 5, agrees) == rank(asked, documents, 5)


@pytest.mark.parametrize("reply", [[], None, ["high"], [float("nan")]])
def test_a_broken_reranker_is_named(reply):
    with pytest.raises(ConfigError, match="one finite number for each"):
        Document("An otter.").passages("otter", reranker=lambda query, passages: reply)


def test_a_document_is_shared_between_threads_and_pickles():
    document = buried("An otter was seen.")
    with ThreadPoolExecutor(8) as pool:
        texts = set(pool.map(document.focus, ["otter"] * 16))
    assert texts == {pickle.loads(pickle.dumps(document)).focus("otter")}
