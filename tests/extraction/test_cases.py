"""The reference conversion cases, served as bytes and fetched."""

import json
import re

import pytest

from tests.rig.server import Response
from tests.shared import SHARED, needs_shared
from web_tools import WebClient
from web_tools.errors import BlockedError, NeedsJavaScriptError, UnsupportedTypeError

FOLDER = SHARED / "cases"
CASES = json.loads((FOLDER / "cases.json").read_bytes()) if FOLDER.is_dir() else []


def squeezed(text):
    return re.sub(" +", " ", text)


@needs_shared
@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_case(case, server):
    body = (FOLDER / case["file"]).read_bytes()
    url = server.add("/page", Response(body, status=case["status"], headers=case["headers"]))
    web = WebClient(allow_networks=["127.0.0.0/8"], images=case["name"] == "image-lazy-data-src")
    if case.get("expect") == "problem":
        with pytest.raises((BlockedError, NeedsJavaScriptError, UnsupportedTypeError)):
            web.fetch(url)
    else:
        markdown = web.fetch(url).markdown
        text = squeezed(markdown)
        assert [part for part in case["contains"] if squeezed(part) not in text] == []
        assert [part for part in case["lacks"] if squeezed(part) in text] == []
        assert [part for part in case.get("verbatim", []) if part not in markdown] == []
    assert [request.path for request in server.requests] == ["/page"]
