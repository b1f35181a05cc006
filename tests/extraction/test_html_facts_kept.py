"""The short blocks that a page exists for are kept, and other pages' prose is not."""

import json
import lzma

import pytest

from tests.extraction.test_html_content import FIRST, SECOND, THIRD
from tests.shared import SHARED, needs_shared
from web_tools import extract

TITLE = "A year in the orchard"
HEADLINE = f"<h1>{TITLE}</h1>"
STORY = f"<p>{FIRST}</p><p>{SECOND}</p><p>{THIRD}</p>"
OTHER = (
    "Unwanted as it was, the bypass opened on Friday after nine years of argument, and the first"
    " lorries were on it before the ribbon had been cleared away."
)


def links(*labels):
    return "<ul>" + "".join(f'<li><a href="/{x}/">{x}</a></li>' for x in labels) + "</ul>"


def repeated(template, count):
    return "".join(template.format(n=n) for n in range(1, count + 1))


MENU = links("Home", "Shop", "Visit", "Journal", "Contact")
COLUMNS = repeated(f"<div><h4>More {{n}}</h4>{links('Press', 'Jobs', 'Maps')}</div>", 4)
SMALL_PRINT = '<p><a href="/terms/">Unwanted terms of sale</a>, Hill Farm</p>'
FRAMES = {
    "landmarks": f"<header><nav>{MENU}</nav></header><main>{{}}</main>"
    f"<footer>{COLUMNS}{SMALL_PRINT}</footer>",
    "roles": f'<div role="navigation">{MENU}</div><div role="main">{{}}</div>'
    f'<div role="contentinfo">{SMALL_PRINT}</div>',
    "classes": f'<div id="top"><a href="/">Hill Farm</a>{MENU}</div><div class="wrap">'
    f'<div id="content">{{}}</div><div class="sidebar">{COLUMNS}</div></div>'
    f'<div class="footer">{MENU}{SMALL_PRINT}</div>',
}


@pytest.fixture(params=FRAMES)
def read(request):
    def markdown(main, *, head="", after=""):
        body = FRAMES[request.param].format(main) + after
        page = extract(f"<!doctype html><title>{TITLE} | Hill Farm</title>{head}<body>{body}")
        assert "Unwanted" not in page.markdown
        return page.markdown

    return markdown


