"""Which parts of a page `extract` keeps."""

import json

import pytest

from web_tools import extract

FIRST = (
    "The orchard was planted in 1952 on a slope that faces south, and most of its trees still"
    " bear well. The soil is thin, so the roots run wide rather than deep."
)
SECOND = (
    "Pruning starts in January, when the sap is low and the shape of each tree is easy to see."
    " The crew takes out crossing branches first, and then opens the middle to the light."
)
THIRD = (
    "By late September the early varieties are in store, and the press runs on most days."
    " Whatever is too bruised to sell goes for juice, so very little is wasted."
)
MENU = "".join(f'<li><a href="/{name}/">{name}</a></li>' for name in ("Home", "Shop", "Visit"))


def site(main, after=""):
    return f"""<!doctype html><html lang="en"><title>A year in the orchard - Hill Farm</title>
    <header class="masthead"><a href="/">Hill Farm</a><nav><ul>{MENU}</ul></nav></header>
    {main}{after}<footer><p><a href="/terms/">Terms of sale</a>, Hill Farm</p></footer>"""


def article(middle="", end="", after=""):
    body = f"<h1>A year in the orchard</h1><p>{FIRST}</p>{middle}<p>{SECOND}</p><p>{THIRD}</p>{end}"
    return site(f"<main><article>{body}</article>{after}</main>")


def test_an_article_comes_without_its_boilerplate():
    assert (
        extract(article()).markdown == f"# A year in the orchard\n\n{FIRST}\n\n{SECOND}\n\n{THIRD}"
    )


PARTS = [
    "<p>Wanted.</p>",
    "<h2>Wanted</h2>",
    '<aside class="note"><p>Wanted: never prune in frost.</p></aside>',
    "<x-card><template shadowrootmode=open><p>Wanted.</p></template></x-card>",
    "<ol start=3><li>Wanted</li><li>Rake</li></ol>",
    "<ul><li><a href=/a>Wanted</a></li><li><a href=/b>Saws</a></li><li><a href=/c>Ladders</a></ul>",
    '<p>See <a href="/guide">the guide, Wanted</a>.</p>',
    "<dl><dt>Wanted</dt><dd>A graft</dd></dl>",
    "<blockquote><p>Wanted</p></blockquote>",
    '<div class="highlight"><pre>Wanted = 1</pre></div>',
    '<div class="scroll"><table class="t"><tr><th>Row<th>Crop<tr><td>1<td>Wanted</table></div>',
    '<div class="admonition note"><p class="admonition-title">Note</p><p>Wanted early.</p></div>',
    "<figure><img src=/a.jpg><figcaption>Wanted, in bloom.</figcaption></figure>",
    '<div class="math-display"><math display=block alttext="Wanted^2"></math></div>',
    "<details><summary>Can I pick my own?</summary>Wanted, yes.</details>",
    '<div class="tabs"><div role=tabpanel>Pears</div><div role=tabpanel hidden>Wanted</div></div>',
    "<button aria-controls=a aria-expanded=false>Dogs</button><div id=a hidden>Wanted.</div>",
    '<div class="accordion"><h3>Parking</h3><div style="display:none"><p>Wanted.</p></div></div>',
    '<p class="hidden md:block">Wanted on wide screens.</p>',
    '<section class="footnotes"><ol><li id=fn1>Wanted. <a href="#r1">↩</a></li></ol></section>',
]


@pytest.mark.parametrize("place", ["middle", "end"])
@pytest.mark.parametrize("part", PARTS)
def test_short_parts_of_an_article_are_kept(part, place):
    assert "Wanted" in extract(article(**{place: part})).markdown


