"""Values keep their meaning, however a site's markup and styles draw them."""

import random

import pytest

from tests.extraction.test_html_markdown import convert, table

PRICES = {
    "<span class=a-price><span class=a-offscreen>$1,024.99</span><span aria-hidden=true>"
    "<span>$</span><span>1,024</span><span>99</span></span></span>": "$1,024.99",
    "<span aria-hidden=true>€5<sup>50</sup></span><span class=sr-only>5,50 euros</span>": (
        "5,50 euros"
    ),
    "<span>$</span><span>24</span><span>99</span>": "$24.99",
    "$24<sup>99</sup> or $24<sup>.99</sup> or $24.<sup>99</sup>": "$24.99 or $24.99 or $24.99",
    "<b>1.299</b><sup>95</sup> €": "1.299,95 €",
    "<div class=price>\n<div>$</div>\n<div>24</div>\n<div>99</div></div>": "$24.99",
    "<span class=a>24</span><span class=b>€99</span>": "24€99",
    "<span class=whole>24</span><small class=cents>99</small>": "24.99",
    "<span>199</span><sup>90</sup> kr": "199.90 kr",
    "<span>49 €</span><span>39 €</span><span>inkl. MwSt.</span>": "49 € 39 € inkl. MwSt.",
    "<span>24€</span><span>99</span>": "24€99",
    "<span>$20</span><span>12</span> left": "$20 12 left",
    "<div class=price>$20<span class=stock>12</span></div>": "$20 12",
    "<b>$24</b><span class='align-top text-sm'>99</span> each": "**$24**.99 each",
    "<span class=promo-price>24 <sup class=promo-price__fraction>99</sup></span>": "24.99",
    "<span>$20</span><span>-25%</span>": "$20 -25%",
    "<div class=price>24<sup>99</sup></div>": "24.99",
    "10<sup>12</sup> bytes cost $9<sup><a href=#n>12</a></sup>": "10^12 bytes cost $9[12]",
}
STRUCK = {
    "<span style='text-decoration-line:underline line-through'>$30</span> $20": "~~$30~~ $20",
    "<style>.a{text-decoration: red line-through}</style><span class=a>$30</span>": "~~$30~~",
    "<span style='color:red;text-decoration-line:line-through'>£9</span> £7": "~~£9~~ £7",
    "<style>.w{text-decoration: line-through}</style><span class=w>£9</span> £7": "~~£9~~ £7",
    "<span class='text-sm line-through'>£9</span> £7": "~~£9~~ £7",
    "<span class=text-decoration-line-through>£9</span> £7": "~~£9~~ £7",
    "<span class=price--compare-at>£9</span> <span class=oldPrice>£8</span>": "~~£9~~ ~~£8~~",
    "<span class=regular-price>£9</span> <span class=sale-price>£7</span>": "~~£9~~ £7",
    "<span class=regular-price>£9</span> <span class=bold-price>£7</span>": "£9 £7",
    "<span class=hover:line-through>£9</span> <span class=price-holder>£7</span>": "£9 £7",
    "<style>.p i:first-child{text-decoration:red line-through}.p:hover{color:red}</style>"
    "<div class=p><i>£9</i> £7</div>": "~~*£9*~~ £7",
    "<span class=Price_strikeThrough__x1>£9</span> <span class=strike-fund>7 days</span>": (
        "~~£9~~ 7 days"
    ),
}
NUMBERS = {
    "in 1978<span>7</span>": "in 1978 7",
    "10<span style='position:relative;top:-.5em'>6</span> and 7<span class='relative -top-1'>3": (
        "10^6 and 7^3"
    ),
    "101<span class=align-sub>2</span> and CO<span style=vertical-align:sub>2": "101_2 and CO2",
    "<style>.e{vertical-align:top;font-size:70%}</style>10<span class=e>-3</span>": "10^{-3}",
    "<style>.b{line-height:0;position:relative;bottom:-.25em}</style>101<span class=b>2": "101_2",
    "Inbox <span style='position:relative;top:-4px'>3</span>": "Inbox 3",
    "<span>150</span><span>berths</span> <span>4</span><span>th</span>": "150 berths 4th",
    "1972<a href=#n1>1</a> and 1973<a href=/page#n2>2</a>": (
        "1972[1] and 1973[[2]](https://a.example/page#n2)"
    ),
    "1972<span class=footnote-ref>1</span>": "1972^1",
    "1972<span style=vertical-align:super>1</span>": "1972^1",
    "1972<sup>1, 2</sup> 1973<sup><a href=#n>3,4</a></sup>": "1972^{1, 2} 1973[3,4]",
    "<span class=n>Forum 2027</span><span class=d>18 June</span>": "Forum 2027 18 June",
    "<span>Forum 2027</span><span>18 June</span>": "Forum 2027 18 June",
    "1972<small>1</small>": "1972 1",
    "1<sup>1</sup>/<sub>2</sub> cups, x<sup>2</sup>/y": "1 1/2 cups, x^2/y",
    "<a href=/e><b>Forum 2027</b><time>18 June</time></a>": (
        "[**Forum 2027** 18 June](https://a.example/e)"
    ),
    "<b>Model A 170</b>2001": "**Model A 170** 2001",
    "<span class=v>18 hrs</span><span class=k>battery</span>": "18 hrs battery",
    "<p><span lang=en>20</span><span lang=en>19</span>, 3.1<wbr>4, 2<!-- -->4": "2019, 3.14, 24",
    "<span class=d>4</span><span class=d>2</span>": "42",
    "<span>pathlib.</span><span>Path</span> <span>syn::</span><span>Block</span>": (
        "pathlib.Path syn::Block"
    ),
}
NOTES = {
    "<p>Built<button data-footnote-content='<p>By a canal company.</p>'>1</button>": (
        "Built^1 (By a canal company.)"
    ),
    "<p>Built<sup title='By a canal company.'>1</sup>": "Built^1 (By a canal company.)",
    "<p>Built<sup>1</sup><span class=tooltiptext>By a canal company.</span>": (
        "Built^1 (By a canal company.)"
    ),
    "<a onclick=show()>More</a><ul style=display:none><li>Tides</ul>": "More\n\n- Tides",
    "<p>Built<button>1</button><span role=tooltip hidden>By a canal company.</span>": (
        "Built^1 (By a canal company.)"
    ),
    "<p>Built<a href=#n>1</a></p><aside id=n hidden>By a canal company.</aside>": (
        "Built[1]\n\nBy a canal company."
    ),
    "<p>Built<button popovertarget=n>1</button><span popover id=n>By a canal company.</span>": (
        "Built^1 (By a canal company.)"
    ),
    "<p>Built 2<span hidden>A remark that nothing opens.</span>": "Built 2",
    "<p>Built.<span class=footnote><sup>1</sup><span hidden>By a canal company.</span></span>": (
        "Built.^1 (By a canal company.)"
    ),
    "<p>Built<span class=sidenote>By a canal company.</span> early.": (
        "Built (By a canal company.) early."
    ),
    "<p>Built<a class=footnote data-content='By a canal company.'>1</a>": (
        "Built^1 (By a canal company.)"
    ),
    "<p>Built<span class=footnote><a href=#n>1</a><span hidden>By a canal company.</span></span>"
    "<p id=n>By a canal company.": "Built[1]\n\nBy a canal company.",
}
NUMBERED = "<pre><span {0}>1</span>a = 1\n<span {0}>2</span>  b</pre>"
CODE = {
    "<pre aria-hidden=true>1\n2</pre><pre>a\nb</pre>": "```\na\nb\n```",
    "<style>.n{user-select:none}</style><div class=code-block><div><i class=n>1</i><b>a</b></div>"
    "<div><i class=n>2</i><b>  b</b></div></div>": "```\na\n  b\n```",
    "<span><code>a: A</code></span><span><code>b: B</code></span>": "`a: A` `b: B`",
    "<style>.n{user-select:none}</style><pre><i class=n>9 </i>a</pre>": "```\na\n```",
    "<div><div><i class=select-none>1</i><code>a</code></div>"
    "<div><i class=select-none>2</i><code>  b</code></div></div>": "```\na\n  b\n```",
    NUMBERED.format("style=user-select:none"): "```\na = 1\n  b\n```",
    NUMBERED.format("class='pr-4 select-none'"): "```\na = 1\n  b\n```",
    NUMBERED.format("aria-hidden=true"): "```\na = 1\n  b\n```",
    NUMBERED.format("class=x7"): "```\na = 1\n  b\n```",
    "<pre><span>1</span> pear\n<span>2</span> plums</pre>": "```\n1 pear\n2 plums\n```",
    "<div class=fragment><div class=line><span class=lineno>7</span>if (a)</div>\n"
    "<div class=line>  b();</div><div class=ttc>A tooltip</div></div>": "```\nif (a)\n  b();\n```",
    "<table class=memname><tr><td>int add <td>(<td>int&nbsp;<td>a, <tr><td><td><td>int<td>b"
    "<tr><td><td>)<td>const</table>": "```\nint add(int a, int b) const\n```",
    "<code><a href=#f>f</a>()</code>": "`f()`",
}
A, B = "<pre>apt</pre>", "<pre>dnf</pre>"
TABS = [
    f"<div><input type=radio><label>Debian</label><input type=radio><label>Fedora</label>"
    f"<div>{A}</div><div>{B}</div></div>",
    f"<div><button>Debian</button><button>Fedora</button><button>Copy</button></div>{A}{B}",
    f"<tab-item label=Debian>{A}</tab-item><tab-item label=Fedora>{B}</tab-item>",
    f"<div><span class='os active'>Debian</span><span class=os>Fedora</span></div>"
    f"<div class='pane active'>{A}</div><div class=pane>{B}</div>",
    f"<div><ul><li>Debian<li>Fedora</ul><div>{A}</div><div hidden>{B}</div></div>",
    f"<div class=tab-pane data-title=Debian>{A}</div>"
    f"<div class=tab-pane data-title=Fedora hidden>{B}</div>",
    f"<div role=tablist><button role=tab aria-controls=a>Debian</button><button role=tab"
    f" aria-controls=b>Fedora</button></div><div id=a>{A}</div><div id=b hidden>{B}</div>",
    f"<ul class='nav nav-tabs'><li><a href=#a>Debian</a><li><a href=#b>Fedora</a></ul>"
    f"<div><div id=a>{A}</div><div id=b class=d-none>{B}</div></div>",
    f"<div class=tabbed-set><input type=radio><input type=radio><div class=tabbed-labels>"
    f"<label>Debian</label><label>Fedora</label></div><div class=tabbed-content>"
    f"<div class=tabbed-block>{A}</div><div class=tabbed-block>{B}</div></div></div>",
    f"<div class=vp-code-group><div class=tabs><input type=radio><label>Debian</label><input"
    f" type=radio><label>Fedora</label></div><div class=blocks><div class=language-text>{A}</div>"
    f"<div class=language-none>{B}</div></div></div>",
    f"<div><ul role=tablist><li role=tab>Debian<li role=tab>Fedora</ul></div>"
    f"<div><div role=tabpanel>{A}</div><div role=tabpanel hidden>{B}</div></div>",
    f"<div class=tabs><div><button>Debian</button><button>Fedora</button></div>{A}{B}</div>",
    f"<div class=tabs><button>Debian</button><button>Fedora</button><div>{A}</div>"
    f"<div hidden>{B}</div></div>",
    f"<div><button data-tab=a>Debian</button><button data-tab=b>Fedora</button></div>"
    f"<section>{A}</section><section style=display:none>{B}</section>",
]
ICONS = {
    "<i class='fa fa-times'></i> (add-on)": "✗ (add-on)",
    "<button aria-label='Yes, with limits'><svg></svg></button>": "Yes, with limits",
    "<button aria-label=Delete><svg class=icon-x></svg></button>": "",
    "<span class=not-supported></span>": "✗",
    "<svg><title>Included</title></svg>": "Included",
    "<img src=/y.png alt=Yes>": "Yes",
    "<i class='fa fa-check'></i>": "✓",
    "<i class='bi bi-x-lg'></i>": "✗",
    "<svg class='lucide lucide-x'></svg>": "✗",
    "<svg><use href=#icon-tick /></svg>": "✓",
    "<svg aria-hidden=true></svg><span class=sr-only>Not included</span>": "Not included",
    "<span class=material-icons>close</span>": "✗",
    "<span title=Partly class=dot></span>": "Partly",
    "<input type=checkbox checked disabled>": "[x]",
    "<svg aria-label=Info></svg> 25": "25",
    "<span class=no-wrap></span>": "",
}
STRUCTURE = {
    "<ul><li><img alt=Done>Wire<li><i class=sr-only>To do:</i>Cut</ul>": "- [x] Wire\n- [ ] Cut",
    "<dl><dt class=sr-only>Closes<dd>30 June</dl>": "**Closes**\n\n30 June",
    "<ul class=todo><li class=done>Wire<li>Level</ul>": "- [x] Wire\n- [ ] Level",
    "<ul><li><i class=fa-check-square></i>Wire<li><i class=fa-square></i>Level</ul>": (
        "- [x] Wire\n- [ ] Level"
    ),
    "<ul><li><i class=fa-square></i>Bullet</ul>": "- Bullet",
    "<style>.c>li::before{content:'(' counter(i,lower-alpha) ')'}</style><ol class=c><li>x</ol>": (
        "- a. x"
    ),
    "<ul><li data-checked=true><p>A<li data-checked=false><p>B</ul>": "- [x] A\n- [ ] B",
    "<p><input type=checkbox checked>Wire<br><input type=checkbox>Level": "[x] Wire  \n[ ] Level",
    "<dl><dt>-s<dt><b>--sign</b> <i>key</i><dd>Signs.</dl>": "**-s**\n\n**--sign key**\n\nSigns.",
    "<dl><dt class=sig>f(<em>*a</em>: <a href=/int>int</a>)<dd>Runs.": "**`f(*a: int)`**\n\nRuns.",
    "<dl><dt>a*<dd>b</dl><dl><dt>Contents</dl>": "**a\\***\n\nb\n\nContents",
    "<ul><li><input type=checkbox checked><p>Wire<li><label><input type=checkbox>Level</ul>": (
        "- [x] Wire\n- [ ] Level"
    ),
    "<ul><li><span role=checkbox aria-checked=true></span>Wire</ul>": "- [x] Wire",
    "<ul><li><input type=checkbox id=nav-toggle>Guides</ul>": "- Guides",
    "<ul><li><i class='fa fa-check'></i>Alerts<li><i class='fa fa-times'></i>Export</ul>": (
        "- Alerts\n- ✗ Export"
    ),
    "<ol type=A start=26><li>x<li>y</ol>": "- Z. x\n- AA. y",
    "<ol style='list-style: lower-roman' start=4><li>x<li><pre>y</pre></ol>": (
        "- iv. x\n- v.\n\n  ```\n  y\n  ```"
    ),
    "<style>ol ol{list-style-type:lower-alpha}</style><ol><li>x<ol><li>y</ol></ol>": (
        "1. x\n   - a. y"
    ),
    "<ol class=loweralpha><li>x</ol>": "- a. x",
    "<ul><li><h3>Card</h3><p>Text<ul><li>x</ul></ul>": "### Card\n\nText\n\n- x",
    "<ol><li><h3>Cut</h3>Now<li><h3>Glue</h3></ol>": "### 1. Cut\n\nNow\n\n### 2. Glue",
    "<div role=heading aria-level=3>Tides</div>": "### Tides",
    "<div role=grid><div role=rowgroup><div role=row><span role=columnheader>A</span><span"
    " role=columnheader>B</span></div></div><div role=row><div><span role=gridcell"
    " aria-colindex=2>2</span></div></div></div>": table("A | B", "--- | ---", " | 2"),
    "<div class=two-column-summary><div class=table-header>A</div><div class=table-header>B</div>"
    "<div>1</div><div>2</div></div>": table("A | B", "--- | ---", "1 | 2"),
    "<table><tr><th>A<th>B<tr><td>1<td><pre>f(a,\n  b)</pre></table>": table(
        "A | B", "--- | ---", "1 | f(a, b)"
    ),
}
MATHS = {
    r"<img src=/1.png alt='\[ \sqrt{2} \]'>": r"$$\sqrt{2}$$",
    "<img src=/1.png alt='E = mc^2'>": "$E = mc^2$",
    "<img src=/1.png alt='T_h / (T_h - T_c)'>": "$T_h / (T_h - T_c)$",
    "<img src=/1.png alt='y = sin(x)'><img src=/2.png alt='a_1 - the barn'>": "$y = sin(x)$",
    "<img class=formulaInl src=/1.png alt='$x$'>": "$x$",
    "<img src='https://latex.codecogs.com/svg.image?a%5E2'>": "$a^2$",
    r"<img src=/1.png alt='C:\Users\ann\cat.png'><img src=/2.png alt='So happy ^_^'>": "",
}


