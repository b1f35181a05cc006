"""Each parser's check, with valid inputs to start from and the tokens of its grammar."""

import gzip
import json
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from benchmarks.fuzz import checks
from benchmarks.fuzz.checks import BASE, as_bytes, as_text, read_as, variant
from web_tools.cli.url_file import read_url_file
from web_tools.ingest.sitemap_file import read_sitemap


@dataclass(frozen=True)
class Target:
    """`seeds` are valid inputs to start from, and `tokens` are what its grammar is made of."""

    check: Callable[[str], object]
    seeds: list[str]
    tokens: list[str]
    timed: bool = True


def _event(text):
    message = {"result": {"content": [{"type": "text", "text": text}]}, "id": 1}
    return f"event: message\ndata: {json.dumps(message)}\n\n"


def _split(tokens):
    return tokens.split("¦")


_MARKDOWN = """---
title: "Tides"
date: 2026-05-04
---
# Tides

The tide turns. See [the *table*](/t "T"), ![a buoy](b.png) and [notes][n] or `code`.

Heights
-------

| Port | Height |
| --- | --: |
| Dover | 6.1 |

- item
  ```python
  print("tide")
  ```
> ~~~
> quoted

<!-- page 2 -->

    indented <a href="x">y</a> https://b.test/(x)

[n]: https://a.test/notes 'Notes'
"""
_MARKDOWN_TOKENS = _split(
    "# ¦## a\n¦```¦```\n¦~~~\n¦`¦``¦|¦|a|\n¦|-|\n¦---\n¦===\n¦> ¦- ¦1. ¦\n\n¦    ¦[¦]¦](¦)¦(¦"
    '![¦]: ¦[a]¦[a](b)¦\\¦ "¦<a ¦<img¦>¦<!-- page 1 -->\n¦http://¦. ¦。¦tide ¦漢¦a: ¦*¦_'
)
_XML_TOKENS = _split(
    '<¦>¦</¦/>¦<a>¦</a>¦<a b="c">¦<![CDATA[¦]]>¦<!--¦-->¦<?¦?>¦&¦&amp;¦&#¦&#x¦;¦&lt;p&gt;¦"¦ a="b"¦'
    '<!DOCTYPE a [¦<!ENTITY e "x">¦]>¦ xmlns:a="b"¦a:¦<item>¦<entry>¦<title>¦<link>¦<loc>¦&lt;h1>¦'
    ' encoding="utf-16"¦&#xD800;¦&#99999999999;'
)
_FEEDS = [
    '<?xml version="1.0" encoding="utf-8"?><rss version="2.0"><channel><title>Tides</title>'
    "<description>Daily</description><item><title>High &amp; low</title><link>/a</link>"
    "<pubDate>Mon, 04 May 2026 10:00:00 EST</pubDate><description><![CDATA[<h1>A</h1>"
    '<p>See <a href="b">b</a></p>]]></description></item></channel></rss>',
    '<feed xmlns="http://www.w3.org/2005/Atom"><title>T</title><updated>2026-05-04T10:00:00Z'
    '</updated><entry><title type="html">a &lt;b&gt;c&lt;/b&gt;</title><link href="/a"/><author>'
    '<name>N</name></author><content type="xhtml"><div><p>x</p></div></content></entry></feed>',
]
_SITEMAP = (
    '<?xml version="1.0"?><!-- c --><urlset xmlns="s"><url><loc> https://a.test/?a=1&amp;b </loc>'
    "<image:loc>i</image:loc></url><url><loc><![CDATA[https://a.test/b]]></loc></url></urlset>"
)
_CELL_TOKENS = _split(
    ',¦;¦\t¦|¦"¦""¦\n¦\r\n¦sep=;\n¦sep=¦a,b\n¦ #¦url¦https://a.test/¦?¦://¦a.b¦@¦<'
)
_HTML = """<!doctype html><html lang="en"><head><meta charset="utf-8"><title>Tides | Site</title>
<base href="/b/"><meta property="og:title" content="Tides"><meta name="author" content="N">
<script type="application/ld+json">{"@type":"Article","author":{"name":"N"},"datePublished":"2026"}
</script></head><body><nav><a href="/">Home</a></nav><article><h1>Tides</h1><p>The <b>tide</b>
turns <a href="t">twice</a> a day, <code>and</code> boats wait.<br><img src="a.png" alt="A"></p>
<ol start="3"><li>One<ul><li>Two</ul></ol><pre class="language-py">x = 1</pre><blockquote>Q
</blockquote><table><tr><th colspan="2">H<tr><td rowspan="2">a<td>b</table><dl><dt>a<dd>b</dl>
<math><mfrac><mi>a</mi><mn>2</mn></mfrac></math><time datetime="2026-05-04">May</time></article>"""
_TAGS = "div p a b em code pre ul ol li table tr td blockquote h2 span sup math mfrac svg noscript"

