"""A page says when it is not whole, and what is not the page is no success."""

import json

import pytest

from tests.extraction.test_html_page import PROSE, json_ld, read
from web_tools.errors import BlockedError, NeedsJavaScriptError

MENU = "".join(f"<li><a href=/section{n}>Section {n}</a>" for n in range(200))
SCRIPT = "<script src=/app.js></script>"
STORY = "".join(
    f"<p>On day {day} the crew lifted one more of the old stones from the bed of the {place}.</p>"
    for day, place in enumerate("river creek canal ford weir pool lock basin".split())  # noqa: SIM905
)
COOKIES = (
    "<p>We and our 94 partners use cookies to store information on your device, and to measure"
    " how the site is used.</p><button>Accept all</button><button>Manage</button>"
)


def site(main, head=""):
    return (
        f"<title>Bridge | Echo</title>{head}<nav><ul>{MENU}</ul></nav><main>{main}</main>"
        f"<footer>Printed by the Echo.</footer>{SCRIPT}"
    )


def data(**post):
    return (
        f"<script type=application/json>{json.dumps({'post': {'title': 'Bridge'} | post})}</script>"
    )


@pytest.mark.parametrize(
    "html",
    [
        site(f"<h1>One moment</h1>{COOKIES}"),
        site("") + f"<div role=dialog><h2>Your choices</h2>{COOKIES}<p>It is up to you.</div>",
        f"<title>Echo</title><div><h1>Read with adverts</h1>{COOKIES}<p>It is all up to you.</div>",
        f"<title>Echo</title><form action=/consent>{COOKIES}</form>",
        f"<title>Your privacy choices</title><h1>Welcome</h1>{COOKIES}<p>You can change your mind.",
        "<title>Echo</title><h1>Bevor Sie fortfahren</h1><p>Wir verwenden Cookies und Daten, um"
        " Dienste anzubieten und um die Nutzung unserer Seiten zu messen.</p>"
        "<input type=submit value='Alle akzeptieren'>",
        "<title>Echo</title><h1>Before you continue</h1><p>We and our partners use cookies to"
        " measure how this site is used, and to show you adverts that suit you on this device.</p>"
        "<button name=choice value=1>Accept all</button>",
        f"<title>Echo</title><div id=root></div><div id=onetrust-banner>{COOKIES}</div>{SCRIPT}",
    ],
)
def test_a_consent_wall_is_an_error(html):
    with pytest.raises(BlockedError, match="consent"):
        read(html)


@pytest.mark.parametrize(
    "html",
    [
        site(""),
        "<title>Bridge</title><section id=splash><div class=preloader-image></div></section>",
        site("<h1>Bridge</h1><div id=results></div>"),
        site("<h1>Bridge</h1><p>Loading…</p>"),
        site("<h1>Bridge</h1><p>Wird geladen…</p>"),
        site("<h1>Bridge</h1><div class=ring><div></div><div></div></div>"),
        site("<h1>Bridge</h1><p>All the tolls, in one place.</p><div data-endpoint=/a></div>"),
        site("<h1>Bridge</h1><p>The works.<p>By Ann<p>Five minutes")
        + data(parts=[{"copy": line} for line in STORY.split("</p>")]),
        site("<h1>Bridge</h1><toll-list></toll-list>"),
        site("<h1>Bridge</h1>" + "<h2>Tolls</h2><div class=list></div>" * 3),
        site(
            "<h1>Bridge</h1><p>The tolls for each kind of car, as they are today.</p>"
            "<div id=app></div><noscript>Please enable JavaScript.</noscript>"
        ),
        site("<h1>Bridge</h1><p>The works.</p><div id=body></div>")
        + "".join(f"<script>self.__next_f.push('{p}')</script>" for p in STORY.split("</p>")),
        site("<h1>Bridge</h1><form><label>Sort by</label></form><toll-list src=/a></toll-list>"),
        site("<h1>Bridge</h1><table><thead><tr><th>Car<th>Toll<tbody id=rows></table>"),
        site("<h1>Bridge</h1><ul><li>{{ toll.name }} {{ toll.price }}</ul>"),
        site("<h1>Bridge</h1>") + f"<script>show('Bridge', '{STORY}')</script>",
        site("<h1>Bridge</h1><p>All about the works.</p><div class=Skeleton_line></div>"),
        site("<h1>Bridge</h1><img src=/spinner.gif><section data-widget=list></section>"),
        f"<div class=top><ul>{MENU}</ul></div><div id=app></div>{SCRIPT}",
        site("<h1>Bridge</h1>") + data(body=[{"text": line} for line in STORY.split("</p>")]),
    ],
)
def test_a_space_for_scripts_to_fill_is_an_error(html):
    with pytest.raises(NeedsJavaScriptError):
        read(html)