FACTS = {
    "price in a box": (
        f'<div class="top">{HEADLINE}<a href="#r">9 reviews</a></div><div class="side"><p>'
        "<b>18,50 €</b></p><p>Ships in 2 days</p><form><button>Buy</button></form></div>"
        f"<div class=tabs>{STORY}</div>",
        ["18,50 €", "Ships in 2 days"],
    ),
    "price above the title": (
        f'<div class="buy"><span class="amount">$7.25</span></div>{HEADLINE}'
        f'<div class="availability">Sold out</div><section>{STORY}</section>',
        ["$7.25", "Sold out"],
    ),
    "table in a sidebar": (
        f'{HEADLINE}<div class="text">{STORY}</div><div class="sidebar"><table><tr><th>Pay'
        "<td>£14 an hour<tr><th>Starts<td>3 May</table></div>",
        ["£14 an hour", "3 May"],
    ),
    "list in an aside": (
        f"{HEADLINE}<div>{STORY}</div><aside><h2>At a glance</h2><ul><li><b>Place:</b> Long Field"
        "<li><b>Hours:</b> 30 a week<li><b>Closes:</b> 9 April</ul></aside>",
        ["Long Field", "30 a week", "9 April"],
    ),
    "pairs in a banner": (
        f'<header class="hero">{HEADLINE}<div class="meta"><div><span>Version</span> <span>4.2.1'
        f"</span></div><div><span>Licence</span> <span>MIT</span></div></div></header>{STORY}",
        ["4.2.1", "MIT"],
    ),
    "goods above a blurb": (
        f'{HEADLINE}<div class="tiles">'
        + repeated(
            '<div class="tile"><a href="/p/{n}"><img src=/{n}.jpg><div>Crate {n}</div></a>'
            "<div>{n}9.00 EUR</div></div>",
            24,
        )
        + f'</div><div class="seo">{STORY}</div>',
        ["Crate 1", "19.00 EUR", "Crate 24", "249.00 EUR"],
    ),
    "cards that are links": (
        f"{HEADLINE}<p>{FIRST}</p><ul class=events>"
        + repeated('<li><a href="/e/{n}"><div>Walk {n}</div><div>{n} May</div></a></li>', 9)
        + "</ul>",
        ["Walk 1", "1 May", "Walk 9", "9 May"],
    ),
    "terms that are links": (
        f'{HEADLINE}<div class="pad-related"><p>These calls drive the press.</p><dl>'
        + repeated('<dt><a href="/api/{n}">press{n}()</a><dd>Runs cycle {n} to its end.', 4)
        + "</dl></div>",
        ["These calls", "press1()", "press4()", "cycle 4"],
    ),
    "notes in a footer": (
        f'<article>{HEADLINE}{STORY}<footer class="footnotes"><ol>'
        + repeated('<li id="fn{n}">Ledger {n}. <a href="#r{n}">↩</a></li>', 7)
        + "</ol></footer></article>",
        ["Ledger 1", "Ledger 7"],
    ),
    "notes that are links": (
        f'<article>{HEADLINE}<p>{FIRST}<sup><a href="#n1">1</a></sup></p>{STORY}'
        '<div class="post-footer"><ol>'
        + repeated('<li id="n{n}"><a href="#r{n}">^</a> <a href="/{n}">Ledger {n}</a></li>', 7)
        + "</ol></div></article>",
        ["Ledger 1"],
    ),
    "values that are words and links": (
        f'<div>{HEADLINE}{STORY}</div><div class="k"><div><div>Team</div><div><a href="/t">Press'
        " house</a></div></div><div><div>Place</div><div>Long Field</div></div><div><div>Term</div>"
        "<div>Seasonal</div></div></div>",
        ["Press house", "Long Field", "Seasonal"],
    ),
    "day above the title": (
        f'<div class="a"><div class="b">Sat 9 May, 19:30</div>{HEADLINE}</div><div>{STORY}</div>',
        ["9 May, 19:30"],
    ),
    "standfirst": (
        f'<article><header>{HEADLINE}<div class="dek">Thin soil and old trees still fill the store'
        f' each autumn</div><a href="/by/ann">Ann</a></header><div class="body">{STORY}</div>'
        "</article>",
        ["Thin soil and old trees"],
    ),
    "short paragraphs between adverts": (
        f'{HEADLINE}<div class="c1">'
        + repeated(
            f'<p class="c2">{FIRST} ({{n}})</p><div class="c3">Advertisement</div>'
            '<p class="c2">Row {n} rests.</p><p class="c2">(<a href="/{n}">Plan {n}</a>)</p>',
            60,
        )
        + "</div>",
        [f"Row {n} rests" for n in range(1, 61)],
    ),
    "contents": (
        f"{HEADLINE}<p>{FIRST}</p><p>{SECOND}</p><div class=toc><ul>"
        + repeated(f'<li><a href="c{{n}}.html">Chapter {{n}}</a>{links("a", "b", "c")}</li>', 40)
        + "</ul></div>",
        ["[Chapter 1]", "[Chapter 40]"],
    ),
    "contents marked as navigation": (
        f'{HEADLINE}<nav class="toc"><ol>'
        + repeated('<li><a href="c{n}.html">Chapter {n}</a></li>', 12)
        + "</ol></nav>",
        ["[Chapter 1]", "[Chapter 12]"],
    ),
}


@pytest.mark.parametrize("kind", FACTS)
def test_facts_are_kept(read, kind):
    main, wanted = FACTS[kind]
    markdown = read(main)
    assert [fact for fact in wanted if fact not in markdown] == []