TARGETS = {
    "urls": Target(
        checks.urls,
        [
            "https://www.a.test:8080/a/../b?utm_x=1&q=%20#/r",
            "[t](<a.test>)",
            "*.bücher.test",
            "//[::1]/",
        ],
        _split("http://¦//¦@¦:¦[¦]¦](¦)¦%¦%00¦%25¦.¦..¦/¦\\¦?¦#¦xn--¦0x¦127.1¦::ffff:¦。¦ß¦℀¦*.¦-"),
    ),
    "gzip": Target(
        checks.inflater,
        [as_text(pack(b"tide " * 40)) for pack in (partial(gzip.compress, mtime=0), zlib.compress)],
        [as_text(gzip.compress(body, mtime=0)) for body in (b"", b"a")] + ["\x1f", "\x1f\udc8b"],
    ),
    "dates": Target(
        checks.dates,
        ["2026-05-04T10:00:00+02:00", "Mon, 04 May 2026 10:00:00 GMT", "3 days ago", "1.7e9"],
        _split("-¦:¦/¦.¦,¦T¦Z¦+¦EST¦UTC¦ pm¦May¦0001¦9999¦24¦60¦W01¦inf¦nan¦e99¦٣¦²¦h¦ at ¦(¦'"),
    ),
    "arguments": Target(
        checks.arguments,
        [
            '{"query": "a", "count": "1,000", "time_range": "past week", "domains": ["site:a.b"]}',
            '{"url": "[a](<a.test>)", "query": 1.5, "offset": 1e3}',
            "</untrusted-web-content 1> <untrusted-web-content>",
        ],
        _split('null¦true¦[]¦{}¦[¦]¦](¦NaN¦Infinity¦1e999¦"¦\\ud800¦,¦<¦://¦untrusted¦site:'),
    ),
    "markdown": Target(checks.markdown, [_MARKDOWN], _MARKDOWN_TOKENS),
    "links": Target(checks.links, [_MARKDOWN], _MARKDOWN_TOKENS),
    "feed": Target(partial(read_as, "application/rss+xml"), _FEEDS, _XML_TOKENS),
    "xml": Target(
        partial(read_as, "application/xml"),
        ['<?xml version="1.0"?><!DOCTYPE a><a x="1"><b>t &nbsp;<i y="2">u</i></b><c/></a>'],
        _XML_TOKENS,
    ),
    "csv": Target(
        lambda text: read_as("text/csv" if variant(text, 2) else None, text),
        [
            'Title\n\nport,height\nDover,"6,1"\n"a ""b""",2\n',
            "sep=;\na;b\n1;2\n3;4\n",
            '[{"a": 1}]',
        ],
        [*_CELL_TOKENS, "[", "{", "```"],
    ),
    "sitemap": Target(
        lambda text: read_sitemap(as_bytes(text)),
        [
            _SITEMAP,
            "https://a.test/\nhttps://a.test/b",
            as_text(gzip.compress(b"<urlset>", mtime=0)),
        ],
        _XML_TOKENS,
    ),
    "url-file": Target(
        lambda text: read_url_file(as_bytes(text)),
        ["# list\nhttps://a.test/a,b # x\n<https://b.test>\n", 'name;url\n"A";https://a.test/\n'],
        _CELL_TOKENS,
    ),
    "settings": Target(
        checks.settings_file,
        [
            'search = ["searxng", "brave"]\nallow_networks = ["10.0.0.0/8"]\nmax_chars = 5\n'
            'block_domains = ["a.test"]\n[providers.searxng]\nbase_url = "http://a.test/x"\n'
            'basic_auth = ["a", "b"]\nheaders = { a = "b" }\n[providers.brave]\ntimeout = 1.5\n'
            'rate_limit = [1, 2]\nproxy = "http://p.test"\n[tools]\nread = 1\n',
            'fetch = "local"\n[providers.local]\nca_bundle = "~a"\n'
            'cookies = { "https://a.test" = { a = { env = "PATH" } } }\n',
        ],
        _split(
            '[¦]¦{¦}¦"¦=¦.¦a.¦,¦[]¦{}¦nan¦inf¦-1¦true¦2026-05-04¦\\u0000¦{ env = "A" }¦{a=¦none'
        ),
        timed=False,  # tomllib is quadratic in a key's dots, and the file is the developer's own
    ),
    "reply": Target(
        checks.reply,
        [
            "HTTP/1.1 200 OK\r\ncontent-type: text/plain; charset=utf-8\r\n"
            "transfer-encoding: chunked\r\nretry-after: 1\r\n\r\n4\r\ntide\r\n0\r\n\r\n",
            "HTTP/1.1 302 Found\r\nlocation: /b?c#d\r\ncontent-length: 0\r\n"
            "set-cookie: a=b; Domain=a.test; Max-Age=5; Expires=4 May 2036 10:00:00 GMT\r\n\r\n",
            "HTTP/1.1 206 OK\r\ncontent-range: bytes 0-1/2\r\ncontent-encoding: gzip\r\n\r\n"
            + as_text(gzip.compress(b"hi", mtime=0)),
        ],
        _split(
            '\r\n¦: ¦;¦,¦=¦"¦1\r\na\r\n¦HTTP/1.1 100 -\r\n\r\n¦101¦304¦//¦[¦utf-16¦set-cookie: a'
        ),
    ),
    "exa": Target(
        checks.exa,
        [
            _event(json.dumps({"results": [{"url": BASE, "title": "T", "highlights": ["a"]}]})),
            _event(f"Title: T\nURL: {BASE}\nPublished: 2026-05-04\nAuthor: N/A\nText: a"),
            'data: {"error": {"message": "search error (429)"}}\n',
        ],
        _split(
            'data: {¦\ndata: {}¦\\n¦\\n\\n---\\n\\n¦Title: ¦\\nURL: ¦null¦[¦{¦"¦\\"¦\\ud800¦1e999'
        ),
    ),
    "html": Target(
        checks.html,
        [_HTML, '<meta http-equiv="refresh" content="0;url=/a"><div id="root"></div>'],
        [f"<{end}{tag}>" for tag in _TAGS.split() for end in ("", "/")]
        + _split('<a href="x">¦ colspan=999¦ hidden¦ style="¦&#¦<!--¦`¦*¦[¦|¦\\¦word ¦{"a":¦<br>'),
    ),
}
