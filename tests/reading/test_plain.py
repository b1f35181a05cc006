import random
from html import escape

import pytest

from tests.reading.samples import PARSER
from web_tools import extract
from web_tools.reading import plain_text


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        (
            "## Use `dock`\n\n**`dock(*args)`**\n\nSet *pier*.",
            "Use dock\n\ndock(*args)\n\nSet pier.",
        ),
        (
            r"Lib/\_\_init\_\_.py takes \*args and \*\*options",
            "Lib/__init__.py takes *args and **options",
        ),
        ("| a | b |\n| --- | ---: |\n| `x` | y \\| z |", "| a | b |\n| x | y \\| z |"),
        (
            "See [*this*](https://a.example/(*x*)/b\\_c).",
            "See [this](https://a.example/(*x*)/b\\_c).",
        ),
        ("**One**\r\n\r\n$x_1$ *two*\r\n", "One\r\n\r\n$x_1$ *two*\r\n"),
    ],
)
def test_marks_that_only_style_are_removed(markdown, plain):
    assert plain_text(markdown) == plain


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
    ],
)
def test_marks_that_may_be_content_stay(markdown):
    assert plain_text(markdown) == markdown


@pytest.mark.parametrize("seed", range(40))
def test_the_text_is_what_a_commonmark_parser_reads(seed):
    rng = random.Random(seed)
    words = ["tide", "*args", "**kw", "__init__", "a*b", "*x*", "<tag>", "x_1", "&amp;c", "~/a~b"]
    forms = ["{}", "{}", "<code>{}</code>", "<em>{}</em>", "<b>{}</b>", "<b><code>{}</code></b>"]
    line = " and ".join(rng.choice(forms).format(escape(rng.choice(words))) for _ in range(12))
    markdown = extract(f"<main><p>Take {line}.</p></main>").markdown
    [inline] = PARSER.parseInline(markdown)
    assert plain_text(markdown) == "".join(token.content for token in inline.children)
