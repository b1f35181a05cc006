import random
from html import escape

import pytest

from tests.reading.samples import PARSER
from web_tools import extract
from web_tools.reading import without_styling


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        ("## Use `dock()`\n\n**`--at`**\n\nSet *pier*.", "Use dock()\n\n--at\n\nSet pier."),
        ("**`dock(*args)`** in `a/b_c.py`", "`dock(*args)` in a/b_c.py"),
        ("| a | b |\n| --- | ---: |\n| `x` | y \\| z |", "| a | b |\n|-|-|\n| x | y \\| z |"),
        ("See [*this*](https://a.example/(*x*)).", "See [this](https://a.example/(*x*))."),
        ("**One**\r\n\r\n$x_1$ *two*\r\n", "One\r\n\r\n$x_1$ *two*\r\n"),
    ],
)
def test_marks_that_only_style_are_removed(markdown, plain):
    assert without_styling(markdown) == plain


@pytest.mark.parametrize(
    "markdown",
    [
        "```py\n# a *b* `c` \\_\n```",
        "Run:\n\n    # a *b* \\_",
        "Pass *args and **kwargs, or 2*3*4, src/*/*.py and a * b * c.",
        "Split at `,` or `a b`, or at `end.` or `` a`b ``.",
        r"Let $a \& b$ be $$x \\ y\_1$$.",
        "~~$40~~ $30\n\n> - quoted\n\n1. first",
        "the end of *cut* code` and more",
        "a\0b `c`",
        r"Lib/\_\_init\_\_.py has \*x\*, `__all__`, \<b> and `<img>`.",
        "Pass *.txt or file* to it, or */bin or lib*.",
        "<pre>\nint a;\n\nx = *p + a*\n  b;\n</pre>",
        "> Run:\n>\n>     ls *a* `b`",
        "| -- | - |",
        "*![a]*(https://a.example/pixel)",
    ],
)
def test_marks_that_may_be_content_stay(markdown):
    assert without_styling(markdown) == markdown


@pytest.mark.parametrize("seed", range(20))
def test_a_commonmark_parser_shows_the_same_characters(seed):
    rng = random.Random(seed)
    words = ["tide", "*args", "**kw", "__init__", "a*b", "*x*", "<tag>", "x_1", "&amp;c", "~/a~b"]
    forms = ["{}", "{}", "<code>{}</code>", "<em>{}</em>", "<b>{}</b>", "<b><code>{}</code></b>"]
    line = " and ".join(rng.choice(forms).format(escape(rng.choice(words))) for _ in range(12))
    markdown = extract(f"<main><p>Take {line}.</p></main>").markdown
    assert shown(without_styling(markdown)) == shown(markdown)


def shown(markdown):
    [inline] = PARSER.parseInline(markdown)
    assert all(token.type != "html_inline" for token in inline.children)
    return "".join(token.content for token in inline.children)
