"""Documents through each way in, whatever their header says."""

import json

import pytest
from click.testing import CliRunner

from langchain_web_tools import WebLoader
from llama_index_web_tools import WebReader
from tests.extraction.office.samples import KINDS, edited, sample, workbook_of
from tests.rig.server import Response
from tests.rig.site import LOOPBACK
from web_tools import DeadlineError, TooLargeError, WebClient, extract
from web_tools.cli import main
from web_tools.providers import Local
from web_tools.tools import WebTools

HTML = {"content-type": "text/html"}
NOTEBOOK = json.dumps({"nbformat": 4, "cells": [{"cell_type": "markdown", "source": "# 10^6"}]})


@pytest.fixture
def urls(server):
    files = {kind: sample(kind) for kind in KINDS} | {"ipynb": NOTEBOOK.encode()}
    return [server.add(f"/a.{kind}", Response(file, headers=HTML)) for kind, file in files.items()]


def test_a_batch_reads_each_format_as_what_it_is(web, urls):
    pages = [outcome.page for outcome in web.fetch_many(urls)]
    assert all("10^6" in page.markdown for page in pages)
    assert len({page.content_type for page in pages} - {"text/html"}) == len(urls)


def test_a_crawl_goes_into_documents_and_on_from_them(web, server, urls):
    last = server.add("/last", Response(b"<html><p>Linked from a workbook alone.", headers=HTML))
    book = server.add("/links.xlsx", Response(workbook_of([["Page", "Size"], [last, 1]])))
    links = "".join(f'<p><a href="{url}">A file</a>' for url in [*urls, book])
    start = server.add("/", Response(f"<html><h1>Files</h1>{links}".encode(), headers=HTML))
    assert [outcome.error for outcome in web.crawl(start) if outcome.error] == []
    assert {server.url + request.path for request in server.requests} >= {*urls, book, last}


def test_a_sheet_is_a_section_for_chunks_and_the_tool(web, server):
    url = server.add("/download", Response(sample("xlsx"), headers=HTML))
    assert web.fetch(url).chunks(200)[-1].headings[-1] == "Workings (hidden)"
    text = WebTools(web).fetch.call(url=url).text
    assert "| North | 00501 | 5.25% |" in text
    assert "hidden_cells" in text


def test_the_loaders_take_documents(web, server):
    url = server.add("/report", Response(sample("docx")))
    assert "55 € a day" in WebLoader(url, client=web).load()[0].page_content
    assert "55 € a day" in WebReader(client=web).load_data([url])[0].text


def test_the_command_reads_a_file(tmp_path):
    (path := tmp_path / "deck.html").write_bytes(sample("pptx"))
    assert "## Slide 1: Tides" in CliRunner().invoke(main, ["fetch", str(path)]).stdout


def test_a_document_has_the_higher_size_limit(server):
    urls = [
        server.add("/a", Response(sample("docx"))),
        server.add("/b", Response(NOTEBOOK.encode() + b" " * 2000)),
    ]
    for url in urls:
        with WebClient(fetch=Local(max_bytes=1500), allow_networks=LOOPBACK) as web:
            assert "10^6" in web.fetch(url).markdown
        with (
            WebClient(fetch=Local(max_pdf_bytes=1500), allow_networks=LOOPBACK) as web,
            pytest.raises(TooLargeError),
        ):
            web.fetch(url)


def test_an_echoed_credential_is_masked_without_breaking_the_file(server):
    secret = "sk-harbour-0123456789abcdef"
    content = edited(workbook_of([["Key", secret]]), {secret: lambda _: b""})
    url = server.add("/", Response(content))
    local = Local(headers={server.url: {"x-api-key": secret}})
    with WebClient(fetch=local, allow_networks=LOOPBACK) as web:
        markdown = web.fetch(url).markdown
    assert "| Key |" in markdown
    assert secret not in markdown


@pytest.mark.parametrize("label", ["application/vnd.ms-excel", "application/msword"])
def test_an_html_export_that_is_called_an_office_file_is_html(label):
    export = b"<table><tr><th>Port</th><th>Fee</th></tr><tr><td>North</td><td>1</td></tr></table>"
    assert extract(export, content_type=label).markdown.endswith("| North | 1 |")
    xml = b'<?xml version="1.0"?><Workbook><Table><Cell Index="2">1</Cell></Table></Workbook>'
    assert "Index=2" in extract(xml, content_type=label).markdown


@pytest.mark.parametrize("kind", ["docx", "xls"])
@pytest.mark.parametrize("stray", [b"\r\n", b"\xef\xbb\xbf"])
def test_what_a_download_script_prints_before_the_file_is_skipped(kind, stray):
    assert extract(stray + sample(kind)).markdown == extract(sample(kind)).markdown


def test_a_notebook_is_read_under_the_time_limit():
    cells = [{"cell_type": "markdown", "source": "[a](b)"}] * 50_000
    with pytest.raises(DeadlineError):
        extract(json.dumps({"nbformat": 4, "cells": cells}), timeout=0.01)


def test_a_notebook_keeps_a_result_that_is_only_json():
    data = {"application/json": {"fee": 5}, "text/plain": "<IPython.core.display.JSON object>"}
    cells = [{"cell_type": "code", "outputs": [{"data": data}]}]
    assert '{"fee": 5}' in extract(json.dumps({"nbformat": 4, "cells": cells})).markdown
