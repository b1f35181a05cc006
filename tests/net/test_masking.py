"""A secret is found however it is escaped, and the text around it is left alone."""

import html
import json
from base64 import b64encode
from urllib.parse import quote, quote_plus

import pytest

from web_tools import Page
from web_tools.net.secrets import (
    credentials_among,
    hide,
    hide_in_body,
    hide_in_fields,
    unmistakable,
)

SECRET = 'k3y <é> & "it\'s"/\\9'


@pytest.mark.parametrize(
    "spell",
    [
        *(str, str.upper, quote, quote_plus, html.escape),
        lambda text: quote(quote(text)),
        lambda text: repr(text)[1:-1],
        lambda text: json.dumps(json.dumps(text))[3:-3],
    ],
)
def test_a_secret_is_found_in_every_spelling(spell):
    assert hide(f"a {spell(SECRET)} z", [SECRET]) == "a *** z"


def test_a_secret_inside_another_does_not_leave_the_rest_of_that_one():
    assert hide("tide-table-42", ["tide", "tide-table-42"]) == "***"


def test_a_path_keeps_its_slash_and_a_very_short_secret_is_left():
    assert hide("http://a.test/door/abc abcd", ["/door", "abc", "abcd"]) == (
        "http://a.test/***/abc ***"
    )


def test_a_body_that_is_not_utf8_keeps_its_bytes():
    assert hide_in_body(b"caf\xe9 k3y-k3y \xff", ["k3y-k3y"]) == b"caf\xe9 *** \xff"


@pytest.mark.parametrize(
    ("name", "value", "credential"),
    [
        ("X-Auth", "AB12CD34", "AB12CD34"),
        ("X-Gate", "Basic " + b64encode(b"me:tide:table:42").decode(), "tide:table:42"),
    ],
)
def test_credentials_are_told_by_name_or_by_scheme(name, value, credential):
    assert credential in unmistakable(credentials_among({name: value}))


def test_a_token_is_found_across_a_line_break_but_words_are_left():
    text = "tide\ntable42, a tide table"
    assert hide(text, ["tidetable42", "atidetable"]) == "***, a tide table"


def test_every_string_of_a_page_is_searched():
    page = Page(url="http://a.test/", markdown="k3y-k3y", outlinks=("http://a.test/?k3y-k3y",))
    page = hide_in_fields(page, ["k3y-k3y"])
    assert (page.markdown, page.outlinks) == ("***", ("http://a.test/?***",))