@pytest.mark.parametrize(
    ("html", "markdown"), (PRICES | STRUCK | NUMBERS | NOTES | CODE | STRUCTURE | MATHS).items()
)
def test_markdown(html, markdown):
    assert convert(html) == markdown


@pytest.mark.parametrize("html", TABS)
def test_each_panel_follows_its_label(html):
    assert convert(html) == "**Debian**\n\n```\napt\n```\n\n**Fedora**\n\n```\ndnf\n```"


def test_labels_are_not_guessed():
    html = "<ul class=tabs><li><a href=#>One</a><li><a href=#>Two</a></ul>"
    assert "**" not in convert(html + "<div class=story>A</div><div class=credits>B</div>")


@pytest.mark.parametrize(("cell", "text"), ICONS.items())
def test_an_icon_is_its_cells_value(cell, text):
    html = f"<table><tr><th>Feature<th>Basic<tr><td>Alerts<td>{cell}</table>"
    assert convert(html).splitlines()[-1] == f"| Alerts | {text} |"


HIDING = [
    "visibility: collapse",
    "max-height: 0; overflow-y: hidden",
    "width:1px;height:1px;overflow:hidden",
    "position:fixed;top:-600px",
    "position:absolute;margin-left:-10000px",
    "text-indent:-999em",
    "position:absolute;clip:rect(0, 0, 0, 0)",
    "clip-path: inset(100%)",
    "transform: scale(0)",
    "transform: translateX(-9999px)",
    "opacity: 0.0",
    "font-size: 1px",
    "color: rgba(0, 0, 0, 0)",
    "display:/**/none",
    "position: absolute; left:  -10000px",
    "position:absolute;top:-50em",
    "text-indent:100%;white-space:nowrap;overflow:hidden",
    "clip-path:polygon(0 0,0 0,0 0)",
    "transform:scaleY(0)",
    "color:rgb(0 0 0 / 0)",
    "color:#fefefe;background:#fff",
    "color:white",
]
SHOWING = [
    "opacity:0;transform:translateY(20px)",
    "opacity: 0.5",
    "height:0;overflow:hidden;padding-bottom:56%",
    "color:transparent;background-clip:text",
    "background-color:transparent",
    "position:relative;left:-600px",
    "color:#fff;background:#000",
    "font-size:12px",
]