@pytest.mark.parametrize(
    ("html", "text"),
    [
        (site("<h1>Bridge</h1><p>Closed today.</p><div id=ad></div>"), "Closed today."),
        (site("<h1>Bridge</h1><img src=/bridge.jpg><div id=ad></div>"), "Bridge"),
        (site("<h1>Plans</h1><p><a href=/a.zip>a.zip</a></p><div id=more></div>"), "a.zip"),
        (site("<h1>Sign in</h1><form><input type=password></form><div id=error></div>"), "Sign in"),
        (
            site(f"<h1>Oat cookies</h1>{'<p>Bake the cookies until brown.' * 4}<button>Allow"),
            "Bake",
        ),
        (site("<h1>Bridge</h1><pre>toll = 3</pre><div class=spinner></div>"), "toll = 3"),
        (site(f"<h1>Contents</h1><ul>{MENU}</ul><div id=ad></div>"), "Contents"),
        (site(f"<h1>Bridge</h1>{PROSE * 3}<div class=spinner></div>"), "buses"),
        (site(f"<h1>Bridge</h1>{PROSE}") + f"<div class=cookie-bar>{COOKIES}</div>", "buses"),
        (f"<title>Cookie policy</title><h1>Cookie policy</h1>{COOKIES}", "94 partners"),
        (site(f"<h1>Bridge</h1>{PROSE}") + data(title="Ferry", body=STORY), "buses"),
    ],
)
def test_a_page_that_is_really_short_comes_back(html, text):
    page = read(html)
    assert text in page.markdown
    assert page.notes == {}


@pytest.mark.parametrize(
    "script",
    [
        data(content=STORY),
        data(title=None, articleBody=STORY),
        f"<script>{json.dumps([{'title': 1, 'body': 2, 'tags': -1}, 'Bridge', STORY])}</script>",
        data(paragraphs=STORY.replace("<p>", "").split("</p>")),
        data(title={"rendered": "Bridge"}, content={"rendered": STORY}),
        f"<script>__STATE__ = {json.dumps({'headline': 'Bridge', 'bodyHtml': STORY})};</script>",
    ],
)
def test_a_stubs_text_is_read_from_its_data(script):
    page = read(site("<h1>Bridge</h1><p>The works.</p>") + script)
    assert page.markdown.startswith("# Bridge\n\nOn day 0")
    assert list(page.notes) == ["embedded"]


@pytest.mark.parametrize(
    "rest",
    [
        data(content=STORY, isPremium=True),
        data(content=STORY, visibility="paid"),
        f'<script>[{{"title": 1, "body": 2, "paid": 3}}, "Bridge", "{STORY}", true]</script>',
        data(content=STORY) + json_ld({"isAccessibleForFree": "False"}),
        json_ld({"articleBody": STORY, "isAccessibleForFree": False}),
        data(content=STORY) + "<p>Subscribe to read the full story.</p>",
    ],
)
def test_data_is_no_way_round_a_paywall(rest):
    page = read(site(f"<h1>Bridge</h1><p>The works.</p>{rest}"))
    assert "stones" not in page.markdown
    assert "subscri" in page.markdown.lower()
    assert list(page.notes) == ["paywalled"]