TERMS = {"Pay": "£14 an hour", "Place": "Long Field", "Closes": "9 April"}
ROWS = {
    "cells": '<div class="_r1"><div class="_k2">{}</div><p class="_v3">{}</p></div>',
    "spans": "<div><span>{}</span> <span>{}</span></div>",
    "headings": "<h5>{}</h5><p>{}</p>",
    "icons": '<div><i class="icon" title="{}"></i> {}</div>',
}


@pytest.mark.parametrize("box", ['<div class="_side_9f">{}</div>', "<aside>{}</aside>"])
@pytest.mark.parametrize("row", ROWS)
def test_labelled_values_beside_a_long_text_are_kept(read, row, box):
    rows = "".join(ROWS[row].format(*each) for each in TERMS.items())
    text = repeated(f"<p>{{n}}. {SECOND}</p>", 25)
    markdown = read(f"<div>{HEADLINE}{STORY}{text}</div>{box.format(rows)}")
    assert [value for value in TERMS.values() if value not in markdown] == []


@pytest.mark.parametrize("label", ["Anzeige", "Publicité", "- Advertisement -", "广告"])
def test_the_label_of_an_advert_is_dropped(read, label):
    text = repeated(f'<p>{{n}}. {SECOND}</p><div class="c3"><span>{label}</span></div>', 6)
    assert label not in read(f"{HEADLINE}<div>{text}</div>")


def test_advertising_as_a_subject_is_kept(read):
    section = "<h2>Werbung</h2><ul><li>Anzeige<li>Plakat</ul>"
    assert "## Werbung\n\n- Anzeige" in read(f"{HEADLINE}{STORY}{section}<p class=end>{THIRD}")


@pytest.mark.parametrize("top", ["<header>{}</header>", '<div class="masthead">{}</div>'])
def test_the_motto_of_a_site_is_dropped(top):
    motto = top.format('<a href="/">Hill Farm</a><p>Apples and pears from the hill since 1952</p>')
    html = f'<title>{TITLE}</title>{motto}<div class="c">{HEADLINE}<p>{FIRST}</p></div>'
    assert extract(html).markdown == f"# {TITLE}\n\n{FIRST}"


def test_a_wiki_page_loses_the_motto_and_the_path_under_its_headline(read):
    motto = '<div id="siteSub">From Unwanted, the wiki of trees</div>'
    path = '<div class="subpages">&lt; <a href="/a">Unwanted</a> | <a href="/a/b">Pears</a></div>'
    assert FIRST in read(f"{HEADLINE}<div>{motto}{path}<div>{STORY}</div></div>")


@pytest.mark.parametrize("name", ["share", "subscribe", "cookie_jar", "menu", "Press.share"])
def test_a_call_in_an_api_is_not_judged_by_its_name(read, name):
    entry = '<div class="call" id="{0}"><h3><a href="#{0}"><code>{0}()</code></a></h3><p>{1}</div>'
    calls = [("start", "Starts it."), (name, "Wanted here."), ("stop", "Stops it.")]
    markdown = read(HEADLINE + "".join(entry.format(*call) for call in calls))
    assert f"`{name}()`\n\nWanted here." in markdown


INTRUDERS = {
    "next story": f"<article>{HEADLINE}{STORY}</article>"
    f"<article><h2>The bypass</h2>{f'<p>{OTHER}</p>' * 5}</article>",
    "next story in divs": f'<div class="story">{HEADLINE}<div>{STORY}</div></div>'
    f'<div class="story"><h1>The bypass</h1><div>{f"<p>{OTHER}</p>" * 5}</div></div>',
    "stream": f"<div>{HEADLINE}<div>{STORY}</div></div><div>"
    + repeated(f'<div><h2><a href="/s/{{n}}">Road {{n}}</a></h2><p>{{n}}: {OTHER}</p></div>', 25)
    + "</div>",
    "stream under a heading": f"<div>{HEADLINE}{STORY}</div><div><h2>Unwanted news</h2>"
    + repeated(
        f'<div><a href="/s/{{n}}"><h3>Road {{n}} is shut</h3></a><p>{{n}}: {OTHER}</p></div>',
        20,
    )
    + "</div>",
    "carousel": f'<article>{HEADLINE}{STORY}<div class="swiper">'
    + repeated(f"<figure><img src=/{{n}}.jpg><figcaption>{{n}}: {OTHER}</figcaption></figure>", 12)
    + "</div></article>",
    "slides": f'<article>{HEADLINE}{STORY}<div class="slideshow"><h2>Pictures of the week</h2>'
    + repeated(f"<div><img src=/{{n}}.jpg><h3>Day {{n}}</h3><p>{{n}}: {OTHER}</p></div>", 15)
    + "</div></article>",
}