@pytest.mark.parametrize("style", HIDING + SHOWING)
def test_a_style_hides_alike_inline_and_in_a_sheet_of_any_size(style):
    expected = "Tide" if style in HIDING else "Tide\n\nNote"
    filler = ".other{margin:0}" * 2000
    assert convert(f"Tide<div style='{style}'><p>Note</div>") == expected
    for selector in (".x", "#y", "main > div.x"):
        sheet = f"<style>{filler}@media print{{a{{top:0}}}}{selector}{{{style}}}</style>"
        assert convert(f"{sheet}<main>Tide<div class=x id=y><p>Note</div>") == expected


@pytest.mark.parametrize(
    "css",
    [
        "@media (max-width:600px){a{top:0}.x{display:none}}",
        ".x{display:none}.open .x{display:block}",
        ".x{display:none}@media (min-width:600px){.x{display:flex}}",
        ".x::after{display:none}",
        ".X{display:none}",
        "/* .x{display:none} */",
    ],
)
def test_a_rule_that_may_not_apply_hides_nothing(css):
    assert convert(f"<style>{css}</style><p class=x>Note") == "Note"


@pytest.mark.parametrize(
    "html",
    [
        "<div class='stable established'><p hidden>Note</div>",
        "<div class=tab-pane style='position:absolute;left:-9999px'>Note</div>",
        "<div class='read-more paywall' hidden>Note</div>",
        "<div role=region hidden>Note</div>",
        "<style>@media (min-width:0px){.x{display:none}}</style><p class=x>Note",
        "<div style='background: #123456'><p style=color:#123456>Note</div>",
        "<div style=background:#fff><p style=color:white>Note</div>",
        "<p class='h-0 overflow-hidden'>Note<p class=opacity-0>Note<p class=text-transparent>Note",
        "<style>[data-draft]{display:none}</style><p data-draft>Note",
        "<p style='color: #FFF; background: white'>Note",
    ],
)
def test_only_what_a_click_opens_is_let_through(html):
    assert convert(html) == ""


@pytest.mark.parametrize(
    "start",
    [
        "<link rel=stylesheet href=/a.css><div class=hero>",
        "<style>div{background:navy}</style><div>",
        "<div style=background:url(a.jpg)>",
        "<body bgcolor=black>",
    ],
)
def test_white_text_stays_where_something_dark_may_lie_behind_it(start):
    assert convert(f"{start}<p style=color:#fff>Note") == "Note"


def test_no_mix_of_constructs_loses_plain_text():
    rng = random.Random(3)
    parts = [*PRICES, *STRUCK, *NUMBERS, *NOTES, *CODE, *TABS, *ICONS, *STRUCTURE]
    for _ in range(300):
        html = "".join(
            part[: rng.randint(len(part) // 2, 2 * len(part))] for part in rng.sample(parts, 5)
        )
        assert "Kept" in convert(f"<p>Kept</p>{html}")
