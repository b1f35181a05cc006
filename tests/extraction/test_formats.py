import gzip
import pickle
import random
import subprocess
import sys
from datetime import UTC, datetime

import pytest

from tests.extraction.pdfs import pdf_of
from web_tools.errors import TooLargeError, UnsupportedTypeError, WebError
from web_tools.extraction import MAX_BYTES, ExtractOptions, extract, is_document, read_body

URL = "https://harbour.example/news/index"
HTML = "<!DOCTYPE html><title>Tides</title><p>High water is at six."
RSS = """<?xml version="1.0"?><rss version="2.0"><channel><title>Harbour news</title>
<item><title>Dredging &amp; piling [1]</title><link>/a</link>
<pubDate>Tue, 03 Mar 2026 10:00:00 GMT</pubDate>
<description><![CDATA[<h1>Plan</h1><p>See <a href="b">the map</a>.</p>]]></description></item>
<item><title>Fares</title><description>Under 5 &lt;free&gt;</description></item></channel></rss>"""
ATOM = """<feed xmlns="http://www.w3.org/2005/Atom"><title>Log</title><entry><title>One</title>
<link href="https://harbour.example/1"/><author><name>Port office</name></author>
<content type="xhtml"><div xmlns="http://www.w3.org/1999/xhtml"><p>A</p><p>B</p></div></content>
</entry></feed>"""
XML = '<?xml version="1.0"?><log site="a">'
XML += '<level cm="4">low &amp; calm</level><note>An <q>eb</q>b</note></log>'
JSON = '{"name": "Süd <b>", "max_level": [1, 2]}'
CSV = 'station,level,note\nSüd,4,calm\nNord,7,"a|b, ""c""\nd"\n'
TABLE = "| station | level | note |\n| --- | --- | --- |\n"
TABLE += '| Süd | 4 | calm |\n| Nord | 7 | a\\|b, "c" d |'
MARKDOWN = "# Guide\n\nRead [this](../a#top). ![Map](m.png)\n\n```\n[x](y)\n```\n"