@pytest.mark.parametrize("kind", INTRUDERS)
def test_other_stories_are_dropped(read, kind):
    markdown = read(INTRUDERS[kind], head='<meta property="og:type" content="article">')
    assert f"{FIRST}\n\n{SECOND}\n\n{THIRD}" in markdown


# A stream with no heading is built just as a listing is, so only the head can tell them apart.
@pytest.mark.parametrize("kind", [kind for kind in INTRUDERS if kind != "stream"])
def test_other_stories_are_dropped_where_the_head_declares_nothing(read, kind):
    assert f"{FIRST}\n\n{SECOND}\n\n{THIRD}" in read(INTRUDERS[kind])


@pytest.mark.parametrize("marks", ['role="alertdialog"', 'class="cookie-notice"', "id=gdprModal"])
def test_a_long_consent_notice_does_not_displace_a_short_page(read, marks):
    notice = f"<div {marks}><h2>Your choices</h2>{f'<p>{OTHER}</p>' * 4}</div>"
    assert "Closed on Monday" in read(f"{HEADLINE}<p>Closed on Monday.</p>", after=notice)


def test_a_list_of_linked_recommendations_is_the_story(read):
    picks = repeated(f'<h2><a href="/p/{{n}}">Saw {{n}}</a></h2><p>{{n}}: {SECOND}</p>', 6)
    assert read(f"<article>{HEADLINE}{STORY}{picks}</article>").count(SECOND) == 7


def test_teasers_after_an_introduction_are_a_listing(read):
    items = repeated(f'<div><h2><a href="/p/{{n}}">Walk {{n}}</a></h2><p>{{n}}: {THIRD}</div>', 12)
    assert read(f"<div>{HEADLINE}<p>{FIRST}</p></div><div>{items}</div>").count(THIRD) == 12


@pytest.mark.parametrize(
    "item",
    [
        '<h3>Saw {n}</h3><p>{n}: TEXT</p><a href="/buy/{n}">Buy saw {n} from the farm shop</a>',
        '<h3><a href="#q{n}">Is the farm open on day {n}?</a></h3><p>{n}: TEXT</p>',
        '<h4><a href="/u/{n}">picker{n}</a></h4><p>{n}: TEXT</p>',
    ],
    ids=["picks", "questions", "replies"],
)
def test_a_series_with_links_of_another_sort_is_no_stream_of_teasers(read, item):
    items = repeated(f'<div class="i">{item}</div>', 6).replace("TEXT", THIRD)
    markdown = read(f"<div>{HEADLINE}{STORY}</div><div><h2>More</h2>{items}</div>")
    assert markdown.count(THIRD) == 7


def test_chapters_with_top_headings_of_their_own_are_one_page(read):
    chapters = repeated(f'<div class="chapter"><h1>Part {{n}}</h1>{STORY}</div>', 3)
    assert read(f'<div class="chapter">{HEADLINE}{STORY}</div>{chapters}').count(THIRD) == 4


@pytest.mark.parametrize("name", ["cookies", "menu", "related-work", "filters"])
def test_a_section_is_not_judged_by_its_subject(read, name):
    section = f'<section id="{name}"><h2>{name}</h2><p>Off by default.</p><pre>on()</pre></section>'
    assert "Off by default" in read(f"{HEADLINE}{STORY}<pre>setup()</pre>{section}")