@pytest.mark.parametrize(
    "notice",
    [
        "This post is for paid subscribers",
        "Create a free account to continue reading.",
        "You have reached your monthly limit.",
        "La suite est réservée aux abonnés.",
    ],
)
def test_a_paywalls_notice_stays(notice):
    page = read(site(f"<h1>Bridge</h1>{STORY}<aside class=promo><p>{notice}</p></aside>"))
    assert page.markdown.endswith(notice)
    assert notice in page.notes["paywalled"]


@pytest.mark.parametrize(
    ("before", "line", "after"),
    [
        (
            "",
            "3rd May 2026",
            "<div><a href=/f>Ferry</a> <time datetime=2025-01-02>2 Jan</time></div>",
        ),
        (
            "<header><time datetime=2027-01-02>Today</time></header>",
            "<time datetime=2026-05-03>3 May</time>",
            "",
        ),
        ("", "Updated <time>1 August 2026</time>, published <time>3 May 2026</time>", ""),
    ],
)
def test_the_date_is_the_one_by_the_headline(before, line, after):
    page = read(before + site(f"<article><h1>Bridge</h1><p>{line}</p>{STORY}</article>{after}"))
    assert str(page.published.date()) == "2026-05-03"


@pytest.mark.parametrize(
    "words",
    ["Already a subscriber?", "Sign in or subscribe to continue.", "3 of 3 free articles read"],
)
def test_an_offer_marks_a_paywall_only_under_a_short_text(words):
    offer = f"<aside><p>{words}</aside>"
    assert "paywalled" in read(site(f"<h1>Bridge</h1>{STORY}{offer}")).notes
    assert read(site(f"<h1>Bridge</h1>{STORY * 4}{offer}")).notes == {}


def test_a_newsletter_box_is_no_paywall():
    assert read(site(f"<h1>Bridge</h1>{STORY}<p>Subscribe to read our weekly letter.")).notes == {}


@pytest.mark.parametrize(
    ("markup", "path"),
    [
        ("<link rel=next href=?page=2>", "story?page=2"),
        ("<a rel='nofollow next' href=story-part-two>Next</a>", "story-part-two"),
        (
            "<div class=pagination><b class=current>2</b><a href=s1>1</a><a href=s3>3</a></div>",
            "s3",
        ),
        ("<ul class=pager><li><a href=page/2/>Older posts</a></ul>", "page/2/"),
        ("<p><a href=part-2>Continue reading: part 2</a>", "part-2"),
        ("<div class=x7><a href=?seite=2>Weiter »</a></div>", "story?seite=2"),
        ("<a rel=next href=newest?after=a7>More</a>", "newest?after=a7"),
        ("<p><a href=?start=20>Next</a>", "story?start=20"),
        ("<p><b>1</b> <a href=story/2/>2</a>", "story/2/"),
        ("<p><a href=story-2.html>Next »</a>", "story-2.html"),
        ("<p><a href=ferry/2>2</a> <a href=story2>2</a>", None),
        ("<a href=/stories/12>Next</a> <a href=comment-page-2>Next</a>", None),
        ("<a rel=next href=ferry>The ferry is sold</a>", None),
        ("<link rel=next title=Ferries href=ch2.html>", None),
        ("<a rel=next href=javascript:go(2)>Next</a>", None),
    ],
)
def test_the_next_page(markup, path):
    html = site(f"<h1>Bridge</h1>{STORY}{markup}")
    page, url = read(html), path and f"https://a.example/news/{path}"
    assert page.next_url == read(html, links=False).next_url == url
    assert (
        page.markdown.endswith(f"[Next page]({url})") == ("continues" in page.notes) == bool(path)
    )
    assert "https:" not in read(html, links=False).markdown


@pytest.mark.parametrize(
    ("markup", "is_content"),
    [
        ("<iframe src=/table title='Tolls [2027]'></iframe>", True),
        (f"{STORY * 3}<iframe data-src=/table style=height:80vh></iframe>", True),
        ("<embed src=/table height=800>", True),
        ("<object data=/table type=application/pdf></object>", True),
        (f"{STORY}<iframe src=/table width=1 height=1></iframe>", False),
        (f"{STORY}<div hidden><iframe src=/table></iframe></div>", False),
        (f"{STORY}<iframe src=/ads/table></iframe>", False),
    ],
)
def test_a_frames_address(markup, is_content):
    page = read(site(f"<h1>Bridge</h1>{markup}"))
    assert ("/table)" in page.markdown) == ("/table" in page.notes.get("framed", "")) == is_content


