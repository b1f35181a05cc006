"""Bytes become the same text whatever the size and the format of the page."""

import pytest

from web_tools import extract

PADDING = f"<style>{' ' * 2000}</style>"


@pytest.mark.parametrize("paragraphs", [1, 5100])
@pytest.mark.parametrize(
    ("head", "encoding", "header"),
    [
        (PADDING + "<meta charset=gbk>", "gbk", None),
        (PADDING + '<META http-equiv=Content-Type content="text/html; charset=gbk">', "gbk", None),
        ("<!-- <meta charset=koi8-r> --><meta charset=odd><meta charset=gbk>", "gbk", None),
        ("<script>'<meta charset=koi8-r>'</script>", "utf-8", None),
        ('<meta name=description content="Set charset=koi8-r">', "utf-8", None),
        ("<meta charset=utf-16>", "utf-8", None),
        ("<meta charset=koi8-r>", "gbk", "text/html; charset=gbk"),
        ("<meta charset=gbk>", "gbk", "text/html; charset=odd"),
        ("<meta charset=gbk>", "utf-8-sig", "text/html; charset=gbk"),
        ('<?xml version="1.0" encoding="gbk"?>', "gbk", None),
        ('<?xml version="1.0" encoding="gbk"?><html><meta charset=koi8-r>', "gbk", None),
    ],
    ids=range(11),
)
def test_html_of_any_size_is_decoded_as_it_declares(head, encoding, header, paragraphs):
    html = f"{head}<html><title>你好</title><p>Text.</p>" + "<i></i>" * paragraphs
    assert extract(html.encode(encoding), content_type=header).title == "你好"


def test_text_that_mentions_a_meta_tag_is_not_decoded_by_it():
    text = "Write <meta charset=koi8-r> for «Привет»."
    assert extract(text.encode(), content_type="text/plain").markdown == text


def test_xml_that_was_saved_as_utf_8_and_still_declares_utf_16():
    assert extract('<?xml version="1.0" encoding="utf-16"?><a>Süd</a>'.encode()).markdown == (
        "- a: Süd"
    )
