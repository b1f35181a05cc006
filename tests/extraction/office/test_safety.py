"""Hostile files get a typed error, and no file makes us read or send anything else."""

import pickle
import random
import re
import subprocess
import sys

import pytest

from tests.extraction.office.hostile import DOCUMENT, hostile_files
from tests.extraction.office.samples import KINDS, edited, sample
from web_tools import WebError, extract

UNDER_A_CAP = """
import pickle, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (300_000_000, 300_000_000))
from web_tools import WebError, extract
ends = {}
for name, content in pickle.load(sys.stdin.buffer).items():
    try:
        ends[name] = ("", extract(content, timeout=20).markdown[:200])
    except WebError as error:
        ends[name] = (error.code, str(error))
pickle.dump(ends, sys.stdout.buffer)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces the cap.")
def test_each_hostile_file_names_its_cause_under_a_memory_cap():
    files = pickle.dumps({name: file for name, (file, _, _) in hostile_files().items()})
    command = [sys.executable, "-c", UNDER_A_CAP]
    ends = pickle.loads(subprocess.check_output(command, input=files, timeout=120))
    assert not {
        name: ends[name]
        for name, (_, error, cause) in hostile_files().items()
        if ends[name][0] != error.code or not re.search(cause, ends[name][1])
    }


@pytest.mark.parametrize(
    ("kind", "part", "word"),
    [
        ("docx", DOCUMENT, b"basin"),
        ("xlsx", "xl/sharedStrings.xml", b"North"),
        ("pptx", "ppt/slides/slide2.xml", b"holds"),
        ("ods", "content.xml", b"North"),
        ("odt", "content.xml", b"basin"),
        ("epub", "b/c0.xhtml", b"litres"),
    ],
)
def test_no_entity_is_expanded_or_fetched(kind, part, word, server, tmp_path):
    (secret := tmp_path / "secret").write_text("CONFIDENTIAL")
    declaration = (
        f'<!DOCTYPE x SYSTEM "{server.url}/dtd" [<!ENTITY a SYSTEM "{secret.as_uri()}">'
        f'<!ENTITY b SYSTEM "{server.url}/entity"><!ENTITY c "CONFIDENTIAL">]>'
    ).encode()

    def change(xml):
        xml = re.sub(rb"<\?xml.*?>", b"", xml).replace(word, b"&a;&b;&c;" + word)
        return declaration + xml

    markdown = extract(edited(sample(kind), {part: change})).markdown
    assert word.decode() in markdown
    assert "CONFIDENTIAL" not in markdown
    assert not server.requests


def test_a_part_that_is_somewhere_else_is_not_fetched(server):
    target = f'Target="{server.url}/comments.xml" TargetMode="External"'.encode()
    changes = {
        "word/_rels/document.xml.rels": lambda x: x.replace(b'Target="comments.xml"', target)
    }
    assert "Check this fee" not in extract(edited(sample("docx"), changes)).markdown
    assert not server.requests


@pytest.mark.parametrize("kind", KINDS)
def test_any_damage_gives_a_page_or_a_web_error(kind):
    rng = random.Random(kind)
    for _ in range(10):
        content = bytearray(sample(kind))
        for _ in range(rng.randint(1, 20)):
            content[rng.randrange(8, len(content))] = rng.randrange(256)
        try:
            assert extract(content).markdown
        except WebError as error:
            assert "crashed" not in str(error)
