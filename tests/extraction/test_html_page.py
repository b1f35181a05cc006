"""A page's metadata, the obstacles that come in its place, and hostile input."""

import json
import random
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest

from web_tools import extract
from web_tools.errors import BlockedError, NeedsJavaScriptError, WebError
from web_tools.extraction.html.reader import read_html
from web_tools.models.options import ExtractOptions, Refresh

URL = "https://a.example/news/story"
PROSE = (
    "<p>The bridge reopened on Monday after two years of work, and the buses returned with it.</p>"
)
APP = "<div id=root></div><script src=/app.js></script>"


def read(html, **options):
    return read_html(html, url=URL, options=ExtractOptions(**options))


def json_ld(value):
    return f'<script type="application/ld+json">{json.dumps(value)}</script>'


def test_metadata_from_tags():
    page = read(
        """<html lang=en_GB><title>Bridge reopens | The Echo</title>
        <meta name=Description content="Two years  on."><meta name=author content="By Ann May">
        <meta property=article:published_time content=2024-03-04T09:00:00Z>
        <link rel=canonical href=/story>"""
        + PROSE
    )
    assert (page.title, page.author, page.language) == ("Bridge reopens", "Ann May", "en-GB")
    assert (page.description, page.canonical_url) == ("Two years on.", "https://a.example/story")
    assert page.published == datetime(2024, 3, 4, 9, tzinfo=UTC)


def test_metadata_from_json_ld():
    story = {
        "headline": "A &amp; B",
        "author": [{"@id": "#a"}, "Bo Li"],
        "datePublished": "2024-03-04",
    }
    page = read(json_ld({"@graph": [story, {"@id": "#a", "name": "Ann May"}]}) + PROSE)
    assert (page.title, page.author, page.published.day) == ("A & B", "Ann May; Bo Li", 4)


def test_metadata_from_the_text():
    page = read(f"<h1>Die Brücke</h1><p>Von Anna Mai</p><p>4. März 2024</p>{PROSE}")
    assert (page.title, page.author) == ("Die Brücke", "Anna Mai")
    assert page.published == datetime(2024, 3, 4, tzinfo=UTC)


@pytest.mark.parametrize(
    ("card", "year"),
    [("<a href=/ferry>The ferry is sold</a>", None), (f"<a href=/ann>Ann May</a>{PROSE}", 2026)],
)
def test_a_teasers_date_is_not_the_pages_and_a_posts_is(card, year):
    cards = f"<div>{card}<time datetime=2026-11-01>1 Nov</time></div>" * 2
    page = read(f"<div><h1>Bridge</h1>{PROSE}</div><div>{cards}</div>")
    assert (page.published and page.published.year) == year


def test_nothing_is_invented():
    page = read(json_ld({"author": [7, None], "@type": {}, "datePublished": "soon"}) + PROSE)
    assert [page.title, page.author, page.published, page.language, page.description] == [None] * 5


def test_outlinks_include_menus():
    html = f"<nav><a href=/a#x>a</a><a href=/a>a</a><a href=mailto:x>m</a></nav>{PROSE}<a href=b>"
    assert read(html).outlinks == ()
    assert read(html, outlinks=True).outlinks == ("https://a.example/a", "https://a.example/news/b")


@pytest.mark.parametrize(
    ("content", "charset"),
    [
        ("<p>Привет, как дела у тебя сегодня?".encode("koi8-r"), "koi8-r"),
        ("<meta charset=windows-1251><p>Привет, как дела у тебя сегодня?".encode("cp1251"), "odd"),
        ("<p>Привет, как дела у тебя сегодня?".encode("utf-16"), "iso-8859-1"),
    ],
)
def test_encodings(content, charset):
    page = extract(content, content_type=f"text/html; charset={charset}")
    assert page.markdown == "Привет, как дела у тебя сегодня?"


@pytest.mark.parametrize(
    "html",
    [
        "<title>Just a moment...</title><noscript>Enable scripts</noscript><script>go()</script>",
        "<title>Shop</title><p>Please enable JS and disable any ad blocker</p><script></script>",
        "<title>Access Denied</title>You don't have permission to access this. Reference #18.a",
        "<title>Shop</title><div id=px-captcha></div>",
        "<h1>One more thing</h1><p>Confirm you are not a robot.</p><div class=h-captcha></div>",
        "<title>Sicherheit</title><p>Bitte warten.</p><form id=challenge-form></form>",
    ],
)
def test_a_challenge_is_an_error_that_names_the_cure(html):
    with pytest.raises(BlockedError, match="Use a browser"):
        read(html)