@pytest.mark.parametrize(
    "part",
    [
        "<p hidden>Unwanted</p>",
        '<p style="DISPLAY : none !important">Unwanted</p>',
        '<p style="position:absolute;left:-9999px">Unwanted</p>',
        '<p>Apples<span style="font-size:0">Unwanted</span></p>',
        '<p style="opacity: 0">Unwanted</p>',
        '<p class="sr-only">Unwanted</p>',
        "<style>.draft, #old { color: red; display: none }</style><p class=draft>Unwanted</p>",
        "<template><p>Unwanted</p></template>",
        "<dialog><p>Unwanted</p></dialog>",
        "<noscript>Unwanted</noscript>",
        "<select><option>Unwanted</select>",
        "<svg><title>Unwanted</title></svg>",
    ],
)
@pytest.mark.parametrize("extractor", ["auto", "readability", "full"])
def test_what_readers_cannot_see_is_dropped(part, extractor):
    markdown = extract(article(part), extractor=extractor).markdown
    assert SECOND in markdown
    assert "Unwanted" not in markdown


REMARK = (
    "Unwanted, but I visited last autumn with my family and we all thought the juice was superb."
)
COMMENT = (
    f'<li class="comment"><b class="author">Ann</b><div class="text"><p>{REMARK}</p></div></li>'
)


@pytest.mark.parametrize("place", ["end", "after"])
@pytest.mark.parametrize(
    "part",
    [
        f'<section id="comments"><h2>3 comments</h2><ol>{COMMENT * 3}</ol></section>',
        f'<div class="comments"><h3>Comments</h3><div class="comment"><p>{REMARK}</p></div></div>',
        '<div class="newsletter-signup"><p>Unwanted news in your inbox each week.</p></div>',
        '<div class="share-buttons"><a href="https://a.example/">Unwanted</a></div>',
        '<aside class="related"><h2>Related</h2><a href="/pears">Unwanted pears</a></aside>',
        '<div class="cookie-banner"><p>Unwanted cookies help us to improve this site.</p></div>',
        '<div class="advert">Unwanted ladders, half price this week only.</div>',
    ],
)
def test_what_surrounds_an_article_is_dropped(part, place):
    markdown = extract(article(**{place: part})).markdown
    assert THIRD in markdown
    assert "Unwanted" not in markdown


def test_a_navigation_bar_that_repeats_the_headline_is_dropped():
    title = "4.2. Pruning old apple trees in winter"
    links = '<td><a href="/4.1">Prev</a><th>Chapter 4<td><a href="/4.3">Next</a>'
    bar = f'<div class="navheader"><table><tr><th colspan=3>{title}<tr>{links}</table></div>'
    text = f'<div class="sect1"><h2>{title}</h2><p>{FIRST}</p><p>{SECOND}</p></div>'
    markdown = extract(f"<title>{title}</title>{bar}{text}").markdown
    assert markdown == f"# {title}\n\n{FIRST}\n\n{SECOND}"


@pytest.mark.parametrize(("kind", "remarks"), [("website", 20), ("article", 0)])
def test_comments_that_dwarf_a_text_are_kept_unless_it_is_declared_an_article(kind, remarks):
    comments = "".join(COMMENT.replace(REMARK, f"Remark {n}. {REMARK * 8}") for n in range(20))
    page = article(after=f'<aside id="comments"><h2>Comments</h2><ol>{comments}</ol></aside>')
    head = f'<meta name=description content="{FIRST}"><meta property=og:type content={kind}><title>'
    markdown = extract(page.replace("<title>", head)).markdown
    assert FIRST in markdown
    assert markdown.count("Remark") == remarks


@pytest.mark.parametrize(
    "post",
    [
        '<div class="comment"><a href="/u/1">Ann</a><div class="comment-text">{}</div></div>',
        '<article class="message"><h4><a href="/u/1">Ann</a></h4><div>{}</div></article>',
        '<table class="post"><tr><td class=user><a href="/u/1">Ann</a><td class=text>{}</table>',
    ],
)
def test_every_reply_in_a_thread_is_content(post):
    replies = [f"{FIRST} Why do they drop?", "Which variety?", "Russets.", SECOND, "Thanks!"]
    posts = "".join(post.format(f"<p>{reply}</p>") for reply in replies)
    markdown = extract(site(f'<div id="topic"><h1>Fruit drop</h1>{posts}</div>')).markdown
    assert [reply for reply in replies if reply not in markdown] == []
    assert "Terms of sale" not in markdown


