import pickle
import random

import pytest

from web_tools import extract
from web_tools.reading import Document

URL = "https://docs.example/guide.html"
TEXT = "The harbour office keeps the records of every boat that comes in, and posts them daily. "


def page_of(body, head="", **options):
    html = f"<head><title>Guide</title>{head}</head><main><h1 id=guide>Guide</h1>{body}</main>"
    return extract(html, url=URL, **options)


def line_at(page, fragment):
    return page.markdown[page.document.offset_of(fragment) :].partition("\n")[0]


@pytest.mark.parametrize(
    "markup",
    [
        "<h2 id=tides>Tides</h2>",
        "<section id=tides><span id=index-3></span><h2>Tides</h2></section>",
        "<a name=tides></a><h2>Tides</h2>",
        "<h2><a name=tides></a>Tides</h2>",
        "<h2>Tides<span id=tides></span></h2>",
        "<div id=tides></div><h2>Tides</h2>",
        "<div id=tides><nav><a href=a>Next</a> <a href=b>Up</a></nav><h2>Tides</h2></div>",
    ],
)
def test_a_sections_id_is_found_wherever_the_page_puts_it(markup):
    page = page_of(f"<p>{TEXT * 5}</p>{markup}<p>{TEXT * 5}</p>")
    assert line_at(page, "tides") == "## Tides"
    assert page.link_to(page.chunks(600)[-1].anchor) == f"{URL}#tides"


def test_a_section_without_an_id_is_cited_by_its_parent_and_not_its_neighbour():
    page = page_of(f"<h2 id=a>A</h2><p>{TEXT * 5}</p><h2>B</h2><p>{TEXT * 5}</p>")
    assert page.chunks(600)[-1].anchor == "guide"


def test_a_definition_that_is_only_a_paragraph_is_cited_and_ends_at_the_next():
    entries = (
        f"<a name=set_{name}></a><p>SET {name} = 1;</p><p id=index-{n}>{TEXT * 4}</p><p>{TEXT * 4}"
        for n, name in enumerate(["depth", "draught", "width"])
    )
    document = page_of("<h2 id=all>Settings</h2>" + "".join(entries)).document
    start, end = (document.offset_of(name) for name in ("set_draught", "set_width"))
    assert (document.section_end(start), document.anchor_at(end - 5)) == (end, "set_draught")
    assert document.section_end(document.offset_of("all")) == len(document.markdown)


@pytest.mark.parametrize(
    "widget",
    [
        "<div id=search><form><input name=q></form></div>",
        "<h2>Tides<button id=copy><img src=copy.svg></button></h2>",
        "<div id=advert><div class=slot></div></div>",
        "<ul id=themes><li><button>Light</button></ul>",
    ],
)
def test_a_widget_is_never_cited(widget):
    page = page_of(f"<p>{TEXT * 5}</p>{widget}<p>{TEXT * 5}</p>")
    assert page.anchors == {"guide": 0}


def test_a_picture_keeps_its_id():
    page = page_of(f"<p>{TEXT * 5}</p><div id=fig><img src=a.png></div><p>Figure 1. {TEXT}</p>")
    assert line_at(page, "fig").startswith("Figure 1.")


def test_what_was_dropped_lends_no_id_to_what_follows():
    links = "".join(f"<li><a href=/{n}>Menu {n}</a>" for n in range(9))
    html = f"<div id=app></div><nav id=menu><ul>{links}</ul></nav><p>{TEXT * 9}</p>"
    page = extract(html, url=URL)
    assert page.anchors == {}
    assert page.link_to(page.chunks()[0].anchor) == URL


def test_a_row_of_a_table_opens_at_that_row():
    rows = "".join(f"<tr id=opt{n}><td>option{n}<td>{n} m" for n in range(30))
    page = page_of(f"<p>{TEXT * 3}</p><table><tr><th>Name<th>Depth{rows}</table>")
    assert line_at(page, "opt17") == "| option17 | 17 m |"


@pytest.mark.parametrize(
    "fragment", ["%C3%BCber-uns", "über-uns", "Über_Uns", "über-uns:~:text=harbour", "notes"]
)
def test_a_fragment_is_read_as_browsers_and_markdown_hosts_read_it(fragment):
    page = page_of(f"<p>{TEXT}</p><h2 id=über-uns><a id=user-content-notes></a>Über uns</h2>{TEXT}")
    assert line_at(page, fragment) == "## Über uns"


@pytest.mark.parametrize("fragment", ["", "nowhere", "page=2", "%", "-"])
def test_a_fragment_that_names_no_place_is_none(fragment):
    assert page_of(f"<p>{TEXT}</p>").document.offset_of(fragment) is None


def test_an_id_cannot_break_out_of_its_link():
    page = page_of(f'<h2 id="a b)<c>#%">Odd</h2><p>{TEXT * 5}</p>')
    link = page.link_to("a b)<c>#%")
    assert link == f"{URL}#a%20b%29%3Cc%3E%23%25"
    assert line_at(page, link.partition("#")[2]) == "## Odd"


def test_page_markers_are_anchors():
    text = f"<!-- page 1 -->\n\n# Report\n\n{TEXT * 3}\n\n<!-- page 3 -->\n\n{TEXT * 3}"
    document = Document(text)
    assert [chunk.anchor for chunk in document.chunks()] == ["page=1", "page=3"]
    assert document.offset_of("page=2&zoom=50") == text.index("<!-- page 3")
    assert document.offset_of("page=4") is None


def test_anchors_outlast_a_pickle_and_a_cut():
    page = page_of(f"<p>{TEXT * 5}</p><h2 id=x1>Tides</h2><p>{TEXT * 5}</p>")
    assert pickle.loads(pickle.dumps(page.document)).offset_of("x1") == page.anchors["x1"]
    assert page.cut(100).anchors == {"guide": 0}


@pytest.mark.parametrize("seed", range(15))
def test_every_id_leads_to_its_own_line(seed):
    shapes = [
        "<h2 id={0}>{0} heading</h2>",
        "<p id={0}>{0} {1}</p>",
        "<ul><li>{1}<li id={0}>{0} {1}</ul>",
        "<blockquote><p>{1}<p id={0}>{0} {1}</blockquote>",
        "<dl><dt id={0}>{0}<dd>{1}</dl>",
        "<pre>first\n<span id={0}>{0}</span> = 2\n</pre>",
    ]
    picks = random.Random(seed).choices(shapes, k=12)
    offer = '{"@type": "Product", "name": "Guide", "offers": {"price": 9, "priceCurrency": "EUR"}}'
    page = page_of(
        "".join(shape.format(f"w{n}x", TEXT) for n, shape in enumerate(picks)),
        head=f'<script type="application/ld+json">{offer}</script>' * (seed % 2),
    )
    for n in range(12):
        assert f"w{n}x" in line_at(page, f"w{n}x")
