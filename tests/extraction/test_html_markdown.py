"""How HTML is written as Markdown."""

import random
from html import escape
from urllib.parse import unquote

import pytest
from ada_url import join_url
from markdown_it import MarkdownIt
from turbohtml import parse_fragment

from web_tools import extract
from web_tools.extraction.html.reader import fragment_to_markdown
from web_tools.models.options import ExtractOptions

URL = "https://a.example/docs/page"
RENDERER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def convert(html, **options):
    return fragment_to_markdown(html, url=URL, options=ExtractOptions(**options))


def table(*rows):
    return "\n".join(f"| {row} |" for row in rows)


TEXT = {
    "<p><b>Note:</b> R&amp;D on a_b [1] goes on": "**Note:** R&D on a_b [1] goes on",
    "<p><b>Note:</b>this, and a<i>(b)</i>": "Note:this, and a(b)",
    "<h2><b>One</b><br>two <a href='#x'>¶</a></h2><h3></h3>": "## One two",
    "<p>a<br>b<br><br>c</p>": "a  \nb\n\nc",
    "<p>a<b> b </b><b>c</b> <i><b>d</b></i></p>": "a **b c** ***d***",
    "<p><b>Note:</b>text</p>": "Note:text",
    "<b><p>a</p><p>b</p></b>": "**a**\n\n**b**",
    "<s>$10</s><span>$8</span>": "~~$10~~ $8",
    "<span>Ann</span><span>May</span> <span>W</span><span>ord</span>": "Ann May Word",
    "<p>snake_case, _private, 2 * 3, 5*3, [1], a < b, ~5, AT&amp;T, C:\\dir": (
        "snake_case, _private, 2 * 3, 5*3, [1], a < b, ~5, AT&T, C:\\dir"
    ),
    "<p>__init__ *x* &lt;b&gt; [a](b)</p>": r"\_\_init\_\_ \*x\* \<b> [a\](b)",
    "<p># a</p><p>1. b</p><p>- c</p>": "\\# a\n\n1\\. b\n\n\\- c",
    "<p><code>a`b</code> <kbd>x_y*</kbd></p>": "`` a`b `` `x_y*`",
    "<p>soft&shy;ly \x1b[2J</p>": "softly [2J",
    "<b>a <code>b</code></b> $9<sup><a href=#n>1</a></sup>": "**a `b`** $9[1]",
    "<ruby>漢<rt>kan</rt></ruby>字": "漢字",
    "10<sup>-5</sup> 1<sup>st</sup> H<sub>2</sub>O 101<sub>2</sub>": "10^{-5} 1st H2O 101_2",
}
LISTS = {
    "<ol start=8><li>a<li><li>b<ol><li>c</ol><li>d</ol>": "8. a\n10. b\n    1. c\n11. d",
    "<ul><li>a<ul><li>b</ul><li>c</ul>": "- a\n  - b\n- c",
    "<ol start=9><li>a<li>b</li><ul><li>c</ul></ol>": "9. a\n10. b\n    - c",
    "<ol reversed><li>a<li>b</ol>": "2. a\n1. b",
    "<ol><li><p>a<p>b<pre>x\n\n y</pre><li>c</ol>": (
        "1. a\n\n   b\n\n   ```\n   x\n\n    y\n   ```\n2. c"
    ),
    "<blockquote>a<blockquote>b</blockquote><ul><li>c</ul></blockquote>": "> a\n>\n> > b\n>\n> - c",
}
LINKS = {
    '<a href="../a b(1">x</a>': "[x](https://a.example/a%20b%281)",
    '<base href="//b.example/v2/"><a href=x>x</a>': "[x](https://b.example/v2/x)",
    '<a href=" Java\nScript:go()">x</a> <a href="data:,a">y</a> <a href="//[">z</a>': "x y z",
    "<a href=/x>a]b</a>": r"[a\]b](https://a.example/x)",
    "Go!<a href=/x>x</a>": r"Go\![x](https://a.example/x)",
    "<a href=/x><h3>Card</h3><p>Text</p></a>": "### [Card](https://a.example/x)\n\nText",
}
TABLES = {
    "<table><tr><th colspan=2>A<th>B<tr><td rowspan=2>1<td>2<td>3<tr><td>4<td>5</table>": table(
        "A | A | B", "--- | --- | ---", "1 | 2 | 3", "1 | 4 | 5"
    ),
    "<table><caption>C</caption><tr><th>A<th>B<tr><td><code>a|b</code><td><p>c<p>d</table>": (
        "C\n\n" + table("A | B", "--- | ---", r"`a\|b` | c d")
    ),
    "<table><tr><th>Size<td>3<tr><th>Mass<td>4</table>": table(
        " | ", "--- | ---", "Size | 3", "Mass | 4"
    ),
    "<table><tr><th>A<th>B<tr><td>1<td>2<td>3</table>": table(
        "A | B | ", "--- | --- | ---", "1 | 2 | 3"
    ),
    "<table><tr><th>A<th>B<tr><td>1<td><ul><li>x<li>y</table>": table(
        "A | B", "--- | ---", "1 | x; y"
    ),
    "<table><tr><td>a<td><h2>b</h2><p>c</table>": "a\n\n## b\n\nc",
}
CODE = {
    '<pre><code class="hljs language-C++">a\n  <span class=number>1</span></code></pre>': (
        "```c++\na\n  1\n```"
    ),
    "<pre>a<br>&nbsp; b<button>Copy</button></pre>": "```\na\n  b\n```",
    "<pre><div>a</div><div></div><div> b</div></pre>": "```\na\n\n b\n```",
    "<pre><span class=line>a</span><span class=line> b</span></pre>": "```\na\n b\n```",
    "<pre><span class=linenos> 9</span>a\n<span class=linenos>10</span> b</pre>": "```\na\n b\n```",
    "<table><tr><td><pre>1\n2</pre><td><pre>a\n b</pre></table>": "```\na\n b\n```",
    "<table><tr><td class=blob-num>1<td class=blob-code>a"
    "<tr><td class=blob-num>2<td class=blob-code> b</table>": "```\na\n b\n```",
    '<div class=syntaxhighlighter><table><tr><td class=gutter><div>1</div><div>2</div><td class="c'
    'ode"><div class=line>a</div><div class=line> b</div></table></div>': "```\na\n b\n```",
    "<div><b>sh</b><span>Copy</span></div><pre>a</pre>": "```\na\n```",
    '<div style="white-space: pre; font-family: monospace">a\n b</div>': "```\na\n b\n```",
    "<div><code>a\n b</code></div>": "```\na\n b\n```",
    "<pre>```\nx</pre>": "````\n```\nx\n````",
    "<pre>1\n2\n3</pre><pre>a</pre>": "```\n1\n2\n3\n```\n\n```\na\n```",
}
MATHS = {
    r"<p>\(a_1 * b_2\) and $x_{i}^*$, $5 or $6</p>": r"\(a_1 * b_2\) and $x_{i}^*$, $5 or $6",
    r"\begin{align} a \\ b \end{align}": r"\begin{align} a \\ b \end{align}",
    "<math><mfrac><mn>1</mn><msup><mi>x</mi><mn>2</mn></msup></mfrac></math>": r"$\frac{1}{x^{2}}$",
    '<span class=MathJax>x2</span><script type="math/tex; mode=display">x^2</script>': "$$x^2$$",
    '<span class=mwe-math-element><span style="display:none"><math alttext="x_1"></math></span>'
    "<img src=/x alt=x_1></span>": "$x_1$",
    "<mjx-container><svg></svg><mjx-assistive-mml><math><msqrt><mi>x</mi></msqrt></math>": (
        r"$\sqrt{x}$"
    ),
    r'<img class=latex alt="\pi" src=/pi.png>': r"$\pi$",
}


