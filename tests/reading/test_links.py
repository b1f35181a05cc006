import pytest

from web_tools.reading import link_targets, without_images, without_links

CODE = (
    "`a[i](x)` and\n\n```\nb[j](y) ![c](d)\n```\n\nRun:\n\n    e[k](z)\n\ngrid[i][j] \\[no](link)"
)


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ('See [the `run` docs](https://a.example/x_(y) "Title").', "See the `run` docs."),
        ("[[1]](#note) [a\nb](<c d>)", "[1] a\nb"),
        ("[![logo](a.png)](/home)", "![logo](a.png)"),
        ("[one][r], [r][] and [r].\n\n[r]: https://a.example\n", "one, r and r.\n\n"),
        ('<a href="/x">text</a> <https://a.example>', "text <https://a.example>"),
        ("- item\n\n    more [text](/x)", "- item\n\n    more text"),
        (CODE, CODE),
    ],
)
def test_without_links(markdown, expected):
    assert without_links(markdown) == expected


@pytest.mark.parametrize(
    ("markdown", "expected"),
    [
        ("A![chart](data:image/png;base64,AAAA) [link](/x)", "A [link](/x)"),
        ("[![badge](b.svg)](/ci)[![i](i.png) Home](/)", "[ Home](/)"),
        ('Logo<img src="a.png" alt="x">', "Logo"),
        (CODE, CODE),
    ],
)
def test_without_images(markdown, expected):
    assert without_images(markdown) == expected


def test_link_targets():
    markdown = (
        "[a](https://a.example/x_(y)) <https://b.example> (see https://c.example/p?q=1). "
        "![i](https://d.example/i.png) [again](https://b.example) [near](../e) `f[0](g)` [h]\n\n"
        "```\ncurl 'https://i.example/api'\n```\n\n[h]: /h"
    )
    assert link_targets(markdown) == [
        "https://a.example/x_(y)",
        "https://b.example",
        "https://c.example/p?q=1",
        "../e",
        "https://i.example/api",
        "/h",
    ]