@pytest.mark.parametrize(
    "header", [None, "text/plain", "text/html", "application/octet-stream", "image/png"]
)
@pytest.mark.parametrize(
    ("body", "read_as"),
    [
        (HTML.encode(), "text/html"),
        (RSS.encode(), "application/rss+xml"),
        (ATOM.encode("utf-16"), "application/atom+xml"),
        (XML.encode(), "application/xml"),
        (JSON.encode(), "application/json"),
        (pdf_of(["Text."]), "application/pdf"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_content_outranks_a_wrong_header(body, read_as, header):
    assert extract(body, content_type=header).content_type == read_as


@pytest.mark.parametrize(
    ("body", "header", "url", "read_as"),
    [
        ("<p>Hello", None, "", "text/html"),
        ("Hello <b>you</b>", "application/pdf", "", "text/html"),
        ("Use <b> for bold", "text/plain", "", "text/plain"),
        ("Files start with %PDF-1.7", None, "", "text/plain"),
        ("Hi, you\nWell, no\nYes, so\n", "text/plain", "", "text/plain"),
        ("[1, 2] are cited below.", "text/plain", "", "text/plain"),
        ("[1, 2]", None, "", "application/json"),
        (CSV, "text/plain", "", "text/csv"),
        (CSV, "text/html", "", "text/csv"),
        ("a,b", "application/octet-stream", "https://a.example/x.CSV?v=1", "text/csv"),
        ("Text", "text/plain", "https://a.example/README.md", "text/markdown"),
        ("Text", "text/plain", "https://site.md", "text/plain"),
        ('<div align="center">Logo</div>', "Text/Markdown; charset=UTF-8", "", "text/markdown"),
        ("<feed><grain>oats</grain></feed>", "text/xml", "", "application/xml"),
    ],
)
def test_unclear_content_is_read_by_its_header_or_name(body, header, url, read_as):
    assert extract(body.encode(), content_type=header, url=url).content_type == read_as


@pytest.mark.parametrize("header", [None, "text/plain", "text/html; charset=utf-8", "text/csv"])
@pytest.mark.parametrize(
    "body",
    [
        gzip.compress(b"text"),
        random.Random(0).randbytes(900),
        b"\0" * 9,
        b"%!PS-Adobe text",
        b"\xff\xfe" + random.Random(0).randbytes(900),
    ],
    ids=range(5),
)
def test_bytes_never_come_back_as_text(body, header):
    with pytest.raises(UnsupportedTypeError):
        extract(body, content_type=header)


@pytest.mark.parametrize(
    ("encoding", "label"),
    [
        ("utf-8", ""),
        ("utf-8-sig", "latin1"),
        ("utf-16", ""),
        ("cp1252", "iso-8859-1"),
        ("utf-8", "x"),
    ],
)
def test_text_is_decoded_as_a_browser_would(encoding, label):
    body = "Café: 6 €\r\nsnake_case".encode(encoding)
    page = extract(body, content_type=f"text/plain; charset={label}")
    assert page.markdown == "Café: 6 €\nsnake_case"


def test_json_is_passed_through():
    assert extract(JSON.encode(), links=False).markdown == JSON


def test_rss():
    page = extract(RSS, url=URL)
    assert page.title == "Harbour news"
    assert page.markdown.replace("\\<", "<") == (
        "# Harbour news\n\n## [Dredging & piling \\[1\\]](https://harbour.example/a)\n\n2026-03-03"
        "\n\n### Plan\n\nSee [the map](https://harbour.example/b).\n\n## Fares\n\nUnder 5 <free>"
    )


def test_atom():
    assert extract(ATOM, links=False).markdown == "# Log\n\n## One\n\nPort office\n\nA\n\nB"


@pytest.mark.parametrize(
    "feed",
    [
        RSS.replace("&amp;", "&"),
        RSS.replace('"2.0"', '"0.91"'),
        "\n" + RSS,
        RSS.replace("Harbour ", "Harbour&nbsp;"),
    ],
    ids=["bare ampersand", "old", "blank line", "HTML entity"],
)
def test_a_sloppy_feed_reads_like_a_clean_one(feed):
    assert extract(feed, url=URL) == extract(RSS, url=URL)


def test_a_feed_cut_anywhere_says_so_and_gives_no_half_entry():
    first, whole = extract(RSS).markdown.partition("\n\n## Fares")[0], extract(RSS).markdown
    for end in range(RSS.index("<channel>"), len(RSS)):
        page = extract(RSS[:end])
        assert page.truncated
        assert page.markdown in (first, whole, f"```xml\n{RSS[:end].strip()}\n```")


@pytest.mark.parametrize("version", ["2.0", "0.91"])
@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ("<description><p>One<br>two</p><p>3</p></description>", ["One", "two\n\n3"]),
        ("<description>a < b, and <script></description>", ["a < b"]),
        ("<description/><comments/><author>Port office</author>", ["Port office"]),
        ('<enclosure url="/a.mp3"/>', ["(https://harbour.example/a.mp3)"]),
        ("<media:group><media:description>A film</media:description></media:group>", ["A film"]),
    ],
)
def test_an_odd_entry_keeps_its_text_and_spoils_no_other(fields, expected, version):
    feed = RSS.replace("<item>", f"<item><title/>{fields}</item><item>", 1)
    odd, *others = extract(feed.replace("2.0", version), url=URL).markdown.split("\n## ")[1:]
    assert all(text in odd for text in expected)
    assert others == extract(RSS, url=URL).markdown.split("\n## ")[1:]


def test_a_feed_that_would_lose_an_entry_comes_as_it_is():
    broken = RSS.replace("</title>", "", 2)
    assert extract(broken).markdown == f"```xml\n{broken}\n```"


def test_xml_is_a_nested_list():
    assert extract(XML).markdown == "- log (site=a)\n  - level (cm=4): low & calm\n  - note: An ebb"


def test_xml_is_decoded_as_it_declares():
    body = '<?xml version="1.0" encoding="koi8-r"?><a>да</a>'.encode("koi8-r")
    assert extract(body).markdown == "- a: да"


def test_malformed_or_deep_xml_loses_nothing():
    assert extract("<a><c>x</a>", content_type="text/xml").markdown == "```xml\n<a><c>x</a>\n```"
    assert extract("<n>" * 5000 + "end" + "</n>" * 5000).markdown.endswith("- n: end")


@pytest.mark.parametrize(
    "body",
    [
        "<log>&big; &file;</log>",
        '<rss version="2.0"><channel><title>&big; &file;</title></channel></rss>',
    ],
)
def test_entities_are_never_expanded(body, tmp_path):
    (tmp_path / "private").write_text("private words")
    doctype = f'<!DOCTYPE log [<!ENTITY big "boom"><!ENTITY file SYSTEM "{tmp_path}/private">]>'
    assert extract(doctype + body).markdown.endswith(" &big; &file;")


@pytest.mark.parametrize(
    "text",
    [
        CSV,
        "\ufeff" + CSV.replace("\n", "\r\n"),
        CSV.replace(",", ";").replace("b;", "b,"),
        CSV.replace(",", "\t").replace("b\t", "b,"),
        "sep=:\n" + CSV.replace(",", ":").replace("b:", "b,"),
        "\n,,\n" + CSV.replace("calm\n", "calm,,\n\n,,\n"),
        CSV.replace(",", ", "),
    ],
)
def test_csv_as_people_save_it(text):
    assert extract(text.encode(), content_type="text/csv").markdown == TABLE


def test_csv_titles_stay_above_the_table():
    assert extract(f"Levels, 2026\nIn cm,,\n\n{CSV}", content_type="text/csv").markdown == (
        f"Levels, 2026\n\nIn cm\n\n{TABLE}"
    )


def test_names_of_groups_stay_over_their_columns():
    table = extract(f"Place,,Readings\n{CSV}", content_type="text/csv").markdown
    assert table.startswith("| Place |  | Readings |\n| --- | --- | --- |\n| station | level |")


def test_csv_with_decimal_commas():
    assert "| 1,5 | 2,5 |" in extract("a;b\n1,5;2,5\n3,5;4", content_type="text/csv").markdown


def test_one_column_of_numbers_is_not_split_at_its_commas():
    table = extract("price\n1,5\n2,25\n3\n", content_type="text/csv").markdown
    assert table == "| price |\n| --- |\n| 1,5 |\n| 2,25 |\n| 3 |"


def test_csv_with_an_open_quote_comes_as_it_is():
    assert extract('a,b\n"1,2\n3,4', content_type="text/csv").markdown == 'a,b\n"1,2\n3,4'


def test_markdown_honours_the_options():
    def read(**options):
        return read_body(
            MARKDOWN, url=URL, content_type="text/markdown", options=ExtractOptions(**options)
        )

    assert read().title == "Guide"
    assert read().markdown == MARKDOWN.replace("![Map](m.png)", "").replace(
        "..", "https://harbour.example"
    )
    assert (
        "Read this. ![Map](https://harbour.example/news/m.png)"
        in read(links=False, images=True).markdown
    )
    assert read(links=False, outlinks=True).outlinks == ("https://harbour.example/a",)


def test_front_matter_gives_the_metadata():
    page = extract(f'---\ntitle: "Tides: a guide"\ndate: 2026-03-03\n---\n{MARKDOWN}')
    assert (page.title, page.published) == ("Tides: a guide", datetime(2026, 3, 3, tzinfo=UTC))


def test_an_empty_body_is_an_empty_page():
    assert extract(b"", content_type="application/pdf").markdown == ""


def test_max_chars_cuts_and_says_so():
    page = extract("Plain words.", max_chars=5)
    assert (page.markdown, page.truncated) == ("Plain", True)


def test_the_size_limit_is_higher_for_a_pdf():
    with pytest.raises(TooLargeError, match="10,000,000"):
        extract(b"a" * (MAX_BYTES + 1))
    padded = pdf_of(["Text."]).replace(b"\nxref", b"\n" * MAX_BYTES + b"xref", 1)
    assert is_document(padded[:1024])
    assert "Text." in extract(padded).markdown


@pytest.mark.parametrize(
    "arguments",
    [
        {"content": None},
        {"url": 1},
        {"content_type": b"x"},
        {"extractor": "best"},
        {"links": "no"},
        {"max_chars": 0},
        {"timeout": 0},
    ],
)
def test_a_bad_argument_is_named(arguments):
    with pytest.raises(WebError, match=next(iter(arguments))):
        extract(**{"content": "text", **arguments})


@pytest.mark.parametrize("seed", range(300))
def test_any_bytes_give_a_page_or_a_web_error(seed):
    rng = random.Random(seed)
    samples = [text.encode() for text in (HTML, RSS, ATOM, XML, JSON, CSV, MARKDOWN)]
    body = bytearray(rng.choice([*samples, pdf_of(["One line."]), rng.randbytes(99)]))
    for _ in range(rng.randint(1, 6)):
        at, other = rng.randrange(len(body) + 1), rng.choice(samples)
        body[at : at + rng.randrange(9)] = rng.choice(
            [rng.randbytes(2), other[rng.randrange(40) :][:20]]
        )
    header = rng.choice(
        [None, "text/html", "text/csv", "text/xml", "text/markdown", "a;charset=utf-16"]
    )
    try:
        url = rng.choice([URL, "", "http://["])  # read here, since a worker reports no cause
        page = read_body(bytes(body), url=url, content_type=header, options=ExtractOptions())
    except WebError as error:
        assert error.__cause__ is None  # A cause would be a reader's crash, caught at the door.
    else:
        assert page.markdown.encode().decode() == page.markdown


def test_importing_is_light_and_the_reader_pickles():
    heavy = "{'numpy', 'turbohtml', 'pypdfium2'}"
    code = f"import sys, web_tools.extraction; assert not {heavy} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert pickle.loads(pickle.dumps(read_body)) is read_body


def test_an_age_is_no_date_for_a_page_since_it_would_move_with_each_run():
    dated, aged = (f"---\ndate: {date}\n---\n\n# Notes" for date in ("2026-05-04", "3 days ago"))
    assert extract(dated).published.year == 2026
    assert extract(aged).published is None