@pytest.mark.parametrize("count", [100, 1990, 2300, 6100])
def test_a_page_of_any_length_keeps_its_notes_and_loses_its_boilerplate(count):
    note = '<aside class="footnote"><p>Ledger {}.</p></aside>'
    half = repeated(f"<p>Row {{n}}. {SECOND}</p>", count // 2)
    main = f"{HEADLINE}{half}{note.format(1)}{half}{note.format(2)}"
    markdown = extract(f"<title>{TITLE}</title>" + FRAMES["classes"].format(main)).markdown
    assert markdown.startswith(f"# {TITLE}\n\nRow 1.")
    assert markdown.count(SECOND) == count
    assert "Ledger 1." in markdown
    assert markdown.endswith("Ledger 2.")


def test_what_is_dropped_at_the_start_of_a_long_page_is_dropped_all_through():
    rows = repeated(
        f'<p>{{n}}. {SECOND}</p><div class="advert"><a href=/ad>Unwanted</a></div>', 2000
    )
    markdown = extract(FRAMES["landmarks"].format(HEADLINE + rows)).markdown
    assert markdown.count(SECOND) == 2000
    assert "Unwanted" not in markdown


def test_a_sidebar_of_thousands_of_links_is_dropped_to_its_end():
    index = repeated('<div><a href="/{n}">Unwanted {n}</a></div>', 4000)
    html = f'<main>{HEADLINE}{STORY * 9}</main><div class="sidebar">{index}</div>'
    assert "Unwanted" not in extract(f"<title>{TITLE}</title>{html}").markdown


def test_content_after_thousands_of_links_is_kept():
    index = repeated('<div><a href="/{n}">Tree {n}</a></div>', 3500)
    html = f'<div class="page"><div>{index}</div><div>{HEADLINE}{STORY * 200}</div></div>'
    assert extract(f"<title>{TITLE}</title>{html}").markdown.count(THIRD) == 200


@pytest.mark.parametrize("frame", FRAMES.values(), ids=FRAMES)
def test_definitions_are_kept_whatever_their_layout_classes_are(frame):
    row = (
        '<div class="row nav-gap"><dt><a href="/api/{n}"><code>prune_{n}</code></a></dt>'
        "<dd><p>How many branches of tree {n} are cut.</p></dd></div>"
    )
    html = (
        f'{HEADLINE}<p>Pass these to a picker.</p><dl class="share-width">{repeated(row, 4)}</dl>'
    )
    markdown = extract(f"<title>{TITLE}</title>{frame.format(html)}").markdown
    assert markdown.count("branches of tree") == 4


def test_a_custom_elements_tag_can_say_that_comments_are_a_threads_replies():
    reply = (
        '<x-reply class="comment"><div><a href="/u/{n}">grower{n}</a></div>'
        '<div class="comment-text"><p>Mine came back after {n} years, once I had cut out all of'
        " the dead wood and fed it well.</p></div></x-reply>"
    )
    html = f'<thread-page>{HEADLINE}{STORY}<div id="comments">{repeated(reply, 3)}</div>'
    markdown = extract(f"<title>{TITLE}</title>{FRAMES['roles'].format(html)}").markdown
    assert markdown.count("Mine came back") == 3


def test_an_answer_keeps_its_question(read):
    item = f'<div><span class="btn">Is pear {{n}} sweet?</span><div class="a"><p>{{n}}: {THIRD}'
    markdown = read(
        f"<article>{HEADLINE}{STORY * 4}</article><div>{repeated(item + '</div></div>', 5)}</div>",
        head='<meta property="og:type" content="article"><meta name=description content=x>',
    )
    assert markdown.count("sweet?") == markdown.count(f": {THIRD}") > 0


@needs_shared
def test_no_reply_is_missing_from_amid_others_like_it():
    with lzma.open(SHARED / "data/wcxb-2.jsonl.xz") as lines:
        thread = json.loads(next(line for line in lines if b"5498613-your-favourite" in line))
    markdown = extract(thread["html"], url=thread["url"]).markdown
    for reply in ("chicken thighs", "jacket potatoes", "scallops", "sausage pasta"):
        assert reply in markdown