@pytest.mark.parametrize(
    ("html", "markdown"), (TEXT | LISTS | LINKS | TABLES | CODE | MATHS).items()
)
def test_markdown(html, markdown):
    assert convert(html) == markdown


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<img src=/wait.gif data-src=/a.png alt="a [b]">', r"![a \[b\]](https://a.example/a.png)"),
        ('<img src="data:,x" srcset="/a.png 1x, /b.png 2x">', "![](https://a.example/a.png)"),
        (
            '<img src="data:,x"><noscript><img src=/a.png></noscript>',
            "![](https://a.example/a.png)",
        ),
        ('<img src=/wait.gif data-srcset="/a.png 9w">', "![](https://a.example/a.png)"),
        ("<picture><source srcset=/a.webp><img></picture>", "![](https://a.example/a.webp)"),
        ('<img src="data:image/png;base64,AAAA"><img src=/t.gif width=1>', ""),
    ],
)
def test_images(html, markdown):
    assert convert(html, images=True) == markdown
    assert convert(html) == ""


def test_links_can_be_left_out():
    assert convert("<a href=/x>x</a>", links=False) == "x"


def test_a_link_is_written_as_the_url_that_it_resolves_to():
    rng = random.Random(5)
    atoms = [*"//..#?:(<|^{'\\ é_-", "a", "b1", "%2e", "https://b.test/"]
    for base in (URL, "https://a.example/(x/?to=/y#/z"):
        for _ in range(250):
            href = "".join(rng.choices(atoms, k=rng.randint(1, 4))).strip()
            html = f'<a href="{escape(href)}">x</a>'
            markdown = fragment_to_markdown(html, url=base, options=ExtractOptions())
            if link := parse_fragment(RENDERER.render(markdown)).find("a"):
                assert unquote(join_url(base, link.attr("href"))) == unquote(join_url(base, href))


def test_any_text_renders_as_itself():
    """Whatever a page says, a CommonMark reader sees those characters and no new markup."""
    rng = random.Random(4)
    atoms = [*"*_~`[]()<>!#&\\|-+=:. ", " ", " ", "a", "b", "1", "amp;", "](", "**", "1. "]
    tags = ["span", "span", "span", "b", "i", "code", "a href=/x"]
    for _ in range(2000):
        texts = ["".join(rng.choices(atoms, k=rng.randint(1, 6))) for _ in range(3)]
        if {"\\(", "\\["} & {"".join(texts)[i : i + 2] for i in range(40)}:
            continue  # TeX is left as written.
        chosen = rng.choices(tags, k=3)
        html = "".join(
            f"<{t}>{escape(x)}</{t.split()[0]}>" for t, x in zip(chosen, texts, strict=True)
        )
        markdown = convert(html)
        rendered = parse_fragment(RENDERER.render(markdown))
        assert "".join(rendered.text.split()) == "".join("".join(texts).split()), (html, markdown)
        assert {e.tag for e in rendered.iter_elements()} <= {"p", "strong", "em", "code", "a"}


def test_linked_code_that_wraps_in_the_source_stays_in_its_sentence():
    html = "<p>The file made by <a href=/a><code>admin\nstart</code></a> sets it.</p>"
    assert extract(html, links=False).markdown == "The file made by `admin start` sets it."


def test_empty_ids_do_not_crowd_out_a_real_one():
    html = f"<p>Before.</p><div id=part>{'<span id></span>' * 60}<p>Text.</p></div>"
    assert extract(html, extractor="full").anchors == {"part": len("Before.\n\n")}