def product(offers, name="Copper float"):
    return json_ld({"@type": "Product", "name": name, "offers": offers})


def offer(price, currency="GBP", **more):
    return {"price": price, "priceCurrency": currency, **more}


JOB = {
    "@type": "JobPosting",
    "title": "Copper float",
    "jobLocation": {"address": {"addressLocality": "Cold Quay"}},
    "baseSalary": {"currency": "GBP", "value": {"minValue": 14, "unitText": "HOUR"}},
}
EVENT = {"@type": "MusicEvent", "name": "Copper float", "startDate": "2027-06-18T19:30:00+01:00"}


@pytest.mark.parametrize(
    ("markup", "facts"),
    [
        (
            product(offer("24.50", availability="https://schema.org/InStock")),
            "Price: 24.50 GBP  \nAvailability: in stock",
        ),
        (product([offer(24), offer(31)]), "Price: 24 to 31 GBP"),
        (product({"lowPrice": 5, "highPrice": 9, "priceCurrency": "EUR"}), "Price: 5 to 9 EUR"),
        (
            "<div itemscope itemtype=https://schema.org/Product><meta itemprop=name content=Float>"
            "<div itemprop=offers itemscope><meta itemprop=price content=24></div></div>",
            "Price: 24",
        ),
        (
            json_ld({"@graph": [{"@id": "#o"} | offer(24)]}) + product({"@id": "#o"}),
            "Price: 24 GBP",
        ),
        (
            "<meta property=og:type content=product><meta property=og:title content='Copper float'>"
            "<meta property=product:price:amount content=24>",
            "Price: 24",
        ),
        (json_ld(JOB), "Place: Cold Quay  \nPay: from 14 GBP per hour"),
        (json_ld(EVENT), "Starts: 2027-06-18 19:30 +01:00"),
        (product(offer(24), name="Modem aerial"), ""),
        (product(offer(0)), ""),
        (product(offer(20)) + "<footer>£24 with tax</footer>", ""),
        (product(offer("1.299")), ""),
        (product([offer(24), offer(31, "USD")]), ""),
        (product(offer(24)) + "<aside><s>£24</s></aside>", ""),
    ],
)
def test_facts_that_only_the_data_holds(markup, facts):
    markdown = read(site(f"<h1>Copper float</h1>{STORY}") + markup).markdown
    assert markdown.partition("On day 0")[0].strip() == f"# Copper float\n\n{facts}".strip()


@pytest.mark.parametrize("shown", ["£24.00", "24,00 €", "£19.00"])
def test_a_price_on_show_is_neither_repeated_nor_contradicted(shown):
    html = f"<h1>Copper float</h1><p>It costs {shown}.</p>{STORY}{product(offer(24))}"
    assert "Price:" not in read(html).markdown


@pytest.mark.parametrize(
    "html",
    [
        "<title>Wells — Tide Book 3.2</title><h1><a href=../>Tide Book 3.2</a></h1><h1>Wells</h1>",
        "<title>Tide Book | Wells</title><header><h1>Tide Book</h1></header><main><h1>Wells</h1>",
        "<title>Wells - The Tide Book</title><h1>The Tide Book</h1><h1>Wells</h1>",
        "<title>Wells - The Tide Book</title><h1 class=site-title>The Tide Book</h1><h2>Wells</h2>",
        "<title>The Tide Book</title><h1 id=logo>The Tide Book</h1><article><h1>Wells</h1>",
        "<title>Wells - The Tide Book</title><h1>The Tide Book</h1><h2>Wells</h2>",
        "<title>The Tide Book - Wells</title><h2>Wells</h2>",
        "<title>The Tide Book</title><h1>The Tide Book</h1><main><h1>Wells</h1>",
        "<title>Tide Book</title><div class=sidebar><h1>Tide Book</h1></div><div><h1>Wells</h1>",
        "<title>Tide Book: Wells</title><h1 class=masthead>Tide Book</h1><h2>Wells</h2>",
        "<title>Wells</title><div class=big>Wells</div>",
        f"<title>Wells</title><div>Wells</div><h1>1. Digging</h1>{STORY}<h1>2. Lining</h1>",
        "<title>Wells</title><p>Filed on a Monday by the keeper.</p><h1><a href=/w>Wells</a></h1>",
    ],
)
def test_the_title_and_the_first_line_are_the_pages_own(html):
    page = read(html + STORY)
    assert (page.title, page.markdown.partition("\n")[0]) == ("Wells", "# Wells")
    assert page.markdown.count("Wells") == 1