@pytest.mark.parametrize(
    "html",
    [
        APP,
        "<a href=/>Shop</a><main></main><script src=/bundle.js></script>",
        "<app-root>Loading...</app-root><script src=/main.js></script>",
        "<p>You need to enable JavaScript to run this app.</p><script src=/a.js></script>",
        f"<header><a href=/>Shop</a></header>{APP}<footer>© 2024 Shop. {PROSE * 6}</footer>",
        json_ld({"@type": "WebSite", "description": "A shop."}) + APP,
    ],
)
def test_a_shell_is_an_error_that_names_the_cure(html):
    with pytest.raises(NeedsJavaScriptError, match="Use a browser"):
        read(html)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (f"<title>404</title><h1>Not found</h1>{APP}", "Not found"),
        ("<title>403 Forbidden</title><h1>403 Forbidden</h1>", "Forbidden"),
        ("<h1>Status</h1><p>All good.</p><script src=/stats.js></script>", "All good."),
        ("<h1>Contact</h1><p>Write to us.</p><div class=g-recaptcha></div>", "Write to us."),
        (f"<title>Just a moment</title><article>{PROSE * 6}Verify you are human", "bridge"),
        (f"{APP}<noscript>{PROSE * 3}</noscript>", "bridge"),
        (f"{APP}<noscript><h1>Bridge</h1>{PROSE}</noscript>", "buses"),
        (json_ld({"articleBody": "It reopened.\nAt last."}) + APP, "It reopened.\n\nAt last."),
        (
            json_ld({"mainEntity": {"text": "Why?", "acceptedAnswer": {"text": "<b>Rust</b>"}}})
            + APP,
            "Why?\n\n**Rust**",
        ),
    ],
)
def test_a_short_page_or_shipped_content_is_no_obstacle(html, text):
    assert text in read(html).markdown


@pytest.mark.parametrize(
    "tag",
    [
        """<meta http-equiv=refresh content="0;URL='/next'">""",
        '<META HTTP-EQUIV="Refresh" CONTENT="5; url=/next">',
        f'<noscript><meta http-equiv=refresh content="0;url=/next"></noscript>{APP}',
    ],
)
def test_only_a_near_empty_page_refreshes(tag):
    assert read(tag + "Moved.").url == "https://a.example/next"
    assert not isinstance(read(tag + PROSE * 4), Refresh)


def test_a_reload_is_no_refresh():
    assert read('<meta http-equiv=refresh content="30">Score: 1-0').markdown == "Score: 1-0"


@pytest.mark.parametrize("tag", ["<div>", "<ul><li>", "<blockquote>", "<b>", "<table><tr><td>"])
@pytest.mark.parametrize("extractor", ["auto", "readability", "full"])
def test_deep_nesting_loses_no_text(tag, extractor):
    html = "".join(f"{tag}level{depth} " for depth in range(5000)) + PROSE
    markdown = read(html, extractor=extractor).markdown
    assert markdown.count("level") == 5000
    assert "buses" in markdown
    assert len(markdown) < 10 * len(html)


def test_spans_cannot_blow_up_a_table():
    html = "<table><tr><th>a<th>b" + "<tr><td colspan=1000 rowspan=60000>x<td>y" * 1000
    markdown = read(html).markdown
    assert markdown.count("y") == 1000
    assert len(markdown) < 10 * len(html)


def test_any_tag_soup_gives_a_page():
    rng = random.Random(7)
    tags = """p div a ul ol li table tr td th pre code math mfrac svg h1 br img figure noscript nav
    button style frameset template sup b details caption""".split()  # noqa: SIM905
    attributes = ["", "", "hidden", "href=//[", "colspan=0", "rowspan=-1", "start=²", "class=katex"]
    atoms = [PROSE, "a", " ", "\0", "\ud800", "\u200b", "1\n2", "`", "&#0;", "<!--x-->"]
    for _ in range(500):
        html = "".join(
            rng.choice([f"<{tag} {rng.choice(attributes)}>", f"</{tag}>", rng.choice(atoms)])
            for tag in rng.choices(tags, k=rng.randint(1, 80))
        )
        try:
            page = read(html, images=rng.random() < 0.5, outlinks=True)
        except WebError:
            continue
        assert page.markdown.encode().decode() == page.markdown.strip()


def test_threads_do_not_disturb_each_other():
    pages = [f"<nav><a href=/>Home</a></nav><h1>Day {n}</h1>{PROSE * n}" for n in range(1, 60)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(read, pages)) == list(map(read, pages))


def test_text_and_bytes_agree():
    html = f"<title>Café</title>{PROSE}"
    assert extract(html) == extract(html.encode()) == extract("\ufeff" + html)


def test_a_books_name_in_its_menu_bar_does_not_follow_the_headline():
    html = """<title>Faq - Tides</title><div class=menu-bar><h1 class=menu-title>Tides</h1></div>
        <main><h1>Faq</h1><p>The harbour keeps summer time, and the table does not.</p></main>"""
    assert extract(html).markdown.startswith("# Faq\n\nThe harbour")