def test_short_answers_to_a_question_are_content():
    answers = ["Use a pole saw.", "Wait for January.", THIRD]
    main = (
        f'<main><h1>How to prune?</h1><div class="question"><p>{FIRST}</p></div><div id="answers">'
    )
    main += "".join(f'<div class="answer"><p>{answer}</p></div>' for answer in answers)
    markdown = extract(site(main + "</div></main>")).markdown
    assert [answer for answer in answers if answer not in markdown] == []


def test_a_section_about_comments_keeps_its_heading():
    section = '<h2 id="comments">Comments</h2><p>They start with a hash sign.</p>'
    assert "## Comments\n\nThey start" in extract(article(section)).markdown


def test_an_index_of_links_is_content():
    links = "".join(f'<li><a href="/trees/{n}">Tree {n}</a></li>' for n in range(30))
    markdown = extract(site(f"<main><h1>All trees</h1><ul>{links}</ul></main>")).markdown
    assert markdown.count("[Tree ") == 30
    assert "Terms of sale" not in markdown


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ("<h1>Open</h1><p>Until six.</p>", "# Open\n\nUntil six."),
        ("<nav><a href=/>Home</a></nav>", "[Home](/)"),
        ("<frameset><noframes><p>Closed</p></noframes></frameset>", "Closed"),
        ("<footer>Closed</footer>", "Closed"),
        ('<body style="display:none"><div hidden><h1>Open</h1></div>', "# Open"),
        ("<html><title>Nothing</title><body></body></html>", ""),
    ],
)
def test_a_page_with_text_never_comes_back_empty(html, markdown):
    assert extract(html, content_type="text/html").markdown == markdown


def test_images_follow_the_text_around_them():
    html = article("<p><img src=/tree.jpg alt=Tree></p>").replace(
        "Hill Farm</a>", "<img src=/logo>"
    )
    assert "tree.jpg" not in extract(html).markdown
    markdown = extract(html, images=True).markdown
    assert f"{FIRST}\n\n![Tree](/tree.jpg)\n\n{SECOND}" in markdown
    assert "logo" not in markdown


def test_full_keeps_the_boilerplate():
    markdown = extract(article(), extractor="full", links=False).markdown
    assert markdown.startswith("Hill Farm\n\n- Home\n- Shop\n- Visit\n\n# A year")
    assert markdown.endswith("Terms of sale, Hill Farm")


@pytest.mark.parametrize("panel", ["<footer>{}</footer>", '<div class="sidebar">{}</div>'])
def test_a_panel_of_links_is_dropped_and_is_still_there_to_be_asked_for(panel):
    column = f"<h3>More</h3><ul>{MENU}</ul>"
    html = article().replace(
        "</main>", "</main>" + panel.format(f"<div id=more>{column * 3}</div>")
    )
    assert "More" not in extract(html).markdown
    written = "\n\n".join(["### More\n\n- Home\n- Shop\n- Visit"] * 3)
    assert written in extract(html, extractor="full", links=False).markdown
    assert extract(html, select="#more", links=False).markdown == written


def test_a_page_of_bare_text_is_kept_whole():
    lines = [FIRST, "Ann", "3 May 2026", SECOND, "Share and enjoy"]
    html = "<h1>Notes</h1>" + "".join(f"<p>{line}</p>" for line in lines)
    assert extract(html).markdown == "\n\n".join(["# Notes", *lines])


def test_readability_finds_an_article():
    markdown = extract(article(), extractor="readability").markdown
    assert f"{FIRST}\n\n{SECOND}\n\n{THIRD}" in markdown
    assert "Terms of sale" not in markdown


def test_readability_gives_way_where_it_finds_next_to_nothing():
    html = site(f'<p>Open daily, from nine until six.</p><div class="sidebar">{FIRST}</div>')
    assert extract(html, extractor="readability") == extract(html, extractor="full")


def test_a_large_menu_in_the_header_does_not_pass_for_the_text_of_a_stub():
    data = json.dumps({"@type": "Article", "articleBody": f"{FIRST} {SECOND} {THIRD}"})
    html = (
        f'<title>A year</title><script type="application/ld+json">{data}</script>'
        f"<header><nav><ul>{MENU * 100}</ul></nav></header><h1>A year</h1><script></script>"
    )
    assert SECOND in extract(html).markdown
