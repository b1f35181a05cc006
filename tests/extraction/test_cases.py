"""The reference conversion cases, served as bytes and fetched."""

import json
import re

import pytest

from tests.rig.server import Response
from tests.shared import SHARED, needs_shared
from web_tools import WebClient
from web_tools.errors import BlockedError, NeedsJavaScriptError, UnsupportedTypeError

PROBLEMS = (BlockedError, NeedsJavaScriptError, UnsupportedTypeError)


def cases(name):
    index = SHARED / name / "cases.json"
    found = json.loads(index.read_bytes()) if index.is_file() else []
    return [pytest.param(index.parent, case, id=case["name"]) for case in found]


def squeezed(text):
    return re.sub(" +", " ", text)


def check(page, case):
    text = squeezed(page.markdown)
    assert case.get("expect") != "problem"
    assert [part for part in case["contains"] if squeezed(part) not in text] == []
    assert [part for part in case.get("lacks", []) if squeezed(part) in text] == []
    assert [part for part in case.get("verbatim", []) if part not in page.markdown] == []
    assert any(part.lower() in text.lower() for part in case.get("any_of", [""]))
    assert page.title == case.get("title", page.title)
    assert str(page.published).startswith(case.get("published", ""))


@needs_shared
@pytest.mark.parametrize(("folder", "case"), cases("cases") + cases("fact-cases"))
def test_case(folder, case, server):
    body = (folder / case["file"]).read_bytes()
    url = server.add("/page", Response(body, status=case["status"], headers=case["headers"]))
    web = WebClient(allow_networks=["127.0.0.0/8"], images=case["name"] == "image-lazy-data-src")
    try:
        check(web.fetch(url), case)
    except PROBLEMS:
        if not (case.get("expect") == "problem" or case.get("or_problem")):
            raise
    assert [request.path for request in server.requests] == ["/page"]