@pytest.mark.parametrize(
    ("post", "accepted"),
    [
        (
            "<div class='answer {2}'>{1}<div class=user><a href=/users/7>{0}</a></div></div>",
            "accepted",
        ),
        ("<article data-author={0} {2}><h4>{0}</h4>{1}</article>", "data-accepted=true"),
        (
            "<article><p><a href=/people/7>{0}</a></p><time></time>{2}{1}</article>",
            "<b>✓ Accepted answer</b>",
        ),
        ("<qa-reply {2}><a href=/user/7>{0}</a>{1}</qa-reply>", "accepted"),
        ("<li class=comment><b class=author>{0}</b>{2}{1}</li>", "<div>✓ Best answer</div>"),
        (
            "<div itemprop='{2}' itemtype=schema.org/Answer><p itemprop=author>{0}</p>{1}</div>",
            "acceptedAnswer",
        ),
    ],
)
def test_each_post_has_its_author_and_the_answer_is_marked(post, accepted):
    html = post.format("ann", PROSE, "") + post.format("bo", "<p>Take the ferry.</p>", accepted)
    markdown = read(f"<h1>Bridge</h1>{html}", extractor="full").markdown
    first, second = markdown.split("## @bo (accepted answer)\n")
    assert first.startswith("# Bridge\n\n## @ann\n\nThe bridge")
    assert second.endswith("Take the ferry.")
    assert markdown.count("ann") == 1


def test_every_post_of_a_long_thread_has_its_author():
    post = "<div class=post><b class=author>ann{0}</b>" + "<p>It fell on day {0}, in a storm." * 9
    html = "</div>".join(map(post.format, range(300)))
    markdown = read(f"<h1>Bridge</h1>{html}", extractor="full").markdown
    assert all(f"## @ann{n}\n\nIt fell on day {n}," in markdown for n in range(300))


def test_a_shell_is_read_from_the_data_of_any_kind_of_event():
    page = read(f"<div id=root></div>{json_ld(EVENT | {'description': STORY})}{SCRIPT}")
    assert page.markdown.startswith("# Copper float\n\nStarts: 2027-06-18 19:30 +01:00\n\nOn day 0")


def test_a_next_page_does_not_make_a_blank_page_look_read():
    page = read('<link rel="next" href="https://example.org/2"><p></p>')
    assert (page.markdown, page.next_url) == ("", "https://example.org/2")


def test_a_note_that_the_text_cites_is_kept_wherever_it_stands():
    notes = "<footer><ol><li id=a>In August.<li id=b>Nothing cites this.</ol></footer>"
    markdown = read(site(f"<h1>Bridge</h1>{STORY}<p>It fell.<a href=#a>1</a></p>{notes}")).markdown
    assert markdown.endswith("It fell.[1]\n\n1. In August.")


def test_a_cookie_notice_with_no_name_is_left_out():
    purpose = "<p>These cookies let us count visits, and learn which of our pages are most read."
    notice = f"<div class=x7><h2>Your choices</h2>{purpose * 4}{COOKIES}</div>"
    page = read(f"<title>Bridge</title><div><h1>Bridge</h1>{PROSE}</div>{notice}")
    assert "buses" in page.markdown
    assert "cookies" not in page.markdown
